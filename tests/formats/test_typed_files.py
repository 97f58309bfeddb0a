"""Rules files and styles of every format version must always open whole."""

from pathlib import Path

from sevens_agents import Style, load_policy
from sevens_env import game_rules, read_rules

HERE = Path(__file__).parent


def test_a_rules_file_of_version_1():
    assert read_rules(HERE / "rules_v1.toml") == game_rules(
        num_players=5, passes=[(3, 1), (2, -1)], reveal_rounds=4, piggy_survives_ties=True
    )


def test_a_style_of_version_1():
    style = Style.of("five_chaser", calls_at=0.7, bluffs=0.2)
    assert load_policy(HERE / "style_v1.toml").style == style
