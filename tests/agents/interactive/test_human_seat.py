import numpy as np
import pytest

from sevens_agents import load_field, load_policy
from sevens_agents.interactive.human_seat import HumanSeat
from sevens_env import Action, SevensError, game_rules


def seated(game="passing", **options):
    person = HumanSeat(game_rules(game, **options), load_field("caller", game), seed=0)
    person.deal()
    return person


def test_all_of_some_picks_are_played_or_none():
    person = seated()
    before, cards = person.view(), person.view().legal
    for picks in (cards[:4], [cards[0], cards[0]], [cards[0], Action.FOLD], [Action.WAIT]):
        with pytest.raises(SevensError):
            person.play(picks)
        assert person.view() == before


def test_stacks_carry_over_in_a_match_only():
    person = seated("stud", hands=2)
    while len(person.hands) < 3:
        person.deal() if person.hand_is_over else person.play([Action.CALL])
    first, second, third = person.hands
    assert second.stacks == first.finishing_stacks != first.stacks == third.stacks


def test_a_hint_for_a_pass_is_for_all_its_cards():
    chances = seated().hint(load_policy("random"))
    assert (len(chances), {len(choice) for choice in chances}) == (35, {3})
    assert sum(chances.values()) == pytest.approx(1)
    assert list(chances.values()) == sorted(chances.values(), reverse=True)


class Broken:
    def __init__(self, probabilities):
        self.probabilities = probabilities

    def act(self, observation, action_mask, rng):
        return action_mask.argmax(axis=1)


@pytest.mark.parametrize(
    "probabilities",
    [lambda _, mask: mask, lambda _, mask: mask * np.nan, lambda _, mask: 0 * mask + 1 / 59],
    ids=["unnormalised", "NaN", "unmasked"],
)
def test_wrong_probabilities_are_refused(probabilities):
    with pytest.raises(SevensError, match="probabilities must sum to 1 over the legal actions"):
        seated().hint(Broken(probabilities))
