"""The rules in words follow the rules in force."""

import itertools

import pytest

from sevens_env import GAMES, evaluate, game_rules
from sevens_env.cards import RANKS, SUITS
from sevens_env.views.wilds import wild_combinations
from sevens_env.words.phrases import spoken_hand
from sevens_env.words.rulebook import about_game, about_stakes, rulebook

OTHER_VALUES = {
    "wild_ranks": "2",
    "passes": [(1, -1)],
    "deck": [rank + suit for rank in RANKS for suit in SUITS][1:],
    "board_ties": "suit",
    "bring_in_ties": "seat",
    "low_odd_chip": "low_card",
}


def text(game="passing", **options):
    sections = rulebook(game_rules(game, **options))
    return " ".join(str(line) for name, lines in sections.items() for line in (name, *lines))


@pytest.mark.parametrize("game", [game for game in GAMES if game != "mini"])
def test_every_option_changes_the_words(game):
    rules = game_rules(game, num_players=4, **({"reveal_rounds": 3} if game == "passing" else {}))
    if rules.small_bet:
        rules = rules.with_options(big_bet=20)
    for name, value in rules.options.items():
        if name in OTHER_VALUES:
            other = OTHER_VALUES[name]
        else:
            other = (
                not value if isinstance(value, bool) else 6 if name == "hand_size" else value + 1
            )
        assert text(rules, **{name: other}) != text(rules), name


def test_only_what_is_in_play_is_told():
    for word in ("Piggy", "Wild", "Low hands", "passes", "Five of a kind"):
        assert word in text()
        assert word not in text("stud")
    for word in ("traight", "lush", "Two cards play", "Two pair", "nines", "6-4-3-2-A"):
        assert word in text()
        assert word not in text("mini")
    assert "passes" not in text(passes=[])
    assert "One set can play" in text(hand_size=6, reveal_rounds=5)
    assert "All twos and sevens are wild. So are any" in text("makes_it", wild_ranks="2")


def test_a_game_in_a_line():
    rules = game_rules(passes=[], wild_ranks="2", composites=False, ante=20, stack=1000)
    assert about_game(rules).startswith("Turn your cards up one by one; twos are wild.")
    assert about_stakes(rules) == "Ante 20, bets of 10, up to 25 a round, stacks of 1,000."
    assert about_stakes(game_rules("spit", ante=0)) == "No ante, bets of 1 and 2, stacks of 500."


@pytest.mark.parametrize("size", range(2, 8))
def test_the_best_low_is_the_one_that_wilds_make(size):
    rules = game_rules(num_players=2, hand_size=size, reveal_rounds=1, passes=[])
    low = evaluate(["7c", "7d", "7h", "8c", "8d", "8h", "9c"][:size], rules).low
    assert f"The best low is {spoken_hand(low.category, low.ranks)}:" in text(rules)


def test_the_composite_rule_is_told_as_it_is_played():
    assert "2 and 6, or 3 and 5, of one suit" in text()
    assert "one red and one black, eight ranks apart" in text()
    rules = game_rules("passing")
    for low, high in itertools.combinations([r + s for r in RANKS for s in SUITS], 2):
        adds = low[0] + high[0] in ("26", "35") and low[1] == high[1]
        apart = RANKS.index(high[0]) - RANKS.index(low[0])
        subtracts = apart == 8 and (low[1] in "dh") != (high[1] in "dh")
        assert bool(wild_combinations((low, high), rules)) == (adds or subtracts)
