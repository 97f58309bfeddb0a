"""Words each decision as a prompt, and parses the typed answer into actions."""

from sevens_agents.advice.typed_cards import typed_cards
from sevens_agents.interactive.session import Session
from sevens_env import Action, SevensError, card_name
from sevens_env.views.phrases import seat_name

_DECLARATIONS = {Action.LOW: "low", Action.HIGH: "high", Action.BOTH: "both ways (Piggy)"}


class PickQuestion:
    """Cards to pass or to put in order. They may be given all at once, or a few at a time."""

    def __init__(self, session: Session) -> None:
        view, self._due = session.view(), session.picks_left()
        self._is_ordering = view.phase == "ordering"
        self.choices = {card: card_name(card) for card in session.legal_actions()}
        more = " more" if view.seats[session.seat].picked else ""
        self._cards = f"{self._due}{more} card{'s' if self._due > 1 else ''}"
        if self._is_ordering:
            rest = "last stays" if len(self.choices) == self._due + 1 else "rest stay"
            self.text = f"Type {self._cards} in the order to turn them up. The {rest} hidden."
        else:
            target = (session.seat + view.rules.passes[view.round][1]) % len(view.seats)
            self.text = f"Type {self._cards} to pass to {seat_name(target)}."

    def actions(self, answer: str) -> list[int]:
        cards = typed_cards(answer)
        for card in cards:
            if card not in self.choices:
                held = " ".join(self.choices.values())
                raise SevensError(f"you cannot pick {card_name(card)}: choose from {held}")
        if self._is_ordering and len(cards) == len(self.choices):
            return cards[: self._due]  # What stays hidden was named too.
        if not 0 < len(cards) <= self._due:
            raise SevensError(f"give {self._cards}, not {len(cards)}")
        return cards


class WordQuestion:
    """A bet or a declaration. The start of a choice will do, if no other starts so."""

    def __init__(self, session: Session) -> None:
        is_bet = session.view().phase == "betting"
        self.choices = {
            action: session.describe_bet(action) if is_bet else _DECLARATIONS[Action(action)]
            for action in session.legal_actions()
        }
        *others, last = self.choices.values()
        self._listed = f"{', '.join(others)} or {last}" if others else last
        self.text = f"You may {'' if is_bet else 'declare '}{self._listed}."

    def actions(self, answer: str) -> list[int]:
        typed = _simplified(answer)
        matches = [
            action
            for action, words in self.choices.items()
            if typed and any(_simplified(name).startswith(typed) for name in _names(action, words))
        ]
        if len(matches) != 1:
            problem = "could mean several things" if matches else "is not a choice"
            raise SevensError(f"{answer!r:.40} {problem}: type {self._listed}")
        return matches


def question_for(session: Session) -> PickQuestion | WordQuestion:
    is_pick = session.view().phase in ("passing", "ordering")
    return PickQuestion(session) if is_pick else WordQuestion(session)


def _names(action: int, words: str) -> list[str]:
    return [words, "piggy"] if action == Action.BOTH else [words]


def _simplified(words: str) -> str:
    """So that "Raise 1000" is "raise to 1,000"."""
    return " ".join(word for word in words.lower().replace(",", "").split() if word != "to")
