"""Checksums of version 0. Trained policies depend on it, so a change needs a new version."""

import hashlib

import numpy as np
import pytest

import sevens_env
from tests.env.play import choose, seats_for

CHECKSUMS = {
    "passing": "fa6e721d9ebb57cf",
    "stud8": "71da1752e2662559",
    "spit": "6f88eba0d8b6a561",
    "makes_it": "84f96fd8aefae489",
    "stud": "b7928dea61b04c0d",
    "mini": "189cf3bed5fb483c",
}


def checksum(game):
    rules, digest = sevens_env.game_rules(game), hashlib.sha256()
    short_match = {
        "num_players": 6 if game == "passing" else 2,
        "hands": 4,
        "stack": 6 * rules.largest_bet,
    }
    for options in ({}, seats_for(game, rules.max_players), short_match):
        batch = sevens_env.BatchEnv(game, 8, **options)
        rng = np.random.RandomState(0)  # Unlike a Generator's, its stream never changes.
        step, episodes = batch.reset(deal_seeds=range(8)), 0
        while episodes < 24:
            for values in (*step, batch.hidden_state()):
                # Rounded, since the last bit of a float is no part of the version.
                digest.update(np.rint(values * 4096.0).astype("<i8").tobytes())
            step = batch.step(choose(step.action_mask, rng))
            episodes += step.done.sum()
    return digest.hexdigest()[:16]


@pytest.mark.parametrize("game", CHECKSUMS)
def test_version_0_plays_as_it_always_has(game):
    assert sevens_env.ObservationLayout.version == 0
    assert checksum(game) == CHECKSUMS[game]


def test_the_spaces_of_version_0_are_as_they_always_were():
    """A library refuses to load a saved model into a space whose bounds have changed."""
    spaces = [
        sevens_env.ObservationLayout(game).vector_space() for game in CHECKSUMS if game != "mini"
    ]
    assert sevens_env.ObservationLayout("mini").vector_space() == spaces[0]
    bounds = np.concatenate([bound for space in spaces for bound in (space.low, space.high)])
    assert hashlib.sha256(bounds.astype("<f4").tobytes()).hexdigest()[:16] == "e9b16f841eec8f76"


def test_every_game_has_a_checksum():
    assert set(CHECKSUMS) == set(sevens_env.GAMES)
