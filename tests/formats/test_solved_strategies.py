"""Solved strategies of every format version must always open whole."""

from pathlib import Path

import pytest

from sevens_agents import load_policy
from sevens_agents.exact import exact_exploitability
from sevens_env import game_rules


def test_a_stored_strategy_plays_as_it_did():
    """A decision that the table no longer found would go to `reader`, and change these figures."""
    policy = load_policy(Path(__file__).parent / "solved_v3.safetensors")
    rules = game_rules("mini", deck="As 2c 7c Kc", hand_size=2, bet_cap=10, passes=[])
    expected = pytest.approx((0.496785, 0.517932), abs=1e-5)
    assert policy.rules == rules
    assert exact_exploitability(policy, rules).by_seat == expected
