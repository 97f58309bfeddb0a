import re
from dataclasses import replace

import pytest

from sevens_env import Action, SevensError, game_rules
from sevens_env.histories import replay
from sevens_env.rendering.text import render_text
from sevens_env.runtime.table import Table
from tests.env.histories.playing import SETTINGS, random_hands

FOLD, CALL, RAISE = Action.FOLD, Action.CALL, Action.RAISE


def told(hand, seat=None):
    return [sentence for frame in replay(hand, seat) for sentence in frame.sentences]


def played(rules, options, actions):
    """After the given actions, everyone checks or calls."""
    table, actions = Table(rules, 1, options), iter(actions)
    while not table.hand_is_over:
        table.play(table.actor, next(actions, CALL))
    return table.hand_records()[0]


def test_a_split_pot_with_a_side_pot_is_told_in_full():
    cards = ["As 2d 3c 4h 7s Jd 9c", "Ks Kd Kh 9s 9d Tc Jh", "Qs Qd Qh Ts Td 8c Js"]
    options = {"cards": cards, "stacks": [6, 100, 100], "dealer": 2}
    actions = [CALL, RAISE, CALL, CALL, RAISE, CALL, RAISE, FOLD]
    assert told(played(game_rules("stud8", num_players=3), options, actions), seat=0) == [
        "Seven-Card Stud Hi-Lo, eight or better: player_2 deals, and the ante is 1",
        "player_0 has 6 and is dealt [As 2d]",
        "player_1 has 100 and is dealt [?? ??]",
        "player_2 has 100 and is dealt [?? ??]",
        "Round 1: player_0 gets 3c, player_1 gets Kh, player_2 gets Qh",
        "player_0 brings in for 2",
        "player_1 completes to 5",
        "player_2 calls 5",
        "player_0 calls 3 and is all-in",
        "Round 2: player_0 gets 4h, player_1 gets 9s, player_2 gets Ts",
        "player_1 bets 5",
        "player_2 calls 5",
        "Round 3: player_0 gets 7s, player_1 gets 9d, player_2 gets Td",
        "player_2 bets 10",
        "player_1 folds",
        "Round 4: player_0 gets Jd, player_2 gets 8c",
        "Round 5: player_0 gets [9c], player_2 gets [Js]",
        "player_0 shows As 2d 3c 4h 7s Jd 9c: high card AJ974; low 7432A",
        "player_2 shows Qs Qd Qh Ts Td 8c Js: full house QQQTT",
        "player_0 wins 9 for low with 7432A",
        "player_2 takes back 10 uncalled",
        "player_2 wins 10 uncontested",
        "player_2 wins 9 with full house QQQTT",
    ]


def known_cards(hand, seat):
    """What a seat has held or seen by the end, worked out from the record alone."""
    rules, last = hand.rules, replay(hand)[-1].view
    known = {hand.shared, *hand.cards[seat]}
    known.update(card for cards in last.seats[seat].received for card in cards)
    is_showdown = sum(not other.folded for other in last.seats) > 1
    for other in last.seats:
        if is_showdown and not other.folded:
            known.update(other.cards)
        elif rules.game == "passing":
            known.update(other.cards[: sum(other.face_up)])
        else:
            known.update(other.cards[2:6])
    return known


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_seat_is_told_of_no_card_that_it_did_not_see(setting):
    for number, hand in enumerate(random_hands(setting, 4)):
        seat = number % hand.rules.num_players
        frames = replay(hand, seat)
        text = "\n".join(("\n".join(frame.sentences) + render_text(frame.view)) for frame in frames)
        named = set(
            re.findall(r"(?<! as )\b[2-9TJQKA][cdhs]\b", text.replace(hand.rules.title, ""))
        )
        assert set(hand.cards[seat]) <= named <= known_cards(hand, seat)


def test_other_seats_down_cards_change_nothing_before_the_showdown():
    rules = game_rules("stud", num_players=2)
    frames = [
        replay(played(rules, {"cards": ["Ah Kh 2c 3c 4d 9h Jd", cards], "dealer": 1}, []), seat=0)
        for cards in ("Qs Qd 9s 8s 7d 2h Qc", "3s 4s 9s 8s 7d 2h Td")
    ]
    assert frames[0][:-1] == frames[1][:-1]
    assert frames[0][-1] != frames[1][-1]


def test_other_seats_picks_and_blind_declarations_are_not_told_early():
    hand = random_hands("passing", 1)[0]
    first, second, *rest = hand.actions
    assert replay(replace(hand, actions=(second, first, *rest)), 0) == replay(hand, 0)
    *earlier, last = replay(hand, 0)
    assert not any(seat.declared for frame in earlier for seat in frame.view.seats[1:])
    assert sum("declares" in sentence for sentence in last.sentences) == 6


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_chips_told_are_the_chips_paid(setting):
    for hand in random_hands(setting, 8)[1::2]:
        last = replay(hand)[-1]
        for index, seat in enumerate(last.view.seats):
            pattern = rf"player_{index} (?:wins|takes back) (\d+)"
            amounts = re.findall(pattern, "\n".join(last.sentences))
            assert sum(map(int, amounts)) == hand.payoffs[index] + seat.staked


def test_a_seat_that_is_not_there_is_refused():
    with pytest.raises(SevensError, match="seat must be a whole number from 0 to 3"):
        replay(random_hands("stud8", 1)[0], seat=4)
