"""Summing through shared memory, with threads in the place of processes."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from sevens_training.ranks import process_group


@pytest.mark.parametrize("size", [2, 5])
def test_every_rank_gets_each_rounds_sum(monkeypatch, size):
    monkeypatch.setattr(process_group, "_SHARED_FLOATS", 1200)  # The long ones go in parts.
    torch.manual_seed(0)
    rounds = [torch.randn(size, length) for length in (1, 3, 1001, 1001, 1001) * 10]
    add_up = process_group.SharedMemorySum(size, multiprocessing.get_context("spawn"))

    def take_part(rank):
        own = [each[rank].clone() for each in rounds]
        for values in own:
            add_up(values, rank)
        return torch.cat(own)

    with ThreadPoolExecutor(size) as pool:
        results = list(pool.map(take_part, range(size)))
    expected = torch.cat([sum(each) for each in rounds])
    assert all(result.equal(expected) for result in results)
