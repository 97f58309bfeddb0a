"""Training on matches."""

import warnings

import numpy as np
import pytest

from sevens_agents import Field, load_policy
from sevens_env import SevensError, game_rules
from sevens_training import evaluate_policy
from sevens_training.learning.matchmaking import Matchmaker, Shard
from sevens_training.run_folder import RunFolder
from sevens_training.training import TrainConfig, exploit, read_config, train

TINY = {"game": "mini", "match_hands": 3, "steps": 200, "tables": 8, "width": 8}


@pytest.mark.parametrize("network", ["cardwise", "recurrent"])
def test_a_run_trains_and_is_scored_on_matches(network, tmp_path):
    config = TrainConfig(**TINY, network=network, eval_every=200, curve_hands=60, past_share=0.25)
    run = train(config, tmp_path)
    assert (run.config.method, read_config(tmp_path / "config.toml")) == ("ppo", run.config)
    assert run.config.table_rules() == [game_rules("mini").for_match(3)]
    with warnings.catch_warnings(action="error"):
        score = evaluate_policy(tmp_path, hands=60, match_hands=3, seed=2**40)
        load_policy(tmp_path)
    assert RunFolder(tmp_path).metrics()[-1]["eval/tokens_per_hand"] == score.tokens_per_hand


def test_a_run_of_single_hands_can_be_scored_on_matches(tmp_path):
    settings = {"eval_every": 200, "curve_hands": 60, "eval_match_hands": 5}
    train(TrainConfig(**TINY | {"match_hands": None}, **settings), tmp_path)
    score = evaluate_policy(tmp_path, hands=60, match_hands=5, seed=2**40)
    assert RunFolder(tmp_path).metrics()[-1]["eval/tokens_per_hand"] == score.tokens_per_hand


def test_each_match_draws_its_own_table():
    field = Field(["caller", "random"], draw="table")
    config = TrainConfig(match_hands=5, opponents=field, opponent_share=1, learner_seat_share=0)
    _, seating = Matchmaker(config).seat_tables(Shard(0, 20), [], np.random.default_rng(0))
    assert {tuple(sorted(set(row))) for row in seating.tolist()} == {(-1, 0), (-1, 1)}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "policy_iteration"}, "leave out match_hands"),
        ({"rules": {"hands": 4}}, "match_hands sets the rule hands"),
        ({"match_hands": 1}, "match_hands should be greater"),
        ({"eval_match_hands": 5}, "there is no eval_every"),
    ],
)
def test_settings_that_conflict_are_refused(settings, message):
    with pytest.raises(SevensError, match=message):
        TrainConfig(**TINY | settings)


def test_an_exploiter_takes_no_matches():
    with pytest.raises(SevensError, match="train with match_hands"):
        exploit("reader", match_hands=5)
