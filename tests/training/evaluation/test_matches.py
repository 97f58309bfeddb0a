"""Scores of matches, and memory that lasts an evening."""

from collections import Counter, defaultdict

import numpy as np
import pytest
import torch

from sevens_agents import Field, Tables, load_policy
from sevens_agents.interactive.human_seat import HumanSeat
from sevens_agents.neural import TrainedPolicy, make_network
from sevens_env import Action, ObservationLayout, Phase, SevensError, game_rules
from sevens_training import compare_policies, evaluate_policy, play_table, play_tournament

RULES = game_rules("mini")
LAYOUT = ObservationLayout(RULES)


class Counts:
    """Calls, and notes how many hands each seat had seen end when it was told to forget."""

    keeps_seats_apart = True

    def __init__(self):
        self.seen, self.episodes = Counter(), []

    def __deepcopy__(self, memo):
        return self

    def locate(self, tables, seats):
        self.places = list(zip(tables.tolist(), seats.tolist(), strict=True))

    def act(self, observation, mask, rng):
        assert not mask[:, Action.WAIT].any()
        return np.where(mask[:, Action.CALL], Action.CALL, mask.argmax(1))

    def end_hands(self, observation):
        assert len(observation) == len(self.places)
        assert observation[:, LAYOUT.split(np.arange(LAYOUT.size))["phase"][Phase.OVER]].all()
        self.seen.update(self.places)

    def end_episodes(self, tables):
        self.episodes += [self.seen.pop(key) for key in [*self.seen] if key[0] in tables]


class Prefers:
    has_memory = False

    def __init__(self, action):
        self.action = action

    def act(self, observation, mask, rng):
        return np.where(mask[:, self.action], self.action, mask.argmax(1))


FOLDS, RAISES = Prefers(Action.FOLD), Prefers(Action.RAISE)


class Tires(Counts):
    """Calls for two hands, and then folds."""

    def act(self, observation, mask, rng):
        is_tired = [self.seen[place] >= 2 for place in self.places]
        return np.where(is_tired, mask.argmax(1), super().act(observation, mask, rng))


@pytest.mark.parametrize("duplicate", [None, False])
def test_memory_lasts_a_match_and_no_longer(duplicate):
    lone, rival = Counts(), Counts()
    result = evaluate_policy(lone, rival, game=RULES, hands=995, match_hands=5, duplicate=duplicate)
    assert (result.hands, result.deals) == (1000, 100 if duplicate is None else 200)
    assert lone.episodes == rival.episodes == [5] * 200
    assert not lone.seen


def test_winnings_are_given_by_hand():
    result = evaluate_policy(RAISES, Tires(), game=RULES, hands=400, match_hands=4)
    assert np.mean(result.by_hand) == pytest.approx(result.tokens_per_hand)
    assert result.by_deal_and_hand.mean(axis=0) == pytest.approx(result.by_hand)
    assert max(result.by_hand[:2]) < result.by_hand[2] == result.by_hand[3] == RULES.ante
    assert evaluate_policy("champion", "reader", game=RULES, hands=10).by_hand is None


@pytest.mark.slow
@pytest.mark.parametrize("duplicate", [True, False])
def test_match_intervals_cover_the_truth(duplicate):
    """A match has one rival throughout, so its hands are far from independent."""
    truth = -RULES.ante / 2  # It loses its ante to one rival, and breaks even with itself.
    options, covered, naive = {"hands": 800, "match_hands": 10, "duplicate": duplicate}, 0, 0
    for seed in range(200):
        won = evaluate_policy(FOLDS, [FOLDS, RAISES], game=RULES, seed=seed, **options)
        covered += won.ci95[0] <= truth <= won.ci95[1]
        hands = won.by_deal_and_hand
        naive += abs(hands.mean() - truth) <= 1.96 * hands.std() / hands.size**0.5
    assert 184 <= covered <= 196
    assert naive < 160, "or this could not tell an interval over matches from one over hands"


def test_a_seat_draws_new_random_numbers_in_each_hand():
    class Draws(Counts):
        def act(self, observation, mask, rng):
            for place, number in zip(self.places, rng.random(len(mask)), strict=True):
                drawn[place].append(number)
            return super().act(observation, mask, rng)

    drawn = defaultdict(list)
    evaluate_policy(Draws(), "caller", game=RULES, hands=20, match_hands=10)
    assert all(len(set(numbers)) == len(numbers) > 20 for numbers in drawn.values())


