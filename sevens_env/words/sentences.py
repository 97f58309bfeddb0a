"""Sentences that keep their cards and players as parts, so that each table can draw them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from sevens_env.views.hand_record import UNKNOWN
from sevens_env.views.table_view import seat_name

_THIRD_PERSON = {"are": "is", "do": "does", "have": "has", "pass": "passes"}


@dataclass(frozen=True)
class Card:
    name: str
    is_real: bool = True
    """False for the card that a wild plays as."""


@dataclass(frozen=True)
class Player:
    seat: int
    name: str


Part = str | Card | Player
Words: TypeAlias = Part | Iterable["Words"]


class Sentence:
    """Text, cards and players in a row. A detail is indented under the sentence before it."""

    def __init__(self, *words: Words, is_detail: bool = False) -> None:
        self.parts, self.is_detail = _flattened(words), is_detail

    def __str__(self) -> str:
        text = "".join(part if isinstance(part, str) else part.name for part in self.parts)
        return "  " * self.is_detail + text


def _flattened(words: Words) -> list[Part]:
    if isinstance(words, Part):
        return [words] if words else []
    return [part for each in words for part in _flattened(each)]


def joined(items: Iterable[Words], separator: str = ", ", last: str | None = None) -> list[Words]:
    """The items with separators between them.

    >>> str(Sentence(joined("abc", last=" and ")))
    'a, b and c'
    """
    words = [word for item in items for word in (separator, item)][1:]
    if last and words[1:]:
        words[-2] = last
    return words


def cards(names: Iterable[str | None], separator: str = " ") -> list[Words]:
    return joined((Card(name) if name else UNKNOWN for name in names), separator)


@dataclass(frozen=True)
class Voice:
    """How events are worded.

    Attributes:
        names: One for each seat. By default "player_0" and so on.
        you: The seat that is addressed in the second person.
        spoken: Speak as at a table: hands by name, "face down" for brackets, no title, and the
            story of each pot.
        explain: At a showdown, say how every hand plays and account for each pot.
    """

    names: Sequence[str] = ()
    you: int | None = None
    spoken: bool = False
    explain: bool = False

    def player(self, seat: int) -> Player:
        return Player(seat, self.names[seat] if self.names else seat_name(seat))

    def players(self, seats: Iterable[int]) -> Words:
        return joined(map(self.player, seats), last=" and ")

    def verb(self, seat: int, verb: str) -> str:
        """A verb, given as it follows "you", in the form that agrees with this seat."""
        return verb if seat == self.you else _THIRD_PERSON.get(verb, f"{verb}s")

    def does(self, seat: int, verb: str) -> Words:
        return self.player(seat), " ", self.verb(seat, verb)

    def cards(self, names: Iterable[str | None], *, down: bool = False) -> Words:
        if self.spoken:
            return joined((Card(n) if n else "a card" for n in names), " "), " face down" * down
        return ("[", cards(names), "]") if down else cards(names)
