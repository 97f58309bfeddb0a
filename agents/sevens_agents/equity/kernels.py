"""The compiled loops that Python calls. Shapes are checked in `policy.py`."""

import numpy as np
from numpy.typing import NDArray

from sevens_agents.archetypes.kernels import NO_ACTION
from sevens_agents.equity.betting import decide
from sevens_agents.equity.odds_tables import kind_of_deal, pages_of
from sevens_agents.equity.picking import card_to_pick
from sevens_env.actions import CALL, HIGH, WAIT
from sevens_env.compiled.bitsets import count
from sevens_env.compiled.decorators import kernel
from sevens_env.hands.best import best_values_with
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import marked_cards
from sevens_env.runtime.kernels import Floats, Ints, Masks, Records


@kernel
def play_equity(
    observations: Floats,
    masks: Masks,
    seeds: NDArray[np.uint64],
    rules: Records,
    beliefs: Records,
    almanac: Records,
    desk: Records,
    actions: Ints,
) -> None:
    """An action for each row. It depends on that row and its seed alone."""
    for index in range(len(actions)):
        row, mask = observations[index], masks[index]
        hand, offered = marked_cards(row[f.HAND :]), marked_cards(mask)
        desk[0]["table"]["rng_state"] = seeds[index]
        if mask[WAIT]:
            actions[index] = WAIT
        elif count(hand) > rules[0]["hand_size"] or offered & ~hand:
            actions[index] = NO_ACTION
        elif mask[CALL] or mask[HIGH]:
            actions[index] = decide(row, mask, rules[0], beliefs[0], almanac[0], desk[0])
        elif offered and rules[0]["num_reveals"]:
            actions[index] = card_to_pick(row, offered, rules[0], almanac[0])
        else:
            actions[index] = NO_ACTION


@kernel
def look_up_hands(hands: Ints, rules: Records, pages: Ints, kinds: Ints) -> None:
    for index in range(len(hands)):
        high, low, wilds = best_values_with(hands[index], 0, rules[0])
        pages[index, 0], pages[index, 1] = pages_of(hands[index], high, low, wilds, rules[0])
        kinds[index] = kind_of_deal(hands[index], rules[0])
