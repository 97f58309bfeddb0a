"""Keeping a process that starts Ray off the network."""

import os
import sys


def loopback_only(command):
    """The command line, wrapped to run with no network but loopback where we have that power.

    That is on Linux as root. The wrappers `exec`, so the process id is the command's own.
    """
    command = [os.fspath(word) for word in command]
    if sys.platform != "linux" or os.geteuid() != 0:
        return command
    return ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *command]
