"""The callback that follows each update, in the caller's process."""

import inspect
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from sevens_agents.neural import TrainedPolicy
from sevens_env import Rules, SevensError
from sevens_training.learning.metrics import Figures

_POLL_SECONDS = 0.002


@dataclass
class Control:
    """The third argument of an `on_update` that takes three."""

    policy: TrainedPolicy
    """A copy of the policy that the run would save now. It is yours to keep."""
    is_stopping: bool = False

    def stop(self) -> None:
        """End the run when the callback returns. It is saved, and `resume` goes on with it."""
        self.is_stopping = True


OnUpdate: TypeAlias = (
    Callable[[float, Figures], object] | Callable[[float, Figures, Control], object]
)
Report: TypeAlias = Callable[[float, Figures, Callable[[], TrainedPolicy]], bool]
"""How a run calls back: with a function that gives its policy. It returns whether to stop."""


class Callback:
    """A user's `on_update`, as a `Report`. The policy is copied only for one that takes it."""

    def __init__(self, on_update: OnUpdate | None) -> None:
        self._function: Any = (lambda *_: None) if on_update is None else on_update
        self.takes_control = not _takes(self._function, 2)
        if self.takes_control and not _takes(self._function, 3):
            raise SevensError(
                "on_update must take (progress, figures) or (progress, figures, control)"
            )

    def __call__(
        self, progress: float, figures: Figures, policy: Callable[[], TrainedPolicy]
    ) -> bool:
        controls = [Control(policy())] if self.takes_control else []
        self._function(progress, figures, *controls)
        return any(control.is_stopping for control in controls)


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # Some built-in functions have no signature.
        pass
    return True


class Relay:
    """Carries a `Report` from the leader of a run's processes to the caller's.

    If the callback takes control, the leader leaves its policy in the run's folder and waits. The
    caller removes that file to go on, or renames it to stop. A later run clears both names.
    """

    def __init__(self, folder: Path, rules: Rules, takes_control: bool) -> None:
        self._offer, self._stop = folder / ".policy.partial", folder / ".stop.partial"
        self._rules, self._waits = rules, takes_control

    def send(
        self,
        tell: Callable[..., object],
        progress: float,
        figures: Figures,
        policy: Callable[[], TrainedPolicy],
    ) -> bool:
        if self._waits:
            policy().save(self._offer)
        tell(progress, figures)
        while self._offer.exists():
            time.sleep(_POLL_SECONDS)
        if stops := self._stop.exists():
            self._stop.unlink()
        return stops

    def receive(self, callback: Callback, progress: float, figures: Figures) -> None:
        stops = True  # As it does after an error.
        try:
            stops = callback(progress, figures, self._policy)
        finally:
            if self._waits and stops:
                self._offer.replace(self._stop)
            elif self._waits:
                self._offer.unlink()

    def _policy(self) -> TrainedPolicy:
        policy = TrainedPolicy.load(self._offer, self._rules)
        policy.network.requires_grad_(False)
        return policy
