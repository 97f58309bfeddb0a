"""The table sizes and rule variants that are simulated, and the container of their results."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sevens_agents.registry import CHAMPION
from sevens_training.findings.ratios import Estimate, Tally

SEAT_COUNTS = (6, 7)
OUR_RULES = "our rules"
RULINGS: dict[str, dict[str, object]] = {
    OUR_RULES: {},
    "other passes": {"passes": ((4, 1), (3, 2), (2, 3), (1, -1))},
    "cap of 20": {"bet_cap": 20},
    "no composites": {"composites": False},
}


class Table(NamedTuple):
    players: str
    seats: int

    def __str__(self) -> str:
        return f"{self.players}, {self.seats}"


@dataclass(frozen=True)
class Results:
    policy: str
    deals: int
    seed: int
    duplicate: bool = True
    """Whether the tables that are compared play the same deals."""
    tallies: dict[str, dict[Table, Tally]] = field(default_factory=dict)
    """By ruling and table."""
    edges: dict[str, dict[int, Tally]] = field(default_factory=dict)
    """By ruling and seats: the policy as the lone seat among archetypes."""

    @property
    def name(self) -> str:
        """What the page calls the policy."""
        return CHAMPION if self.policy == CHAMPION else "policy"

    @property
    def tables(self) -> dict[Table, Tally]:
        return self.tallies[OUR_RULES]

    def at(self, seats: int) -> dict[str, Tally]:
        """The tallies at one table size, keyed by who played."""
        return {table.players: each for table, each in self.tables.items() if table.seats == seats}

    def shares(self, seats: int, keys: list[tuple[str, ...]]) -> dict[str, list[Estimate | None]]:
        """These measures at one table size, as a chart's series."""
        return {who: [tally[key].share for key in keys] for who, tally in self.at(seats).items()}
