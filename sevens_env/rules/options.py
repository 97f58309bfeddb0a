"""`Rules`: one game with its options set, and the checks on each option."""

import contextlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from sevens_env.cards import NUM_CARDS, RANKS, card_name, parse_cards
from sevens_env.errors import SevensError, brief, one_of, whole_number
from sevens_env.hands.low import LowRule
from sevens_env.rules.passes import Passes, checked_passes, default_passes, wrapped_passes
from sevens_env.rules.structure import (
    CARDS_PER_SEAT,
    BetSize,
    Declaration,
    Opening,
    Street,
)

MAX_CHIPS = 100_000_000
"""The largest stack or stake: all the chips at a table must fit in 31 bits."""
MAX_HANDS = 1_000_000
MATCH_OPTIONS = "hands", "fresh_stacks", "observe_ends"
FULL_DECK = "full"
MAX_WAGERS = 16
"""The most bets and raises in a round: an observation says exactly who made each."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Rules:
    """One game with all its options set. Make one with `game_rules`.

    `game`, `title`, `options` and the attributes named in `options` are public; the other fields
    describe the game to the engine and may change. A hand-made or replaced value is checked when it
    is used, and refused if it is dealt like none of the games. If more than its options differ
    from its game's, it is then named as in "stud8_variant".
    """

    game: str
    title: str
    option_names: tuple[str, ...]
    min_players: int
    max_players: int
    num_players: int
    stack: int = 500
    hands: int = 1
    fresh_stacks: bool = False
    observe_ends: bool = False

    deck: str = FULL_DECK
    hand_size: int = CARDS_PER_SEAT
    """How many cards a seat ends with, any shared card included."""
    hole_cards: int
    passes: Passes = ()
    reveal_rounds: int = 0
    streets: tuple[tuple[Street, BetSize], ...]

    wild_ranks: str = ""
    composites: bool = False
    groups: bool = False
    low: LowRule = LowRule.NONE

    ante: int
    opening: Opening
    bring_in: int = 0
    bring_in_ties: str = "seat"
    board_ties: str = "seat"
    # A game has one `bet` and a cap in chips, or two bet sizes and a cap on raises.
    bet: int = 0
    bet_cap: int = 0
    small_bet: int = 0
    big_bet: int = 0
    max_raises: int = 0
    big_last_round: bool = False
    check_raise: bool = True

    declaration: Declaration = Declaration.CARDS_SPEAK
    piggy_survives_ties: bool = False
    split_unit: int = 1
    odd_chips_by_card: bool = False
    low_odd_chip: str = "high_card"

    def __repr__(self) -> str:
        with contextlib.suppress(AttributeError, KeyError, TypeError, ValueError):
            if STANDARD[self.game].with_options(**self.options) == self:
                options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
                return f"game_rules({self.game!r}, {options})"
        return f"Rules({', '.join(f'{name}={brief(value)}' for name, value in vars(self).items())})"

    @property
    def options(self) -> dict[str, Any]:
        """Every option of this game, with its value."""
        return {name: getattr(self, name) for name in self.option_names}

    @property
    def largest_bet(self) -> int:
        """The unit in which observations count chips."""
        return self.bet or self.big_bet

    @property
    def deck_cards(self) -> list[int]:
        """The numbers of the cards in play, lowest first."""
        return list(range(NUM_CARDS)) if self.deck == FULL_DECK else parse_cards(self.deck)

    def with_options(self, /, **options: object) -> "Rules":
        """These rules with some options changed, all checked. Default passes follow the seats."""
        for name in options:
            if name not in self.option_names:
                raise SevensError(
                    f"{self.game} has no option {name!r}: it takes {', '.join(self.option_names)}"
                )
        checked: dict[str, Any] = {}
        # An option's bounds may depend on others, so those are checked first.
        for name in sorted(self.option_names, key=_DEPENDENT_OPTIONS.__contains__):
            value = options.get(name, getattr(self, name))
            if name == "passes" and name not in options and self._has_default_passes:
                value = default_passes(checked["num_players"])
            try:
                checked[name] = _checked_option(self, name, value, checked)
            except SevensError as error:
                if name in options:
                    raise
                raise SevensError(f"{error}, which it is unless you set {name} too") from None
        if rounds := checked.get("reveal_rounds"):
            checked["streets"] = (self.streets + self.streets[-1:] * rounds)[:rounds]
            checked["hole_cards"] = checked["hand_size"]
        return replace(self, **checked)

    def for_one_hand(self) -> "Rules":
        """These rules without the options of a match."""
        return self.with_options(hands=1, fresh_stacks=False, observe_ends=False)

    def for_match(self, hands: int) -> "Rules":
        """These rules for so many hands, each with fresh stacks and an end that all observe."""
        return self.with_options(hands=hands, fresh_stacks=True, observe_ends=True)

    def at_table_size(self, num_players: int) -> "Rules":
        """These rules for another number of players. Custom passes wrap round the new table."""
        if not self.passes or self._has_default_passes:
            return self.with_options(num_players=num_players)
        passes = wrapped_passes(self.passes, num_players)
        return self.with_options(num_players=num_players, passes=passes)

    def pass_partners(self, seat: int, round_: int) -> tuple[int, int]:
        """The seat that gets this seat's cards in a pass, and the seat that sends it some."""
        _, distance = self.passes[round_]
        return (seat + distance) % self.num_players, (seat - distance) % self.num_players

    @property
    def _has_default_passes(self) -> bool:
        return self.passes == default_passes(self.num_players)


