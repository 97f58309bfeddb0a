"""What the page says: hands by name, and narration with the players' names."""

import re
from collections.abc import Sequence

from sevens_env.cards import RANKS, SUITS
from sevens_env.hands.values import HIGH_CATEGORIES

YOU = "You"
Sentence = list[str | dict[str, str | int]]
"""Plain text, between parts such as {"card": "As"} and {"seat": 2, "name": "Reader"}."""

_RANK_WORDS = "two three four five six seven eight nine ten jack queen king ace"
_SINGULAR = dict(zip(RANKS, _RANK_WORDS.split(), strict=True))
PLURAL = {rank: word + ("es" if word == "six" else "s") for rank, word in _SINGULAR.items()}
_SEAT_OR_CARD = re.compile(rf"player_(\d)\b|\b([{RANKS}][{SUITS}])\b")
_SECOND_PERSON = {"has": "have", "is": "are", "does": "do", "passes": "pass"}
_CATEGORIES = "|".join(HIGH_CATEGORIES).replace("_", " ")
_HAND = re.compile(rf"\b(?:({_CATEGORIES}) )?([{RANKS}]{{5}})\b")


def hand_words(category: str, ranks: str, *, is_low: bool = False) -> str:
    """A hand as a player would call it.

    >>> hand_words("full_house", "KKK66"), hand_words("no_pair", "6432A", is_low=True)
    ('Kings full of sixes', '6-4-3-2-A')
    """
    top, tops = _SINGULAR[ranks[0]], PLURAL[ranks[0]]
    seconds = PLURAL[ranks.lstrip(ranks[0])[:1] or ranks[0]]
    if is_low and category == "no_pair":
        return "-".join(ranks).replace("T", "10")
    words = {
        "high_card": f"{top} high",
        "pair": f"a pair of {tops}",
        "two_pair": f"{tops} and {seconds}",
        "three_of_a_kind": f"three {tops}",
        "full_house": f"{tops} full of {seconds}",
        "four_of_a_kind": f"four {tops}",
        "five_of_a_kind": f"five {tops}",
    }
    return words.get(category, f"{top}-high {category.replace('_', ' ')}").capitalize()


def with_names(sentence: str, names: Sequence[str], you: int | None) -> Sentence:
    """A sentence of the narration, cut into text, cards and seats.

    >>> with_names("player_0 passes As to player_1", ["You", "Bob"], 0)[:3]
    [{'seat': 0, 'name': 'You'}, ' pass ', {'card': 'As'}]
    """
    sentence = _without_notation(sentence.strip())
    if sentence.startswith(f"player_{you}"):  # Then its later verbs are that seat's too.
        sentence = sentence.replace(": it ", ": you ")
        sentence = re.sub(r"\b(and|you) (is|busts|loses|ties)\b", _second_person, sentence)
    sentence = re.sub(rf"\b(player_{you}) ([a-z]+s)\b", _second_person, sentence)
    parts: Sentence = []
    end = 0
    for match in _SEAT_OR_CARD.finditer(sentence):
        parts.append(sentence[end : match.start()])
        seat, card = match.groups()
        parts.append({"card": card} if card else {"seat": int(seat), "name": names[int(seat)]})
        end = match.end()
    return [part for part in (*parts, sentence[end:]) if part]


def _second_person(match: re.Match[str]) -> str:
    subject, verb = match.groups()
    return f"{subject} {_SECOND_PERSON.get(verb, verb[:-1])}"


def _without_notation(sentence: str) -> str:
    """The terminal's brackets and runs of ranks, in words."""

    def hand(match: re.Match[str]) -> str:
        category, ranks = match.groups()
        if not category:
            return hand_words("no_pair", ranks, is_low=True)
        return hand_words(category.replace(" ", "_"), ranks).lower()

    sentence = re.sub(r"\[(..)\]", r"\1 face down", sentence)
    return _HAND.sub(hand, sentence.replace("??", "a card"))
