"""Shuffling, dealing and turning cards.

A hand's cards are all assigned when it starts. What a seat is dealt therefore does not depend on
who folds, which is what makes duplicate deals comparable.
"""

import numpy as np

from sevens_env.cards import NO_CARD, NUM_CARDS
from sevens_env.compiled.bitsets import count, has, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.hands.card_sets import card_at, card_bit
from sevens_env.hands.strength import update_strength
from sevens_env.rules.structure import CARDS_PER_SEAT, Street

# SplitMix64 (Steele, Lea and Flood, 2014): all of its state is one field of the table.
_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_MIX_1, _MIX_2 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
GENERATOR = np.dtype([("rng_state", np.uint64)])


@compiled
def mix_bits(state: np.uint64) -> np.uint64:
    state = (state ^ state >> np.uint64(30)) * _MIX_1
    state = (state ^ state >> np.uint64(27)) * _MIX_2
    return state ^ state >> np.uint64(31)


@compiled
def seed_hand(table: Record) -> None:
    table["deal_seeds"] += _INCREMENT
    table["rng_state"] = mix_bits(table["deal_seeds"])


@compiled
def random_below(table: Record, limit: int) -> int:
    table["rng_state"] += _INCREMENT
    fraction = int(np.int64(mix_bits(table["rng_state"]) >> np.uint64(8)))  # in units of 2 ** -56
    return fraction * limit >> 56


@compiled
def random_fraction(generator: Record) -> float:
    """From 0 up to 1, and exact in float32. The record may be a table or a `GENERATOR`."""
    generator["rng_state"] += _INCREMENT
    return float(mix_bits(generator["rng_state"]) >> np.uint64(40)) / (1 << 24)


@compiled
def _random_card(table: Record, cards: int) -> int:
    """A card drawn uniformly from a set that is not empty."""
    for _ in range(random_below(table, count(cards))):
        cards = without_lowest(cards)
    return card_at(lowest(cards))


@compiled
def assign_cards(table: Record, rules: Record) -> None:
    """Decide what each seat will be dealt, as far as the deck goes. Preset cards are kept."""
    preset, unplaced = table["preset"], rules["deck"] & ~table["preset"]
    deck = table["log"]  # It is empty until the first bet, so it is free to shuffle in.
    size = 0
    for card in range(NUM_CARDS):
        deck[size] = card
        size += unplaced & card_bit(card) != 0
    for place in range(CARDS_PER_SEAT):
        for index in range(rules["num_players"]):
            deal = table["seats"][index]["deal"]
            if place >= rules["hand_size"]:
                deal[place] = NO_CARD
            elif not preset or deal[place] == NO_CARD:
                deal[place] = _take_from_deck(table, size)
                size -= 1
    if not preset or table["shared_deal"] == NO_CARD:
        table["shared_deal"] = _take_from_deck(table, size)
    table["undealt"] = rules["deck"]


@compiled
def _take_from_deck(table: Record, size: int) -> int:
    if size <= 0:
        return NO_CARD
    deck = table["log"]
    place = random_below(table, size)
    card = int(deck[place])
    deck[place] = deck[size - 1]
    return card


@compiled
def _draw(table: Record, assigned: int) -> int:
    """Take the assigned card from the deck. Eight seats need more than 52, so it may be gone."""
    card, undealt = assigned, table["undealt"]
    if card == NO_CARD or not undealt & card_bit(card):
        card = _random_card(table, undealt & ~table["preset"] or undealt)
    table["undealt"] = undealt & ~card_bit(card)
    return card


@compiled
def deal_round(table: Record, rules: Record) -> None:
    """Deal each live seat one card, face down."""
    place = table["num_cards"]
    table["num_cards"] = place + 1
    for index in range(rules["num_players"]):
        if has(table["live"], index):
            seat = table["seats"][index]
            card = _draw(table, int(seat["deal"][place]))
            seat["deal"][place] = seat["cards"][place] = card
            seat["hand"]["cards"] |= card_bit(card)


@compiled
def deal_street(table: Record, rules: Record) -> None:
    """Deal or turn the cards that come before this betting round."""
    street = rules["streets"][table["round"]]
    is_shared = street == Street.SHARED or (
        street != Street.REVEAL and count(table["undealt"]) < count(table["live"])
    )
    if is_shared:
        table["shared"] = table["shared_deal"] = _draw(table, table["shared_deal"])
    elif street != Street.REVEAL:
        deal_round(table, rules)
    place = table["round"] if street == Street.REVEAL else table["num_cards"] - 1

    for index in range(rules["num_players"]):
        if not has(table["live"], index):
            continue
        seat = table["seats"][index]
        card = table["shared"] if is_shared else int(seat["cards"][place])
        if street != Street.REVEAL:
            seat["hand"]["cards"] |= card_bit(card)
            update_strength(seat["hand"], rules)
        # A community card that stands in for a down card is no part of the boards.
        if street != Street.DOWN:
            seat["board"]["cards"] |= card_bit(card)
            update_strength(seat["board"], rules)
            if not is_shared:
                seat["up_cards"][place] = card
