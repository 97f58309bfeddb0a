"""Illegal actions: raising an error, or substituting a passive action."""

from typing import Any

from sevens_env.actions import WAIT, action_name
from sevens_env.compiled.bitsets import members_of
from sevens_env.engine.flow import passive_action
from sevens_env.errors import IllegalActionError, SevensError, brief, one_of, warn, whole_number


def as_action(value: Any, who: str) -> int:
    """`value` as an int, provided that it is in the action space."""
    try:
        return whole_number("action", value, 0, WAIT)
    except SevensError:
        raise IllegalActionError(
            f"{brief(value)} is not an action for {who}: actions are whole numbers from 0 to {WAIT}"
        ) from None


class IllegalActionRule:
    """Raises for an illegal action, or substitutes a passive one and warns the first time."""

    def __init__(self, on_illegal: str) -> None:
        self.substitutes = one_of("on_illegal", on_illegal, ("raise", "substitute")) != "raise"
        self._has_warned = False

    def replacement(self, action: int, legal: int, who: str) -> int:
        """The action to play in place of one that is not in the set `legal`."""
        if self.substitutes and self._has_warned:
            return passive_action(legal)
        choices = ", ".join(f"{choice} ({action_name(choice)})" for choice in members_of(legal))
        fault = f"{who} may not play {action} ({action_name(action)}) now; legal: {choices}"
        if not self.substitutes:
            raise IllegalActionError(fault)
        warn(
            f"{fault}. A passive action is played in place of this and any later illegal action, "
            "and flagged as `illegal`. Sample from the action mask to avoid that."
        )
        self._has_warned = True
        return passive_action(legal)
