"""Moves as people type them: cards, bets and declarations."""

import re
from collections.abc import Mapping

from sevens_env.actions import BOTH, HIGH, LOW, action_name
from sevens_env.cards import card_name, parse_cards
from sevens_env.errors import SevensError, brief, one_of
from sevens_env.views.table_view import TableView
from sevens_env.words.phrases import bet_words, card_count, choice_labels
from sevens_env.words.sentences import Sentence, joined

_CARD = re.compile(r"(?:10|[\dTJQKA])[cdhs♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?|[^\s,;*+\[\]-]+", re.IGNORECASE)
_BET = re.compile(
    r"(?:(?P<brings>brings?[\s-]*in\b)|(?P<verb>[^\s,]+))"
    r"(?:\s+(?:(?:to|for)\s+)?(?P<amount>\d(?:[^\s,]|,(?=\d))*))?",
    re.IGNORECASE,
)
_VERBS = ("fold", "check", "call", "bet", "raise", "bring-in", "complete")
_DECLARATIONS = {"low": LOW, "high": HIGH, "both": BOTH, "piggy": BOTH}


def parse_move(text: str, view: TableView) -> list[int]:
    """The viewer's legal actions that the text names: some picks, a bet or a declaration.

    A bet or a declaration may be an `action_name`, or the start of one of `choice_labels`.
    """
    if view.is_picking:
        return _parse_picks(text, view)
    labels, typed = choice_labels(view), _simplified(text)
    spellings = [(_simplified(label), action) for action, label in labels.items()]
    spellings += [(word, action) for word, action in _DECLARATIONS.items() if action in labels]
    matches = {action for words, action in spellings if typed and words.startswith(typed)}
    matches = matches or {action for action in labels if action_name(action) == typed}
    if len(matches) == 1:
        return list(matches)
    if not matches and (bet := _BET.fullmatch(text.strip())) and _verb_of(bet) in _verbs(view):
        return [parse_bet(bet, view)]
    problem = "could mean several things" if matches else "is not a choice"
    raise SevensError(f"{brief(text):.40} {problem}: type {either(labels)}")


def either(labels: Mapping[int, str]) -> str:
    return str(Sentence(joined(labels.values(), last=" or ")))


def _simplified(words: str) -> str:
    """So that "Raise 1000" is "raise to 1,000"."""
    return " ".join(word for word in words.lower().replace(",", "").split() if word != "to")


def typed_cards(text: str) -> list[int]:
    """Cards, which may be run together, or pasted with a table's brackets and marks.

    >>> typed_cards("[2c2d]-A♠")
    [0, 1, 51]
    """
    return parse_cards(_CARD.findall(text))


def _parse_picks(text: str, view: TableView) -> list[int]:
    chooser = view.actor if view.viewer is None else view.viewer
    cards, picked = typed_cards(text), view.seats[chooser or 0].picked
    for card in cards:
        if card not in view.legal:
            problem = "have already picked" if card_name(card) in picked else "cannot pick"
            left = " ".join(map(card_name, view.legal))
            raise SevensError(f"you {problem} {card_name(card)}: choose from {left}")
    if view.phase == "ordering" and len(cards) == len(view.legal):
        return cards[: view.picks_left]  # The cards that stay hidden were named too.
    if not 0 < len(cards) <= view.picks_left:
        raise SevensError(f"give {card_count(view.picks_left, bool(picked))}, not {len(cards)}")
    return cards


def split_bets(text: str) -> list[re.Match[str]]:
    """Each bet in a typed list.

    >>> [bet[0] for bet in split_bets("bring in, calls raise to 1,000")]
    ['bring in', 'calls', 'raise to 1,000']
    """
    return list(_BET.finditer(text))


def parse_bet(typed: re.Match[str], view: TableView) -> int:
    """The viewer's action that one of `split_bets` names. Any amount must be the right one."""
    verb, verbs = one_of("a bet", _verb_of(typed), _VERBS), _verbs(view)
    if verb not in verbs:
        legal = " or ".join(view.price(action).verb for action in view.legal)
        raise SevensError(f"seat {view.actor} may only {legal} here")
    words = bet_words(view.price(verbs[verb]), view)
    amount = words.rpartition(" ")[2]
    if typed["amount"] not in (None, amount, amount.replace(",", "")):
        raise SevensError(f"the amount is wrong: it would be `{words}`")
    return verbs[verb]


def _verb_of(typed: re.Match[str]) -> str:
    word = "bring-in" if typed["brings"] else typed["verb"].lower()
    return word[:-1] if word.endswith("s") and word[:-1] in _VERBS else word


def _verbs(view: TableView) -> dict[str, int]:
    """The legal bets by their verbs. To complete is also to raise, or to bet."""
    verbs = {view.price(action).verb: action for action in view.legal if view.phase == "betting"}
    return verbs | {also: verbs["complete"] for also in ("raise", "bet") if "complete" in verbs}


def parse_declaration(word: str) -> int:
    """Any of the three, whether or not it is legal."""
    return _DECLARATIONS[one_of("a declaration", word.lower(), _DECLARATIONS)]
