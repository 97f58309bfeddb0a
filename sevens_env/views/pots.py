"""The pots of a finished hand, as the engine paid them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sevens_env.compiled.bitsets import has, members_of


@dataclass(frozen=True)
class PotSide:
    """The high or the low side of one pot.

    Attributes:
        chips: What this side is paid. It is the whole pot if the other side has no winner.
        shares: (seat, chips) for each winner. In a tiny pot a winner may get no chips.
        best: The seats with the best hand among all who contested it, any who bust included.
    """

    chips: int
    shares: tuple[tuple[int, int], ...]
    best: tuple[int, ...]


@dataclass(frozen=True)
class PotView:
    """The main pot or a side pot. One that has a single player is paid to it as `high`.

    Attributes:
        players: The live seats that could win it.
        busted: Those that declared both ways, and failed.
        uncalled: How much of it nobody matched, which only goes back to its single player.
        high: The high side.
        low: The low side.
    """

    players: tuple[int, ...]
    busted: tuple[int, ...]
    uncalled: int
    high: PotSide
    low: PotSide

    @property
    def chips(self) -> int:
        """All the chips in this pot."""
        return self.high.chips + self.low.chips


def winners(pots: Iterable[PotView]) -> set[int]:
    """The seats that won a share of any of these pots. Taking back an uncalled bet is no win."""
    return {
        seat
        for pot in pots
        for seat, chips in (*pot.high.shares, *pot.low.shares)
        if chips > pot.uncalled
    }


def pot_view(pot: np.void) -> PotView:
    """One of the engine's `POT` records as plain values."""
    players, busted = tuple(members_of(pot["players"])), tuple(members_of(pot["busted"]))
    return PotView(players, busted, int(pot["uncalled"]), *map(_side, pot["sides"].tolist()))


def _side(fields: tuple[int, ...]) -> PotSide:
    chips, best, winners, odd_chips = fields
    seats = members_of(winners)
    shares = tuple((seat, chips // len(seats) + has(odd_chips, seat)) for seat in seats)
    return PotSide(chips, shares, tuple(members_of(best)))
