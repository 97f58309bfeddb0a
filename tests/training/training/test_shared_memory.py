"""Summing through shared memory, with threads in the place of processes."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from sevens_training.ranks.shared_memory import SharedMemorySum


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("size", [2, 5])
def test_every_rank_gets_each_rounds_sum(tmp_path, size):
    torch.manual_seed(0)
    rounds = [torch.randn(size, length) for length in (1, 3, 1001, 1001, 1001) * 40]
    SharedMemorySum.prepare(tmp_path, size)
    sums = [SharedMemorySum(tmp_path, rank, size) for rank in range(size)]

    def take_part(rank):
        own = [each[rank].clone() for each in rounds]
        for values in own:
            sums[rank](values)
        return torch.cat(own)

    with ThreadPoolExecutor(size) as pool:
        results = list(pool.map(take_part, range(size)))
    expected = torch.cat([sum(each) for each in rounds])
    assert all(result.equal(expected) for result in results)
