"""Finds the move in a language model's reply. A reply that could mean two moves is refused."""

import re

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
    re.compile(r"\banswer'? *[:=\uff1a]|<answer>|boxed"),
    re.compile(r"\b(?:action|move|decision|choice)'? *[:=\uff1a]|<action>|\banswer is\b"),
    re.compile(r"\A|[.!]\s+(?=\w)|\n|, (?:and )?(?=i\b)|\b(?:so|therefore)\b"),
)
"""What may come before a move, surest first. The last kind is the start of a sentence."""

_LEAD = (
    r"(?:(?:i'll|i'd|i'm|i|will|would|should|am|going|go|for|choose|let's|now|thus|just|to|with|"
    r"the|my|is|best|final|move|choice|declare|pass|send|turn|up|show|reveal|order|cards?|post)\b"
    r"|[\s,:'(#>_-]|\d[.)]\s)*+"
)
_CARD = r"(?!the|as (?:an?|i|it|my|the\w*|this|we)\b)(?:10|[2-9tjqka])[cdhs♣♦♥♠♧♢♡♤]"
_GAP = r"(?:[ \t,;>'→-]|(?:and|then|the)\b|\n\s*(?:-|\d[.)]))*+"
_CARDS = rf"(?P<move>{_CARD}(?:{_GAP}{_CARD})*+)"
_WORD = (
    r"(?P<move>fold|check|call|bet|raise|complete|bring(?=s?[ -]*in)|low|high|both|piggy)"
    r"s?+(?:[ -]*in\b)?+(?: ways| hand)?+(?:(?: to| by| for| the)* \d+(?:,\d+)*)?+"
)
_END = (
    r"(?![^.!\n]*\?|[ ,']*(?:/|or\b)|, (?:fold|check|call|bet|raise|complete|low|high|both)\b)"
    r"(?=[ \t\r'_]*(?:$|[\n.,;:!()\u2013\u2014-])"
    r"| +(?:because|since|as|to|for|with|and keep|keeping|here|now|this|the|in|first|face|all|"
    r"tokens|chips)\b)"
)
_PICKS, _SPOKEN = (re.compile(_LEAD + move + _END) for move in (_CARDS, _WORD))


def parse_answer(reply: str, view: TableView) -> list[int]:
    """The actions of a whole decision. A limit bet has one size, so any amount is ignored.

    The move follows the last label, such as "Answer:", or else it starts the last sentence.
    """
    *_, thinking_ended, text = ["/", *_THINKING.split(reply)]
    text = _MARKUP.sub("", text.rstrip()[-MAX_READ:].lower().replace("\u2019", "'")).strip()
    text = _NAMED_CARD.sub(lambda card: _RANKS.get(card[1], card[1]) + card[2], text)
    *_, label = next(found for each in _LABELS if (found := [*each.finditer(text)]))
    stated = (_PICKS if view.is_picking else _SPOKEN).match(text, label.end())
    if not (stated and thinking_ended):
        raise SevensError("it does not end with one choice")
    if not view.is_picking:
        return parse_move(stated["move"], view)
    picks = parse_move(" ".join(re.findall(_CARD, stated["move"])), view)
    if len(picks) < view.picks_left:
        raise SevensError(f"give {card_count(view.picks_left)}, not {len(picks)}")
    return picks
