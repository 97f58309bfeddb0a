"""A table as plain Python values, from one seat's view or with all cards open."""

from dataclasses import dataclass

import numpy as np

from sevens_env.cards import NO_CARD, card_name
from sevens_env.compiled.bitsets import has
from sevens_env.engine.state import NOBODY, Phase
from sevens_env.hands.card_sets import card_bit, cards_in
from sevens_env.rules.options import Rules
from sevens_env.rules.structure import Declaration

Cards = tuple[str, ...]
_DECLARATIONS = {(True, False): "high", (False, True): "low", (True, True): "both"}


@dataclass(frozen=True)
class SeatView:
    stack: int
    staked: int
    """All that it has put in this hand."""
    bet: int
    """What it has put in this round."""
    folded: bool
    all_in: bool
    cards: tuple[str | None, ...]
    """In dealing or reveal order, once there is one. None is a card that the viewer cannot see."""
    face_up: tuple[bool, ...]
    picked: Cards
    sent: tuple[Cards, ...]
    """For each pass that has been made. Empty unless the viewer may know."""
    received: tuple[Cards, ...]
    declared: str | None
    """"high", "low" or "both", once the viewer knows it."""
    busted: bool
    won_high: int
    """Chips from high halves, from pots that were not split, and uncalled."""
    won_low: int


@dataclass(frozen=True)
class TableView:
    rules: Rules
    viewer: int | None
    """The seat whose view this is, or None if all cards are open."""
    hand_number: int
    phase: str
    """"passing", "ordering", "betting", "declaring" or "over"."""
    round: int
    dealer: int
    actor: int | None
    pot: int
    level: int
    """What each seat must have put in this round to stay."""
    shared: str | None
    seats: tuple[SeatView, ...]


def table_view(table: np.void, rules: Rules, viewer: int | None) -> TableView:
    phase = Phase(int(table["phase"]))
    return TableView(
        rules=rules,
        viewer=viewer,
        hand_number=int(table["hand_number"]),
        phase=phase.name.lower(),
        round=int(table["round"]),
        dealer=int(table["dealer"]),
        actor=None if table["actor"] == NOBODY else int(table["actor"]),
        pot=int(table["pot"]),
        level=int(table["level"]) if phase == Phase.BETTING else 0,
        shared=None if table["shared"] == NO_CARD else card_name(table["shared"]),
        seats=tuple(
            _seat_view(table, rules, index, is_open=viewer in (None, index))
            for index in range(rules.num_players)
        ),
    )


def _seat_view(table: np.void, rules: Rules, index: int, is_open: bool) -> SeatView:
    seat, phase = table["seats"][index], table["phase"]
    shared = 0 if table["shared"] == NO_CARD else card_bit(table["shared"])
    placed = [int(card) for card in seat["cards"] if card != NO_CARD]
    cards = placed + [c for c in cards_in(seat["hand"]["cards"] & ~shared) if c not in placed]
    face_up = tuple(bool(card != NO_CARD) for card in seat["up_cards"][: len(cards)])
    is_blind = phase == Phase.DECLARING and rules.declaration == Declaration.BLIND
    declared = _DECLARATIONS.get((has(table["going_high"], index), has(table["going_low"], index)))
    is_live = has(table["live"], index)
    return SeatView(
        stack=int(seat["stack"]),
        staked=int(seat["staked"]),
        bet=int(seat["bets"][table["round"]]) if phase == Phase.BETTING else 0,
        folded=not is_live,
        all_in=is_live and not has(table["with_chips"], index),
        cards=tuple(
            card_name(card) if is_open or up else None
            for card, up in zip(cards, face_up, strict=True)
        ),
        face_up=face_up,
        picked=tuple(map(card_name, _picks(seat, phase))) if is_open else (),
        sent=_by_pass(seat["sent"].tolist(), rules) if is_open else (),
        received=_by_pass(seat["received"].tolist(), rules) if is_open else (),
        declared=declared if is_open or not is_blind else None,
        busted=has(table["busted"], index),
        won_high=int(seat["won_high"]),
        won_low=int(seat["won_low"]),
    )


def _by_pass(cards: list[int], rules: Rules) -> tuple[Cards, ...]:
    passes = []
    for size, _ in rules.passes:
        if cards[0] != NO_CARD:
            passes.append(tuple(map(card_name, cards[:size])))
        cards = cards[size:]
    return tuple(passes)


def _picks(seat: np.void, phase: int) -> list[int]:
    """In the order chosen, where that matters."""
    picked = cards_in(seat["picked"])
    return list(seat["cards"][: len(picked)].tolist()) if phase == Phase.ORDERING else picked
