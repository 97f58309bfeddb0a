"""Kuhn poker for the learner to play, with its exact exploitability."""

import itertools

import numpy as np
import torch

from sevens_agents import OPEN_SEAT
from sevens_agents.neural.networks import PlainNetwork
from tests.training.ppo.toy_tables import ToyDecisions, ToyTables, toy_layout, two_actions

TURNS = ("", "p", "b", "pb")
"""The histories at which someone acts: action 0 is pass or fold, and 1 is bet or call."""
STATES = list(itertools.product(range(3), TURNS))


def first_seat_payoff(cards, history):
    if history in ("bp", "pbp"):
        return 1 if history == "bp" else -1
    return (1 if history == "pp" else 2) * (1 if cards[0] > cards[1] else -1)


class KuhnTables(ToyTables):
    def __init__(self, num_tables, rng):
        super().__init__(num_tables, rng)
        self.cards = rng.permuted(np.tile(np.arange(3), (num_tables, 1)), axis=1)
        self.histories = [""] * num_tables

    def deal(self, seating):
        return self._decisions(np.arange(len(seating)))

    def step(self, decisions, actions):
        for table, action in zip(decisions.table.tolist(), actions.tolist(), strict=True):
            self.histories[table] += "pb"[action]
            if self.histories[table] not in TURNS:
                won = first_seat_payoff(self.cards[table], self.histories[table])
                self.payoffs[table] = won, -won
        return self._decisions(np.flatnonzero([each in TURNS for each in self.histories]))

    def _decisions(self, which):
        histories = [self.histories[table] for table in which.tolist()]
        seats = np.array([len(history) % 2 for history in histories], int)
        turns = np.array([TURNS.index(history) for history in histories], int)
        observations = np.eye(len(STATES), dtype=np.float32)[self.cards[which, seats] * 4 + turns]
        hidden = np.eye(3, dtype=np.float32)[self.cards[which, 1 - seats]]
        return ToyDecisions(which, seats, observations, two_actions(len(which)), hidden)


class KuhnMatchmaker:
    hidden_size = 3
    reward_unit = 1.0
    decisions_per_episode = 3
    opponent_names = ()

    def new_network(self):
        return PlainNetwork(toy_layout(len(STATES)), width=64, depth=2)

    def seat_tables(self, shard, past, rng):
        num_tables = shard.num_tables
        return KuhnTables(num_tables, rng), np.full((num_tables, 2), OPEN_SEAT)


def betting_chances(network):
    inputs, _ = network.inputs_of(np.eye(len(STATES), dtype=np.float32), two_actions(12), None)
    with torch.no_grad():
        return dict(
            zip(STATES, network.log_probabilities_of(inputs)[0].exp()[:, 1].tolist(), strict=True)
        )


def first_seat_value(strategies, cards, history=""):
    if history not in TURNS:
        return first_seat_payoff(cards, history)
    seat = len(history) % 2
    bets = strategies[seat][cards[seat], history]
    passed, bet = (first_seat_value(strategies, cards, history + move) for move in "pb")
    return (1 - bets) * passed + bets * bet


def exploitability(strategy):
    """What a best response wins a hand, averaged over the two seats: every pure one is tried."""
    deals, winnings = list(itertools.permutations(range(3), 2)), []
    for seat, sign in ((0, 1), (1, -1)):
        own_states = [state for state in STATES if len(state[1]) % 2 == seat]
        values = []
        for choices in itertools.product((0, 1), repeat=len(own_states)):
            strategies = [strategy, strategy]
            strategies[seat] = dict(zip(own_states, choices, strict=True))
            values.append(sign * np.mean([first_seat_value(strategies, deal) for deal in deals]))
        winnings.append(max(values))
    return np.mean(winnings)
