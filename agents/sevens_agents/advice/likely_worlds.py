"""Sampled worlds in which the rivals hold the hands that their play suggests."""

import numpy as np

from sevens_agents.advice.beliefs import RangeModel
from sevens_agents.play.loop import OPEN_SEAT
from sevens_agents.play.tables import Tables
from sevens_env import TableStates, TableView
from sevens_env.arrays import Ints, Records
from sevens_env.cards import NO_CARD
from sevens_env.worlds.drawing import draw_worlds, replay_picks, replay_worlds


def likely_worlds(view: TableView, model: RangeModel, tables: Tables, seating: Ints) -> Records:
    """A world for each row of `seating`, where the viewer is to act."""
    rules, seat, n, rng = view.rules, view.viewer or 0, len(seating), tables.rng
    uniform = draw_worlds(rules, view, seat, n, rng)
    (seen,), _ = TableStates(rules, uniform)[0].observe()
    seats = uniform["seats"][:, : rules.num_players]
    labels = model.relabel(seen, uniform, rng)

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
            before_ordering = TableStates(rules, replay_picks(rules, view, deals, picks, rng))
            _order_the_rest(view, before_ordering, orders, tables, seating)
        picks.append(orders)
    return replay_worlds(rules, view, seat, deals, picks, rng)


def _order_the_rest(
    view: TableView, states: TableStates, orders: Ints, tables: Tables, seating: Ints
) -> None:
    """Let each rival's policy choose what it will turn up next, after what it has shown."""
    live = [n for n, each in enumerate(view.seats) if n != view.viewer and not each.folded]
    for rival in live:
        states = states.after(orders[:, rival, : view.round + 1], rival)
    seating = np.where(np.isin(np.arange(len(view.seats)), live), seating, OPEN_SEAT)
    ordered = tables.resume(states, seating, open_seats_last=True).states
    orders[:, live] = ordered.cards[:, live, : orders.shape[2]]
