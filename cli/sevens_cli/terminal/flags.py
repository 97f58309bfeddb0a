"""The flags of the commands that play many hands: which deals, and on which cores."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import tyro

from sevens_cli.options import Switch
from sevens_cli.output import progress_bar
from sevens_env import Rules
from sevens_training import start_workers
from sevens_training.evaluation.options import Scoring


@dataclass(frozen=True)
class RayFlags:
    workers: Annotated[int, tyro.conf.arg(metavar="N")] = 0
    """Ray workers to play on; 0 for none."""
    ray_address: Annotated[str | None, tyro.conf.arg(metavar="ADDRESS")] = None
    """Your own Ray cluster, to play on."""


@dataclass(frozen=True)
class CoreFlags(RayFlags):
    """Where to play."""

    processes: Annotated[int | None, tyro.conf.arg(metavar="N")] = None
    """Cores to play on; by default all."""

    @contextlib.contextmanager
    def started(self, label: str, *, log: bool = False) -> Iterator[dict[str, Any]]:
        """Starts any workers and a progress bar, and gives them as keyword arguments."""
        with (
            start_workers(self.workers, self.ray_address) as pool,
            progress_bar(label, log=log) as report,
        ):
            yield {"workers": pool, "processes": self.processes, "on_progress": report}


@dataclass(frozen=True)
class DealFlags:
    """Which deals to play."""

    seed: int = 0
    """Chooses the deals."""
    duplicate: Switch = False
    """Replay deals even for a policy that may remember. Its attributes must hold all its memory."""
    no_duplicate: Switch = False
    """Replay no deal. By default deals are replayed if no policy may remember, to cancel luck."""

    @property
    def replays(self) -> bool | None:
        return self.duplicate if self.duplicate or self.no_duplicate else None


@dataclass(frozen=True)
class ScoreFlags(CoreFlags, DealFlags):
    """How to score."""

    hands: int = 20_000
    """Hands in each score, rounded up so that it plays equally many from every seat."""

    @contextlib.contextmanager
    def started(self, label: str, *, log: bool = False) -> Iterator[dict[str, Any]]:
        with super().started(label, log=log) as arguments:
            yield arguments | {"hands": self.hands, "seed": self.seed, "duplicate": self.replays}


@dataclass(frozen=True)
class MatchFlags(ScoreFlags):
    """How to score."""

    match_hands: Annotated[int | None, tyro.conf.arg(metavar="N")] = None
    """Play matches of so many hands, in which rivals keep their seats and policies their memory."""

    def rules_of(self, rules: Rules) -> Rules:
        """Those that are played."""
        return Scoring(rules, match_hands=self.match_hands).rules

    def described(self, hands: int) -> str:
        matches = f" in matches of {self.match_hands:,}" if self.match_hands else ""
        return f"{hands:,} hands{matches}"

    @contextlib.contextmanager
    def started(self, label: str, *, log: bool = False) -> Iterator[dict[str, Any]]:
        with super().started(label, log=log) as arguments:
            yield arguments | {"match_hands": self.match_hands}


CORES, DEALING, SCORING = CoreFlags(), DealFlags(), MatchFlags()
