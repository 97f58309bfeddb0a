"""The same events, worded for other names and in the second person."""

import pytest

from sevens_env import Bet, PotSide, PotView, evaluate, game_rules
from sevens_env.rules.structure import Street
from sevens_env.runtime.table import Table
from sevens_env.views import events as e
from sevens_env.words.narration import narrate
from sevens_env.words.sentences import Card, Player, Voice

AT_A_TABLE = Voice(["You", "player_0 As"], you=0, spoken=True)


@pytest.fixture
def view():
    return Table(game_rules(num_players=2), 0).view(0)


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (Bet(0, "call", 5, 5, True), "You call 5 and are all-in"),
        (Bet(1, "bring-in", 2, 2, True), "player_0 As brings in for 2 and is all-in"),
        (e.HandStarted(0, 5), "You deal, and the ante is 5"),
        (e.Passed(2, ((0, 1, ("2c",)),)), "You pass 2c to player_0 As"),
        (
            e.StreetDealt(4, Street.DOWN, ((0, "2c"), (1, None))),
            "Round 5: You get 2c face down, player_0 As gets a card face down",
        ),
    ],
)
def test_the_person_is_addressed_and_names_stay_as_they_are(view, event, expected):
    assert str(narrate([event], view, AT_A_TABLE)[-1]) == expected


def test_cards_and_players_are_kept_as_parts(view):
    *_, said = narrate([e.Passed(2, ((0, 1, ("2c",)),))], view, AT_A_TABLE)
    parts = [part for part in said.parts if not isinstance(part, str)]
    assert parts == [Player(0, "You"), Card("2c"), Player(1, "player_0 As")]


def test_a_showdown_is_spoken(view):
    held = ("Ac", "Ad", "6c", "6d", "Tc", "4h", "2s")
    best = evaluate(held, composites=False)
    pot = PotView((0, 1), (0,), 0, PotSide(5, ((1, 5),), (1,)), PotSide(5, ((1, 5),), (0, 1)))
    contenders = e.Contender(0, (), None, None), e.Contender(1, held, None, best)
    said = list(map(str, narrate([e.HandEnded(contenders, (pot,), 0, ())], view, AT_A_TABLE)))
    assert said[0] == "You do not show"
    assert said[1].endswith(": aces and sixes; low 10-6-4-2-A")
    assert said[4] == (
        "  You went both ways and bust: you lose high to player_0 As, and tie low with player_0 As"
    )