def test_comparisons_and_tournaments_play_the_same_matches():
    options = {"game": RULES, "hands": 120, "match_hands": 6}
    alone = evaluate_policy("champion", "reader", **options)
    assert compare_policies(Counts(), "champion", "reader", **options).second == alone
    assert play_tournament(["champion", "reader"], **options).results["champion", "reader"] == alone
    assert evaluate_policy("champion", "reader", processes=2, **options) == alone


@pytest.mark.parametrize("hands", [0, 10_001, 2.5, "60", True])
def test_a_wrong_length_is_refused(hands):
    with pytest.raises(SevensError, match="match_hands"):
        evaluate_policy("reader", match_hands=hands)


def test_two_lengths_are_refused():
    with pytest.raises(SevensError, match="match_hands or the rule hands=10"):
        evaluate_policy("reader", game=game_rules(hands=10), match_hands=3)


def test_the_end_of_a_hand_has_no_choice_to_value():
    tables = Tables(RULES.for_match(2), [FOLDS], 0)
    found = tables.collect([[-1, 0]], 0)
    with pytest.raises(SevensError, match="no choice to value"):
        tables.play_out(found, [len(found) - 1], [Action.WAIT], 0)
    assert len(tables.play_out(found, [0], found.action_mask[:1].argmax(1), 0)) == 1


def network_policy(name, rules):
    torch.manual_seed(0)
    network = make_network(name, rules, 8, 1).requires_grad_(False)
    for weights in network.parameters():
        weights += torch.randn_like(weights) / 4
    return TrainedPolicy(network, rules)


def first_chances(policy, rules, as_turns):
    """By hand of a match: how it would pass the first hand's cards, were it dealt those again."""
    tables, found = Tables(rules, [load_policy("caller", rules)], 0), []
    decisions, policy = tables.deal([[-1, 0]]), load_policy(policy, rules)
    first = decisions.observation.copy(), decisions.action_mask
    ended = Tables(RULES, tables.policies, 0)
    ended.deal([[0, 0]])
    end = ended.states.observe(0)
    for hand in range(rules.hands):
        LAYOUT.split(first[0])["hands_left"][:] = 1 / (rules.hands - hand)
        if policy.has_memory:
            policy.locate([0], [0])
        found.append(policy.probabilities(*first))
        if policy.has_memory:
            policy.locate([0], [0])
            policy.probabilities(*end) if as_turns else policy.end_hands(end[0])
    return found


@pytest.mark.parametrize("name", ["plain", "recurrent"])
@pytest.mark.parametrize("as_turns", [False, True])
def test_a_network_of_single_hands_plays_each_hand_as_the_only_one(name, as_turns, tmp_path):
    match = RULES.for_match(3)
    for trained_under, is_alike in ((RULES, True), (match, False)):
        network_policy(name, trained_under).save(path := tmp_path / "policy.safetensors")
        first, *later = first_chances(path, match, as_turns)
        assert all((each == first).all() == is_alike for each in later)


@pytest.mark.parametrize("when_broke", ["leave", "rebuy"])
def test_memory_lasts_an_evening_at_a_home_game(when_broke):
    policies, rules = [Counts() for _ in range(4)], game_rules(num_players=4, stack=15)
    play_table(policies, game=rules, hands=6, evenings=20, when_broke=when_broke)
    assert all(len(each.episodes) == 20 and not each.seen for each in policies)
    lengths = {length for each in policies for length in each.episodes}
    assert (max(lengths), min(lengths) < 6) == (6, when_broke == "leave")


@pytest.mark.parametrize("options", [{}, {"hands": 2}, {"observe_ends": True}])
def test_memory_lasts_the_evening_of_a_person(options):
    rival = Counts()
    person = HumanSeat(RULES.with_options(**options), Field([rival]), seed=0)
    for _ in range(5):
        person.deal()
        while not person.hand_is_over:
            person.play(person.view().legal[-1:])
    assert (rival.seen, rival.episodes) == ({(0, 1): 5}, [])


def test_fresh_stacks_hold_for_a_person_whose_stacks_would_carry_over():
    rules = RULES.with_options(fresh_stacks=True, hands=2)
    person = HumanSeat(rules, Field([FOLDS]), seed=0, keep_stacks=True)
    for _ in range(5):
        person.deal()
        while not person.hand_is_over:
            person.play(person.view().legal[-1:])
    assert person.net_chips
    assert {hand.stacks for hand in person.hands} == {(500, 500)}
