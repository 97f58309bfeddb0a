"""What the page says: the narration, and the guide to each step."""

import itertools

import pytest

from sevens_cli.web.guide import about_wilds, guide
from sevens_cli.web.words import with_names
from sevens_env import Action, env, game_rules
from sevens_env.cards import RANKS, SUITS
from sevens_env.views.wilds import wild_combinations
from tests.cli.web.traffic import as_text


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("player_0 calls 5 and is all-in", "You call 5 and are all-in"),
        ("player_1 calls 5 and is all-in", "player_0 calls 5 and is all-in"),
        (
            "Round 1: player_0 turns As, player_1 turns 2c",
            "Round 1: You turn As, player_0 turns 2c",
        ),
        ("player_0 does not show", "You do not show"),
        ("player_0 wins 1 by ranks and suits", "You win 1 by ranks and suits"),
        (
            "player_0 gets [As], player_1 gets [??]",
            "You get As face down, player_0 gets a card face down",
        ),
        ("  high: two pair AA66K", "high: aces and sixes"),
        ("  high: straight flush 98765 (7c as 9h)", "high: nine-high straight flush (7c as 9h)"),
        ("player_1 wins 22,222 for low with T642A", "player_0 wins 22,222 for low with 10-6-4-2-A"),
        (
            "  player_0 went both ways and busts: it loses high to player_1, "
            "and ties low with player_1",
            "You went both ways and bust: you lose high to player_0, and tie low with player_0",
        ),
    ],
)
def test_narration_speaks_to_the_person_and_takes_names_as_they_are(sentence, expected):
    assert as_text(with_names(sentence, ["You", "player_0"], 0)) == expected


@pytest.mark.parametrize("game", ["stud", "spit"])
def test_the_guide_speaks_only_of_the_choices_offered(game):
    table, met = env(game, num_players=3, stack=20), set()
    for seed in range(12):
        table.reset(seed=seed)
        while (view := table.view()).phase != "over":
            legal = table.observe(table.agent_selection)["action_mask"].nonzero()[0].tolist()
            text = guide(view, legal)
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
