"""The built-in policies are benchmarks, and saved policies read the card-wise features.

These checksums must never change.
"""

import zlib

import numpy as np
import pytest

from sevens_agents.archetypes import SCRIPTED
from sevens_agents.neural import make_network
from sevens_agents.registry import load_policy
from sevens_env import GAMES, BatchEnv

CHECKSUMS = {
    "passing": (3338301471, 555137954),
    "stud8": (3926015364, 4261487210),
    "spit": (2762768837, 2220662948),
    "makes_it": (1817785231, 3218821019),
    "stud": (3532727665, 2164947011),
    "mini": (3435618442, 33563466),
}


def checksums(game):
    """Of the actions of every policy that has no network, and of the card-wise features."""
    policies = [load_policy(name, game) for name in (*SCRIPTED, "equity")]
    network = make_network("cardwise", GAMES[game], 1, 1)
    batch, rng, tables = BatchEnv(game, 8), np.random.default_rng(0), np.arange(8)
    step, play, features = batch.reset(deal_seeds=range(8)), 0, 0
    for _ in range(130):
        actions = np.array([policy.act(*step[:2], rng) for policy in policies])
        play = zlib.crc32(actions, play)
        for values in network.inputs_of(*step[:2], GAMES[game])[0]:
            features = zlib.crc32(values.numpy().tobytes(), features)
        step = batch.step(actions[(tables + step.seat) % len(policies), tables])
    return play, features


@pytest.mark.parametrize("game", GAMES)
def test_play_and_features_never_change(game):
    assert checksums(game) == CHECKSUMS[game]