STANDARD: dict[str, Rules] = {}
"""Filled in by `games`. Users can write to its `GAMES`, so that is another dict."""


def require_in_deck(cards: Iterable[int], rules: Rules) -> None:
    if missing := sorted(set(cards).difference(rules.deck_cards)):
        raise SevensError(f"{card_name(missing[0])} is not in the deck, which is {rules.deck}")


_DEPENDENT_OPTIONS = ("stack", "deck", "reveal_rounds", "passes", "bet_cap", "big_bet", "bring_in")
_TOO_LONG = 100
"""Characters, for a list of ranks."""


def _checked_option(rules: Rules, name: str, value: Any, checked: dict[str, Any]) -> Any:
    match name:
        case "num_players":
            label = f"num_players in {rules.game}"
            return whole_number(label, value, rules.min_players, rules.max_players)
        case "hands":
            return whole_number(name, value, 1, MAX_HANDS)
        case "ante":
            return whole_number(name, value, 0, MAX_CHIPS - 1)
        case "stack":
            return whole_number("stack (above the ante)", value, checked["ante"] + 1, MAX_CHIPS)
        case "bet" | "small_bet":
            least = 2 if rules.opening == Opening.BRING_IN else 1
            return whole_number(name, value, least, MAX_CHIPS)
        case "big_bet":
            label = "big_bet (at least small_bet)"
            return whole_number(label, value, checked["small_bet"], MAX_CHIPS)
        case "bring_in":
            return whole_number("bring_in (under small_bet)", value, 1, checked["small_bet"] - 1)
        case "bet_cap":
            label, bet = f"bet_cap (1 to {MAX_WAGERS} bets)", checked["bet"]
            return whole_number(label, value, bet, MAX_WAGERS * bet)
        case "max_raises":
            return whole_number(name, value, 0, MAX_WAGERS - 1)
        case "reveal_rounds":
            label = "reveal_rounds (under hand_size)"
            return whole_number(label, value, 1, checked["hand_size"] - 1)
        case "hand_size":
            return whole_number(name, value, 2, CARDS_PER_SEAT)
        case "deck":
            return _checked_deck(value, checked["num_players"], checked["hand_size"])
        case "composites" | "big_last_round" | "check_raise" | "piggy_survives_ties":
            return one_of(name, value, (True, False))
        case "fresh_stacks" | "observe_ends":
            return one_of(name, value, (True, False))
        case "board_ties" | "bring_in_ties":
            return one_of(name, value, ("seat", "suit"))
        case "low_odd_chip":
            return one_of(name, value, ("high_card", "low_card"))
        case "wild_ranks":
            return _checked_wild_ranks(value, always="7" if rules.groups else "")
        case _:
            return checked_passes(value, checked["num_players"], checked["hand_size"])


def _checked_deck(value: Any, num_players: int, hand_size: int) -> str:
    if isinstance(value, str) and value.lower() == FULL_DECK:
        return FULL_DECK
    try:
        cards = sorted(parse_cards(value))
    except SevensError as error:
        raise SevensError(f"deck must be {FULL_DECK!r} or a list of cards: {error}") from None
    if len(cards) < num_players * hand_size:
        raise SevensError(
            f"a deck of {len(cards)} cards is too small for {num_players} hands of {hand_size}: "
            f"it needs {num_players * hand_size}"
        )
    return FULL_DECK if len(cards) == NUM_CARDS else " ".join(map(card_name, cards))


def _checked_wild_ranks(value: Any, always: str) -> str:
    is_list = isinstance(value, list | tuple | set | frozenset | range | np.ndarray)
    listed = value.flat if isinstance(value, np.ndarray) else value if is_list else [value]
    words = (each if isinstance(each, str | np.integer) else brief(each) for each in listed)
    text = " ".join(str(word)[:_TOO_LONG] for word in islice(words, _TOO_LONG))
    ranks = re.sub(r"[\s,]", "", text.upper().replace("10", "T"))
    if len(text) >= _TOO_LONG or not set(ranks) <= set(RANKS):
        raise SevensError(
            f"wild_ranks must be ranks from {RANKS}, such as '789', not {brief(value)}"
        )
    return "".join(rank for rank in RANKS if rank in ranks + always)
