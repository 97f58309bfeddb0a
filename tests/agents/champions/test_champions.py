import json

import pytest

from sevens_agents import load_policy
from sevens_agents.neural.tensor_file import read_tensor_file
from sevens_agents.registry import CHAMPIONS
from sevens_env import SevensError, game_rules
from sevens_training import evaluate_policy
from sevens_training.training import read_config

GAMES = ["passing", "stud8", "spit", "makes_it"]


@pytest.mark.parametrize(
    ("game", "seats", "hands"),
    [
        ("passing", 6, 1500),
        ("passing", 7, 1500),
        ("stud8", 7, 15_000),
        ("spit", 6, 5000),
        ("makes_it", 6, 15_000),
    ],
)
def test_a_champion_beats_the_mixed_field(game, seats, hands):
    result = evaluate_policy("champion", game=game_rules(game, num_players=seats), hands=hands)
    assert result.ci95[0] > 0


@pytest.mark.parametrize("game", GAMES)
def test_a_champion_is_small_and_has_the_config_that_trains_it(game):
    config, network = read_config(CHAMPIONS / f"{game}.toml"), load_policy("champion", game).network
    assert (config.game, config.width, config.depth) == (game, network.width, network.depth)
    _, facts = read_tensor_file(CHAMPIONS / f"{game}.safetensors", "policy", 1)
    assert json.loads(facts["table_sizes"]) == sorted(t.num_players for t in config.table_rules())
    assert config.minutes is None, "a run against the clock cannot be repeated"
    assert "equity" not in config.opponents
    assert (CHAMPIONS / f"{game}.safetensors").stat().st_size < 3_000_000


def test_a_game_without_a_champion_says_how_to_train_one():
    with pytest.raises(SevensError, match=r"stud has no champion.*sevens train --game stud"):
        load_policy("champion", "stud")
