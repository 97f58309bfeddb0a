"""`Question`: one decision, put to a language model."""

import functools
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from sevens_env.engine.flow import passive_action
from sevens_env.errors import SevensError, brief
from sevens_env.observation.checks import checked_batch
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import Rules
from sevens_env.views.table_view import TableView
from sevens_env.words.answers import parse_answer
from sevens_env.words.prompts import decision_text, hand_text, rules_text
from sevens_env.worlds.observed import ObservedHand, layout_of, observed_hand

_checked_rules = functools.lru_cache(maxsize=64)(game_rules)


@dataclass(frozen=True)
class AnswerCounts:
    """How well a model kept to the form of an answer. Counts can be added.

    Attributes:
        answers: All its replies, second tries included.
        unusable_answers: Those that named no legal move.
        passive_moves: The decisions at which both tries were unusable.
    """

    answers: int = 0
    unusable_answers: int = 0
    passive_moves: int = 0

    def __add__(self, other: "AnswerCounts") -> "AnswerCounts":
        return AnswerCounts(*map(sum, zip(astuple(self), astuple(other), strict=True)))


class Question:
    """A decision in words. Give a model's reply to `prompt` to `answer`, until there are `actions`.

    The prompt is made from the observation alone.

    Args:
        observation: One raw observation.
        action_mask: Its mask.
        game: The table's game, by name or as its `Rules`.

    Attributes:
        actions: What to play: a bet, a declaration, or all the cards of a pass or an order. It is
            empty until the question is settled. A decision with one choice is settled at once.

    Raises:
        SevensError: If the observation or the mask cannot come from such a table.
    """

    def __init__(self, observation: Any, action_mask: Any, game: str | Rules = "passing") -> None:
        self._rules = _checked_rules(game) if isinstance(game, Rules) else game_rules(game)
        rows, masks = checked_batch([observation], [action_mask], layout_of(self._rules))
        self._observation, self._legal = rows[0], np.flatnonzero(masks[0]).tolist()
        self._complaint = ""
        if len(self._legal) != 1 and not (self._legal and self.view.legal == tuple(self._legal)):
            raise SevensError(f"a mask that allows {self._legal} does not fit its observation")
        is_forced = len(self._legal) == 1 or (
            self.view.phase == "passing" and self.view.picks_left == len(self._legal)
        )
        self.actions: list[int] = self._legal if is_forced else []

    @functools.cached_property
    def view(self) -> TableView:
        """The table as the prompt tells it, with the seat that is asked as seat 0."""
        view = self._hand.view
        return replace(view, legal=tuple(each for each in view.legal if each in self._legal))

    @functools.cached_property
    def history(self) -> str:
        """The part of the prompt that tells the hand so far."""
        return hand_text(self._hand)

    @property
    def prompt(self) -> str:
        """The rules, the hand so far and what may be answered; then what was wrong with a reply."""
        parts = rules_text(self._rules), self.history, decision_text(self.view)
        return "\n\n".join(parts) + self._complaint

    def answer(self, reply: str | None) -> AnswerCounts:
        """Take a reply, and count it. After a second unusable one, the passive move is chosen.

        That is to check or call, to declare high, or to pick the lowest cards.
        """
        if self.actions:
            raise SevensError("this question is settled: play its actions")
        if not isinstance(reply, str | None):
            raise SevensError(f"an answer must be text, not {brief(reply):.60}")
        try:
            self.actions = parse_answer(reply or "", self.view)
        except SevensError as error:
            if is_last := bool(self._complaint):
                passive = passive_action(sum(1 << action for action in self._legal))
                self.actions = self._legal[: self.view.picks_left] or [passive]
            self._complaint = f"\n\nYour last reply could not be used: {error}. Try again."
            return AnswerCounts(1, 1, int(is_last))
        return AnswerCounts(1)

    @functools.cached_property
    def _hand(self) -> ObservedHand:
        return observed_hand(self._observation, self._rules)
