"""Sampled worlds in which the rivals hold the hands that their play suggests."""

from collections.abc import Sequence

import numpy as np

from sevens_agents.advice.beliefs import Beliefs
from sevens_agents.play.loop import OPEN_SEAT
from sevens_agents.play.play_outs import PlayOuts
from sevens_agents.policy import Policy
from sevens_env import Action, TableView
from sevens_env.arrays import Ints, Records
from sevens_env.cards import NO_CARD
from sevens_env.runtime.common_numbers import NO_STREAMS
from sevens_env.runtime.table_batch import TableBatch
from sevens_env.worlds.drawing import draw_worlds, replay_picks, replay_worlds


def likely_worlds(
    view: TableView,
    beliefs: Beliefs,
    policies: Sequence[Policy],
    seating: Ints,
    rng: np.random.Generator,
) -> Records:
    """A world for each row of `seating`, where the viewer is to act."""
    rules, seat, n = view.rules, view.viewer or 0, len(seating)
    even = draw_worlds(rules, view, seat, n, rng)
    tables = TableBatch(rules, 1)
    tables.load(even)
    seen = tables.step(tables.everywhere, np.array([Action.WAIT])).observation[0]
    seats = even["seats"][:, : rules.num_players]
    labels = beliefs.relabel(seen, even, rng)

    def relabelled(cards: Ints, time: int = -1) -> Ints:
        worlds = np.arange(n)[:, None, None]
        return np.where(cards == NO_CARD, NO_CARD, labels[worlds, cards, time])

    if not rules.reveal_rounds:
        return replay_worlds(rules, view, seat, relabelled(seats["cards"]), [], rng)
    ends = np.cumsum([len(cards) for cards in view.seats[seat].sent], dtype=np.int64)
    passes = np.split(seats["sent"], ends, axis=2)[:-1]
    deals = relabelled(seats["deal"], 0)
    picks = [relabelled(cards, time) for time, cards in enumerate(passes)]
    if view.phase not in ("passing", "ordering"):
        orders = relabelled(seats["cards"][..., : rules.reveal_rounds])
        if view.round + 1 < rules.reveal_rounds:
            before_ordering = replay_picks(rules, view, deals, picks, rng)
            _order_the_rest(view, before_ordering, orders, policies, seating, rng)
        picks.append(orders)
    return replay_worlds(rules, view, seat, deals, picks, rng)


def _order_the_rest(
    view: TableView,
    tables: Records,
    orders: Ints,
    policies: Sequence[Policy],
    seating: Ints,
    rng: np.random.Generator,
) -> None:
    """Let each rival's policy choose what it will turn up next, after what it has shown."""
    seat, loop = view.viewer or 0, PlayOuts(view.rules, policies, len(tables))
    live = [index for index, each in enumerate(view.seats) if index != seat and not each.folded]
    which = loop.start(
        tables, NO_STREAMS, np.where(np.isin(np.arange(len(view.seats)), live), seating, OPEN_SEAT)
    )
    for rival in live:
        tables["actor"] = rival
        for cards in orders[:, rival, : view.round + 1].T.copy():
            loop.pick_alone(which, cards)
    tables["actor"], tables["to_act"] = seat, sum(1 << index for index in (seat, *live))
    loop.let_rivals_choose(rng, which)
    orders[:, live] = tables["seats"]["cards"][:, live, : orders.shape[2]]
