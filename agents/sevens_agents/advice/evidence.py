"""What a seat knows about each rival, as a few categories. All of it is read from observations."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_env import ObservationLayout, Rules
from sevens_env.cards import NUM_CARDS, RANKS
from sevens_env.engine.state import Phase
from sevens_env.hands.card_sets import CARD_BITS, DECK
from sevens_env.hands.values import HAND_SIZE, HIGH_CATEGORIES
from sevens_env.observation import fields as f
from sevens_env.rules.structure import MAX_ROUNDS
from sevens_env.runtime.kernels import Floats, Ints

_BITS_BY_CODE = np.append(0, CARD_BITS)
_STAGES = 2 * MAX_ROUNDS + 2
_PERIODS = 4
"""Before the betting, and then rounds two by two."""


class Evidence(NamedTuple):
    categories: Ints
    """By observation, seat from the observer's, and kind of evidence: a number under `size`."""
    size: int
    unseen: Ints
    """By observation: the set of cards that the observer has never seen."""
    has_low: NDArray[np.bool_]
    """By observation and seat: whether it has declared a low, which the rules may require."""


def evidence_in(observations: Floats, rules: Rules) -> Evidence:
    seen = ObservationLayout(rules).split(observations)

    def of_seats(name: str, scale: float = 1) -> Ints:
        values = seen[f"seat_{name}"][:, : rules.num_players]
        return _whole(values[..., 0] * scale)

    phase, round_ = seen["phase"].argmax(1)[:, None], seen["round"].argmax(1)[:, None]
    stage = np.choose(
        phase, [round_, MAX_ROUNDS, MAX_ROUNDS + 1 + round_, _STAGES - 1], mode="clip"
    )
    period = np.where(phase < Phase.BETTING, 0, 1 + round_ // 2)
    cards = _whole(seen["seat_cards"][:, : rules.num_players] * NUM_CARDS)
    wagered = seen["seat_wagers"][:, : rules.num_players] > 0
    bets = seen["seat_bets"][:, : rules.num_players]
    this_round = np.arange(MAX_ROUNDS) == round_[..., None]
    shown, low_draw = (cards > 0).sum(2), of_seats("board_low_draw", HAND_SIZE)
    category, live = of_seats("board_category", f.CATEGORY_SCALE), of_seats("live")
    kinds = [
        (stage, _STAGES),
        (category + len(HIGH_CATEGORIES) * period, len(HIGH_CATEGORIES) * _PERIODS),
        ((shown - low_draw).clip(0, 4) + 5 * period, 5 * _PERIODS),
        (of_seats("board_wilds", f.WILDS_SCALE).clip(0, 3) + 4 * period, 4 * _PERIODS),
        (of_seats("board_rank", f.RANK_SCALE) // 2 + 8 * (category > 0), 16),
        (wagered.sum(2).clip(0, 3) + 4 * period, 4 * _PERIODS),
        (_whole((bets * this_round).sum(2)).clip(0, 3) + 4 * (wagered & this_round).any(2), 8),
        (_whole(bets.sum(2)).clip(0, 7), 8),
        (of_seats("going_high") + 2 * of_seats("going_low"), 4),
        (_low_cards_received(seen, rules).clip(-2, 2) + 2, 5),
    ]
    columns, size = [], 0
    for values, count in kinds:  # Everything means something else of a rival who has folded.
        columns.append(size + 2 * values + live)
        size += 2 * count
    codes = [
        seen[name].reshape(len(phase), -1)
        for name in ("seat_cards", "shared", "sent")
        if name in seen
    ]
    known = np.bitwise_or.reduce(_BITS_BY_CODE[_whole(np.hstack(codes) * NUM_CARDS)], axis=1)
    known |= _whole(seen["hand"]) @ CARD_BITS
    return Evidence(np.stack(columns, axis=2), size, DECK & ~known, of_seats("going_low") > 0)


def _low_cards_received(seen: dict[str, Floats], rules: Rules) -> Ints:
    """By seat: how many more low cards than high ones it has passed to the observer."""
    balance = np.zeros((len(seen["hand"]), rules.num_players), np.int64)
    senders = [-seats % rules.num_players for cards, seats in rules.passes for _ in range(cards)]
    for place, sender in enumerate(senders):
        rank = (_whole(seen["received"][:, place] * NUM_CARDS) - 1) // 4
        is_low = np.isin(rank, [RANKS.index(each) for each in "A2346"])
        balance[:, sender] += np.where(is_low, 1, -1) * (rank >= 0)
    return balance


def _whole(values: NDArray[Any]) -> Ints:
    return np.asarray(np.rint(values), np.int64)
