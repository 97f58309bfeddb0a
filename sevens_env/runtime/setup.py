"""Preparing table records for a new episode: seeds, and the set-up that a user asks for."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sevens_env.cards import NO_CARD, NUM_CARDS, check_distinct, parse_card, parse_cards
from sevens_env.engine.state import NOBODY, TABLE, Phase
from sevens_env.errors import MAX_SEED, SevensError, brief, whole_number
from sevens_env.hands.card_sets import card_set
from sevens_env.rules.options import MAX_CHIPS, Rules, require_in_deck
from sevens_env.rules.structure import CARDS_PER_SEAT, Street

_KEYS = ("cards", "shared", "dealer", "stacks")
_LIBRARIES_KEYS = ("options", "reset_mask")
"""PettingZoo's tests pass the first, and Gymnasium's vector environments the second."""
_BYTES = np.dtype(f"V{TABLE.itemsize}")


def fresh_tables(
    rules: Rules,
    deal_seeds: NDArray[np.uint64] | Sequence[int],
    dealers: ArrayLike | None = None,
    stacks: ArrayLike | None = None,
) -> NDArray[np.void]:
    """A record for each seed, ready for the engine to deal. The arguments are not checked."""
    tables = np.frombuffer(_blank_table(rules.stack).repeat(len(deal_seeds)), TABLE)
    tables["deal_seeds"] = deal_seeds
    if dealers is not None:
        tables["dealer"] = dealers
    if stacks is not None:
        tables["seats"]["stack"][:, : rules.num_players] = stacks
    return tables


@functools.lru_cache(maxsize=16)
def _blank_table(stack: int) -> NDArray[np.void]:
    """An undealt record. It is cached, since setting its fields is half the cost of a `reset`."""
    table = np.zeros(1, TABLE)
    table["phase"] = Phase.DEALING
    table["dealer"] = NOBODY
    table["seats"]["stack"] = stack
    return table.view(_BYTES)


def reseed(tables: NDArray[np.void], deal_seeds: NDArray[np.uint64]) -> None:
    """Change the deals to come, and keep the rest of each set-up."""
    tables["deal_seeds"] = deal_seeds


def copy_tables(tables: NDArray[np.void], which: NDArray[np.int64]) -> NDArray[np.void]:
    """`tables[which]`, copied as bytes: NumPy would go field by field, and lose the padding."""
    return np.frombuffer(tables.view(_BYTES).take(which), TABLE)


def join_tables(parts: Sequence[NDArray[np.void]]) -> NDArray[np.void]:
    return np.frombuffer(np.concatenate([part.view(_BYTES) for part in parts]), TABLE)


def spawn_seeds(seed: int | None, how_many: int) -> NDArray[np.uint64]:
    """Unrelated deal seeds from one seed, or from the system if it is None."""
    entropy = None if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    seeds = np.random.SeedSequence(entropy).generate_state(how_many, np.uint64)
    return np.asarray(seeds, np.uint64)


def set_up_tables(tables: NDArray[np.void], rules: Rules, options: Any) -> None:
    """`apply_setup` for fresh records: one set-up for all, or a list with one for each."""
    if isinstance(options, Mapping):
        seeds = tables["deal_seeds"].copy()
        apply_setup(tables[0], rules, options)
        tables[1:] = tables[0]
        tables["deal_seeds"] = seeds
        return
    if not isinstance(options, list | tuple) or len(options) != len(tables):
        raise SevensError(
            f"options must be a dict, or a list with one for each of {len(tables)} tables, "
            f"not {brief(options):.60}"
        )
    for index, each in enumerate(options):
        try:
            if each is not None:
                apply_setup(tables[index], rules, each)
        except SevensError as error:
            raise SevensError(f"table {index}: {error}") from None


def apply_setup(table: np.void, rules: Rules, options: Mapping[str, Any]) -> None:
    """Put `cards`, `shared`, `dealer` and `stacks` in a fresh record. Other keys are refused."""
    if not isinstance(options, Mapping):
        raise SevensError(f"options must be a dict such as {{'dealer': 0}}, not {brief(options)}")
    arrange_table(table, rules, options)
    _refuse_unused(rules, options)


def arrange_table(table: np.void, rules: Rules, options: Mapping[str, Any]) -> None:
    """`apply_setup` without its check of the keys, for a set-up that no user gave to `reset`."""
    if (dealer := options.get("dealer")) is not None:
        table["dealer"] = whole_number("dealer", dealer, 0, rules.num_players - 1)
    if (stacks := options.get("stacks")) is not None:
        if _num_seats("stacks", stacks) != rules.num_players:
            raise SevensError(f"stacks must list {rules.num_players} seats, not {brief(stacks)}")
        checked = [whole_number("each of stacks", stack, 1, MAX_CHIPS) for stack in stacks]
        table["seats"]["stack"][: rules.num_players] = checked

    cards = options.get("cards")
    if cards is not None and _num_seats("cards", cards) > rules.num_players:
        raise SevensError(f"cards lists {len(cards)} seats, but the table has {rules.num_players}")
    hands = (
        []
        if cards is None
        else [_seat_cards(hand, min(rules.hand_size, CARDS_PER_SEAT)) for hand in cards]
    )
    shared = NO_CARD if options.get("shared") is None else parse_card(options["shared"])
    given = [card for hand in (*hands, [shared]) for card in hand if card != NO_CARD]
    check_distinct(given)
    require_in_deck(given, rules)
    table["preset"], table["shared_deal"] = card_set(given), shared
    table["seats"]["deal"] = NO_CARD
    for index, hand in enumerate(hands):
        table["seats"]["deal"][index, : len(hand)] = hand


def _refuse_unused(rules: Rules, options: Mapping[str, Any]) -> None:
    for key in options:
        if key not in (*_KEYS, *_LIBRARIES_KEYS):
            raise SevensError(
                f"reset has no option {brief(key)}: it takes {', '.join(_KEYS)}. "
                "Give rules and other settings when you make the environment"
            )
    if options.get("shared") is not None:
        may_run_short = rules.num_players * CARDS_PER_SEAT > NUM_CARDS
        if not may_run_short and all(street != Street.SHARED for street, _ in rules.streets):
            raise SevensError(f"{rules.game} for {rules.num_players} players has no shared card")


def _num_seats(name: str, value: Any) -> int:
    if not (isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)):
        raise SevensError(f"{name} must be a list with an entry for each seat, not {brief(value)}")
    return len(value)


def _seat_cards(hand: Any, most: int) -> list[int]:
    """One seat's cards. In a list, None leaves that card to the seed."""
    is_list = isinstance(hand, list | tuple) or (isinstance(hand, np.ndarray) and hand.ndim)
    cards = hand if is_list else parse_cards(hand)
    if len(cards) > most:
        raise SevensError(f"a seat is dealt {most} cards, not {len(cards)}: {brief(hand)}")
    return [NO_CARD if name is None else parse_card(name) for name in hand] if is_list else cards
