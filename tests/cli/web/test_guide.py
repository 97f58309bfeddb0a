"""What the page says: the guide to each step."""

import itertools

import pytest

from sevens_cli.web.guide import about_wilds, guide
from sevens_env import Action, env, game_rules
from sevens_env.cards import RANKS, SUITS
from sevens_env.views.wilds import wild_combinations


@pytest.mark.parametrize("game", ["stud", "spit"])
def test_the_guide_speaks_only_of_the_choices_offered(game):
    table, met = env(game, num_players=3, stack=20), set()
    for seed in range(12):
        table.reset(seed=seed)
        while (view := table.view()).phase != "over":
            legal = table.observe(table.agent_selection)["action_mask"].nonzero()[0].tolist()
            text = guide(view)
            assert ("others pay" in text or "complete" in text) == (Action.RAISE in legal)
            assert ("fold" in text) == (Action.FOLD in legal)
            assert ("Piggy" in text) == (Action.BOTH in legal)
            assert ("You have no low" in text) == (legal == [Action.HIGH])
            met.add(tuple(legal))
            table.step(legal[-1] if seed % 2 or Action.CALL not in legal else Action.CALL)
    assert (Action.FOLD, Action.CALL) in met
    assert game == "stud" or (Action.HIGH,) in met


def test_the_composite_rule_is_told_as_it_is_played():
    rules = game_rules("passing")
    assert "2 and 6, or 3 and 5, of one suit" in about_wilds(rules)
    assert "one red and one black, eight ranks apart" in about_wilds(rules)
    for low, high in itertools.combinations([r + s for r in RANKS for s in SUITS], 2):
        adds = low[0] + high[0] in ("26", "35") and low[1] == high[1]
        apart = RANKS.index(high[0]) - RANKS.index(low[0])
        subtracts = apart == 8 and (low[1] in "dh") != (high[1] in "dh")
        assert bool(wild_combinations((low, high), rules)) == (adds or subtracts)
    assert about_wilds(rules.with_options(composites=False)) == (
        "All sevens, eights and nines are wild."
    )
