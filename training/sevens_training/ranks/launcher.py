"""Starts a run's processes on this machine, and stops them all as soon as one fails.

The caller only supervises. It therefore sees a death at once, even in the middle of a long
rollout, and its own threads, environment and `torch.distributed` state are left as they were.
"""

import contextlib
import gc
import importlib
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar
from unittest import mock

import cloudpickle
import psutil
import torch
from torch.multiprocessing.spawn import spawn

from sevens_agents.neural import Network
from sevens_env import SevensError
from sevens_training.ranks.hardware import Device
from sevens_training.ranks.process_group import (
    GO_ON,
    LostContactError,
    ProcessGroup,
    SharedMemorySum,
    join,
)
from sevens_training.workers.local import ctrl_c_ignored, end_with_parent

Result = TypeVar("Result")
Report = Callable[..., object]
Job = Callable[[ProcessGroup, threading.Event, Report], Result]
"""Takes the group, an event that asks it to stop, and a function to report progress to."""

_POLL_SECONDS = 0.02
_GRACE_SECONDS = 5


class _Setup(NamedTuple):
    job: bytes
    networks: list[bytes]
    device: Device
    threads: int
    folder: str
    sums: SharedMemorySum
    messages: "SimpleQueue[bytes]"
    parent: Connection
    """A message asks all to save and stop."""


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
    An error in `report` is raised once all have been asked to stop, and have.
    """

    def guarded_report(*arguments: object) -> None:
        try:
            if not failures:
                report(*arguments)
        except (Exception, SystemExit) as error:
            failures.append(error)
            stop.set()

    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    with _hang_ups_held():  # The first lock starts the resource tracker of `multiprocessing`.
        sums, messages = SharedMemorySum(size, context), context.SimpleQueue()
    pickled = cloudpickle.dumps(job), _pickled_networks()
    results: dict[int, Result] = {}
    failures: list[BaseException] = []
    with tempfile.TemporaryDirectory(prefix="sevens-", ignore_cleanup_errors=True) as folder, ours:
        ranks = _spawn(_Setup(*pickled, device, threads, folder, sums, messages, theirs))
        try:
            while len(results) < size:
                if stop.is_set():
                    stop = threading.Event()  # Ask only once.
                    ours.send_bytes(b"")
                time.sleep(_POLL_SECONDS)
                codes = [process.exitcode for process in ranks]  # Their last messages come first.
                while not messages.empty():
                    _receive(pickle.loads(messages.get()), guarded_report, results)
                for rank, code in enumerate(codes):
                    if code is not None and rank not in results:
                        how = "was killed by signal" if code < 0 else "exited with status"
                        raise SevensError(
                            f"training process {rank + 1} of {size} {how} {abs(code)}, "
                            f"so all have stopped: {GO_ON}"
                        )
        finally:
            for process in ranks:
                process.join(_GRACE_SECONDS if len(results) == size else 0)
                process.kill()
                process.join()
    if failures:
        raise failures[0]
    return results[0]


@contextlib.contextmanager
def _hang_ups_held() -> Iterator[None]:
    """Processes that start in this block never hear SIGHUP. Their parent does, and stops them."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _spawn(setup: _Setup) -> list[multiprocessing.Process]:
    if (interface := loopback_interface()) is None:
        raise SevensError("several processes need the loopback network interface, which is down")
    variables = dict.fromkeys(("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), interface)
    # Each process would run the caller's script again, which may have no `__main__` guard.
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        with (
            mock.patch.dict(os.environ, variables, OMP_NUM_THREADS=str(setup.threads)),
            ctrl_c_ignored(),
            _hang_ups_held(),
        ):
            ranks = spawn(_run_rank, (setup,), setup.sums.size, join=False)  # type: ignore[no-untyped-call]
        return list(ranks.processes)
    finally:
        sys.modules["__main__"] = script


def _receive(message: tuple[int, str, Any], report: Report, results: dict[int, Any]) -> None:
    match message:
        case 0, "report", arguments:
            report(*arguments)
        case 0, "warning", text:
            warnings.warn(text, stacklevel=1)
        case _, "error", error:
            raise error
        case rank, "result", result:
            results[rank] = result


def _pickled_networks() -> list[bytes]:
    """The network classes that this process knows, and each module that has a name for one."""
    networks, pickled = [Network], []
    for network in networks:
        networks += network.__subclasses__()
        with contextlib.suppress(Exception):  # If the run needs it, the leader says so.
            pickled.append(cloudpickle.dumps(network))
    known = set(map(id, networks[1:]))
    for name, module in sys.modules.copy().items():
        # A lazily imported module is of a subclass, and reading it would load it.
        if type(module) is ModuleType and not known.isdisjoint(map(id, vars(module).values())):
            pickled.append(pickle.dumps(name))
    return pickled


def _run_rank(rank: int, setup: _Setup) -> None:
    def tell(kind: str, contents: object) -> None:
        setup.messages.put(pickle.dumps((rank, kind, contents)))

    def on_parents_death() -> None:
        shutil.rmtree(setup.folder, ignore_errors=True)
        if rank == 0:
            text = f"sevens: the process that started the run has died, so all stop: {GO_ON}\n"
            os.write(2, text.encode())

    stop, size, networks = threading.Event(), setup.sums.size, []
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent gets Ctrl-C too, and passes it on.
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    os.dup2(2, 1)  # What an opponent prints must not land in a command's JSON.
    warnings.showwarning = lambda text, *_, **__: tell("warning", str(text))
    end_with_parent(setup.parent, stop.set, on_parents_death)
    try:
        torch.set_num_threads(setup.threads)
        for pickled in setup.networks:
            with contextlib.suppress(Exception):
                found = pickle.loads(pickled)
                networks.append(importlib.import_module(found) if isinstance(found, str) else found)
        # They meet through a file, because PyTorch's TCP store listens on every address.
        store = torch.distributed.FileStore(str(Path(setup.folder, "store")), size)  # type: ignore[attr-defined]
        group = join(setup.device, rank, size, setup.sums, store=store, rank=rank, world_size=size)
        result = pickle.loads(setup.job)(group, stop, lambda *news: tell("report", news))
        group.barrier()  # A thread of Gloo that still held a tensor at exit would abort.
        tell("result", result)
    except Exception as error:
        if isinstance(error, LostContactError):
            time.sleep(_GRACE_SECONDS)  # The parent should hear of the cause first.
        tell("error", _portable(error, rank))
    gc.freeze()  # Or Python spends a second or two on PyTorch's objects as it exits.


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
