"""A game's rules as the flat record that the engine reads."""

import functools
import itertools

import numpy as np
from numpy.typing import NDArray

from sevens_env.cards import RANKS
from sevens_env.hands.card_sets import DEUCE, EVERY_SUIT, card_set
from sevens_env.hands.values import HAND_SIZE
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import MAX_CHIPS, MAX_WAGERS, Rules
from sevens_env.rules.structure import MAX_ROUNDS, BetSize, Street

RULES = np.dtype(
    [
        ("num_players", np.int64),
        ("max_players", np.int64),
        ("hands", np.int64),
        ("stack", np.int64),
        ("fresh_stacks", np.bool_),
        ("observe_ends", np.bool_),
        # Cards
        ("deck", np.int64),  # a card set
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
        ("piggy_survives_ties", np.bool_),
        ("split_unit", np.int64),
        ("odd_chips_by_card", np.bool_),
        ("low_odd_chips_by_low_card", np.bool_),
    ],
    align=True,
)


def _padded(values: list[int]) -> list[int]:
    return (values + [0] * MAX_ROUNDS)[:MAX_ROUNDS]


@functools.lru_cache(maxsize=256)
def _engine_rules(rules: Rules) -> bytes:
    rules = game_rules(rules)  # All rules reach the kernels through this check.
    pass_sizes = [cards for cards, _ in rules.passes]
    bet_sizes: list[int] = [size for _, size in rules.streets]
    if rules.big_last_round:
        bet_sizes[-1] = BetSize.BIG
    wild_ranks = sum(1 << RANKS.index(rank) + DEUCE for rank in rules.wild_ranks)
    derived = {
        "deck": card_set(rules.deck_cards),
        "num_passes": len(rules.passes),
        "pass_sizes": _padded(pass_sizes),
        "pass_distances": _padded([seats % rules.num_players for _, seats in rules.passes]),
        "pass_starts": _padded([0, *itertools.accumulate(pass_sizes)]),
        "num_reveals": sum(street == Street.REVEAL for street, _ in rules.streets),
        "num_streets": len(rules.streets),
        "streets": _padded([street for street, _ in rules.streets]),
        "wild_cards": wild_ranks * EVERY_SUIT,
        "max_composites": max(rules.hand_size - HAND_SIZE, 0) * rules.composites,  # Five must play.
        "small_bet": rules.bet or rules.small_bet,
        "big_bet": rules.largest_bet,
        "bet_sizes": _padded(bet_sizes),
        "max_wagers": MAX_CHIPS if rules.bet_cap else rules.max_raises + 1,
        "bet_cap": rules.bet_cap or MAX_WAGERS * MAX_CHIPS,
        "door_ties_by_suit": rules.bring_in_ties == "suit",
        "board_ties_by_suit": rules.board_ties == "suit",
        "low_odd_chips_by_low_card": rules.low_odd_chip == "low_card",
    }
    record = np.zeros(1, RULES)
    for name in RULES.names or ():
        record[name] = derived[name] if name in derived else getattr(rules, name)
    return record.tobytes()


def engine_rules(rules: Rules) -> NDArray[np.void]:
    """The rules as kernels take them: a fresh array of one `RULES` record."""
    return np.frombuffer(bytearray(_engine_rules(rules)), RULES)
