"""A seat's earlier decisions in a hand, for a policy that may remember them."""

import numpy as np

from sevens_agents.policy import PolicyWithMemory
from sevens_env import TableStates, TableView, parse_card
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.worlds.drawing import replay_picks


def earlier_decisions(view: TableView, world: TableStates) -> list[TableStates]:
    """One world of this view, at each decision that its actor has made so far.

    A view does not keep the order of the picks within a pass, so they are made lowest first.
    """
    rules, seat = view.rules, int(world.actor[0])
    own = view.seats[seat]
    picks = np.split(world.sent[0], np.cumsum(list(map(len, own.sent)), dtype=np.int64), axis=1)[
        :-1
    ]
    if not view.is_picking:
        picks.append(world.cards[0, :, : rules.reveal_rounds])
    moves = [(actor, card) for each in picks for actor, cards in enumerate(each) for card in cards]
    moves += [(each.seat, each.action) for each in view.actions]
    moves += [(seat, parse_card(card)) for card in own.picked]
    dealt = replay_picks(rules, view, world.dealt, [], np.random.default_rng(0))
    table, found = TableStates(rules, dealt), []
    for actor, action in moves:
        if actor == seat:
            found.append(table.with_turn(seat))
        table = table.after([action], actor)
    return found


class Reminded:
    """Plays as `policy`, which is first shown one seat's `earlier` decisions at each new table."""

    def __init__(self, policy: PolicyWithMemory, earlier: list[TableStates]) -> None:
        self._policy, self._seat = policy, int(earlier[0].actor[0])
        self._seen, self._reminded = [each.observe() for each in earlier], np.zeros(0, np.int64)

    def locate(self, tables: Ints, seats: Ints) -> None:
        self._tables, self._seats = tables, seats

    def end_episodes(self, tables: Ints) -> None:
        self._reminded = np.setdiff1d(self._reminded, tables)
        self._policy.end_episodes(tables)

    def act(self, observation: Floats, action_mask: Masks, rng: np.random.Generator) -> Ints:
        new = np.setdiff1d(self._tables[self._seats == self._seat], self._reminded)
        self._reminded = np.append(self._reminded, new)
        for seen, mask in self._seen if len(new) else ():
            self._policy.locate(new.copy(), np.full(len(new), self._seat))
            self._policy.act(seen.repeat(len(new), 0), mask.repeat(len(new), 0), rng)
        self._policy.locate(self._tables, self._seats)
        return self._policy.act(observation, action_mask, rng)
