"""Any policy's decisions as plain arrays, for imitation and for offline RL."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_agents.play.asking import Seen, ask, checked_actions, checked_probabilities
from sevens_agents.play.fields import MIXED_FIELD, FieldSpec, PolicySpec
from sevens_agents.play.loop import OPEN_SEAT
from sevens_agents.play.tables import Tables
from sevens_agents.policy import Policy, PolicyWithMemory, declared, fresh_copy
from sevens_agents.registry import load_field, load_policy, own_rules
from sevens_agents.sampling import sample_columns
from sevens_env import NUM_ACTIONS, Action, ObservationLayout, Rules, game_rules
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.errors import MAX_SEED, whole_number
from sevens_env.rules.structure import MAX_SEATS
from sevens_env.runtime.memory import require_memory

__all__ = ["Dataset", "collect_dataset"]

_MAX_SAMPLES, _TABLES_AT_ONCE = 256, 256


class Dataset(NamedTuple):
    """Arrays with a row for each decision, in order of episode, then of seat, then of time.

    Under the rule `observe_ends`, the end of each hand has a row too, whose action is to wait.
    """

    observation: Floats
    """All that the seat knew, in the raw encoding."""
    action_mask: Masks
    """What it might do."""
    action: Ints
    """What it did."""
    probabilities: Floats
    """The chance of each of the 59 actions. That of `action` is never 0."""
    samples: Ints
    """How many answers of `act` those chances are counted from: 0 if they are exact."""
    episode: Ints
    """Numbered from 0. One in which the policy had nothing to decide has no rows."""
    seat: Ints
    """Where the policy sat."""
    payoff: Floats
    """The seat's net chips from the whole episode."""


def collect_dataset(
    policy: PolicySpec,
    against: FieldSpec | None = MIXED_FIELD,
    *,
    game: str | Rules | None = None,
    episodes: int = 1000,
    samples: int = 32,
    seed: int = 0,
) -> Dataset:
    """Play a policy in one seat of each episode, and record its decisions.

    Args:
        policy: Anything that `load_policy` takes. One that may remember plays as a copy of itself.
        against: The field for the other seats. With None the policy plays and records them all.
        game: A game's name, or its `Rules`. By default the policies' `own_rules`.
        episodes: How many to play. Each is one hand, unless the rules set `hands`.
        samples: How often a policy that does not declare `probabilities` is asked at a decision,
            up to 256. A `PolicyWithMemory` is played as so many copies, and a copy counts only
            until it chooses differently from the one at the table.
        seed: Chooses the deals, the seating and the policies' random numbers.

    Raises:
        SevensError: At once, if the arrays are unlikely to fit in memory.

    >>> data = collect_dataset("random", None, game="mini", episodes=10)
    >>> data.probabilities.shape == data.action_mask.shape
    True
    """
    episodes = whole_number("episodes", episodes, 1, 10**12)
    samples = whole_number("samples", samples, 1, _MAX_SAMPLES)
    rng = np.random.default_rng(whole_number("seed", seed, 0, MAX_SEED))
    fields = [[policy]] if against is None else [[policy], against]
    rules = game_rules(own_rules(*fields) if game is None else game)
    seats = rules.num_players
    _require_room(rules, episodes * (seats if against is None else 1))
    recorder = _Recorder(fresh_copy(load_policy(policy, rules)), samples)
    field = None if against is None else load_field(against, rules)
    opponents, places = field.distinct() if field else ([], np.zeros(0, np.int64))
    tables, parts = Tables(rules, [recorder, *map(fresh_copy, opponents)], rng), []
    for first in range(0, episodes, _TABLES_AT_ONCE):
        numbers = np.arange(first, min(first + _TABLES_AT_ONCE, episodes))
        seating = np.zeros((len(numbers), seats), np.int64)
        if field:  # The open seat becomes the recorder's.
            seating = places[field.seating(rng, len(numbers), seats, numbers % seats)] - OPEN_SEAT
        recorder.start(ObservationLayout(rules).size)
        tables.deal(seating)
        *columns, table, seat = map(np.concatenate, zip(*recorder.batches, strict=True))
        columns += [numbers[table], seat, tables.payoffs[table, seat]]
        order = np.lexsort((seat, table))
        parts.append([column[order] for column in columns])
    return Dataset._make(map(np.concatenate, zip(*parts, strict=True)))


