"""`BatchEnv`: thousands of tables a step, at compiled speed."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sevens_env.arrays import Ints, Records
from sevens_env.engine.state import NOBODY, TABLE
from sevens_env.envs.base import MultiAgentTable
from sevens_env.errors import MAX_SEED, SevensError, brief, scale_factor, whole_number
from sevens_env.observation.features import Encoder
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import Rules
from sevens_env.runtime.illegal_actions import IllegalActionRule
from sevens_env.runtime.locks import TurnLock
from sevens_env.runtime.memory import require_memory
from sevens_env.runtime.setup import copy_tables, fresh_tables, set_up_tables, spawn_seeds
from sevens_env.runtime.snapshot import Snapshot
from sevens_env.runtime.states import TableStates
from sevens_env.runtime.table_batch import Step, TableBatch, flat_array
from sevens_env.views.table_view import TableView, table_view


class BatchEnv:
    """Many independent tables. At each step, the seat to act at every table takes one action.

    A table whose episode ends deals again at once. A pickle or deep copy plays on exactly as the
    original does, and results do not depend on `threads`. Python threads that share a batch take
    turns.

    Args:
        game: A game's name, or rules from `game_rules`.
        num_tables: How many tables.
        seed: Seeds all the deals; None takes a seed from the system.
        threads: How many threads share a step.
        on_illegal: "raise", or "substitute" to play a passive action and flag it in `illegal`.
        reward_scale: Rewards are net chips times this.
        observation: "raw", or "features" for the encoding that a plain network learns from.
        **options: The game's rule options, such as `num_players`, `ante` or `hands`.

    >>> batch = BatchEnv("stud8", num_tables=3, seed=1)
    >>> step = batch.reset()
    >>> batch.step(step.action_mask.argmax(axis=1)).rewards.shape
    (3, 7)
    """

    def __init__(
        self,
        game: str | Rules = "passing",
        num_tables: int = 4096,
        *,
        seed: int | None = None,
        threads: int = 1,
        on_illegal: str = "raise",
        reward_scale: float = 1.0,
        observation: str = "raw",
        **options: object,
    ) -> None:
        rules = game_rules(game, **options)
        self.reward_scale = scale_factor("reward_scale", reward_scale)
        self._illegal = IllegalActionRule(on_illegal)
        self._encoder = Encoder(rules, observation)
        width = 0 if self._encoder.is_raw else self._encoder.layout.size
        self._tables = TableBatch(rules, num_tables, threads=threads, extra_bytes=4 * width)
        self._threads = threads
        self._features = np.zeros((self.num_tables, width), np.float32)
        self.layout = ObservationLayout(rules, observation)  # A copy, so edits do no harm.
        self._result: Step | None = None
        self._lock = TurnLock()
        self._first_seeds = spawn_seeds(seed, self.num_tables)
        self._substituted: list[int] = []

    def __getstate__(self) -> dict[str, Any]:
        """Copy the tables under the lock, so that a copy never holds half of a step."""
        with self._lock:
            tables = copy.copy(self._tables)
            tables.records, tables.legal = tables.records.copy(), tables.legal.copy()
            return vars(self) | {"_tables": tables, "_result": None}

    @property
    def rules(self) -> Rules:
        return self._tables.rules

    @property
    def num_tables(self) -> int:
        return len(self._tables.all_tables)

    def reset(
        self,
        seed: int | None = None,
        *,
        deal_seeds: ArrayLike | None = None,
        dealers: ArrayLike | None = None,
        options: Mapping[str, Any] | Sequence[Mapping[str, Any] | None] | None = None,
    ) -> Step:
        """Start an episode at every table. Without any seed, the deals go on from the last one.

        Tables with the same deal seed get the same cards in the same seats, episode after episode,
        and so does `env().reset(seed=deal_seed)`. `dealers` and `options` apply to the first hand.
        The options are those of `env().reset`: one dict for all tables, or one for each.
        """
        with self._lock:
            if deal_seeds is not None and seed is not None:
                raise SevensError("give seed or deal_seeds, not both")
            if deal_seeds is not None:
                seeds = self._per_table("deal_seeds", deal_seeds, MAX_SEED, np.uint64)
            elif seed is not None:
                seeds = spawn_seeds(seed, self.num_tables)
            else:
                records = self._tables.records
                seeds = records["deal_seeds"] if len(records) else self._first_seeds
            records = fresh_tables(self.rules, seeds)
            if options is not None:
                set_up_tables(records, self.rules, options)
            if dealers is not None:
                if (records["dealer"] != NOBODY).any():
                    raise SevensError("give dealers or the option 'dealer', not both")
                last = self.rules.num_players - 1
                records["dealer"] = self._per_table("dealers", dealers, last, np.int64)
            return self._start_from(records)

    def step(self, actions: ArrayLike) -> Step:
        """Play one action at every table. If any is refused, no table changes."""
        with self._lock:
            tables = self._dealt_tables()
            checked, self._substituted = tables.checked(tables.all_tables, actions, self._illegal)
            tables.step(tables.all_tables, checked)
            if self.reward_scale != 1:
                tables.buffers.rewards[...] *= self.reward_scale
            return self._encoded_step()

    def observe(self) -> Step:
        """The current step again, with the last `rewards` and `done`. Nothing is played."""
        with self._lock:
            tables = self._dealt_tables()
            observation, mask, seats, _, _ = tables.buffers
            seats[:] = tables.actors(tables.all_tables)
            tables.observe(tables.all_tables, seats, observation, mask)
            return self._encoded_step()

    def branch(self, tables: ArrayLike) -> "BatchEnv":
        """A new batch with a copy of each listed table, and the same settings as this one.

        Copies of one table have the same cards to come. The batches then share nothing.
        """
        with self._lock:
            records, which = self._dealt_tables().records, self._table_numbers(tables)
            copies = BatchEnv(self.rules, len(which), threads=self._threads, **settings_of(self))
            copies._start_from(copy_tables(records, which))
            return copies

    @property
    def illegal(self) -> NDArray[np.bool_]:
        """The tables at which the last step substituted an action."""
        return np.isin(self._tables.all_tables, self._substituted)

    def hidden_state(self) -> NDArray[np.float32]:
        """Every seat's cards and strengths, from the seat to act leftward. For critics only."""
        with self._lock:
            return TableStates(self.rules, self._dealt_tables().records).hidden_state()

    def view(self, table: int, seat: int | None = None) -> TableView:
        """One table as plain values: as `seat` sees it, or with all cards open."""
        with self._lock:
            records = self._dealt_tables().records
            record = records[whole_number("table", table, 0, self.num_tables - 1)]
            return table_view(record, self.rules, seat)

    def save(self) -> Snapshot:
        """Every table as it stands, to go back to with `restore`."""
        with self._lock:
            return Snapshot.of(self.rules, self._dealt_tables().records)

    def restore(self, snapshot: Snapshot) -> Step:
        """Go back to a snapshot, and observe the seats to act."""
        if not isinstance(snapshot, Snapshot):
            raise SevensError(f"restore takes a snapshot from save(), not {brief(snapshot):.60}")
        with self._lock:
            return self._start_from(snapshot.checked_records(self.rules, self.num_tables))

    def _start_from(self, records: Records) -> Step:
        self._tables.load(records)
        self._substituted = []
        self._tables.deal()
        return self._encoded_step()

    def _encoded_step(self) -> Step:
        """The last step, encoded. It holds views, so that no user can reshape a buffer."""
        step = self._tables.buffers
        if not self._encoder.is_raw:
            self._encoder.encode(step.observation, step.action_mask, self._features)
            step = step._replace(observation=self._features)
        if self._result is None:
            self._result = Step._make(buffer.view() for buffer in step)
        return self._result

    def _dealt_tables(self) -> TableBatch:
        if not len(self._tables.records):
            raise SevensError("no hands have been dealt: call reset() first")
        return self._tables

    def _table_numbers(self, tables: Any) -> Ints:
        is_list = isinstance(tables, list | tuple | range) or np.ndim(tables) == 1
        if is_list:
            require_memory(len(tables) * TABLE.itemsize, f"a batch of {len(tables):,} tables")
        given = flat_array(tables, len(tables)) if is_list and len(tables) else None
        if given is None or given.dtype.kind not in "iu":
            raise SevensError(f"branch takes a list of table numbers, not {brief(tables):.60}")
        if (missing := given[(given < 0) | (given >= self.num_tables)]).size:
            raise SevensError(
                f"there is no table {missing[0]}: this batch has tables 0 to {self.num_tables - 1}"
            )
        return given.astype(np.int64)

    def _per_table(self, name: str, values: Any, most: int, dtype: type) -> NDArray[Any]:
        given = flat_array(values, self.num_tables, object)
        if given is None:
            raise SevensError(
                f"{name} needs a number for each of {self.num_tables} tables, "
                f"not {brief(values):.60}"
            )
        return np.array([whole_number(f"each of {name}", each, 0, most) for each in given], dtype)


def settings_of(env: BatchEnv | MultiAgentTable) -> dict[str, Any]:
    """The arguments that make a `BatchEnv` observe, pay and check actions as `env` does."""
    return {
        "on_illegal": "substitute" if env._illegal.substitutes else "raise",
        "reward_scale": env.reward_scale,
        "observation": env._encoder.layout.encoding,
    }
