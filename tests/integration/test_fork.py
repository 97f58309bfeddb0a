"""A trained policy plays in a process that was forked after PyTorch started its threads."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import multiprocessing, gymnasium, torch
from sevens_agents import load_policy
from sevens_training import evaluate_policy

torch.set_num_threads(max(torch.get_num_threads(), 2))
champion = load_policy("champion")
def score(_):
    return evaluate_policy(champion, "champion", hands=700).hands
assert score(0) == 700

with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map_async(score, [0]).get(120) == [700]

envs = gymnasium.make_vec(
    "sevens_agents:sevens/Passing-v0", 2, "async", {"context": "fork"}, opponents="champion"
)
envs.reset_async(seed=0)
_, info = envs.reset_wait(120)
envs.step(info["action_mask"].argmax(1))
envs.close()
assert torch.get_num_threads() > 1
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_pool_and_an_async_vector_environment_play_the_champion():
    environment = {name: value for name, value in os.environ.items() if "_NUM_THREADS" not in name}
    subprocess.run([sys.executable, "-c", SCRIPT], env=environment, check=True, timeout=400)
