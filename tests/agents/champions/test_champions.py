import hashlib
import json

import numpy as np
import pytest

from sevens_agents import Field, Style, load_policy
from sevens_agents.neural.tensor_file import read_tensor_file
from sevens_agents.registry import CHAMPIONS, _policy_path
from sevens_env import GAMES, Action, BatchEnv, SevensError, game_rules
from sevens_training import compare_policies, evaluate_policy
from sevens_training.training import read_config


@pytest.mark.parametrize(
    ("game", "seats", "hands"),
    [
        ("passing", 6, 1000),
        ("passing", 7, 1000),
        ("stud8", 7, 7000),
        ("spit", 6, 2000),
        ("makes_it", 6, 7000),
        ("stud", 7, 3000),
        ("mini", 2, 4000),
    ],
)
def test_a_champion_beats_the_mixed_field(game, seats, hands):
    result = evaluate_policy("champion", game=game_rules(game, num_players=seats), hands=hands)
    assert result.ci95[0] > 0


@pytest.mark.parametrize("game", [game for game in GAMES if game != "mini"])  # It is solved.
def test_a_champion_is_small_and_has_the_configs_that_train_it(game):
    ends = ["", ".second"] + [".third", ".fourth"] * (game == "passing")
    *_, last = stages = [read_config(CHAMPIONS / f"{game}{end}.toml") for end in ends]
    network = load_policy("champion", game).network.made_with
    for before, config in enumerate(stages):
        assert config.start_from == (f"runs/champion-{game}-{before}" if before else None)
        assert (config.game, config.width, config.depth) == (game, network.width, network.depth)
        assert config.minutes is None, "a run against the clock cannot be repeated"
        exploiters = [f"runs/champion-{game}-{stage}-exploiter" for stage in range(2, before + 1)]
        assert [*Field(config.opponents)] == [*exploiters, *Field("archetypes")]
        assert exploiters or config.opponents == ("archetypes",)
    _, facts = read_tensor_file(CHAMPIONS / f"{game}.safetensors", "policy", 3)
    assert json.loads(facts["table_sizes"]) == sorted(
        {*last.num_players, *last.vary.get("num_players", ())}
    )
    assert (CHAMPIONS / f"{game}.safetensors").stat().st_size < 3_000_000


@pytest.mark.parametrize(
    "options",
    [
        {"num_players": 5},
        {"piggy_survives_ties": True},
        {"check_raise": True},
        {"reveal_rounds": 4},
        {"composites": False},
        {"num_players": 5, "reveal_rounds": 4, "check_raise": True, "piggy_survives_ties": True},
    ],
    ids=" ".join,
)
@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_the_champion_beats_reader_under_the_house_rules_that_it_knows(options):
    rules = game_rules(**options)
    assert compare_policies("champion", "reader", game=rules, hands=4000).ci95[0] > 0


def test_the_champions_choices_change_with_the_cards_that_it_received():
    policy, batch, rng = (
        load_policy("champion"),
        BatchEnv("passing", 256, seed=1),
        np.random.default_rng(0),
    )
    step = batch.reset()
    for _ in range(7 * 13 + 5):  # The passes, the order, and into the betting.
        step = batch.step(policy.act(step.observation, step.action_mask, rng))
    assert step.action_mask[:, Action.CALL].all()
    other = step.observation.copy()
    received = batch.layout.split(other)["received"]
    received[:] = np.roll(received, 1, axis=0)

    def changed(name):
        before, after = (
            load_policy(name).probabilities(each, step.action_mask)
            for each in (step.observation, other)
        )
        return (np.abs(before - after).sum(axis=1) / 2 > 0.1).mean()

    assert changed("champion") > 0.01
    assert changed("champion-v1") == 0


def test_the_first_champions_never_change():
    files = sorted(CHAMPIONS.glob("v1/*.safetensors"))
    assert (
        hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]
        == "9346e44371fcceb3"
    )


def test_the_second_champions_never_change():
    games = "passing", "stud8", "spit", "makes_it", "stud"
    files = (_policy_path("champion-v2", game_rules(game)).read_bytes() for game in games)
    assert hashlib.sha256(b"".join(files)).hexdigest()[:16] == "dc4475386b776683"


@pytest.mark.slow
def test_a_run_of_raises_no_longer_scares_the_stud_champion():
    reckless = Style(calls_at=0, raises_at=0, bluffs=1)
    now, before = (
        evaluate_policy(reckless, name, game="stud", hands=7000)
        for name in ("champion", "champion-v2")
    )
    assert now.ci95[1] < min(before.ci95[0], 0)


def test_a_game_without_a_first_champion_says_how_to_train_one():
    with pytest.raises(SevensError, match=r"stud has no champion-v1.*sevens train --game stud"):
        load_policy("champion-v1", "stud")
