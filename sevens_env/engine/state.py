"""The records that the engine works on: a game's rules, and all that is true at one table."""

from enum import IntEnum

import numpy as np

from sevens_env.cards import NUM_CARDS
from sevens_env.cardset import lowest
from sevens_env.hands.strength import SUMMARY_SIZE
from sevens_env.jit import compiled

MAX_SEATS = 8
CARDS_PER_SEAT = 7
MAX_ROUNDS = 6
"""The most betting rounds in a hand, and the most passes."""
MAX_PASSED = 12
"""The most cards that a seat passes in a hand."""
ALL_WAGERS = 1 << 24
"""A seat's `wagers` gain a half of this for the bet, a quarter for the first raise, and so on."""
NOBODY = -1


class Phase(IntEnum):
    DEALING = -1
    """Never seen from outside the engine."""
    PASSING = 0
    ORDERING = 1
    BETTING = 2
    DECLARING = 3
    OVER = 4


class Street(IntEnum):
    """What happens to the cards before a betting round."""

    UP = 0
    DOWN = 1
    SHARED = 2
    REVEAL = 3


class Opening(IntEnum):
    """Who opens the first round. Unless it rotates, the best board opens the later ones."""

    ROTATING = 0
    BRING_IN = 1
    FOLD_OR_WAGER = 2


class BetSize(IntEnum):
    SMALL = 0
    BIG = 1
    BIG_IF_PAIRED = 2


class Declaration(IntEnum):
    CARDS_SPEAK = 0
    BLIND = 1
    IN_TURN = 2


RULES = np.dtype(
    [
        ("num_players", np.int64),
        ("max_players", np.int64),
        ("hands", np.int64),
        ("stack", np.int64),
        # Cards
        ("hole_cards", np.int64),
        ("hand_size", np.int64),
        ("num_passes", np.int64),
        ("pass_sizes", np.int64, MAX_ROUNDS),
        ("pass_distances", np.int64, MAX_ROUNDS),  # seats to the left
        ("pass_starts", np.int64, MAX_ROUNDS),  # where a pass starts in `sent` and `received`
        ("num_reveals", np.int64),
        ("num_streets", np.int64),
        ("streets", np.int64, MAX_ROUNDS),
        # Hand values
        ("wild_cards", np.int64),
        ("max_composites", np.int64),
        ("groups", np.bool_),
        ("low", np.int64),
        # Betting
        ("ante", np.int64),
        ("opening", np.int64),
        ("bring_in", np.int64),
        ("small_bet", np.int64),
        ("big_bet", np.int64),
        ("bet_sizes", np.int64, MAX_ROUNDS),
        ("max_wagers", np.int64),
        ("bet_cap", np.int64),
        ("check_raise", np.bool_),
        ("door_ties_by_suit", np.bool_),
        ("board_ties_by_suit", np.bool_),
        # Showdown
        ("declaration", np.int64),
        ("split_unit", np.int64),
        ("odd_chips_by_card", np.bool_),
        ("low_odd_chips_by_low_card", np.bool_),
    ],
    align=True,
)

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

TABLE = np.dtype(
    [
        ("phase", np.int64),
        ("round", np.int64),
        ("dealer", np.int64),
        ("actor", np.int64),
        ("hand_number", np.int64),
        ("pot", np.int64),
        # Seat sets
        ("live", np.int64),
        ("with_chips", np.int64),  # live and not all-in
        ("owing", np.int64),  # still to decide in this pass, ordering, round or declaration
        ("barred", np.int64),  # may not raise until the next full wager
        ("checked", np.int64),
        ("going_high", np.int64),
        ("going_low", np.int64),
        ("busted", np.int64),  # went both ways and lost or tied a side in the main pot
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
        ("given", np.int64),  # a card set: the cards that the user placed in this deal
        ("shared_deal", np.int64),
        ("shared", np.int64),
        ("deal_seeds", np.uint64),  # the generator that seeds each hand
        ("shuffler", np.uint64),  # this hand's generator
        ("seats", SEAT, MAX_SEATS),
        ("stock", np.int8, NUM_CARDS),  # room to shuffle in
    ],
    align=True,
)


@compiled
def first_from(seats: int, start: int) -> int:
    """The first member of a seat set at `start` or to its left."""
    return lowest(seats >> start << start or seats)
