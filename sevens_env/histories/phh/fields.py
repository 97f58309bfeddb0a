"""The fields of a PHH hand (Kim, "Recording and Describing Poker Hands"), and its seat labels."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

VARIANTS = {"stud8": "F7S/8", "stud": "F7S"}
STANDARD_OPTIONS = ("num_players", "ante", "bring_in", "small_bet", "big_bet", "wild_ranks")
"""The rule options that PHH's own fields settle."""
OUR_FIELD = "_sevens"


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


Chips = Annotated[int, BeforeValidator(_whole)]


class Variant(BaseModel, strict=True):
    variant: str


class StudHand(Variant):
    """The fields that bear on the play. The others, such as `event`, are passed over."""

    ante_trimming_status: bool = False
    antes: list[Chips]
    bring_in: Chips
    small_bet: Chips
    big_bet: Chips
    starting_stacks: list[Chips]
    actions: list[str]
    finishing_stacks: list[Chips] | None = None


class OurField(BaseModel, strict=True, extra="forbid"):
    """What PHH has no field for. It lets users add fields that begin with an underscore."""

    version: int
    dealer: int
    hand_number: int
    options: dict[str, Any]


def seats_in_order(dealer: int, num_players: int) -> list[int]:
    """Our seats as p1, p2 and so on: PHH starts from the dealer's left."""
    return [(dealer + 1 + place) % num_players for place in range(num_players)]


def seat_labels(dealer: int, num_players: int) -> list[str]:
    """The label of each of our seats."""
    order = seats_in_order(dealer, num_players)
    return [f"p{order.index(seat) + 1}" for seat in range(num_players)]
