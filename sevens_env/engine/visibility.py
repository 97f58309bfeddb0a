"""Who may see what. Observations and views both ask here.

Everyone sees a seat's `up_cards`, `board`, chips and bets, and the table's `log` and `pots`.
A seat's `cards`, `hand`, `picked`, `sent` and `received` are private. Nobody sees the deck.
"""

from sevens_env.compiled.decorators import Record, inlined
from sevens_env.engine.flow import is_simultaneous

ALL_OPEN = -1
"""In place of a viewer's seat: someone who sees every seat's cards."""


@inlined
def visible_hands(viewer: int) -> int:
    """The set of seats whose private fields the viewer may see."""
    return ~0 if viewer == ALL_OPEN else 1 << viewer


@inlined
def visible_declarations(table: Record, rules: Record, viewer: int) -> int:
    """The set of seats whose declarations the viewer may see. Blind ones wait for the showdown."""
    return visible_hands(viewer) if is_simultaneous(table, rules) else ~0
