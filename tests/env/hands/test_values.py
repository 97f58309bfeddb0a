"""Best hands against published figures, known faults and the brute-force reference."""

import pytest

from sevens_env import evaluate
from tests.env.hands.figures import read
from tests.env.hands.samples import VARIANTS, random_hands
from tests.reference.cards import names, parse
from tests.reference.hands import best_high, best_low
from tests.reference.ranking import HIGH_CLASSES, LOW_CLASSES
from tests.reference.rules import rules_for

COLUMNS = ("high_category", "high_ranks", "low_category", "low_ranks")
NO_LOW = ("", "")


def by_product(cards, game, **options):
    best = evaluate(cards, game=game, **options)
    low = (best.low.category, best.low.ranks) if best.low else NO_LOW
    return best.high.category, best.high.ranks, *low


def by_reference(cards, game, **options):
    cards, rules = parse(cards), rules_for(game, **options)
    low = best_low(cards, rules)
    return best_high(cards, rules).spelled(HIGH_CLASSES) + (
        low.spelled(LOW_CLASSES) if low else NO_LOW
    )


@pytest.mark.parametrize("value_of", [by_product, by_reference])
@pytest.mark.parametrize(
    ("table", "size"), [("hand_values.csv", 2287), ("worked_examples.csv", 15)]
)
def test_every_listed_hand_has_its_listed_value(value_of, table, size):
    rows = read(table)
    assert len(rows) == size
    for row in rows:
        assert value_of(row["cards"], row["game"]) == tuple(row[key] for key in COLUMNS), row


FAULTS = {
    "the wheel is a straight and a low": (
        "stud8",
        "As 2d 3c 4h 5s Kd Kc",
        "straight 5432A 5432A",
    ),
    "composites are chosen for each side": (
        "passing",
        "Kc 5d 2h Ts Ad 3d 4c",
        "straight 5432A 6432A",
    ),
    "a wild is no second ace in a flush": ("passing", "Ah Kh Jh 4h 7c Qd 2d", "flush AKQJ4 J432A"),
    "a card is in one group only": ("makes_it", "5c 2d 2h Ks Kd 9c Jh", "four_of_a_kind KKKKJ"),
    "a flush is no spit low": ("spit", "Ah 2h 3h 4h 6h 7c Kd Ks", "flush A6432 7432A"),
    "a straight is no spit low": ("spit", "4c 5d 6h 7s 8c Kd Ks Qh", "straight 87654"),
}


@pytest.mark.parametrize(("game", "cards", "expected"), FAULTS.values(), ids=FAULTS)
def test_hands_that_evaluators_get_wrong(game, cards, expected):
    category, high, _, low = by_product(cards, game)
    assert f"{category} {high} {low}".strip() == expected


def check_against_reference(game, options, count):
    for cards in map(names, random_hands(game, options, count)):
        assert by_product(cards, game, **options) == by_reference(cards, game, **options), cards


@pytest.mark.parametrize(("game", "options"), VARIANTS, ids=str)
def test_random_hands_match_the_reference(game, options):
    check_against_reference(game, options, 150)


@pytest.mark.exhaustive
@pytest.mark.parametrize(("game", "options"), VARIANTS, ids=str)
def test_many_random_hands_match_the_reference(game, options):
    check_against_reference(game, options, 5000)


@pytest.mark.parametrize("value_of", [by_product, by_reference])
@pytest.mark.parametrize(
    ("cards", "expected"),
    [
        ("7c 8h 9d", "three_of_a_kind AAA no_pair 32A"),
        ("As 2s 3s", "high_card A32 no_pair 32A"),
        ("2c 6c", "high_card 62 no_pair 62"),  # No composite.
        ("Kc Kd 7c", "three_of_a_kind KKK pair KKA"),
        ("2s 3s 4s 5s", "high_card 5432 no_pair 5432"),
        ("Ac Ad Kc Kd", "two_pair AAKK two_pair KKAA"),
        ("2c 6c Kc Kd Qs", "pair KKQ62 pair KKQ62"),  # A composite would leave four cards.
        ("2c 6c Ks Kd Qs 9h", "four_of_a_kind KKKKQ no_pair KQ62A"),
        ("2c 6c 3d 5d Kd Kh", "three_of_a_kind KKK62 no_pair K6532"),  # One composite of two.
    ],
)
def test_small_hands(value_of, cards, expected):
    options = {"deck": "full", "hand_size": len(cards.split())}
    assert " ".join(value_of(cards, "mini", **options)) == expected


@pytest.mark.parametrize(
    ("game", "options"),
    [
        *[(game, {}) for game in ("passing", "stud8", "spit")],
        *[("mini", {"deck": "full", "hand_size": size}) for size in range(2, 7)],
    ],
    ids=str,
)
def test_values_order_hands_as_the_reference_does(game, options):
    hands, rules = list(random_hands(game, options, 200)), rules_for(game, **options)
    bests = [evaluate(names(cards), game=game, **options) for cards in hands]
    for side, reference in [("high", best_high), ("low", best_low)]:
        pairs = {
            (getattr(best, side).value, reference(cards, rules))
            for cards, best in zip(hands, bests, strict=True)
            if getattr(best, side)
        }
        in_order = [expected for _, expected in sorted(pairs)]
        assert len(in_order) > 15
        assert in_order == sorted(set(in_order))