def _require_room(rules: Rules, seats: int) -> None:
    picks = sum(cards for cards, _ in rules.passes) + rules.hole_cards
    rows = seats * rules.hands * (picks + len(rules.streets))
    row_bytes = 4 * ObservationLayout(rules).size + 5 * NUM_ACTIONS + 36
    require_memory(2 * rows * row_bytes, f"a dataset of about {rows:,} decisions")


class _Recorder:
    """Sits at the tables for a policy, so it can record only what that policy is shown."""

    def __init__(self, policy: Policy, samples: int) -> None:
        self._policy, self._exact = policy, declared(policy, "probabilities")
        self._samples = samples
        self._with_memory = policy if isinstance(policy, PolicyWithMemory) else None
        copies = samples if self._with_memory and not self._exact else 1
        self._agrees = np.ones((_TABLES_AT_ONCE, MAX_SEATS, copies), np.bool_)
        """By table, seat and copy: whether it has chosen as copy 0, which plays, has."""

    def start(self, size: int) -> None:
        seen, none = np.zeros((0, size), np.float32), np.zeros(0, np.int64)
        mask, chances = (np.zeros((0, NUM_ACTIONS), kind) for kind in (np.int8, np.float32))
        self.batches = [(seen, mask, none, chances, none, none, none)]
        self.end_episodes(np.arange(_TABLES_AT_ONCE))

    def locate(self, tables: Ints, seats: Ints) -> None:
        self._tables, self._seats = tables, seats

    def end_episodes(self, tables: Ints) -> None:
        self._agrees[tables] = True
        if self._with_memory:
            copies = np.arange(self._agrees.shape[2])[:, None]
            self._with_memory.end_episodes((tables + _TABLES_AT_ONCE * copies).ravel())

    def end_hands(self, observation: Floats) -> None:
        waits = np.full(len(observation), Action.WAIT, np.int64)
        mask = np.eye(NUM_ACTIONS, dtype=np.int8)[waits]
        row = observation.copy(), mask, waits, mask.astype(np.float32), np.zeros_like(waits)
        self.batches.append((*row, self._tables, self._seats))
        if self._with_memory and (end_hands := getattr(self._policy, "end_hands", None)):
            rows, copies = self._agrees[self._tables, self._seats].nonzero()
            tables = self._tables[rows] + _TABLES_AT_ONCE * copies
            self._with_memory.locate(tables, self._seats[rows])
            end_hands(observation[rows])

    def act(self, observation: Floats, action_mask: Masks, rng: np.random.Generator) -> Ints:
        samples = np.full(len(observation), 0 if self._exact else self._samples)
        if self._with_memory and not self._exact:
            actions, counts = self._ask_copies(observation, action_mask, rng)
            samples = counts.sum(axis=1)
            chances = counts / samples[:, None]
        else:
            chances = self._chances(observation, action_mask, rng)
            actions = sample_columns(chances, rng)
        row = observation, action_mask, actions, chances.astype(np.float32), samples
        self.batches.append((*row, self._tables, self._seats))
        return actions

    def _chances(self, seen: Floats, mask: Masks, rng: np.random.Generator) -> NDArray[np.float64]:
        if not self._with_memory:
            return ask(self._policy, [Seen(seen, mask)], self._samples, rng)
        self._with_memory.locate(self._tables.copy(), self._seats.copy())
        return checked_probabilities(self._policy, self._exact(seen.copy(), mask.copy()), mask)

    def _ask_copies(self, seen: Floats, mask: Masks, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """What copy 0 does, and by row and action, how many of the copies that agreed do that."""
        assert self._with_memory
        rows, copies = self._agrees[self._tables, self._seats].nonzero()
        tables, seats = self._tables[rows], self._seats[rows]
        self._with_memory.locate(tables + _TABLES_AT_ONCE * copies, seats.copy())
        answers = self._policy.act(seen[rows], mask[rows], rng)
        answers = checked_actions(self._policy, answers, mask[rows])
        actions, counts = answers[copies == 0], np.zeros(mask.shape, np.int64)
        self._agrees[tables, seats, copies] = answers == actions[rows]
        np.add.at(counts, (rows, answers), 1)
        return actions, counts
