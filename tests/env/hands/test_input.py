"""Cards as people type them, and errors that name the mistake."""

import pytest

from sevens_env import evaluate


@pytest.mark.parametrize(
    "cards",
    [
        "AS TH 3D 4C KS",
        "as th 3d 4c ks",
        "As 10h 3d 4c Ks",
        "A♠ 10♥ 3♦ 4♣ K♠",
        "A♠\ufe0f T♥\ufe0f 3♦\ufe0f 4♣\ufe0f K♠\ufe0f",
        "As,Th,3d,4c,Ks",
        "  As, Th ,3d\t4c  Ks\n",
        ["As", "10H", "3♦", "4c", "Ks"],
    ],
    ids=ascii,
)
def test_cards_are_read_as_people_type_them(cards):
    high = evaluate(cards, game="stud").high
    assert [play.plays_as for play in high.plays] == ["As", "Ks", "Th", "4c", "3d"]


@pytest.mark.parametrize(
    ("cards", "named"),
    [
        ("As Kd Qh Jc 1s", "'1s'"),
        ("As Kd Qh Jc Tx", "'Tx'"),
        ("As Kd Qh Jc 11h", "'11h'"),
        ("As Kd Qh Jc T", "'T'"),
        ("As Kd Qh Jc A♠", "As is given twice"),
        ("As Kd Qh Jc", "not 4"),
        ("", "not 0"),
        ("As Kd Qh Jc Ts 9d 8h 7c", "not 8"),
        (["As", "Kd", "Qh", "Jc", None], "None"),
        (None, "None"),
    ],
)
def test_bad_cards_are_refused_by_name(cards, named):
    with pytest.raises((ValueError, TypeError), match=named):
        evaluate(cards, game="stud")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"game": "holdem"}, "holdem"),
        ({"game": "passing", "wilds": "2"}, "wilds"),
        ({"game": "passing", "wild_ranks": "7X"}, "X"),
    ],
)
def test_bad_options_are_refused_by_name(options, named):
    with pytest.raises((ValueError, TypeError), match=named):
        evaluate("As Kd Qh Jc Ts", **options)


@pytest.mark.parametrize(
    ("cards", "named"),
    [
        ("As Ah", "has 3 cards, not 2"),
        ("As Ah 2c 3d", "not 4"),
        ("As Ah Qd", "Qd is not in the deck"),
    ],
)
def test_a_hand_that_mini_cannot_deal_is_refused(cards, named):
    with pytest.raises(ValueError, match=named):
        evaluate(cards, game="mini")
