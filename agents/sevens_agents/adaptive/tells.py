"""What a finished hand shows of each rival. Saved players depend on it, so it must never change."""

import numpy as np
from torch import nn

from sevens_env import ObservationLayout, Rules
from sevens_env.arrays import Floats, Ints
from sevens_env.cards import NUM_CARDS, RANKS
from sevens_env.observation.fields import CATEGORY_SCALE

_RANK_BY_CODE = np.vstack([np.zeros(len(RANKS)), np.eye(len(RANKS)).repeat(4, axis=0)]).astype(
    np.float32
)
_CATEGORIES = np.eye(CATEGORY_SCALE + 1, dtype=np.float32)
_OWN_FIELDS = "live going_high going_low board_rank board_low board_low_draw board_wilds bets"


def tells_of(observation: Floats, rules: Rules) -> Floats:
    """By row and rival, from the observer's left: how it showed, bet, declared and passed."""
    fields, seats = ObservationLayout(rules).split(observation), rules.num_players
    shape = len(observation), seats - 1

    def of_rivals(name: str) -> Floats:
        return fields[f"seat_{name}"][:, 1:seats].reshape(*shape, -1)

    def of_table(values: Floats) -> Floats:
        return np.broadcast_to(values[:, None], (*shape, values.shape[1]))

    shown, wagers = _ranks(of_rivals("cards")), of_rivals("wagers")
    category = _whole(of_rivals("board_category")[:, :, 0], CATEGORY_SCALE)
    received, ranks, first = _ranks(fields["received"]), len(RANKS), 0
    passed = np.zeros((*shape, len(rules.passes), ranks), np.float32)
    for round_, (cards, _) in enumerate(rules.passes):
        _, sender = rules.pass_partners(0, round_)
        passed[:, sender - 1, round_] = received[:, first : first + cards].sum(axis=1)
        first += cards
    parts = [
        *map(of_rivals, _OWN_FIELDS.split()),
        shown,
        of_rivals("cards") > 0,
        _CATEGORIES[category],
        wagers >= 0.5,  # It opened.
        wagers % 0.5 > 0,  # It raised.
        passed,
        of_table(fields["seat_bets"].max(axis=1)),
        of_table((fields["seat_cards"][:, 1:] > 0).sum(axis=1, dtype=np.float32) / 4),
    ]
    return np.concatenate([each.reshape(*shape, -1) for each in parts], axis=2, dtype=np.float32)


def _ranks(codes: Floats) -> Floats:
    return _RANK_BY_CODE.take(_whole(codes, NUM_CARDS), axis=0)


def _whole(values: Floats, scale: int) -> Ints:
    return np.asarray(values.clip(0, 1) * scale + 0.5, np.int64)


def tell_reader(num_tells: int, width: int, num_kinds: int) -> nn.Module:
    """A network from a rival's tells to a logit for each kind of player."""
    return nn.Sequential(
        nn.Linear(num_tells, width),
        nn.ReLU(),
        nn.Linear(width, width),
        nn.ReLU(),
        nn.Linear(width, num_kinds),
    )
