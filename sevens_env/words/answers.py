"""Finds the move in a language model's reply. A reply that could mean two moves is refused."""

import contextlib
import re
from collections.abc import Iterator

from sevens_env.errors import SevensError
from sevens_env.views.table_view import TableView
from sevens_env.words.moves import parse_move
from sevens_env.words.phrases import SINGULAR, card_count

MAX_READ = 4000
"""Only so many characters are read, from the end of a reply."""

# All but the first pattern meet text in lower case.
_THINKING = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.IGNORECASE)
_MARKUP = re.compile(r"\\(?:text|mathrm)\w*|</\w+>|<\|\w+\|>|```\w*|[*`$\\\"“”\[\]{}\ufe0e\ufe0f]")
_NAMED_CARD = re.compile(r"\b(\w{1,5}) of (?=(\w))(?:club|diamond|heart|spade)s?\b")
_RANKS = {word: rank.lower() for rank, word in SINGULAR.items()}
_LABELS = (
    re.compile(r"(?:\b|final_)answer'? *[:=\uff1a]|<answer>|boxed"),
    re.compile(
        r"(?:\b(?:my|the|final|best|correct|chosen|recommended) |(?<!\w )\b)"
        r"(?:(?:action|move|decision|choice)'? *[:=\uff1a]|answer is\b)|<action>"
    ),
)
"""What may come before a move, surest first."""

_SENTENCE = re.compile(r"\A|[.!]\s+(?=\w)|\n|, (?:and )?(?=i\b)|\b(?:so|therefore)\b")
_CLAUSE = re.compile(
    r"(?:\A-|[.!:;(\n\u2013\u2014]| - |(?<![\dtjqka][cdhs♣♦♥♠]),|\bso\b)"
    r"(?:\W|(?:or|and|then|but|no|wait|actually|instead)\b)*+"
)
_ASIDE = re.compile(
    r"\b(?:if|unless|otherwise|when|next round|later)\b(?:(?!\b(?:so|therefore)\b)[^.!\n])*"
    r"|\b(?:keep\w*|hid(?:e|den|ing))\b(?::\s*)?(?:(?!\b(?:so|therefore)\b|, i\b)[^.!\n])*"
)
"""A plan for later, or cards that stay. It names moves that are not made."""

_LEAD = (
    r"(?P<lead>(?:(?:i'll|i'd|i'm|i|will|would|should|am|going|go|for|choose|let's|now|thus|just|"
    r"to|with|the|my|is|best|final|move|choice|declare|pass|send|turn|up|show|reveal|order|cards?|"
    r"post)\b|[\s,:'(#>_-]|\d[.)]\s)*+)"
)
_CARD = r"(?!the|as (?:an?|i|it|my|the\w*|this|we)\b)(?:10|[2-9tjqka])[cdhs♣♦♥♠♧♢♡♤]"
_GAP = r"(?:[ \t,;>'&→-]|(?:and|then|the)\b|\n\s*-|\s*\d[.)] )*+"
_CARDS = rf"(?P<move>{_CARD}(?:{_GAP}{_CARD})*+)"
_WORD = (
    r"(?P<move>fold|check|call|bet|raise|complete|bring(?=s?[ -]*in)|low|high|both|piggy)"
    r"s?+(?:[ -]*in\b)?+(?: ways| hand|(?<=both) high and low)?+"
    r"(?:(?: to| by| for| the)* \d+(?:,\d+)*)?+"
)
_END = (
    r"(?![^.!\n]*\?|[ ,']*(?:/|or\b)| \((?:keep|hidden)\)| to keep(?! \w)| face down"
    r"|, (?:fold|check|call|bet|raise|complete|low|high|both)\b)"
    r"(?=[^\w\n]*(?:$|\n)|[ \t\r'_]*(?:$|[\n.,;:!()\u2013\u2014-])"
    r"| +(?:because|since|as|to|too|for|with|and keep|keeping|here|now|instead|this|the|in|first|"
    r"face|all|tokens|chips)\b)"
)
_PICKS, _SPOKEN = (re.compile(_LEAD + move + _END) for move in (_CARDS, _WORD))
_FIRST_PERSON = re.compile(r"\b(?:i|let's)\b")
_STANDS_ALONE = re.compile(
    r"[ \t\r'_]*(?:$|[\n.,;!()]|(?:because|since|instead|too|to p\d|and keep|keeping)\b)"
)


def parse_answer(reply: str, view: TableView) -> list[int]:
    """The actions of a whole decision. A limit bet has one size, so any amount is ignored.

    The move follows the last label, such as "Answer:", or else it starts the last sentence.
    """
    *_, thinking_ended, text = ["/", *_THINKING.split(reply)]
    text = _MARKUP.sub("", text.rstrip()[-MAX_READ:].lower().replace("\u2019", "'")).strip()
    text = _NAMED_CARD.sub(lambda card: _RANKS.get(card[1], card[1]) + card[2], text)
    labels = next((found for each in _LABELS if (found := [*each.finditer(text)])), None)
    *_, start = labels or _SENTENCE.finditer(_without_asides(text))
    stated = (_PICKS if view.is_picking else _SPOKEN).match(text, start.end())
    if stated and thinking_ended and (labels or _is_decision(stated)):
        actions = _actions(stated, view)
        # What came before does not matter, unless this may be just the last item of a list.
        is_firm = labels or _FIRST_PERSON.search(stated["lead"])
        rest = text[stated.end() :] if is_firm else f"\n{text}"
        if all(other == actions for other in _decisions(_without_asides(rest), view)):
            return actions
    raise SevensError("it does not end with one choice")


def _without_asides(text: str) -> str:
    """Everything else keeps its place."""
    return _ASIDE.sub(lambda aside: "x".ljust(len(aside[0])), text)


def _is_decision(stated: re.Match[str]) -> bool:
    """As "I fold now" and "Fold." are, but not "Fold now and I lose" or "Fold: too weak"."""
    stands_alone = _STANDS_ALONE.match(stated.string, stated.end())
    return bool(stands_alone or _FIRST_PERSON.search(stated["lead"]))


def _decisions(text: str, view: TableView) -> Iterator[list[int]]:
    """Each legal move that a clause decides on."""
    end = 0
    for clause in _CLAUSE.finditer(text):
        stated = (_PICKS if view.is_picking else _SPOKEN).match(text, max(clause.end(), end))
        if stated and _is_decision(stated):
            end = stated.end()
            with contextlib.suppress(SevensError):
                yield _actions(stated, view)


def _actions(stated: re.Match[str], view: TableView) -> list[int]:
    if not view.is_picking:
        return parse_move(stated["move"], view)
    picks = parse_move(" ".join(re.findall(_CARD, stated["move"])), view)
    if len(picks) < view.picks_left:
        raise SevensError(f"give {card_count(view.picks_left)}, not {len(picks)}")
    return picks
