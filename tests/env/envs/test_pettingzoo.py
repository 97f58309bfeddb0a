"""PettingZoo's own checks, and its registry."""

from functools import partial

import pettingzoo
import pytest
from pettingzoo import test as checks
from pettingzoo.test.state_test import state_test

import sevens_env

pytestmark = [
    # PettingZoo lists its own masked games by name to spare them these.
    pytest.mark.filterwarnings("ignore:Observation is not a NumPy array"),
    pytest.mark.filterwarnings("ignore:Observation space for each agent probably should be"),
    # The state and parallel seed tests ignore the mask.
    pytest.mark.filterwarnings("ignore:.*A passive action is played"),
]


@pytest.mark.parametrize("hands", [1, 2])
def test_api(game, hands):
    checks.api_test(sevens_env.env(game, hands=hands), num_cycles=100)
    checks.parallel_api_test(sevens_env.parallel_env(game, hands=hands), num_cycles=200)


def test_seeds(game):
    checks.seed_test(partial(sevens_env.env, game))
    checks.parallel_seed_test(partial(sevens_env.parallel_env, game))


def test_state(game):
    env = sevens_env.env(game, on_illegal="substitute")
    state_test(env, sevens_env.parallel_env(game), num_cycles=30)


@pytest.mark.slow
def test_render(game):
    checks.render_test(partial(sevens_env.env, game))


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="the registry came with 1.27")
@pytest.mark.parametrize(
    ("kind", "expected"), [("aec", sevens_env.env), ("parallel", sevens_env.parallel_env)]
)
def test_every_game_has_a_versioned_id(game, kind, expected):
    env = pettingzoo.make(kind, f"sevens/{game}-v0", ante=3)
    assert type(env) is expected
    assert env.rules == sevens_env.game_rules(game, ante=3)
    assert env.metadata["name"] == f"{game}_v0"
