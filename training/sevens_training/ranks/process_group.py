"""The processes that train one run together, and what they exchange over `torch.distributed`."""

import atexit
import contextlib
import os
from collections.abc import Iterator, Sequence
from multiprocessing.context import BaseContext
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor

from sevens_env import SevensError
from sevens_training.ranks.hardware import Device, choose_device

Value = TypeVar("Value")

GO_ON = "`sevens train --resume` goes on from the last checkpoint"
_SHARED_FLOATS = 2**22


class LostContactError(SevensError):
    """Another process of the run has died, or cannot be reached."""


class ProcessGroup:
    """A process that trains alone. Rank 0, the leader, is the one that reads and writes files."""

    rank, size = 0, 1

    def gather(self, value: Value) -> list[Value]:
        """Every process's value, in order of rank."""
        return [value]

    def largest(self, number: int) -> int:
        """The largest of all the processes' numbers. It is several times quicker than `gather`."""
        return number

    def broadcast(self, value: Any = None) -> Any:
        """The leader's value."""
        return value

    def barrier(self) -> None:
        """Wait for all the processes, and for all their exchanges to end."""

    def average_gradients(self, parameters: Sequence[Tensor]) -> None:
        """Give every process the mean of all their gradients."""

    def copy_from_leader(self, parameters: Sequence[Tensor]) -> None:
        """Give every process the leader's weights."""


ALONE = ProcessGroup()


class SharedMemorySum:
    """Sums CPU tensors over the processes of one machine, in order of rank.

    With every core busy, Gloo's own threads wait for a turn, and an exchange takes milliseconds.
    """

    def __init__(self, size: int, context: BaseContext) -> None:
        self.size, self._signals = size, [context.Semaphore(0) for _ in range(size)]
        self._rows = torch.zeros(size + 1, _SHARED_FLOATS // (size + 1))  # The last is the sum.
        self._rows.share_memory_()  # type: ignore[no-untyped-call]

    def __call__(self, values: Tensor, rank: int) -> None:
        """Replace a flat tensor with the sum. Each process adds up its own slice of it."""
        for part in torch.split(values, self._rows.shape[1]):
            rows = self._rows[:, : len(part)]
            rows[rank] = part
            self._barrier(rank)
            own = rows.tensor_split(self.size, dim=1)[rank]
            own[-1] = sum(own[1:-1], own[0])
            self._barrier(rank)
            part.copy_(rows[-1])

    def _barrier(self, rank: int) -> None:
        """`multiprocessing.Barrier` takes several times as many turns of the scheduler."""
        leader, *followers = self._signals
        if rank:
            leader.release()
            self._signals[rank].acquire()
            return
        for _ in followers:
            leader.acquire()
        for each in followers:
            each.release()


class DistributedGroup(ProcessGroup):
    """All the processes must make the same calls, in the same order."""

    def __init__(self, shared_sum: SharedMemorySum | None = None) -> None:
        self._shared_sum = shared_sum
        self.rank, self.size = dist.get_rank(), dist.get_world_size()

    def gather(self, value: Value) -> list[Value]:
        values: list[Any] = [None] * self.size
        with _in_contact():
            dist.all_gather_object(values, value)
        return values

    def largest(self, number: int) -> int:
        box = torch.tensor([int(number)])
        with _in_contact():
            dist.all_reduce(box, dist.ReduceOp.MAX)
        return int(box)

    def broadcast(self, value: Any = None) -> Any:
        box = [value]
        with _in_contact():
            dist.broadcast_object_list(box, src=0)
        return box[0]

    def barrier(self) -> None:
        with _in_contact():
            dist.barrier()

    def average_gradients(self, parameters: Sequence[Tensor]) -> None:
        # A weight that this minibatch did not use still takes its place in the buffer.
        parts = (torch.zeros_like(each) if each.grad is None else each.grad for each in parameters)
        flat = torch.cat([part.reshape(-1) for part in parts])
        with _in_contact():
            if self._shared_sum and flat.is_cpu:
                self._shared_sum(flat, self.rank)
            else:
                dist.all_reduce(flat)
        means = torch.split(flat.div_(self.size), [each.numel() for each in parameters])
        for weights, mean in zip(parameters, means, strict=True):
            weights.grad = mean.view_as(weights)

    @torch.no_grad()
    def copy_from_leader(self, parameters: Sequence[Tensor]) -> None:
        flat = torch.cat([each.reshape(-1) for each in parameters])
        with _in_contact():
            dist.broadcast(flat, src=0)
        parts = torch.split(flat, [each.numel() for each in parameters])
        for weights, part in zip(parameters, parts, strict=True):
            weights.copy_(part.view_as(weights))


def torchrun_size() -> int:
    """How many processes `torchrun` has started, on all machines. 0 if it did not start this."""
    return int(os.environ["WORLD_SIZE"]) if "TORCHELASTIC_RUN_ID" in os.environ else 0


def torchrun_may_restart() -> bool:
    """Whether `torchrun` runs the same command again after a failure."""
    return os.environ.get("TORCHELASTIC_MAX_RESTARTS", "0") != "0"


def is_follower() -> bool:
    """Whether `torchrun` started this process, and not as the leader."""
    return bool(torchrun_size()) and os.environ["RANK"] != "0"


def join_torchrun(device: Device) -> ProcessGroup:
    local_rank, local_size = (int(os.environ[name]) for name in ("LOCAL_RANK", "LOCAL_WORLD_SIZE"))
    return join(device, local_rank, local_size)


def join(
    device: Device,
    local_rank: int,
    local_size: int,
    sums: SharedMemorySum | None = None,
    **meeting: Any,
) -> ProcessGroup:
    """Meet the others, unless the caller already has. `meeting` goes to `init_process_group`."""
    backend = "gloo"
    has_gpu = choose_device(device, local_rank).type == "cuda"
    if has_gpu and local_size <= torch.cuda.device_count() and dist.is_nccl_available():
        backend = "cpu:gloo,cuda:nccl"  # NCCL refuses processes that share a GPU.
    # Under torchrun the group outlives a run: its store cannot host the same meeting twice.
    if not dist.is_initialized():
        with _in_contact():
            dist.init_process_group(backend, **meeting)
        atexit.register(lambda: dist.is_initialized() and dist.destroy_process_group())
    return DistributedGroup(sums)


@contextlib.contextmanager
def _in_contact() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        raise LostContactError(
            f"lost contact with another process of the run, so this one has stopped: {GO_ON} "
            f"({cause})"
        ) from error
