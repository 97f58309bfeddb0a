"""A finished hand, pot by pot.

The engine keeps only each seat's total winnings. To tell the pots apart, each is set up as a hand
of its own, from the cards that were shown, and the engine settles it again.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from sevens_env.cards import parse_cards
from sevens_env.compiled.bitsets import members_of
from sevens_env.engine.showdown import best_hands, settle
from sevens_env.engine.state import TABLE
from sevens_env.hands.card_sets import card_set
from sevens_env.hands.values import NO_LOW
from sevens_env.rules.records import engine_rules
from sevens_env.views.best_hands import BestHands
from sevens_env.views.table_view import TableView

_AMPLE_STAKE = 1_000


@dataclass(frozen=True)
class Side:
    best: list[int]
    """The best hands among all who declared this side, those who bust included."""
    shares: dict[int, int]
    """Each winner's chips. In a tiny pot a winner may get none."""


@dataclass(frozen=True)
class Pot:
    chips: int
    players: list[int]
    """The live seats that can win it."""
    busted: list[int]
    high: Side
    low: Side


def contested_pots(view: TableView, shown: Mapping[int, BestHands]) -> Iterator[Pot]:
    """The main pot, then the side pots that two or more of the `shown` hands can win."""
    floor = 0
    for top in sorted({view.seats[index].staked for index in shown}):
        hands = {index: best for index, best in shown.items() if view.seats[index].staked >= top}
        stakes = [max(min(seat.staked, top) - floor, 0) for seat in view.seats]
        if len(hands) > 1:
            yield _pot(view, hands, stakes)
        floor = top


def _pot(view: TableView, hands: Mapping[int, BestHands], stakes: list[int]) -> Pot:
    table = _settled(view, hands, stakes)
    ample = _settled(view, hands, [_AMPLE_STAKE] * len(stakes))  # Here every winner is paid.
    declared = best_hands(table, int(table["going_high"]), int(table["going_low"]))
    high, low = (
        Side(
            members_of(best),
            {
                index: int(table["seats"][won][index])
                for index in hands
                if ample["seats"][won][index]
            },
        )
        for best, won in zip(declared, ("won_high", "won_low"), strict=True)
    )
    return Pot(sum(stakes), list(hands), members_of(table["busted"]), high, low)


def _settled(view: TableView, hands: Mapping[int, BestHands], stakes: list[int]) -> np.void:
    table: np.void = np.zeros(1, TABLE)[0]
    table["dealer"], table["pot"] = view.dealer, sum(stakes)
    table["seats"]["staked"][: len(stakes)] = stakes
    for index, best in hands.items():
        seat, hand = view.seats[index], table["seats"][index]["hand"]
        hand["cards"] = card_set(parse_cards([c for c in (*seat.cards, view.shared) if c]))
        hand["high"], hand["low"] = best.high.value, best.low.value if best.low else NO_LOW
        table["live"] |= 1 << index
        table["going_high"] |= (seat.declared in ("high", "both")) << index
        table["going_low"] |= (seat.declared in ("low", "both")) << index
    settle(table, engine_rules(view.rules)[0])
    return table
