"""The story of a hand's pots accounts for every chip, and gives each reason."""

import re

import pytest

from sevens_env import evaluate
from sevens_env.histories import replay
from sevens_env.views.events import hand_ended
from sevens_env.words.comparisons import name_among, why_it_beats
from sevens_env.words.pot_story import tell_result
from sevens_env.words.sentences import Voice
from tests.env.histories.playing import SETTINGS, random_hands
from tests.env.words.showdowns import played


def told(view, names=()):
    said = tell_result(hand_ended(view), view, Voice(names, spoken=True))
    return [str(line).strip() for line in said if " shows " not in str(line)]


def story(name):
    return told(played(name).view(0), ["Al", "Bo", "Cy"])


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_pots_and_what_came_back_are_all_that_was_paid(setting):
    for hand in random_hands(setting, 4):
        view = replay(hand, 0)[-1].view
        text, paid = "\n".join(told(view)), [0] * len(view.seats)
        for seat, chips in re.findall(r"player_(\d) (?:wins|takes back) (\d+)", text):
            paid[int(seat)] += int(chips)
        assert paid == [seat.won_high + seat.won_low for seat in view.seats], text
        assert sum(map(int, re.findall(r"(?:pot(?: \d)?:|takes back) (\d+)", text))) == view.pot


def test_side_pots_and_an_uncalled_bet():
    assert story("side pots") == [
        "The main pot: 24",
        "It is between Al, Bo and Cy",
        "High gets 12 and low gets 12",
        "Bo wins 12 for high",
        "The next best high is held by Al: five of a kind beats four of a kind",
        "Cy wins 12 for low",
        "Nobody else is left going low",
        "Bo has a better low, but did not declare low",
        "Side pot 1: 6",
        "It is between Al and Cy: Bo went all-in for less",
        "High gets 3 and low gets 3",
        "Al wins 3 for high",
        "Nobody else is left going high",
        "Cy wins 3 for low",
        "Nobody else is left going low",
        "Al has a better low, but did not declare low",
        "Al takes back 4 that nobody called",
    ]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("kicker", "both have four aces, so the highest other card that differs decides, and king"),
        ("all bust", "Somebody must win it, so the busts are set aside"),
        ("piggy", "Al went both ways, and the Piggy wins: nobody beats or ties it on either side"),
        ("wrong side", "Al has a better high, but did not declare high"),
    ],
)
def test_the_reason_is_given(name, reason):
    assert reason in "\n".join(story(name))


@pytest.mark.parametrize(
    ("side", "winner", "loser", "name", "why"),
    [
        (
            "high",
            "Kc Kd 9h 5s 2c",
            "Kh Ks 9c 4s 3c",
            "a pair of kings, then 9-5-2",
            "five beats four",
        ),
        (
            "high",
            "Kc Kd 2h 2s Ac",
            "Kh Ks 2c 2d 3c",
            "kings and twos, ace kicker",
            "ace beats three",
        ),
        ("high", "Kc Kd Kh 2s 2c", "Qh Qs Qc Ad Ac", "kings full of twos", "king beats queen"),
        ("low", "8c 6d 4h 3s 2c", "8d 7s 3c 2d Ac", "8-6-4-3-2", "for low, six beats seven"),
        ("low", "Kc Qd 4h 3s 2c", "2h 2s 3c 4d Ac", "K-Q-4-3-2", "unpaired hand beats a pair"),
    ],
)
def test_the_first_difference_decides(side, winner, loser, name, why):
    hands = [getattr(evaluate(c, wild_ranks="", composites=False), side) for c in (winner, loser)]
    assert name_among(hands[0], hands) == name
    assert why_it_beats(*hands, side).endswith(why)
