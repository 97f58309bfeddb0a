"""A policy meets other rules than its own, or a name could mean two things."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from sevens_agents import load_policy
from sevens_agents.neural import TrainedPolicy, make_network
from sevens_agents.single_seat import SingleSeatEnv
from sevens_cli.main import main
from sevens_env import BatchEnv, SevensError, features, game_rules
from sevens_training import evaluate_policy, play_table
from sevens_training.evaluation.tournament import play_tournament
from sevens_training.findings import Study, question_text

pytestmark = pytest.mark.filterwarnings("ignore:.*was trained with")
DEUCES = game_rules(wild_ranks="2")


def save_run(folder, rules):
    Path(folder).mkdir()
    TrainedPolicy(make_network("plain", rules, 4, 1), rules).save(f"{folder}/policy.safetensors")


def mid_hand(rules, observation="raw"):
    batch = BatchEnv(rules, 16, seed=1, observation=observation)
    step = batch.reset()
    for _ in range(30):
        step = batch.step(step.action_mask.argmax(axis=1))
    return step.observation, step.action_mask


@pytest.mark.parametrize("name", ["champion", "reader", "equity"])
def test_an_object_plays_as_its_name_does(name):
    policies = name, load_policy(name)
    np.testing.assert_equal(*(evaluate_policy(p, game=DEUCES, hands=14) for p in policies))
    envs = (SingleSeatEnv(DEUCES, opponents=each, seat=0) for each in policies)
    np.testing.assert_equal(*(play_hand(env) for env in envs))


def play_hand(env):
    env.reset(seed=1)
    while not (step := env.step(env.action_masks().argmax()))[2]:
        pass
    return step


@pytest.mark.parametrize("rules", [DEUCES, game_rules(composites=False)])
def test_observations_of_other_wild_cards_are_refused(rules):
    class Wrapper:
        act = load_policy("champion").act

    with pytest.raises(SevensError, match="comes from other rules"):
        evaluate_policy(Wrapper(), game=rules, hands=14)
    with pytest.raises(SevensError, match="comes from other rules"):
        features(*mid_hand(rules))


@pytest.mark.parametrize(("game", "sizes"), [("passing", (6, 3, 7)), ("stud8", (8, 2))])
def test_the_observation_says_how_many_are_seated(game, sizes):
    tables = [game_rules(game, num_players=size) for size in sizes]
    batches, policy = list(map(mid_hand, tables)), load_policy("champion", game)
    encoded = np.concatenate([mid_hand(rules, "features")[0] for rules in tables])
    chances = np.concatenate(
        [load_policy(policy, r).probabilities(*b) for r, b in zip(tables, batches, strict=True)]
    )
    assert np.array_equal(features(*batches[0], game), encoded[:16])
    order = np.random.default_rng(0).permutation(len(encoded))
    mixed = [np.concatenate(each)[order] for each in zip(*batches, strict=True)]
    assert np.array_equal(features(*mixed, game), encoded[order])
    np.testing.assert_allclose(policy.probabilities(*mixed), chances[order], atol=1e-4)


@pytest.fixture
def sevens(capsys, empty_folder, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(line):
        main([*line.split(), "--json"])
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize(
    "line",
    [
        "evaluate --policy run --hands 3",
        "evaluate --policy caller --against run --hands 3 --game stud8",
        "compare caller run --hands 3",
        "tournament run caller --hands 3",
        "table run caller caller --hands 1 --evenings 2",
    ],
)
def test_a_command_plays_a_policys_own_rules_and_flags_override_them(sevens, line):
    save_run("run", own := game_rules("stud8", num_players=3, wild_ranks="2", ante=20))
    assert [sevens(line)[key] for key in ("game", "rules")] == ["stud8", own.options]
    assert sevens(f"{line} --rules ante=3")["rules"] == own.options | {"ante": 3}
    Path("house.toml").write_text('game = "stud8"\nnum_players = 3')
    assert sevens(f"{line} --rules-file house.toml")["rules"]["wild_ranks"] == ""


def test_so_does_the_library_and_policies_that_differ_need_the_rules_stated(sevens):
    save_run("run", own := game_rules("stud8", num_players=3, ante=20))
    save_run("other", own.with_options(ante=2))
    assert load_policy("run").rules == own
    assert evaluate_policy("run", hands=3) == evaluate_policy("run", game=own, hands=3)
    assert play_table(["run", "caller"], hands=1, evenings=9).winnings.max() >= 20
    with pytest.raises(SystemExit, match="run is for ante=20, and other for 2"):
        sevens("compare run other")
    assert sevens("compare run other --hands 3 --rules ante=5")["rules"]["ante"] == 5


def test_rules_that_no_option_gives_are_told_apart():
    standard = game_rules("stud8")
    other = replace(standard, low=game_rules("passing").low)
    assert repr(standard) not in (repr(other), repr(game_rules(other)))
    assert game_rules(game_rules(other)).game == "stud8_variant"
    for policy in ("champion", load_policy("champion", "stud8"), "reader", "equity"):
        with pytest.raises(SevensError, match="stud8_variant"):
            load_policy(policy, other)


@pytest.mark.parametrize("options", [{"wild_ranks": "2"}, {"hand_size": 6, "reveal_rounds": 5}])
def test_the_example_hand_is_not_given_a_low_that_it_lacks(options):
    study = Study("reader", game=game_rules(**options), deals=2)
    assert "The question does not arise" in question_text(study, "example")


@pytest.mark.parametrize("name", ["champion", "reader", "archetypes"])
def test_a_path_is_the_folder_and_a_name_that_could_be_both_is_refused(sevens, name):
    save_run(name, rules := game_rules("stud", num_players=2))
    with pytest.raises(SevensError, match=f"write ./{name} for yours"):
        evaluate_policy("caller", name, game=rules)
    assert sevens(f"evaluate --policy ./{name} --hands 2")["game"] == "stud"
    results = play_tournament([Path(f"./{name}"), "caller"], hands=40).results
    assert results[f"./{name}", "caller"] == evaluate_policy(f"./{name}", "caller", hands=40)
