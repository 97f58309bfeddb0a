"""Running Python in new processes."""

import contextlib
import os
import re
import subprocess

TIME_LIMIT = 600


def start(command, *, cwd=None, **variables):
    """Start a command with these environment variables; None removes one."""
    merged = os.environ | {"OMP_NUM_THREADS": "1"} | variables
    return subprocess.Popen(
        command,
        cwd=cwd,
        env={name: str(value) for name, value in merged.items() if value is not None},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """The stdout and stderr of a process, which must succeed."""
    try:
        out, err = process.communicate(timeout=TIME_LIMIT)
    finally:
        process.kill()
    assert process.returncode == 0, f"{process.args} failed:\n{out}\n{err}"
    return out, err


@contextlib.contextmanager
def served(command, *flags, **arguments):
    """The address of a `sevens serve` on a free port."""
    server = start([*command, "serve", "--port", "0", *flags], **arguments)
    try:
        address = re.search(r"http://\S+/", server.stdout.readline())
        assert address, server.stderr.read()
        yield address[0]
    finally:
        server.kill()
        server.communicate()


def run(command, **arguments):
    return finish(start(command, **arguments))
