"""Policies that cross between Sevens and OpenSpiel."""

import zlib
from types import SimpleNamespace

import numpy as np
import pyspiel
import pytest
import torch
from open_spiel.python import policy as policies
from open_spiel.python.algorithms import best_response
from open_spiel.python.algorithms.expected_game_score import policy_value

from sevens_agents import load_policy
from sevens_agents.exact import exact_exploitability
from sevens_agents.neural import make_network
from sevens_agents.neural.policy import TrainedPolicy
from sevens_agents.openspiel import from_openspiel, to_openspiel
from sevens_env import GAMES, Action, IllegalActionError, SevensError, game_rules
from sevens_env.observation.keys import observation_keys
from sevens_env.openspiel import load_game
from sevens_training import evaluate_policy
from tests.agents.exact.test_exact import LikesItsFirstPick
from tests.integration.test_openspiel import FIVE_CARDS, FOUR_CARDS, decisions, knowledge


class Arbitrary(policies.Policy):
    """Far from uniform, and different wherever the seat's string or tensor is."""

    def __init__(self, game, recalls=True):
        super().__init__(game, list(range(game.num_players())))
        self.recalls = recalls

    def action_probabilities(self, state, player_id=None):
        seen = knowledge(state, state.current_player())[not self.recalls :: 2]
        key = zlib.crc32(np.array(seen[1]).tobytes(), zlib.crc32(seen[0].encode()))
        legal = state.legal_actions()
        weights = np.random.default_rng(key).random(len(legal)) ** 2
        return dict(zip(legal, weights / weights.sum(), strict=True))


@pytest.mark.parametrize("name", GAMES)
def test_a_policy_that_crosses_both_ways_is_unchanged(name):
    game = load_game(name, num_players=2 if name == "mini" else 3)
    theirs, rng = Arbitrary(game, recalls=name != "passing"), np.random.default_rng(0)
    back = to_openspiel(from_openspiel(theirs, game), game)
    assert back.is_exact
    state = game.new_initial_state().child(game.num_players() - 1)
    while not state.is_terminal():
        if not state.is_chance_node() and (name != "passing" or rng.random() < 0.2):
            assert back(state) == pytest.approx(theirs(state))
        may_fold = state.current_player() == 0 and name != "mini"
        legal = [action for action in state.legal_actions() if action != Action.FOLD or may_fold]
        state.apply_action(rng.choice(legal))


def uneven(observation, action_mask):
    """Chances that are far from uniform, and different at every observation."""
    angles = (observation_keys(observation) % 9973)[:, None] * np.arange(1, 60)
    weights = action_mask * (np.sin(angles) ** 4 + 0.01)
    return weights / weights.sum(axis=1, keepdims=True)


def best_responses(game, policy, dealer):
    """OpenSpiel's, from the opener round to the dealer."""
    root, count = game.new_initial_state().child(dealer), game.num_players()
    seats = [(dealer + 1 + place) % count for place in range(count)]
    return [best_response.BestResponsePolicy(game, n, policy, root).value(root) for n in seats]


@pytest.mark.parametrize(
    "options",
    [
        {"deck": "As 2c 7c Kc Kd", "bet_cap": 20, "stack": 17},
        {"passes": [(1, 1)], "stack": 7},
        {"passes": [(2, 1)]},
        pytest.param({"passes": [(2, 1), (1, 1)], "stack": 6}, marks=pytest.mark.exhaustive),
    ],
    ids=["short raise", "short bet", "two cards", "two passes"],
)
def test_our_best_responses_are_openspiels_with_another_dealer(options):
    game = load_game(FOUR_CARDS, **options)
    policy = SimpleNamespace(act=print, probabilities=uneven, has_memory=False)
    theirs = best_responses(game, to_openspiel(policy, game), dealer=0)
    assert exact_exploitability(policy, game.rules).by_seat == pytest.approx(theirs)


def test_a_recurrent_network_is_as_exploitable_as_openspiel_finds():
    game = load_game(FOUR_CARDS)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = make_network("recurrent", FOUR_CARDS, 16, 1)
        for weights in network.parameters():
            torch.nn.init.normal_(weights, std=0.3)
    policy = TrainedPolicy(network, FOUR_CARDS)
    theirs = best_responses(game, to_openspiel(policy, game), dealer=0)
    ours = exact_exploitability(policy, FOUR_CARDS)
    assert (ours.by_seat, ours.samples) == (pytest.approx(theirs, abs=1e-4), None)


@pytest.mark.exhaustive
def test_a_policy_from_openspiel_that_recalls_its_picks_is_measured_exactly():
    game = load_game(FOUR_CARDS, passes=[(2, 1)], stack=16)
    ours = exact_exploitability(from_openspiel(Arbitrary(game), game), game.rules)
    assert ours.by_seat == pytest.approx(best_responses(game, Arbitrary(game), dealer=1))
    assert ours.samples is None


def test_a_policy_that_recalls_its_picks_is_refused_under_other_rules():
    game = load_game(FOUR_CARDS, passes=[(2, 1)])
    with pytest.raises(SevensError, match="this OpenSpiel policy is for"):
        load_policy(from_openspiel(Arbitrary(game), game), FIVE_CARDS)


