import json

import pytest

from sevens_agents import advise
from sevens_agents.advice.default_adviser import default_adviser
from sevens_cli.main import main
from sevens_env import GAMES, game_rules
from sevens_training import compare_policies


@pytest.mark.parametrize("game", GAMES)
def test_the_champion_advises_under_the_rules_that_it_knows(game):
    for options in ({}, {"stack": 200, "hands": 5}):
        assert default_adviser(game_rules(game, **options)) == ("champion", "")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*was trained with")
def test_under_other_rules_the_default_does_better_than_the_champion_on_other_deals():
    rules = game_rules(wild_ranks="2")
    name = default_adviser(rules).name
    assert compare_policies(name, "champion", game=rules, hands=7000).ci95[0] > 0


def test_advice_names_its_default_and_keeps_a_policy_that_is_named(capsys):
    rules = game_rules("mini", wild_ranks="2")
    name, why = default_adviser(rules)
    main(["advise", "As 2c 7c", "--game", "mini", "--rules", "wild_ranks=2", "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert printed["policy"] == name != "champion"
    assert printed["assumes"].endswith(f"as {name} would. {why}")
    assert advise("As 2c 7c", "caller", game=rules).assumes.endswith("as caller would.")
