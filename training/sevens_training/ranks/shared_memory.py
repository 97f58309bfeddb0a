"""Averaging gradients through shared memory, for processes that are all on one machine.

With every core busy, Gloo's own threads wait for a turn, and an exchange takes milliseconds.
"""

import os
from pathlib import Path

import torch
from torch import Tensor


class SharedMemorySum:
    """Sums a CPU tensor over the processes that share `folder`, in order of rank.

    If one of them dies, the others wait here until the launcher ends them.
    """

    def __init__(self, folder: Path, rank: int, size: int) -> None:
        self._folder, self._rank, self._size = folder, rank, size
        self._rows: dict[str, Tensor] = {}
        # Each reads its own pipe. The leader writes to all the others', and they to the leader's.
        ranks = (rank, 0) if rank else range(size)
        self._own, *self._others = (_pipe(folder, n).open("r+b", 0) for n in ranks)

    @staticmethod
    def prepare(folder: Path, size: int) -> None:
        """Call this before the processes start."""
        for rank in range(size):
            os.mkfifo(_pipe(folder, rank))

    def __call__(self, values: Tensor) -> None:
        """Replace a flat tensor with the sum. Each process adds up its own slice of it."""
        rows = self._rows_like(values)
        rows[self._rank] = values
        self._barrier()
        own = rows.tensor_split(self._size, dim=1)[self._rank]
        own[-1] = own[0]
        for row in own[1:-1]:
            own[-1] += row
        self._barrier()
        values.copy_(rows[-1])

    def _rows_like(self, values: Tensor) -> Tensor:
        """A shared row for each process, and one for the sum."""
        name, num_rows = f"{len(values)}-{values.dtype}", self._size + 1
        if name not in self._rows:
            path, length = self._folder / name, num_rows * len(values)
            if self._rank == 0:  # Written out, so that a full disk is an error and not a crash.
                path.write_bytes(bytes(length * values.element_size()))
            self._barrier()
            shared = torch.from_file(str(path), shared=True, size=length, dtype=values.dtype)
            self._rows[name] = shared.view(num_rows, -1)
        return self._rows[name]

    def _barrier(self) -> None:
        if self._rank:
            self._others[0].write(b".")
            self._own.read(1)
            return
        for _ in self._others:
            self._own.read(1)
        for pipe in self._others:
            pipe.write(b".")


def _pipe(folder: Path, rank: int) -> Path:
    return folder / f"pipe-{rank}"
