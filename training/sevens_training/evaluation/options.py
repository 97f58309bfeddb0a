"""The options that every way of scoring shares: the deals, and where they are played."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from sevens_agents import Policy, fresh_copy, may_recall_deals, single_hands
from sevens_env import Rules, SevensError, game_rules
from sevens_env.errors import MAX_SEED, one_of, warn, whole_number
from sevens_env.runtime.memory import usable_cores
from sevens_training.workers import JobPool, RayPool, local
from sevens_training.workers.pickling import is_users_code
from sevens_training.workers.pools import MAX_WORKERS, Result, Shared

MAX_HANDS, MAX_MATCH_HANDS = 10**10, 10_000
_MOST_THREADS = 8


@dataclass
class Scoring:
    """The keyword arguments of `evaluate_policy`, checked."""

    game: str | Rules = "passing"
    hands: int = 20_000
    seed: int = 0
    duplicate: bool | None = None
    workers: JobPool | None = None
    processes: int | None = 1
    on_progress: Callable[[float], object] | None = None
    match_hands: int | None = None

    def __post_init__(self) -> None:
        if self.match_hands is None:
            self.rules = single_hands(self.game)
        else:
            self.match_hands = whole_number("match_hands", self.match_hands, 1, MAX_MATCH_HANDS)
            if (given := game_rules(self.game)).hands not in (1, self.match_hands):
                raise SevensError(f"give match_hands or the rule hands={given.hands}, not both")
            self.rules = given.for_match(self.match_hands)
        self.game = self.rules
        self.hands = whole_number("hands", self.hands, 1, MAX_HANDS)
        self.seed = whole_number("seed", self.seed, 0, MAX_SEED)
        one_of("duplicate", self.duplicate, (None, True, False))
        if self.processes is not None:
            self.processes = whole_number("processes", self.processes, 1, MAX_WORKERS)

    def repeats_deals(self, policies: Iterable[Policy]) -> bool:
        """Whether these policies may meet a deal twice."""
        remembering = list(filter(may_recall_deals, policies))
        if not self.duplicate:
            return self.duplicate is None and not remembering
        for policy in remembering:
            if fresh_copy(policy) is policy:
                warn(f"{type(policy).__name__} cannot be copied, so no deal is played twice")
                return False
        return True

    def threads_for_each(self, jobs: range) -> int:
        """With fewer jobs than cores, the spare ones help to play each job's tables."""
        cores = 1 if isinstance(self.workers, RayPool) else self.processes or usable_cores()
        return min(max(cores // len(jobs), 1), _MOST_THREADS)

    def run_jobs(
        self,
        function: Callable[[Shared, int], Result],
        shared: Shared,
        jobs: range,
        policies: Sequence[Policy],
    ) -> Iterator[Result]:
        """`function(shared, job)` for each job, wherever `policies` play as in one process."""
        count, remembers = self.processes or usable_cores(), any(map(may_recall_deals, policies))
        if isinstance(self.workers, RayPool):
            if self.processes not in (None, 1):
                raise SevensError("give either Ray workers or processes, not both")
            results = self.workers.map(function, shared, jobs)
        # Unless the caller vouches for it, a memory may lie where other cores would split it.
        elif count == 1 or len(jobs) == 1 or (remembers and not self.duplicate):
            results = JobPool().map(function, shared, jobs)
        elif any(map(is_users_code, policies)):  # It may hold the GIL.
            results = local.in_processes(count, function, shared, jobs)
        else:
            results = local.in_threads(count, function, shared, jobs)
        for done, result in enumerate(results, 1):
            yield result
            if self.on_progress:
                self.on_progress(done / len(jobs))
