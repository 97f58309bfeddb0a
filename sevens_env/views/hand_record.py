"""A finished hand as plain values."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sevens_env.cards import NO_CARD, card_name, parse_card
from sevens_env.engine.showdown import payoff
from sevens_env.rules.options import Rules

UNKNOWN = "??"
MAX_DECIMALS = 4
MAX_NAME, MAX_POLICY = 200, 1000


@dataclass(frozen=True, kw_only=True)
class HandRecord:
    """A finished hand, with all that it takes to play it again.

    It lists the cards and holds no seed, so it does not depend on how the engine shuffles.

    Attributes:
        rules: The game and its options.
        hand_number: Its place in a match, from 0.
        dealer: The dealer's seat.
        stacks: Each seat's chips before the antes.
        cards: What each seat was dealt, in order. "??" is a card that nobody wrote down.
        shared: The spit or the community card, if there was one.
        actions: Each decision, as (seat, action).
        mucked: The seats that did not show at the showdown, in order. If none showed, the last
            wins. The environments never muck.
        payoffs: Each seat's net chips. They sum to zero, unless a room took a rake.
        decimals: For a hand played for money, its decimal places: with 2, every chip is a cent.
        room_rules: Whether the hand needs a card room's rules, such as rake, to be legal.
        raises: Each wager whose size only a room allows, as (index in `actions`, amount).
        names: What each seat was called, in at most 200 characters, or nothing.
        policies: The policy that played each seat, as typed, in at most 1,000 characters, or
            nothing. "" is a person. It is only text: reading a record loads no policy.
    """

    rules: Rules
    hand_number: int = 0
    dealer: int
    stacks: tuple[int, ...]
    cards: tuple[tuple[str, ...], ...]
    shared: str | None = None
    actions: tuple[tuple[int, int], ...]
    mucked: tuple[int, ...] = ()
    payoffs: tuple[int, ...]
    decimals: int = 0
    room_rules: bool = False
    raises: tuple[tuple[int, int], ...] = ()
    names: tuple[str, ...] = ()
    policies: tuple[str, ...] = ()

    @property
    def rake(self) -> int:
        """The chips that a card room kept."""
        return -sum(self.payoffs)

    @property
    def finishing_stacks(self) -> tuple[int, ...]:
        """Each seat's chips after the hand."""
        return tuple(stack + net for stack, net in zip(self.stacks, self.payoffs, strict=True))


def record_of(table: np.void, rules: Rules, actions: Iterable[tuple[int, int]]) -> HandRecord:
    """The record of a hand that the engine has finished."""
    seats = table["seats"][: rules.num_players]
    return HandRecord(
        rules=rules,
        hand_number=int(table["hand_number"]),
        dealer=int(table["dealer"]),
        stacks=tuple(int(seat["stack"]) - payoff(seat) for seat in seats),
        cards=tuple(
            tuple(map(card_name, deal[:count]))
            for deal, count in zip(seats["deal"].tolist(), cards_dealt(table, rules), strict=True)
        ),
        shared=None if table["shared"] == NO_CARD else card_name(table["shared"]),
        actions=tuple((int(seat), int(action)) for seat, action in actions),
        payoffs=tuple(map(payoff, seats)),
    )


def cards_dealt(table: np.void, rules: Rules) -> list[int]:
    """How many cards of its own each seat has been dealt so far."""
    placed = (table["seats"]["cards"][: rules.num_players] != NO_CARD).sum(axis=1)
    # While cards are passed and ordered they have no places.
    return [max(count, rules.hole_cards) for count in placed.tolist()]


def standard_name(card: str) -> str:
    """A card as records spell it.

    >>> standard_name("10H"), standard_name("??")
    ('Th', '??')
    """
    return card if card == UNKNOWN else card_name(parse_card(card))
