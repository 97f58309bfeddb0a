"""Histories that were written in any version of a format must always open whole."""

import json
import tomllib
from pathlib import Path

import pytest

from sevens_env import Action
from sevens_env.histories import read_hands, write_hands

HERE = Path(__file__).parent


def test_json_lines_of_version_1():
    hands = read_hands(HERE / "hands_v1.jsonl")
    assert [(hand.rules.game, hand.hand_number, hand.payoffs) for hand in hands] == [
        ("passing", 0, (94, -8, -25, -16, -35, -10)),
        ("stud8", 0, (-29, 25, -7, -3, 21, -1, -17, 11)),
        ("spit", 0, (-1, -4, -4, -2, 18, -7)),
        ("makes_it", 2, (-31, -31, -6, -6, 145, -71)),
        ("stud", 1, (6, -3, -3)),
        ("stud8", 0, (-21, 24, -3)),
    ]
    assert (hands[0].rules.passes, hands[0].rules.wild_ranks) == (((2, -1),), "2")
    assert hands[2].shared == "Ac"
    assert (hands[5].mucked, hands[5].cards[2]) == ((0,), ("??", "??", "??"))


def test_json_lines_of_version_2():
    money, room = read_hands(HERE / "hands_v2.jsonl")
    assert (money.decimals, money.room_rules, money.finishing_stacks) == (2, False, (985, 1015))
    assert (room.decimals, room.room_rules, room.raises, room.rake) == (0, True, ((2, 50),), 1)


def test_phh_with_our_field_of_version_1():
    (hand,) = read_hands(HERE / "hand_v1.phh")
    assert (hand.hand_number, hand.rules.hands, hand.rules.bring_in_ties) == (1, 4, "seat")
    assert hand.actions[:3] == ((1, Action.CALL), (2, Action.CALL), (0, Action.RAISE))
    assert hand.finishing_stacks == (485, 486, 529)


@pytest.mark.parametrize("name", ["hands_v3.jsonl", "hand_v2.phh"])
def test_names_and_policies(name):
    (hand,) = read_hands(HERE / name)
    assert (hand.dealer, hand.finishing_stacks) == (2, (485, 486, 529))
    assert hand.names == ("Zoë", "Caller", "[red]Rival")
    assert hand.policies == ("", "caller", "no_such_module:rival")


@pytest.mark.parametrize("name", sorted(path.name for path in HERE.glob("hand*_v*")))
def test_nothing_is_lost_in_reading_them(name, tmp_path):
    write_hands(tmp_path / name, read_hands(HERE / name))
    old, new = stored(HERE / name), stored(tmp_path / name)
    assert [
        {field: after[field] for field in before} for before, after in zip(old, new, strict=True)
    ] == old


def stored(path):
    """Each hand's fields and options, other than its version."""
    if path.suffix == ".phh":
        fields = tomllib.loads(path.read_text())
        hands = [fields.pop("_sevens") | fields]
    else:
        hands = list(map(json.loads, path.read_text().splitlines()))
    return [hand.pop("options") | hand | {"version": None} for hand in hands]
