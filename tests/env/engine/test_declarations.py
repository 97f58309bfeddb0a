"""Declared pots: Piggy in the passing game, and declaring in turn with the spit."""

import pytest

from tests.reference.actions import BOTH, CALL, FOLD, HIGH, LOW, RAISE
from tests.reference.cards import parse

FIVE_ACES_AND_SIX_FOUR = "Ac Ad 7c 7d 7h 2c 3c"
KINGS_AND_SIX_FOUR = "As 2h 3d 4h 6h Kd Kh"
FULL_HOUSE = "Qc Qd Qh Js Jc Td Tc"


def passing_hand(deal, stacks=None):
    """Deal the three hands and reach the betting with them: one card goes left and comes back."""
    hands = [FIVE_ACES_AND_SIX_FOUR, KINGS_AND_SIX_FOUR, FULL_HOUSE, "2d", "2s", "3h", "3s"]
    hand = deal("passing", hands, stacks, passes=((1, 1), (1, -1)))
    sent = [parse(cards)[0] for cards in hands]
    hand.play(*sent)
    hand.play(sent[-1], *sent[:-1])
    hand.pick_lowest_cards()
    return hand


@pytest.mark.parametrize(
    ("declarations", "won"),
    [
        pytest.param((BOTH, HIGH, HIGH), [135, 0, 0], id="a piggy that wins both takes all"),
        pytest.param((BOTH, LOW, HIGH), [0, 65, 70], id="a tie busts a piggy"),
        pytest.param((BOTH, BOTH, HIGH), [0, 0, 135], id="piggies bust each other"),
        pytest.param((LOW, LOW, HIGH), [33, 32, 70], id="the odd five goes high"),
        pytest.param((LOW, LOW, LOW), [68, 67, 0], id="an unclaimed high goes to low"),
        pytest.param((LOW, BOTH, HIGH), [65, 0, 70], id="a loss busts a piggy"),
    ],
)
def test_three_players_share_a_pot_of_135(deal, declarations, won):
    hand = passing_hand(deal)
    hand.play(RAISE, CALL, CALL, CALL, FOLD, FOLD, FOLD)
    hand.play(RAISE, RAISE, FOLD, CALL, CALL)
    hand.check_down()
    assert hand.play(*declarations) == [0, 1, 2]
    assert hand.net == [chips - 35 for chips in won] + [-15, -5, -5, -5]


def test_cards_speak_when_every_player_busts(deal):
    hand = passing_hand(deal)
    hand.play(RAISE, RAISE, CALL, FOLD, FOLD, FOLD, FOLD, CALL)
    hand.play(RAISE, FOLD, RAISE, CALL)
    hand.check_down()
    hand.play(BOTH, BOTH)
    assert hand.net == [103 - 45, 32 - 45, -25, -5, -5, -5, -5]


def test_a_piggy_busted_in_the_main_pot_can_win_a_side_pot(deal):
    hand = passing_hand(deal, stacks=[500, 5, 500, 500, 500, 500, 500])
    hand.play(RAISE, CALL, FOLD, FOLD, FOLD, FOLD)
    hand.check_down()
    assert hand.play(BOTH, LOW, HIGH) == [0, 1, 2]
    assert hand.net == [20 - 15, 15 - 5, 20 - 15, -5, -5, -5, -5]


def test_a_pot_that_is_no_multiple_of_five_is_halved(deal):
    hand = passing_hand(deal, stacks=[500, 9, 500, 500, 500, 500, 500])
    hand.play(RAISE, CALL, CALL, FOLD, FOLD, FOLD, FOLD)
    hand.check_down()
    hand.play(HIGH, LOW, HIGH)
    assert hand.net == [24 + 12 - 15, 23 - 9, -15, -5, -5, -5, -5]


def test_the_last_player_left_does_not_declare(deal):
    hand = passing_hand(deal)
    hand.play(RAISE, *[FOLD] * 6)
    assert hand.seat is None
    assert hand.net == [30, -5, -5, -5, -5, -5, -5]


# With the spit 9h: a six-four; a straight that is no low; two pair.
SPIT_HANDS = ["Ac 2d 3h 4s 6c Jd Qh", "4c 5d 6h 7s 8c Td Qs", "2c 2s Kc Kd Js Th 3c"]


def spit_hand_at_the_last_round(deal):
    hand = deal("spit", SPIT_HANDS, shared="9h")
    hand.play(*[CALL] * 15)
    return hand


def test_the_best_board_declares_first_after_a_checked_round(deal):
    hand = spit_hand_at_the_last_round(deal)
    assert hand.play(CALL, CALL, CALL) == [1, 2, 0]  # 6-7-8-9-10 shows
    assert hand.play(HIGH, HIGH, LOW) == [1, 2, 0]
    assert hand.net == [1, 1, -2]


def test_the_last_raiser_declares_first(deal):
    hand = spit_hand_at_the_last_round(deal)
    hand.play(RAISE, RAISE, CALL, CALL)
    assert hand.play(HIGH, LOW, HIGH) == [2, 0, 1]


def test_only_a_qualifying_low_may_declare_low(deal):
    hand = spit_hand_at_the_last_round(deal)
    hand.check_down()
    assert hand.legal == {HIGH}
    hand.play(HIGH, HIGH)
    assert hand.legal == {LOW, HIGH, BOTH}
