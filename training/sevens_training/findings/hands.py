"""A batch of finished hands as arrays, and what another declaration would have won."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sevens_agents import Policy
from sevens_env import Action, Rules
from sevens_env.arrays import Ints, Records
from sevens_env.cards import RANKS
from sevens_env.engine.state import Phase
from sevens_env.hands.values import CATEGORY_SHIFT, FIVE_OF_A_KIND, NO_LOW
from sevens_env.runtime.kernels import Pause
from sevens_env.runtime.table_batch import TableBatch
from sevens_training.copies import fresh_copy
from sevens_training.evaluation.hands import PlayedHands, play_hands
from sevens_training.seeds import Stream, deal_seeds, generator

Flags: TypeAlias = NDArray[np.bool_]

SIX_FOUR, SIX_FIVE = 0x64321, 0x6FFFF
"""The best low, and the worst value of a six-high one."""
DECLARATIONS = {"Low": Action.LOW, "High": Action.HIGH, "Piggy": Action.BOTH}


def five_of(rank: str) -> int:
    """The value of five of a kind."""
    return FIVE_OF_A_KIND << CATEGORY_SHIFT | (RANKS.index(rank) + 2) * 0x11111


class Hands:
    """Every array is by deal and seat. Folded seats have hands too."""

    def __init__(self, rules: Rules, played: PlayedHands, seating: Ints | None = None) -> None:
        self.seating = seating
        self.rules, self.records = rules, played.records
        self.seats: Records = self.records["seats"][:, : rules.num_players]
        self.payoffs = played.payoffs[:, : rules.num_players]
        self.high: Ints = self.seats["hand"]["high"].astype(np.int64)
        self.low: Ints = self.seats["hand"]["low"].astype(np.int64)
        self.high_category = self.high >> CATEGORY_SHIFT
        self.going_high, self.going_low, live = (
            (self.records[name][:, None] >> np.arange(rules.num_players) & 1) == 1
            for name in ("going_high", "going_low", "live")
        )
        self.declared, self.folded = self.going_high | self.going_low, ~live

    def matched_low(self) -> Flags:
        """Whether a rival who went low has as good a low, or better."""
        return self.low >= -_best_of_the_others(-np.where(self.going_low, self.low, NO_LOW))

    def takings(self, which: Flags, high: int | None = None) -> dict[str, Ints]:
        """By declaration: what these seats would take from the pot, each changing alone.

        Declarations are blind and come last, so this is exact. The engine settles each again.
        `high` replaces the value of the seat's high hand.
        """
        takings = {name: np.zeros(which.shape, np.int64) for name in DECLARATIONS}
        deals, seats = np.nonzero(which)
        if not len(deals):
            return takings
        tables = TableBatch(self.rules, len(deals), pause=Pause.AFTER_HAND)
        rows = tables.everywhere
        for name, action in DECLARATIONS.items():
            records = tables.records = self.records.take(deals)
            records["phase"], records["actor"] = Phase.DECLARING, seats
            records["to_act"] = 1 << seats
            for side in ("high", "low"):
                records[f"going_{side}"] &= ~(1 << seats)
                records["seats"][f"won_{side}"] = 0
            if high is not None:
                records["seats"]["hand"]["high"][rows, seats] = high
            tables.step(rows, np.full(len(rows), action.value))
            settled = tables.records["seats"]
            takings[name][which] = (settled["won_high"] + settled["won_low"])[rows, seats]
        return takings


def _best_of_the_others(values: Ints) -> Ints:
    second, best = np.sort(values)[:, -2:].T[:, :, None]
    return np.asarray(np.where(values == best, second, best))


class Deals(NamedTuple):
    """A batch of deals. Played again, it has the same cards, dealers and seating."""

    seed: int
    first: int
    size: int
    plays: Iterator[int] | None = None
    """If given, it numbers each play, so that no two have the same deals."""

    def play(self, rules: Rules, field: Sequence[Policy], lone: Policy | None = None) -> Hands:
        """Seats are drawn evenly from `field`, but `lone` takes seat 0. Copies of them play."""
        number = () if self.plays is None else (next(self.plays),)
        rng = generator(self.seed, Stream.EVALUATION, self.first, *number)
        seeds = deal_seeds(rng, self.size)
        seating = rng.integers(len(field), size=(self.size, rules.num_players))
        if lone is not None:
            seating[:, 0] = len(field)
            field = [*field, lone]
        played = play_hands(rules, [*map(fresh_copy, field)], seating, seeds, rng)
        return Hands(rules, played, seating)
