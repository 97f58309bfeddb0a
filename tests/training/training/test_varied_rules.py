"""Training on several house rules at once."""

import warnings
from collections import Counter

import numpy as np
import pytest

from sevens_agents import Style, load_policy
from sevens_cli.options import parse_choices
from sevens_env import SevensError, game_rules
from sevens_training.learning.matchmaking import Matchmaker, Shard
from sevens_training.training import TrainConfig, read_config, train

VARY = {"num_players": [2, 3, 3], "piggy_survives_ties": [False, True]}


def test_a_share_of_the_shards_draws_each_option():
    matchmaker = Matchmaker(TrainConfig(vary=VARY, vary_share=0.25, opponent_share=0))
    rng, rules = np.random.default_rng(0), Counter()
    for number in range(240):
        played = matchmaker.seat_tables(Shard(number, 1), [], rng)[0].rules
        rules[played.num_players, played.piggy_survives_ties] += 1
    assert (rules.pop((6, False)), rules.pop((7, False))) == (90, 90)
    assert set(rules) == {(2, False), (2, True), (3, False), (3, True)}
    assert rules[3, False] + rules[3, True] > rules[2, False] + rules[2, True]


@pytest.mark.parametrize("method", ["policy_iteration", "ppo"])
def test_the_policy_warns_only_of_rules_that_it_never_met(method, tmp_path):
    vary = {"piggy_survives_ties": [True], "passes": [[[2, 1]]], "wild_ranks": [2, "87"]}
    tiny = {"steps": 100, "tables": 8, "shards": 2, "width": 4, "opponent_share": 0}
    config = TrainConfig(
        game="mini", method=method, network="rulewise", vary=vary, vary_share=0.5, **tiny
    )
    stored = read_config(train(config, tmp_path).folder / "config.toml")
    assert stored.varied_rules() == config.varied_rules()
    with warnings.catch_warnings(action="error"):
        load_policy(tmp_path, game_rules("mini", piggy_survives_ties=True, passes=[(2, 1)]))
        load_policy(tmp_path, game_rules("mini", wild_ranks="78"))
    with pytest.warns(UserWarning, match=r"with wild_ranks='789' \(now '3'\)$"):
        load_policy(tmp_path, game_rules("mini", piggy_survives_ties=True, wild_ranks="3"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vary": {"seats": [2]}}, "vary: passing has no option 'seats'"),
        ({"vary": {"num_players": [7, 8]}}, "vary: num_players in passing"),
        ({"vary": {"num_players": [2], "passes": [[[1, 3]]]}}, "vary: the seats to the left"),
        ({"vary": {"ante": []}}, "1 to 2,000 sets of rules, not 0"),
        ({"vary": {"ante": range(50), "stack": range(100, 150)}}, "not 2,500"),
        ({"vary": {"ante": 3}}, "vary.ante should be a valid tuple"),
        ({"vary": {"hands": [1, 2]}}, "cannot change hands"),
        ({"vary_share": 0.5}, "no rule is given to vary"),
    ],
)
def test_bad_values_are_refused(settings, message):
    with pytest.raises(SevensError, match=message):
        TrainConfig(**settings)


def test_the_flag_takes_values_between_commas():
    words = ["num_players=2,3", "check-raise=true,false", "ante=1", "passes=[[[1,1]],[[2,1]]]"]
    assert parse_choices(words) == {
        "num_players": [2, 3],
        "check_raise": [True, False],
        "ante": [1],
        "passes": [[[1, 1]], [[2, 1]]],
    }


def test_a_config_that_could_not_be_read_back_starts_no_run(tmp_path):
    styles = [Style.random(np.random.default_rng(seed)) for seed in range(200)]
    with pytest.raises(SevensError, match="the limit is 100,000: list fewer opponents"):
        train(TrainConfig(opponents=styles, steps=1, width=4), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_an_opponent_that_cannot_play_a_variant_starts_no_run(tmp_path):
    config = TrainConfig(game="mini", vary={"ante": [5, 1]}, opponents="champion", width=4)
    with pytest.raises(SevensError, match="solved for ante=5"):
        train(config, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_file_may_spell_the_options_as_the_flags_do(tmp_path):
    (path := tmp_path / "config.toml").write_text("[Vary]\nCheck-Raise = [true, false]\n")
    assert read_config(path).vary == {"check_raise": (True, False)}
