"""The 59 actions that serve every game and phase: 52 card picks, then those of `Action`."""

from enum import IntEnum

from sevens_env.cards import NUM_CARDS, card_name
from sevens_env.errors import whole_number

FOLD, CALL, RAISE, LOW, HIGH, BOTH, WAIT = range(NUM_CARDS, NUM_CARDS + 7)
NUM_ACTIONS = WAIT + 1


class Action(IntEnum):
    """The actions that pick no card. To pick one, play its number: see `parse_card`."""

    FOLD = FOLD
    CALL = CALL
    """Check, call, or post a forced wager."""
    RAISE = RAISE
    """Bet, raise, or complete a bring-in."""
    LOW = LOW
    HIGH = HIGH
    BOTH = BOTH
    """Declare both ways: Piggy."""
    WAIT = WAIT
    """Legal exactly when the seat owes no decision."""


def action_name(action: int) -> str:
    """An action in a word.

    >>> action_name(51), action_name(Action.FOLD)
    ('As', 'fold')
    """
    action = whole_number("an action", action, 0, WAIT)
    return card_name(action) if action < NUM_CARDS else Action(action).name.lower()
