"""The options `deck` and `hand_size`, beyond what the referee checks."""

import pytest

from sevens_env import SevensError, game_rules
from tests.reference.rules import MINI


def test_mini_is_passing_with_its_options():
    assert game_rules("mini").options == game_rules("passing", **MINI).options


def test_a_deck_is_a_set_of_cards_however_it_is_written():
    text = game_rules("mini", deck="As 2c 7c Kc Kd", hand_size=2)
    assert game_rules("mini", deck=["kd", "K♣", "7c", "2C", "As"], hand_size=2) == text
    every_card = [rank + suit for rank in "AKQJT98765432" for suit in "shdc"]
    assert game_rules("passing", deck=every_card) == game_rules("passing")


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("mini", {"deck": "As Ah 2c 3d 7c 8h A♠"}, "deck .*As is given twice"),
        ("mini", {"deck": "As Ah 2c 3d 7c 1h"}, "deck .*'1h' is not a card"),
        ("mini", {"deck": 8}, "deck must be 'full' or a list of cards"),
        ("mini", {"deck": "As Ah 2c 3d 7c"}, "5 cards is too small for 2 hands of 3: it needs 6"),
        ("mini", {"deck": ""}, "0 cards is too small"),
        ("mini", {"num_players": 3}, "8 cards is too small for 3 hands of 3: it needs 9"),
        ("mini", {"hand_size": 5}, "8 cards is too small for 2 hands of 5: it needs 10"),
        ("mini", {"hand_size": 1}, "hand_size must be a whole number from 2 to 7, not 1"),
        ("passing", {"hand_size": 8}, "hand_size must be a whole number from 2 to 7, not 8"),
        ("mini", {"reveal_rounds": 3}, "reveal_rounds .*hand_size.* from 1 to 2, not 3"),
        ("passing", {"hand_size": 5}, "reveal_rounds .*hand_size.* from 1 to 4, not 6"),
        ("mini", {"passes": [(4, 1)]}, "cards in each of passes.* from 1 to 3, not 4"),
        ("passing", {"hand_size": 2, "reveal_rounds": 1}, "passes.* from 1 to 2, not 3"),
        ("stud", {"deck": "As Ah"}, "stud has no option 'deck'"),
        ("spit", {"hand_size": 5}, "spit has no option 'hand_size'"),
    ],
    ids=str,
)
def test_options_that_do_not_fit_together_are_refused_with_the_reason(game, options, message):
    with pytest.raises(SevensError, match=message):
        game_rules(game, **options)
