"""What a seat knows about each rival, as a few categories. All of it is read from observations."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_env import ObservationLayout, Rules
from sevens_env.arrays import Floats, Ints
from sevens_env.cards import NUM_CARDS, RANKS
from sevens_env.engine.state import Phase
from sevens_env.hands.card_sets import CARD_BITS, card_set
from sevens_env.hands.values import FIVE_OF_A_KIND, FOUR_OF_A_KIND, HAND_SIZE
from sevens_env.observation import fields as f
from sevens_env.rules.structure import MAX_ROUNDS

Categories = NDArray[np.uint8]
NUM_CATEGORIES = 256
_BITS_BY_CODE = np.append(0, CARD_BITS)
_STAGES = 2 * MAX_ROUNDS + 2
_PERIODS = 4
"""Before the betting, and then rounds two by two."""


class Evidence(NamedTuple):
    categories: Categories
    """By observation, seat from the observer's, and piece of evidence."""
    hidden: Ints
    """By observation: the set of cards that the observer cannot see now."""
    passed: Ints
    """By observation: the set of cards that it has passed."""
    live: NDArray[np.bool_]
    """By observation and seat."""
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
    category = of_seats("board_category", f.CATEGORY_SCALE)
    rank = of_seats("board_rank", f.RANK_SCALE)
    wilds, live = of_seats("board_wilds", f.WILDS_SCALE).clip(0, 4), of_seats("live")
    high = 16 * category + rank
    against_observer = 3 * np.sign(high - high[:, :1]) + np.sign(low_draw - low_draw[:, :1]) + 4
    by_period = [
        category,
        (shown - low_draw).clip(0, 4),
        wilds.clip(0, 3),
        against_observer,
        wagered.sum(2).clip(0, 3),
        live.sum(1, keepdims=True).clip(2, 5),
    ]
    pieces = [
        *(_PERIODS * values + period for values in by_period),
        stage,
        np.arange(rules.num_players),
        rank // 2 + 8 * (category > 0),
        np.where(category >= FOUR_OF_A_KIND, 1 + rank + 16 * (category == FIVE_OF_A_KIND), 0),
        wilds + 5 * shown,
        _whole((bets * this_round).sum(2)).clip(0, 3) + 4 * (wagered & this_round).any(2),
        _whole(bets.sum(2)).clip(0, 7),
        of_seats("going_high") + 2 * of_seats("going_low"),
        _low_cards_received(seen, rules).clip(-2, 2) + 2,
    ]
    # Everything means something else of a rival who has folded.
    categories = np.stack([2 * values + live for values in pieces], axis=2).astype(np.uint8)
    in_sight = _cards_in(seen, "seat_cards") | _cards_in(seen, "shared")
    hidden = card_set(rules.deck_cards) & ~(in_sight | _whole(seen["hand"]) @ CARD_BITS)
    has_low = of_seats("going_low") > 0
    return Evidence(categories, hidden, _cards_in(seen, "sent"), live > 0, has_low)


def _cards_in(seen: dict[str, Floats], name: str) -> Ints:
    """By observation: the set of cards that a field names, if the game has that field."""
    rows = len(seen["hand"])
    codes = _whole(seen.get(name, np.zeros(rows)).reshape(rows, -1) * NUM_CARDS)
    return np.asarray(np.bitwise_or.reduce(_BITS_BY_CODE[codes], axis=1))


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
