"""The explained showdown accounts for every chip."""

import re

import pytest

from sevens_env import Action, game_rules
from sevens_env.histories import replay
from sevens_env.runtime.table import Table
from tests.env.histories.playing import SETTINGS, explained, random_hands


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_chips_that_are_told_are_those_that_were_paid(setting):
    for hand in random_hands(setting, 4):
        view = replay(hand, 0)[-1].view
        told = [0] * len(view.seats)
        text = "\n".join(explained(view))
        for seat, chips in re.findall(r"player_(\d) (?:wins|takes back) (\d+)", text):
            told[int(seat)] += int(chips)
        assert told == [seat.won_high + seat.won_low for seat in view.seats], text


def test_a_bust_a_side_pot_and_odd_chips_are_explained():
    cards = ["Ac 2d 3h 4s 6c Kc Kd", "Ad 2h 3s 4c 6d Qc Jd", "Ah 2s 3c 4d 6h Qd Jh"]
    cards.append("Tc Td Th 9s 9c 8d Js")
    rules = game_rules("spit", num_players=4, ante=5)
    setup = {"cards": cards, "shared": "Ts", "stacks": [6, 6, 6, 3], "dealer": 0}
    table = Table(rules, 0, setup)
    while table.view().phase == "betting":
        table.play(table.actor, Action.CALL)
    while not table.hand_is_over:
        table.play(table.actor, [Action.BOTH, Action.LOW, Action.LOW, Action.HIGH][table.actor])
    lines = [line.strip() for line in explained(table.view(0))]
    assert lines[12:] == [
        "The main pot is 12, for player_0, player_1, player_2 and player_3",
        "player_0 went both ways and busts: it loses high to player_3, "
        "and ties low with player_1 and player_2",
        "High gets 6 and low gets 6",
        "player_3 wins 6 for high",
        "player_1 and player_2 tie for low",
        "player_1 wins 3 for low",
        "player_2 wins 3 for low",
        "Side pot 1 is 9, for player_0, player_1 and player_2",
        "player_0 went both ways and busts: it ties low with player_1 and player_2",
        "Nobody is left going high, so low gets it all",
        "player_1 and player_2 tie for low",
        "player_1 wins 5 for low, with an odd chip: they go from the dealer's left",
        "player_2 wins 4 for low",
    ]