def test_a_sampled_policy_that_recalls_its_own_choices_is_led_through_them():
    game = load_game(FOUR_CARDS, passes=[(1, 1)])
    policy = to_openspiel(LikesItsFirstPick(), game, samples=32)
    for place in (0, -1):
        state = next(decisions(game, np.random.default_rng(0)))
        for _ in range(2):
            state.apply_action(state.legal_actions()[place])
        assert policy(state)[state.legal_actions()[place]] == 1


def test_a_policy_that_goes_by_the_order_of_its_picks_is_worth_the_same_at_our_tables():
    rules = game_rules(FOUR_CARDS, passes=[(2, 1)])
    game = load_game(rules)
    theirs, uniform = Arbitrary(game), policies.UniformRandomPolicy(game)
    ours, deal = from_openspiel(theirs, game), game.new_initial_state().child(1)

    class Forgetful:
        has_memory, act, probabilities = False, ours.act, ours.probabilities

    for outcome in (0, 20):  # One hand for the opener is enough.
        deal.apply_action(outcome)
    expected = policy_value(deal, [theirs, uniform])
    assert policy_value(deal, [to_openspiel(Forgetful(), game), uniform]) == pytest.approx(expected)


def test_at_our_tables_a_policy_is_told_the_order_in_which_it_picked():
    class HighestFirst(policies.UniformRandomPolicy):
        def action_probabilities(self, state, player_id=None):
            orders.append(state.knowledge(state.current_player()).picks[:3])
            return {max(state.legal_actions()): 1.0}

    game, orders = load_game("passing"), []
    evaluate_policy(from_openspiel(HighestFirst(game), game), "random", hands=14)
    assert all(list(order) == sorted(order, reverse=True) for order in orders)
    assert sum(len(order) == 3 for order in orders) > 100


def test_our_policies_are_exact_or_else_sampled_in_openspiel():
    class Folds:
        def act(self, observation, action_mask, rng):
            return np.where(rng.random(len(action_mask)) < 0.25, Action.FOLD, Action.CALL)

    game = load_game("stud8")
    first = next(decisions(game, np.random.default_rng(0)))
    second = first.child(Action.CALL)
    champion, sampled = load_policy("champion", "stud8"), to_openspiel(Folds(), game, samples=4000)
    row, mask = second.observe(second.current_player())
    expected = champion.probabilities(row[None], mask[None])[0, mask == 1]
    assert list(to_openspiel(champion, game)(second).values()) == pytest.approx(expected)

    assert not sampled.is_exact
    assert list(sampled(second).values()) == pytest.approx([0.25, 0.75, 0], abs=0.03)
    assert sampled(second) == sampled(second)
    with pytest.raises(SevensError, match="must return a legal action"):
        sampled(first)  # The bring-in may not fold.


def test_a_policy_with_memory_is_shown_the_seats_past_before_each_question():
    class Counts:
        """Declares low if it has seen just three decisions before, and else high."""

        def locate(self, tables, seats):
            self.count += 1

        def end_episodes(self, tables):
            self.count = 0

        def act(self, observation, action_mask, rng):
            wish = Action.LOW if self.count == 4 else Action.HIGH
            return np.where(action_mask[:, wish], wish, action_mask.argmax(1))

    game = load_game("mini")
    state, policy = game.new_initial_state(), to_openspiel(Counts(), game)
    while Action.LOW not in (legal := state.legal_actions()):
        state.apply_action(legal[0])
    assert policy(state)[Action.LOW] == policy(state)[Action.LOW] == 1


def test_what_cannot_work_is_refused_with_the_reason():
    class Peeks(policies.UniformRandomPolicy):
        def action_probabilities(self, state, player_id=None):
            return state.information_state_string(1 - state.current_player())

    class Waits(policies.UniformRandomPolicy):
        def action_probabilities(self, state, player_id=None):
            return {Action.WAIT: 1.0}

    def scored(policy, rules="mini"):
        return evaluate_policy(from_openspiel(policy, game), "random", game=rules, hands=2)

    game, short = load_game("mini"), load_game("mini", stack=18)
    state, uniform = game.new_initial_state().child(0), policies.UniformRandomPolicy(game)
    for call, message in [
        (lambda: load_game("mini", hands=2), "one hand, so hands must be 1, not 2"),
        (lambda: pyspiel.load_game("sevens_mini(passes=[one])"), "written like"),
        (lambda: state.resample_from_infostate(0, np.random.random), "only when a seat is to act"),
        (lambda: state.observe(2), "player must be a whole number from 0 to 1"),
        (lambda: to_openspiel("random", "mini"), "must come from .*load_game"),
        (lambda: from_openspiel("random", game), "has action_probabilities"),
        (lambda: from_openspiel(uniform, short), "stack must be over 25"),
        (lambda: scored(Peeks(game)), "only its own information state"),
        (lambda: scored(Waits(game)), "sum to 1"),
        (lambda: scored(uniform, FIVE_CARDS), "this OpenSpiel policy is for"),
    ]:
        with pytest.raises(SevensError, match=message):
            call()
    with pytest.raises(IllegalActionError, match="chance may not play 1"):
        state.apply_action(1)
    assert state.history() == [0]
