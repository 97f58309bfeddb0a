"""Who acts, what they may do and what it costs."""

import pytest

from tests.reference.actions import CALL, FOLD, HIGH, RAISE

# Seat 0 brings it in, shows the best board from fourth street on, and wins.
HANDS = ["Ac Ad 2c 2d 2h Ks Kd", "3c 4d 9h Js 6c Qd 8h", "3d 4h Th Jc 6d Qh 8s"]


def on_fifth_street(deal, stacks):
    """Each seat has paid 3, and seat 0 is to open with a bet of 10."""
    hand = deal("stud", HANDS, stacks)
    hand.play(*[CALL] * 6)
    return hand


def passing_at_the_betting(deal, stacks=None, **options):
    hand = deal("passing", [""] * 6, stacks, **options)
    hand.pick_lowest_cards()
    return hand


def test_folding_needs_a_bet_to_face(deal):
    hand = on_fifth_street(deal, None)
    assert hand.legal == {CALL, RAISE}
    hand.play(RAISE)
    assert hand.legal == {FOLD, CALL, RAISE}


@pytest.mark.parametrize(("extra", "legal"), [(4, {FOLD, CALL}), (5, {FOLD, CALL, RAISE})])
def test_an_all_in_reopens_the_betting_only_from_half_a_bet(deal, extra, legal):
    hand = on_fifth_street(deal, [500, 500, 13 + extra])
    hand.play(RAISE, CALL, RAISE)
    assert (hand.seat, hand.legal) == (0, legal)


@pytest.mark.parametrize(("all_in", "raised_to"), [(14, 20), (15, 25)])
def test_a_raise_is_measured_from_the_last_full_wager(deal, all_in, raised_to):
    hand = on_fifth_street(deal, [500, 3 + all_in, 500])
    hand.play(RAISE, RAISE, RAISE)
    hand.check_down()
    assert hand.net[1:] == [-3 - all_in, -3 - raised_to]


def test_a_check_counts_as_acting_before_a_short_bet(deal):
    hand = on_fifth_street(deal, [500, 3 + 4, 500])
    hand.play(CALL, RAISE)
    assert hand.legal == {FOLD, CALL, RAISE}
    hand.play(CALL)
    assert hand.legal == {FOLD, CALL}


def test_all_in_players_are_not_asked_to_bet(deal):
    hand = deal("stud", HANDS, stacks=[3, 500, 500])
    assert hand.play(*[CALL] * 11) == [0] + [1, 2] * 5
    assert hand.net == [6, -3, -3]


def test_the_hand_runs_on_to_the_showdown_when_everyone_is_all_in(deal):
    hand = deal("stud", HANDS, stacks=[6, 6, 6])
    hand.play(RAISE, CALL, CALL)
    assert hand.seat is None
    assert hand.net == [12, -6, -6]


def test_all_in_players_still_pass_order_and_declare(deal):
    hand = passing_at_the_betting(deal, stacks=[5] * 6)
    assert hand.play(*[HIGH] * 6) == [0, 1, 2, 3, 4, 5]
    assert hand.seat is None


def test_nobody_may_raise_opponents_who_are_all_in(deal):
    hand = on_fifth_street(deal, [13, 13, 500])
    hand.play(RAISE, CALL)
    assert hand.legal == {FOLD, CALL}


@pytest.mark.parametrize(
    ("game", "options", "wagers"),
    [("stud", {}, 5), ("stud8", {"max_raises": 3}, 4), ("makes_it", {"max_raises": 0}, 1)],
)
def test_the_raise_cap_holds_heads_up(deal, game, options, wagers):
    hand = deal(game, HANDS[:2], **options)
    hand.play(*[RAISE] * wagers)
    assert hand.legal == {FOLD, CALL}


def test_the_bring_in_cannot_fold_and_gets_no_second_turn(deal):
    hand = deal("stud", ["Ac Ad 3c 4d", "Kc Kd 2c 5d", "Qc Qd As Ah"])
    assert hand.legal == {CALL, RAISE}
    assert hand.play(CALL, CALL, CALL, CALL) == [1, 2, 0, 2]


@pytest.mark.parametrize(("ties", "seat"), [("suit", 2), ("seat", 1)])
def test_tied_door_cards_follow_the_house_rule(deal, ties, seat):
    hand = deal("stud8", ["Kc Kd Ac", "Qc Qd 3s", "Jc Jd 3d"], bring_in_ties=ties)
    assert hand.seat == seat


