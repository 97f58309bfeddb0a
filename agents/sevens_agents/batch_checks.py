"""The base of our own policies, which checks a batch before compiled code reads it."""

import abc
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from sevens_env import ObservationLayout, Rules, SevensError
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.compiled.decorators import kernel
from sevens_env.observation.checks import by_table_size, checked_batch

NO_ACTION = -1
"""What a kernel chooses for a row that no table could have produced."""


class Kernel(IntEnum):
    """The compiled code that plays a policy."""

    NONE = 0
    RANDOM = 1
    STYLE = 2
    NETWORK = 3


class CompiledForm(NamedTuple):
    """What a policy's `compiled_form(rules)` returns: how it plays, as of now, without Python."""

    kernel: Kernel = Kernel.NONE
    record: Any = None
    """An array of one `STYLE` or `NETWORK`. It is a new one whenever the policy has changed."""
    numbers: Any = None
    """The odds tables, or the packed weights."""
    has_changed: Callable[[], bool] = bool
    """A quick test. It misses writes that PyTorch does not count, such as those through `.data`."""
    parts: Sequence["CompiledForm"] = ()
    """Those that play in its place, if it has no kernel. It still observes the ends of hands."""
    part_for: Any = None
    """From tables and seats to the index of the part that plays each."""


class CheckedPolicy(abc.ABC):
    """Unless it declares memory, one object can serve many threads."""

    has_memory: bool = False

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._layout = ObservationLayout(rules)

    def act(self, observation: Floats, action_mask: Masks, rng: np.random.Generator) -> Ints:
        """Choose a legal action for each row of a batch.

        Args:
            observation: Numbers of shape (rows, the game's observation size).
            action_mask: Shape (rows, 59), non-zero where an action is legal.
            rng: The source of all the policy's randomness.

        Raises:
            SevensError: If a shape is wrong, a value is NaN or infinite, or a row cannot come
                from a table of this game.
        """
        rows, masks = self._checked(observation, action_mask)
        actions: Ints = self._as_seated(
            rows, masks, lambda player, *seen: player._choose(*seen, rng)
        )
        if (row := _first_illegal(masks, actions)) >= 0:
            raise SevensError(
                f"row {row} of action_mask allows only {np.flatnonzero(masks[row]).tolist()}, "
                f"which with its observation cannot come from a table of {self.rules.game}"
            )
        return actions

    @abc.abstractmethod
    def _choose(self, rows: Floats, masks: Masks, rng: np.random.Generator) -> Ints:
        """An action, or `NO_ACTION`, for each row of a checked batch."""

    @abc.abstractmethod
    def with_rules(self, rules: Rules) -> "CheckedPolicy":
        """The same player, under other options of its game."""

    def _as_seated(self, rows: Floats, masks: Masks, call: Callable[..., Any]) -> Any:
        """`call(player, rows, masks)`, with this player for as many seats as each row shows."""
        parts = by_table_size(rows, self.rules)
        results = [
            call(self if rules == self.rules else self._at(rules), rows[which], masks[which])
            for rules, which in parts
        ]
        if len(parts) == 1:
            return results[0]
        places = np.concatenate([np.flatnonzero(which) for _, which in parts])
        return np.concatenate(results)[places.argsort()]

    def _at(self, rules: Rules) -> "CheckedPolicy":
        return self.with_rules(rules)

    def _checked(self, observation: Any, action_mask: Any) -> tuple[Floats, Masks]:
        return checked_batch(observation, action_mask, self._layout)


@kernel
def _first_illegal(masks: Masks, actions: Ints) -> int:
    for row in range(len(actions)):
        if actions[row] == NO_ACTION or not masks[row, actions[row]]:
            return row
    return -1
