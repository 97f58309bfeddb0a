"""Estimates each rival's side and strength from its board, passes, bets and declaration."""

import math

import numpy as np
from numpy.typing import NDArray

from sevens_agents.archetypes import odds_tables
from sevens_agents.archetypes.odds_tables import HIGH_SIDE, LOW_SIDE, LOWEST_LEVEL
from sevens_env.cards import NUM_CARDS
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Row, picks_start, round_of, seat_start, unscaled
from sevens_env.rules.structure import MAX_ROUNDS, Declaration

Rivals = NDArray[np.void]
RIVAL = np.dtype(
    [
        ("bucket", np.int64, len(odds_tables.SIDES)),
        ("contests", np.float64, len(odds_tables.SIDES)),  # the chance that it plays for the side
        ("piggy", np.float64),  # the chance that it declares both ways
        ("odds_ratio", np.float64),  # multiplies the odds that it is ahead of any given hand
    ]
)


@compiled
def read_rivals(row: Row, rules: Record, style: Record, odds: Record, rivals: Rivals) -> int:
    """Fill in a record for each live rival, and return how many there are."""
    round_, live = round_of(row), 0
    for seats_left in range(1, rules["num_players"]):
        seat = row[seat_start(seats_left) :]
        if not seat[f.LIVE]:
            continue
        rival = rivals[live]
        live += 1
        high_bucket, low_bucket = odds_tables.board_buckets(seat[f.BOARD_STRENGTH :], round_, rules)
        high = float(odds["reach_chances"][HIGH_SIDE, high_bucket, LOWEST_LEVEL])
        low = float(odds["reach_chances"][LOW_SIDE, low_bucket, LOWEST_LEVEL])
        piggy = 0.0
        if seat[f.GOING_HIGH] or seat[f.GOING_LOW]:
            high, low = float(seat[f.GOING_HIGH]), float(seat[f.GOING_LOW])
            piggy = high * low
        elif rules["declaration"] != Declaration.CARDS_SPEAK:
            piggy = float(odds["piggy_chances"][high_bucket])
            low, high = max(low - piggy, 0.0) + 1e-3, max(high - piggy, 0.0)
            if style["reads_passes"]:
                low *= math.exp(style["reads_passes"] * low_log_odds(row, seats_left, rules, odds))
            low *= (1 - piggy) / (low + high)
            high, low = 1 - low, low + piggy
        wagers = 0
        for earlier in range(MAX_ROUNDS):
            wagers += seat[f.WAGERS + earlier] > 0
        rival["bucket"][HIGH_SIDE], rival["bucket"][LOW_SIDE] = high_bucket, low_bucket
        rival["contests"][HIGH_SIDE], rival["contests"][LOW_SIDE] = high, low
        rival["piggy"] = piggy
        paid = seat[f.STAKED] * f.POT_BETS
        rival["odds_ratio"] = (1 + style["reads_bets"] * wagers) * (1 + style["reads_calls"] * paid)
    return live


@compiled
def low_log_odds(row: Row, seats_left: int, rules: Record, odds: Record) -> float:
    """What the cards received from a seat add to the log odds that it is going low."""
    log_odds = 0.0
    for pass_ in range(rules["num_passes"]):
        if rules["pass_distances"][pass_] + seats_left == rules["num_players"]:
            start = rules["pass_starts"][pass_]
            for place in range(start, start + rules["pass_sizes"][pass_]):
                code = row[picks_start(row) + f.RECEIVED + place]
                log_odds += odds["pass_log_odds"][place, unscaled(code, NUM_CARDS)]
    return log_odds
