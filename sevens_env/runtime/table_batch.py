"""A batch of tables, any subset of which can be stepped. `BatchEnv` and `GameLoop` use it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_env.actions import NUM_ACTIONS, WAIT
from sevens_env.arrays import Flags, Floats, Ints, Masks, Records
from sevens_env.engine.state import TABLE
from sevens_env.errors import IllegalActionError, brief, whole_number
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.runtime import kernels
from sevens_env.runtime.illegal_actions import IllegalActionRule, as_action
from sevens_env.runtime.kernels import NO_MOVE, Pause
from sevens_env.runtime.memory import require_memory
from sevens_env.runtime.setup import fresh_tables
from sevens_env.runtime.thread_pool import ThreadPool

MAX_THREADS = 256
MAX_TABLES = 10**15
_SMALL_ARRAYS = 300
"""Bytes for each table: its mask, rewards, seeds, actions and indices."""


class Step(NamedTuple):
    """A row for each table. The arrays are reused: copy what must outlive the next step."""

    observation: Floats
    """What the seat to act knows."""
    action_mask: Masks
    seat: Ints
    """The seat to act."""
    rewards: Floats
    """By table and seat: net chips from a hand that the last action ended, else zeros."""
    done: NDArray[np.bool_]
    """Whether the last action ended the episode. If so, the rest of the row is of the next."""


def action_array(actions: Any, num_tables: int, who: str) -> NDArray[Any]:
    """`actions` as an array, provided that it holds one whole number for each table."""
    given = actions if type(actions) is np.ndarray else flat_array(actions, num_tables)
    if given is None or given.shape != (num_tables,) or given.dtype.kind not in "iu":
        kind = "" if given is None else f"{given.dtype} values of shape {given.shape}: "
        raise IllegalActionError(
            f"{who} needs one whole number for each of {num_tables} tables, "
            f"not {kind}{brief(actions):.60}"
        )
    return given


def flat_array(values: Any, length: int, dtype: type | None = None) -> NDArray[Any] | None:
    """`values` as an array, or None if their shape is wrong. A huge list is not converted first."""
    if getattr(values, "shape", (length,)) != (length,):
        return None
    try:
        if isinstance(values, Sequence) and (
            len(values) != length or isinstance(values[0], Sequence) or np.ndim(values[0])
        ):
            return None
        given = np.asarray(values, dtype)
    except (ValueError, OverflowError):  # Lists of different lengths, or an endless range.
        return None
    return given if given.shape == (length,) else None


class TableBatch:
    """The records of many tables, and buffers for a step of all of them.

    A table that pauses keeps its finished hand, with nobody to act, until it is stepped again.
    `extra_bytes` is the caller's own memory for each table, which the memory check includes.
    """

    def __init__(
        self,
        rules: Rules,
        num_tables: int,
        *,
        pause: Pause = Pause.NEVER,
        threads: int = 1,
        extra_bytes: int = 0,
    ) -> None:
        self.rules, self.pause = rules, int(pause)
        self.pool = ThreadPool(whole_number("threads", threads, 1, MAX_THREADS))
        self.layout = ObservationLayout(rules)
        self.engine_rules = engine_rules(rules)
        self.records: Records = np.zeros(0, TABLE)
        self._resize(whole_number("num_tables", num_tables, 1, MAX_TABLES), extra_bytes)

    def _resize(self, num_tables: int, extra_bytes: int = 0) -> None:
        # A reset holds the old records and the new.
        row_bytes = 2 * TABLE.itemsize + 4 * self.layout.size + _SMALL_ARRAYS + extra_bytes
        require_memory(num_tables * row_bytes, f"a batch of {num_tables:,} tables")
        self.all_tables = np.arange(num_tables)
        self.legal = np.zeros(num_tables, np.int64)
        self.buffers = Step(
            np.zeros((num_tables, self.layout.size), np.float32),
            np.zeros((num_tables, NUM_ACTIONS), np.int8),
            np.zeros(num_tables, np.int64),
            np.zeros((num_tables, self.rules.num_players), np.float32),
            np.zeros(num_tables, np.bool_),
        )

    def reset(
        self, deal_seeds: NDArray[np.uint64], dealers: Any = None, stacks: Any = None
    ) -> None:
        """Set a table up for each seed. The next step deals it."""
        self.load(fresh_tables(self.rules, deal_seeds, dealers, stacks))

    def load(self, records: Records) -> None:
        """Take over these records. Only waiting is legal until they are stepped."""
        if len(records) > len(self.legal):
            self._resize(len(records))
        self.legal[:] = 1 << WAIT
        self.records, self.all_tables = records, np.arange(len(records))

    def replace(self, which: Ints, records: Records) -> None:
        """Replace the listed tables with the same rows of `records`."""
        self.records[which] = records[which]

    def deal(self) -> Step:
        """Deal wherever that is due, and observe the seats to act."""
        return self.step(self.all_tables, np.full(len(self.all_tables), NO_MOVE))

    def actors(self, which: Ints) -> Ints:
        return self.records["actor"][which].astype(np.int64)

    def step(self, which: Ints, actions: Ints) -> Step:
        """Play checked actions at these tables. The result fills the buffers' first rows."""
        step = self.buffers
        if len(which) < len(self.legal):
            step = Step._make(buffer[: len(which)] for buffer in step)
        state = self.records, self.engine_rules, which, actions, self.pause
        self.pool.run(kernels.step_tables, *state, *step, self.legal, np.zeros(2, np.int64))
        return step

    def step_seats(self, which: Ints, seats: Ints, actions: Ints) -> None:
        """Play for given seats. Each keeps the turn if it may decide again in private."""
        step_seats(self.records, self.rules, which, seats, actions)

    def give_turns(self, which: Ints, seats: Flags) -> Flags:
        """Where the seats decide in private, let a flagged one go next. Returns where one can."""
        given, sets = np.empty(len(which), np.bool_), seats @ (1 << np.arange(seats.shape[1]))
        kernels.give_turns(self.records, self.engine_rules, which, sets, given)
        return given

    def checked(
        self, which: Ints, actions: Any, rule: IllegalActionRule, who: str = "the seat to act"
    ) -> tuple[Ints, list[int]]:
        """Legal actions for these tables, and the rows in which one had to be substituted."""
        given = action_array(actions, len(which), who)
        checked, substituted, row = given.astype(np.int64), [], 0
        while (row := kernels.first_illegal(self.legal, which, checked, row)) >= 0:
            place = f"{who} at table {which[row]}"
            action = as_action(given[row].item(), place)
            checked[row] = rule.replacement(action, int(self.legal[which[row]]), place)
            substituted.append(row)
        return checked, substituted

    def observe(self, which: Ints, seats: Ints, observations: Floats, masks: Masks) -> None:
        """Write what one seat knows at these tables, whether or not it is to act.

        `seats`, `observations` and `masks` have a row for every table.
        """
        kernels.observe_seats(self.records, self.engine_rules, which, seats, observations, masks)


def step_seats(records: Records, rules: Rules, which: Ints, seats: Ints, actions: Ints) -> None:
    actions = np.ascontiguousarray(actions, np.int64)
    if (row := kernels.step_seats(records, engine_rules(rules), which, seats, actions)) >= 0:
        raise IllegalActionError(f"seat {seats[row]} may not play action {actions[row]} now")
