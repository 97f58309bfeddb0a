"""What boards, passes, bets and declarations say of each rival."""

import math

import numpy as np
from numpy.typing import NDArray

from sevens_agents.archetypes.odds_tables import (
    HIGH_SIDE,
    LOW_SIDE,
    SIDES,
    WORST_CLAIM,
    board_pages,
)
from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Row, round_of, unscaled
from sevens_env.rules.structure import MAX_ROUNDS, Declaration

Rivals = NDArray[np.void]
RIVAL = np.dtype(
    [
        ("page", np.int64, len(SIDES)),
        ("claim", np.float64, len(SIDES)),  # the chance that it plays for the side
        ("piggy", np.float64),  # the chance that it declares both ways
        ("menace", np.float64),  # multiplies the odds that it is ahead of any given hand
    ]
)


@compiled
def read_rivals(row: Row, rules: Record, style: Record, book: Record, rivals: Rivals) -> int:
    """Fill in a record for each live rival, and return how many there are."""
    round_, live = round_of(row), 0
    for seats_left in range(1, rules["num_players"]):
        seat = row[f.COMMON_SIZE + seats_left * f.SEAT_SIZE :]
        if not seat[f.LIVE]:
            continue
        rival = rivals[live]
        live += 1
        high_page, low_page = board_pages(seat[f.BOARD_STRENGTH :], round_, rules)
        high = float(book["threats"][HIGH_SIDE, high_page, WORST_CLAIM])
        low = float(book["threats"][LOW_SIDE, low_page, WORST_CLAIM])
        piggy = 0.0
        if seat[f.GOING_HIGH] or seat[f.GOING_LOW]:
            high, low = float(seat[f.GOING_HIGH]), float(seat[f.GOING_LOW])
            piggy = high * low
        elif rules["declaration"] != Declaration.CARDS_SPEAK:
            piggy = float(book["piggies"][high_page])
            low, high = max(low - piggy, 0.0) + 1e-3, max(high - piggy, 0.0)
            if style["reads_passes"]:
                low *= math.exp(style["reads_passes"] * low_tell(row, seats_left, rules, book))
            low *= (1 - piggy) / (low + high)
            high, low = 1 - low, low + piggy
        wagers = 0
        for earlier in range(MAX_ROUNDS):
            wagers += seat[f.WAGERS + earlier] > 0
        rival["page"][HIGH_SIDE], rival["page"][LOW_SIDE] = high_page, low_page
        rival["claim"][HIGH_SIDE], rival["claim"][LOW_SIDE] = high, low
        rival["piggy"] = piggy
        paid = seat[f.STAKED] * f.POT_BETS
        rival["menace"] = (1 + style["reads_bets"] * wagers) * (1 + style["reads_calls"] * paid)
    return live


@compiled
def low_tell(row: Row, seats_left: int, rules: Record, book: Record) -> float:
    """What the cards received from a seat add to the log odds that it is going low."""
    tell = 0.0
    for pass_ in range(rules["num_passes"]):
        if rules["pass_distances"][pass_] + seats_left == rules["num_players"]:
            start = rules["pass_starts"][pass_]
            for place in range(start, start + rules["pass_sizes"][pass_]):
                code = row[len(row) - f.PICKS_SIZE + f.RECEIVED + place]
                tell += book["tells"][place, unscaled(code, NUM_CARDS)]
    return tell
