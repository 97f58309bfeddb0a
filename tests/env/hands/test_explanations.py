"""`plays` must be a real hand of the stated value, made from the cards held."""

import pytest

from sevens_env import evaluate
from tests.env.hands.samples import VARIANTS, random_hands
from tests.reference.cards import names, parse
from tests.reference.hands import is_native_wild, shape, wild_groups
from tests.reference.ranking import HIGH_CLASSES, LOW_CLASSES, LOW_RULES, high_value
from tests.reference.rules import rules_for


def can_group(wanted, groups):
    """Whether groups that share no card can cover all the wanted cards."""
    return not wanted or any(
        can_group(wanted - group, [other for other in groups if not other & group])
        for group in groups
        if min(wanted) in group
    )


def check_explanation(hand, held, rules, value_of, classes):
    played = parse(" ".join(play.plays_as for play in hand.plays))
    assert len(played) == min(len(held), 5)
    assert value_of(*shape(played)).spelled(classes) == (hand.category, hand.ranks)

    used = parse(" ".join(card for play in hand.plays for card in play.cards))
    assert len(set(used)) == len(used)
    assert set(used) <= set(held)

    naturals, grouped = set(), set()
    for play in hand.plays:
        cards = parse(" ".join(play.cards))
        if not play.wild:
            assert play.cards == (play.plays_as,)
            naturals.update(cards)
        elif len(cards) == 2:
            assert rules.game == "passing"
            assert set(cards) in wild_groups(held, rules)
        elif not is_native_wild(*cards, rules):
            assert rules.game == "makes_it"
            grouped.update(cards)
    assert can_group(grouped, [group for group in wild_groups(held, rules) if not group & naturals])


@pytest.mark.parametrize(("game", "options"), VARIANTS, ids=str)
@pytest.mark.slow
def test_the_plays_make_the_hand_from_the_cards_held(game, options):
    rules = rules_for(game, **options)
    for held in random_hands(game, options, 100):
        best = evaluate(names(held), game=game, **options)
        check_explanation(best.high, held, rules, high_value, HIGH_CLASSES)
        if best.low:
            check_explanation(best.low, held, rules, LOW_RULES[rules.game], LOW_CLASSES)


def test_the_same_wilds_play_differently_for_high_and_low():
    best = evaluate("As 2h 3d 7c 8h Qs Kc", game="passing")
    assert [play.plays_as[0] for play in best.high.plays if play.wild] == ["J", "T"]
    assert [play.plays_as[0] for play in best.low.plays if play.wild] == ["6", "4"]
