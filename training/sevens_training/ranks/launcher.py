"""Starts a run's processes on this machine, and stops them all as soon as one fails.

The caller only supervises. It therefore sees a death at once, even in the middle of a long
rollout, and its own threads, environment and `torch.distributed` state are left as they were.
"""

import contextlib
import functools
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, TypeVar

import cloudpickle
import psutil
import torch

from sevens_agents.neural.base import INHERITED, networks_by_name
from sevens_env import SevensError
from sevens_training.ranks import child_process
from sevens_training.ranks.hardware import Device
from sevens_training.ranks.process_group import LostContactError, ProcessGroup, join
from sevens_training.ranks.shared_memory import SharedMemorySum

Result = TypeVar("Result")
Report = Callable[..., object]
Job = Callable[[ProcessGroup, threading.Event, Report], Result]
"""Takes the group, an event that asks it to stop, and a function to report progress to."""
_Inbox = queue.SimpleQueue[tuple[int, bytes | None]]

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 5
_HAS_PIPES = hasattr(os, "mkfifo")


def loopback_interface() -> str | None:
    """The name of the network interface that reaches this machine alone, if it is up."""
    for name, addresses in psutil.net_if_addrs().items():
        if any(each.address == "127.0.0.1" for each in addresses):
            return name
    return None


def launch(
    job: Job[Result], size: int, device: Device, threads: int, stop: threading.Event, report: Report
) -> Result:
    """Run `job` in `size` new processes, and return the leader's result.

    The leader's reports and warnings are repeated here, and so is the first error of any process.
    """
    with tempfile.TemporaryDirectory(prefix="sevens-", ignore_cleanup_errors=True) as folder:
        if _HAS_PIPES:
            SharedMemorySum.prepare(Path(folder), size)
        pickled = cloudpickle.dumps(job), _pickled_networks()
        task = functools.partial(_run_job, *pickled, Path(folder), size, device, threads)
        Path(folder, child_process.JOB_FILE).write_bytes(pickle.dumps(task))
        with _started(folder, size, threads) as (children, inbox):
            result: Result = _supervise(children, inbox, stop, report)
            return result


def _pickled_networks() -> dict[str, bytes]:
    """The users' network classes that this process knows, for the others to know too."""
    pickled = {}
    for name, network in networks_by_name().items():
        with contextlib.suppress(Exception):  # If the run needs it, the leader says so.
            pickled[name] = cloudpickle.dumps(network)
    return pickled


@contextlib.contextmanager
def _started(
    folder: str, size: int, threads: int
) -> Iterator[tuple[list[subprocess.Popen[bytes]], _Inbox]]:
    if (interface := loopback_interface()) is None:
        raise SevensError(f"processes={size} needs the loopback network interface, which is down")
    environment = os.environ | {
        "GLOO_SOCKET_IFNAME": interface,
        "NCCL_SOCKET_IFNAME": interface,
        "OMP_NUM_THREADS": str(threads),
        "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
    }
    children: list[subprocess.Popen[bytes]] = []
    inbox = _Inbox()
    try:
        for rank in range(size):
            command = [sys.executable, "-P", child_process.__file__, folder, str(rank)]
            pipe = subprocess.PIPE
            children.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment))
            relay = rank, children[-1].stdout, inbox
            threading.Thread(target=_relay, args=relay, daemon=True).start()
        yield children, inbox
    finally:
        for child in children:
            child.kill()
        for child in children:
            child.wait()
            assert child.stdin
            child.stdin.close()


def _relay(rank: int, messages: IO[bytes], inbox: _Inbox) -> None:
    """Put a process's messages in the inbox, and then None when it has ended."""
    with messages, contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put((rank, pickle.load(messages)))
    inbox.put((rank, None))


def _supervise(
    children: list[subprocess.Popen[bytes]], inbox: _Inbox, stop: threading.Event, report: Report
) -> Any:
    results: dict[int, Any] = {}
    has_asked = False
    while len(results) < len(children):
        if stop.is_set() and not has_asked and children[0].stdin:
            has_asked = True
            with contextlib.suppress(OSError):
                os.write(children[0].stdin.fileno(), b"s")
        try:
            rank, message = inbox.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            # A fork of a dead process, such as an opponent's pool, may hold its pipe open.
            rank, message = next((n for n, child in enumerate(children) if child.poll()), -1), None
        if message is not None:
            match pickle.loads(message):
                case "report", arguments:
                    report(*arguments)
                case "warning", text:
                    warnings.warn(text, stacklevel=1)
                case "error", error:
                    raise error
                case "result", result:
                    results[rank] = result
        elif rank >= 0 and rank not in results:
            code = children[rank].wait()
            how = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
            raise SevensError(
                f"training process {rank + 1} of {len(children)} {how}, so all have stopped: "
                f"{child_process.GO_ON}"
            )
    with contextlib.suppress(subprocess.TimeoutExpired):
        for child in children:
            child.wait(_GRACE_SECONDS)
    return results[0]


def _run_job(
    job: bytes,
    networks: dict[str, bytes],
    folder: Path,
    size: int,
    device: Device,
    threads: int,
    rank: int,
    send: Callable[[bytes], None],
    stop: threading.Event,
) -> None:
    """What each started process does."""

    def tell(kind: str, contents: object) -> None:
        if rank == 0 or kind in ("error", "result"):
            send(pickle.dumps((kind, contents)))

    warnings.showwarning = lambda text, *_, **__: tell("warning", str(text))
    try:
        torch.set_num_threads(threads)
        for name, network in networks.items():
            with contextlib.suppress(Exception):
                INHERITED[name] = pickle.loads(network)
        # They meet through a file, because PyTorch's TCP store listens on every address.
        store = torch.distributed.FileStore(str(folder / "store"), size)  # type: ignore[attr-defined]
        shared = SharedMemorySum(folder, rank, size) if _HAS_PIPES else None
        group = join(device, rank, size, shared, store=store, rank=rank, world_size=size)
        result = pickle.loads(job)(group, stop, lambda *arguments: tell("report", arguments))
    except Exception as error:
        if isinstance(error, LostContactError):
            time.sleep(_GRACE_SECONDS)  # The launcher should hear of the cause first.
        tell("error", _portable(error, rank))
    else:
        tell("result", result)


def _portable(error: Exception, rank: int) -> Exception:
    """The error in a form that another process can raise, with where it came from."""
    trace = f"In training process {rank + 1}:\n{traceback.format_exc()}"
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:  # A user's own exception may need arguments that pickle does not give it.
        return RuntimeError(trace)
    if not isinstance(copy, SevensError):
        copy.add_note(trace)
    return copy
