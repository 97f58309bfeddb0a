"""The whole state of one table, as a flat NumPy record that compiled code reads and writes.

A seat set is an integer with one bit for each seat. Card sets are in `hands/card_sets.py`.
"""

from enum import IntEnum

import numpy as np

from sevens_env.compiled.bitsets import lowest
from sevens_env.compiled.decorators import compiled
from sevens_env.hands.strength import SUMMARY_SIZE
from sevens_env.rules.options import MAX_WAGERS
from sevens_env.rules.structure import CARDS_PER_SEAT, MAX_PASSED, MAX_ROUNDS, MAX_SEATS

ALL_WAGERS = 1 << 24
"""A seat's `wagers` are bits: half this value marks the bet, a quarter the first raise, etc."""
NOBODY = -1
LOG_SIZE = MAX_ROUNDS * (1 + MAX_WAGERS) + 3 * MAX_SEATS
"""The most entries in a hand's action log. Most calls share the entry before them.

A round has one for its first action and one for each wager. Each seat can add a short all-in, a
fold or a forced wager, and a declaration.
"""


class Phase(IntEnum):
    """The parts of a hand, in order."""

    DEALING = -1
    """The hand is about to be dealt. Never seen from outside the engine."""
    PASSING = 0
    ORDERING = 1
    BETTING = 2
    DECLARING = 3
    OVER = 4


STRENGTH = np.dtype(
    [
        ("cards", np.int64),  # a card set, any shared card included
        ("high", np.int32),
        ("low", np.int32),
        ("summary", np.float32, SUMMARY_SIZE),  # kept, since every observation needs it
    ],
    align=True,
)

SEAT = np.dtype(
    [
        ("hand", STRENGTH),
        ("board", STRENGTH),  # what everyone can see of the hand
        ("picked", np.int64),  # a card set: the picks so far in this pass or ordering
        ("stack", np.int32),
        ("staked", np.int32),  # in this hand, the ante included
        ("won_high", np.int32),  # with any pot that was not split
        ("won_low", np.int32),
        ("bets", np.int32, MAX_ROUNDS),
        ("wagers", np.int32, MAX_ROUNDS),  # for each round, which of its full wagers were its own
        ("deal", np.int8, CARDS_PER_SEAT),  # what it was or will be dealt
        ("cards", np.int8, CARDS_PER_SEAT),  # in dealing order, or in reveal order
        ("up_cards", np.int8, CARDS_PER_SEAT),  # those of `cards` that are face up, in place
        ("sent", np.int8, MAX_PASSED),
        ("received", np.int8, MAX_PASSED),
    ],
    align=True,
)

# `best`, `winners`, `odd_chips`, `players` and `busted` are seat sets: see `views/pots.py`.
POT_SIDE = np.dtype([("chips", "i4"), ("best", "u1"), ("winners", "u1"), ("odd_chips", "u1")])
POT = np.dtype(
    [("sides", POT_SIDE, 2), ("uncalled", np.int32), ("players", np.uint8), ("busted", np.uint8)]
)

TABLE = np.dtype(
    [
        ("phase", np.int64),
        ("round", np.int64),
        ("dealer", np.int64),
        ("actor", np.int64),
        ("hand_number", np.int64),
        ("pot", np.int64),
        ("num_pots", np.uint16),  # 0 until the hand is over
        ("log_length", np.uint16),
        # Seat sets
        ("live", np.int64),
        ("with_chips", np.int64),  # live and not all-in
        ("to_act", np.int64),  # still to decide in this pass, ordering, round or declaration
        ("acted", np.int64),  # since the last full wager, so they may not raise
        ("checked", np.int64),
        ("going_high", np.int64),
        ("going_low", np.int64),
        ("busted", np.int64),  # went both ways and failed in the main pot
        # The betting round
        ("level", np.int64),  # what each seat must put in to stay
        ("full_level", np.int64),  # the last full wager
        ("bet_size", np.int64),
        ("num_wagers", np.int64),
        ("last_raiser", np.int64),
        ("must_open", np.bool_),  # the actor owes the bring-in, or the choice to fold or wager
        # The deck
        ("num_cards", np.int64),  # dealt to each live seat
        ("undealt", np.int64),
        ("preset", np.int64),  # a card set: the cards that the user placed in this deal
        ("shared_deal", np.int64),
        ("shared", np.int64),
        ("deal_seeds", np.uint64),  # the generator that seeds each hand
        ("rng_state", np.uint64),  # this hand's generator
        ("seats", SEAT, MAX_SEATS),
        # Kept small: a batch steps a third slower with 1 KB more in each record.
        ("log", np.int16, LOG_SIZE),  # the public actions: see `action_log.py`
        ("pots", POT, MAX_SEATS),  # the main pot first
    ],
    align=True,
)


@compiled
def first_from(seats: int, start: int) -> int:
    """The first member of a seat set, going clockwise from `start` and counting it."""
    return lowest(seats >> start << start or seats)
