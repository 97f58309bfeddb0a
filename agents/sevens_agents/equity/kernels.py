"""The compiled entry points of `equity`. Their callers check the shapes."""

import numpy as np
from numpy.typing import NDArray

from sevens_agents.batch_checks import NO_ACTION
from sevens_agents.equity.betting import decide
from sevens_agents.equity.odds_tables import buckets_of, kind_of_deal
from sevens_agents.equity.picking import card_to_pick
from sevens_env.actions import CALL, HIGH, WAIT
from sevens_env.arrays import Floats, Ints, Masks, Records
from sevens_env.compiled.bitsets import count
from sevens_env.compiled.decorators import kernel
from sevens_env.hands.best import best_values_with
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import plane_cards


@kernel
def play_equity(
    observations: Floats,
    masks: Masks,
    seeds: NDArray[np.uint64],
    rules: Records,
    assumed: Records,
    odds: Records,
    scratch: Records,
    actions: Ints,
) -> None:
    """An action for each row. It depends on that row and its seed alone."""
    for index in range(len(actions)):
        row, mask = observations[index], masks[index]
        hand, offered = plane_cards(row[f.HAND :]), plane_cards(mask)
        scratch[0]["rng_state"] = seeds[index]
        if mask[WAIT]:
            actions[index] = WAIT
        elif count(hand) > rules[0]["hand_size"] or offered & ~hand:
            actions[index] = NO_ACTION
        elif mask[CALL] or mask[HIGH]:
            actions[index] = decide(row, mask, rules[0], assumed[0], odds[0], scratch[0])
        elif offered and rules[0]["num_reveals"]:
            actions[index] = card_to_pick(row, offered, rules[0], odds[0])
        else:
            actions[index] = NO_ACTION


@kernel
def classify_hands(hands: Ints, rules: Records, buckets: Ints, kinds: Ints) -> None:
    """For each card set: its high and low buckets, and its kind of deal."""
    for index in range(len(hands)):
        high, low, wilds = best_values_with(hands[index], 0, rules[0])
        buckets[index, 0], buckets[index, 1] = buckets_of(hands[index], high, low, wilds, rules[0])
        kinds[index] = kind_of_deal(hands[index], rules[0])
