"""The fields of a PHH hand (Kim, "Recording and Describing Poker Hands"), and its seat labels."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, Field

from sevens_env.errors import SevensError
from sevens_env.histories.validation import PolicyName
from sevens_env.views.hand_record import MAX_DECIMALS

VARIANTS = {"stud8": "F7S/8", "stud": "F7S"}
OTHER_VARIANTS = {
    "FR": "Razz",
    "FB": "Badugi",
    **dict.fromkeys(("FT", "NT", "NS"), "hold'em"),
    **dict.fromkeys(("PO", "FO/8"), "Omaha"),
    **dict.fromkeys(("N2L1D", "F2L3D"), "lowball draw"),
}
STANDARD_OPTIONS = ("num_players", "ante", "bring_in", "small_bet", "big_bet", "wild_ranks")
"""The rule options that PHH's own fields settle."""
OUR_FIELD = "_sevens"
OUR_VERSION = 2
Amount = Annotated[float, Field(ge=0, le=1e12, allow_inf_nan=False)]


class Variant(BaseModel, strict=True):
    variant: str


class StudHand(Variant):
    """The fields that bear on the play. The others, such as `event`, are passed over."""

    ante_trimming_status: bool = False
    antes: list[Amount]
    bring_in: Amount
    small_bet: Amount
    big_bet: Amount
    starting_stacks: list[Amount]
    actions: list[str]
    finishing_stacks: list[Amount] | None = None
    winnings: list[Annotated[float, Field(ge=-1e12, le=1e12, allow_inf_nan=False)]] = []
    players: Any = None

    def amounts(self) -> list[float]:
        stacks = [*self.starting_stacks, *(self.finishing_stacks or ()), *self.winnings]
        return [*self.antes, self.bring_in, self.small_bet, self.big_bet, *stacks]


class OurField(BaseModel, strict=True, extra="forbid"):
    """What PHH has no field for. It lets users add fields that begin with an underscore."""

    version: int
    dealer: int
    hand_number: int
    options: dict[str, Any]
    policies: list[PolicyName] = []
    """From p1 on, as `players` is."""


def decimal_places(amounts: Iterable[float]) -> int:
    """The fewest places that hold all the amounts. Money has at least two.

    >>> decimal_places([5, 10.0]), decimal_places([0.5, 0.1 + 0.2]), decimal_places([0.125])
    (0, 2, 3)
    """
    places = 0
    for amount in amounts:
        # Programs that add floats write amounts such as 0.30000000000000004.
        while abs(amount - round(amount, places)) > 1e-8:
            places = max(places + 1, 2)
            if places > MAX_DECIMALS:
                raise SevensError(f"an amount has at most {MAX_DECIMALS} decimals, not {amount}")
    return places


def in_chips(amount: float, decimals: int) -> int:
    """An amount of a file in the whole chips that the engine counts."""
    return round(amount * 10.0**decimals)


def seats_in_order(dealer: int, num_players: int) -> list[int]:
    """Our seats as p1, p2 and so on: PHH starts from the dealer's left."""
    return [(dealer + 1 + place) % num_players for place in range(num_players)]


def seat_labels(dealer: int, num_players: int) -> list[str]:
    """The label of each of our seats."""
    order = seats_in_order(dealer, num_players)
    return [f"p{order.index(seat) + 1}" for seat in range(num_players)]
