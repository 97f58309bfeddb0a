"""Pots where the cards speak: side pots, ties and odd chips."""

from fractions import Fraction
from itertools import groupby

import pytest

from tests.env.hands.figures import read
from tests.reference.actions import CALL, FOLD, RAISE

STUD8_EXAMPLES = {
    name: list(rows)
    for name, rows in groupby(read("worked_examples.csv", "stud8"), lambda row: row["example"])
}


@pytest.mark.parametrize("example", STUD8_EXAMPLES)
def test_the_stud8_worked_examples_pay_as_published(deal, example):
    rows = STUD8_EXAMPLES[example]
    hand = deal("stud8", [row["cards"] for row in rows], ante=2)
    hand.check_down()
    assert hand.net == [Fraction(row["pot_share"]) * 4 * len(rows) - 4 for row in rows]


def test_a_side_pot_with_no_low_goes_whole_to_its_high(deal):
    hands = [
        "As 2d 3c 4h 7s Jd 9c",
        "Ks Kd Kh 9s 9d Tc Jh",
        "Qs Qd Qh Ts Td 8c Js",
        "Ac Kc Qc 9h 8d 6s 6d",
    ]
    hand = deal("stud8", hands, stacks=[10, 20, 30, 30])
    while hand.seat is not None:
        hand.play(max(hand.legal))
    assert hand.net == [10, 30, -10, -30]


# Three ace-high straights, with the aces of diamonds, clubs and spades.
BROADWAYS = ["Ad Kc Qh Js Tc 9d 9h", "Ac Kd Qs Jh Td 8c 8d", "As Kh Qc Jd Th 9c 8h"]


@pytest.mark.parametrize(
    ("game", "won"),
    [
        pytest.param("makes_it", [7, 7, 6], id="from the dealer's left"),
        pytest.param("stud", [7, 6, 7], id="by suit in stud"),
        pytest.param("stud8", [7, 6, 7], id="by suit in stud8"),
    ],
)
def test_three_players_tied_for_20_chips_get_7_7_and_6(deal, game, won):
    hand = deal(game, [*BROADWAYS, "Qd Jc 8s Ks Ts 9s 2c"], ante=3)
    hand.check_down()
    assert hand.net == [chips - 5 for chips in won] + [-5]


def test_a_tied_player_uses_their_best_suited_five(deal):
    hand = deal("stud", ["Ah Kc Qh Js Tc 3d 4h", "Ac Kd Qs Jh Td As 4d", "5c 6d 2c 9s 9h 3c 8d"])
    hand.check_down()
    assert hand.net == [4 - 3, 5 - 3, -3]


@pytest.mark.parametrize(("rule", "won"), [("high_card", [2, 1]), ("low_card", [1, 2])])
def test_the_odd_chip_of_a_tied_low_follows_the_house_rule(deal, rule, won):
    hands = ["As 2d 4h 6s 7c Kd 9h", "Ac 2h 4s 6c 7d Qh Ts", "Jc Jd Jh 3s 3c 9d Kh"]
    hand = deal("stud8", hands, ante=1, bring_in=1, low_odd_chip=rule)
    hand.check_down()
    assert hand.net == [won[0] - 2, won[1] - 2, 3 - 2]


def test_the_odd_chip_of_a_split_goes_high(deal):
    hands = ["As 2d 4h 6s 7c Kd 9h", "Kc Qd 4s 6c 8d 9c Ts", "Jc Jd Jh 3s 3c 9d Kh"]
    hand = deal("stud8", hands)
    hand.check_down()
    assert hand.net == [4 - 3, -3, 5 - 3]


def test_uncalled_chips_return_to_a_loser(deal):
    hands = ["Kc Qd 2c 6c 8d 9c Ts", "Jc Jd Jh 3s 3c 9d Kh", "4c 4d 5h"]
    hand = deal("stud", hands, stacks=[500, 4, 500])
    hand.play(RAISE, CALL, FOLD)
    assert hand.net == [-4, 5, -1]


def test_eight_players_share_a_community_card_on_seventh_street(deal):
    hands = [
        "Ac Ad 2c 5d 9h Js",
        "Kc Kd 2d 5h 9s Jc",
        "Qc Qd 2h 5s 9c Jd",
        "Tc Td 2s 5c 9d Jh",
        "8c 8d 3c 6d Qh Ks",
        "7c 7d 3d 6h Qs Kh",
        "4c 4d 3h 6s Th Ah",
        "8h 7h 3s 6c Ts As",
    ]
    hand = deal("stud", hands, shared="4h")
    hand.play(*[CALL] * 32)
    assert hand.seat == 6
    hand.check_down()
    assert hand.net == [-3, -3, -3, -3, -3, -3, 21, -3]