@pytest.mark.parametrize(("ties", "seat"), [("seat", 1), ("suit", 2)])
def test_tied_boards_follow_the_house_rule(deal, ties, seat):
    hand = deal("stud8", ["2c 2d 3c 4d", "5c 5d Kd 9s", "6c 6d 9c Kh"], board_ties=ties)
    hand.play(CALL, CALL, CALL)
    assert hand.seat == seat


def test_an_all_in_bring_in_passes_to_the_left(deal):
    hand = deal("stud", ["Ac Ad 2c", "Kc Kd Ks", "Qc Qd 3c"], stacks=[1, 500, 500])
    assert (hand.seat, hand.legal) == (1, {CALL, RAISE})


def test_a_short_bring_in_leaves_the_others_owing_all_of_it(deal):
    hand = deal("stud", [HANDS[1], HANDS[2], "Ac Ad Kc Kh 2h Ks Kd"], stacks=[2, 500, 500])
    assert hand.legal == {CALL}
    hand.check_down()
    assert hand.net == [-2, -3, 5]


def test_an_open_pair_on_fourth_street_keeps_the_small_bet(deal):
    hand = deal("stud8", HANDS)
    hand.play(CALL, CALL, CALL, RAISE)
    hand.check_down()
    assert hand.net == [16, -8, -8]


def test_makes_it_boards_count_their_own_wilds(deal):
    hand = deal("makes_it", ["Ac Ad Kc Kd", "9c 9d 4h 3s"])
    assert hand.play(CALL, CALL, CALL) == [1, 0, 1]


def test_the_spit_opening_moves_to_the_next_lowest_door_card(deal):
    hand = deal("spit", ["Kc Kd Ac", "Qc Qd 2s", "Jc Jd 9d", "Tc Td 2c"])
    assert hand.legal == {FOLD, CALL}
    assert hand.play(FOLD, FOLD, FOLD) == [1, 3, 2]
    assert hand.net == [3, -1, -1, -1]


@pytest.mark.parametrize(("spit", "bet"), [("5s", 1), ("9s", 2)])
def test_a_pair_on_any_board_doubles_the_spit_bet(deal, spit, bet):
    hand = deal("spit", ["Kc Kd Ac", "Qc Qd 9d"], shared=spit)
    hand.play(CALL, CALL)
    first = hand.play(RAISE, RAISE, FOLD)[0]
    assert hand.net[first] == -2 - bet


@pytest.mark.parametrize(("option", "bet"), [(False, 1), (True, 2)])
def test_the_last_spit_round_can_be_big_without_a_pair(deal, option, bet):
    hands = ["Kc Kd Ac 2d 7h Js", "Qc Qd 9d 3c 8h Ts"]
    hand = deal("spit", hands, shared="5s", big_last_round=option)
    hand.play(*[CALL] * 10)
    hand.play(RAISE, RAISE, FOLD)
    assert hand.net == [-2 - bet, 2 + bet]


@pytest.mark.parametrize(("cap", "wagers"), [(25, 3), (20, 2)])
def test_passing_raises_stop_at_the_cap(deal, cap, wagers):
    hand = passing_at_the_betting(deal, bet_cap=cap)
    hand.play(*[RAISE] * wagers)
    assert hand.legal == {FOLD, CALL}
    hand.play(CALL, *[FOLD] * 4)
    hand.play(RAISE, FOLD)
    assert min(hand.net) == -5 - cap


def test_passing_forbids_a_check_raise_but_not_a_call_raise(deal):
    hand = passing_at_the_betting(deal)
    hand.play(CALL, RAISE, CALL, RAISE, CALL, CALL)
    assert (hand.seat, hand.legal) == (0, {FOLD, CALL})
    hand.play(CALL, CALL)
    assert (hand.seat, hand.legal) == (2, {FOLD, CALL, RAISE})


def test_the_passing_opener_moves_left_over_folded_seats(deal):
    hand = passing_at_the_betting(deal)
    hand.play(RAISE, FOLD, CALL, CALL, CALL, CALL)
    openers = [hand.play(*[CALL] * 5)[0] for _ in range(5)]
    assert openers == [2, 2, 3, 4, 5]
