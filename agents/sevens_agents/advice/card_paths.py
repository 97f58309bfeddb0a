"""Who held each card before each pass and who holds it now, and which cards may trade paths.

Seats count from the observer's, which is 0. Two cards that it has never seen may trade their whole
paths. Two that were once in the same hand may trade the part before that time, or the part after,
if the observer held neither in that part. The passes stay legal, and its view is unchanged.
"""

import numpy as np
from numpy.typing import NDArray

from sevens_env import Rules
from sevens_env.arrays import Ints
from sevens_env.cards import NO_CARD, NUM_CARDS
from sevens_env.compiled.decorators import compiled
from sevens_env.hands.card_sets import CARD_BITS

Paths = NDArray[np.int8]
"""By card and time, or by table first: a seat, or the number of players for a card in the deck."""
NEVER = -1


def paths_of(hands: Ints, sent: NDArray[np.int8], rules: Rules) -> Paths:
    """`hands` and `sent` are by table and seat, as the records have them."""
    paths = np.full((len(hands), NUM_CARDS, len(rules.passes) + 1), rules.num_players, np.int8)
    for seat, cards in enumerate(hands.T):
        paths[cards[:, None] & CARD_BITS != 0] = seat
    times = [time for time, (size, _) in enumerate(rules.passes) for _ in range(size)]
    for place, time in reversed(list(enumerate(times))):
        tables, senders = np.nonzero(sent[..., place] != NO_CARD)
        paths[tables, sent[tables, senders, place], : time + 1] = senders[:, None]
    return paths


@compiled
def trade_time(paths: Paths, one: int, other: int) -> int:
    """The first time from which two hidden cards may trade paths, or `NEVER`."""
    start = 0
    for time in range(paths.shape[1]):
        if paths[one, time] == 0 or paths[other, time] == 0:
            start = time + 1
    for time in range(start, paths.shape[1]):
        if not start or paths[one, time] == paths[other, time]:
            return time
    return NEVER


@compiled
def meeting_time(paths: Paths, one: int, other: int) -> int:
    """When two cards first shared a hand, if they may trade their earlier paths; or else 0."""
    for time in range(paths.shape[1]):
        if paths[one, time] == 0 or paths[other, time] == 0:
            break
        if paths[one, time] == paths[other, time]:
            return time
    return 0


@compiled
def trade(paths: Paths, one: int, other: int, start: int, end: int) -> None:
    for time in range(start, end):
        paths[one, time], paths[other, time] = paths[other, time], paths[one, time]
