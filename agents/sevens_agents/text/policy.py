"""`TextPolicy`: a function from prompts to replies, as a policy."""

import copy
import os
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from sevens_agents.text.transcript import Key, Transcript
from sevens_env import AnswerCounts, Question, Rules, SevensError, game_rules, parse_card
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.errors import brief, warn, whole_number
from sevens_env.observation.checks import by_table_size, checked_batch
from sevens_env.worlds.observed import layout_of

MAX_PLANS = 100_000
"""Past this, the oldest are forgotten, and a seat that needed one is asked for its other cards."""

_Place = tuple[str, tuple[int, ...]]


class TextPolicy:
    """A language model as a player. Each decision is a `sevens_env.Question`.

    The function may remember, so by default it never meets a deal twice. It is never copied within
    a process: `duplicate=True` in an evaluation promises that it remembers nothing.

    Args:
        function: Maps a list of prompts to a list of as many replies. Its errors are passed on.
        game: A game's name, or its `Rules`. Whatever seats the policy gives it the table's own,
            so this is for calling `act` yourself. By default passing.
        batch_size: The most prompts in one call of the function.
        transcript: A JSON Lines file, to which each batch of prompts and replies is added. A seeded
            evaluation that is run again takes its replies from there, as far as they go.
        model: With a transcript, a name for the model and its settings. The transcript of another
            is refused.

    Attributes:
        answer_counts: The `sevens_env.AnswerCounts` of this object's own decisions. An evaluation
            plays copies, and has their counts in its result.
    """

    def __init__(
        self,
        function: Callable[[list[str]], Iterable[str | None]],
        game: str | Rules | None = None,
        *,
        batch_size: int = 64,
        transcript: str | os.PathLike[str] | None = None,
        model: str | None = None,
    ) -> None:
        if not callable(function):
            raise SevensError(f"TextPolicy takes a function of prompts, not {brief(function):.60}")
        self._function, self._batch_size = function, whole_number("batch_size", batch_size, 1)
        self.rules = None if game is None else game_rules(game)
        self._transcript = None if transcript is None else Transcript(transcript, model)
        self.answer_counts = AnswerCounts()
        self._plans = OrderedDict[_Place, deque[int]]()
        """The engine takes a pass or an order card by card. These are the next cards of answers."""

    def __repr__(self) -> str:
        return f"TextPolicy({getattr(self._function, '__name__', type(self._function).__name__)})"

    def __deepcopy__(self, memo: object) -> "TextPolicy":
        twin = copy.copy(self)  # A model may be gigabytes.
        twin.answer_counts = AnswerCounts()
        twin._plans = OrderedDict((place, cards.copy()) for place, cards in self._plans.items())
        return twin

    def with_rules(self, rules: Rules) -> "TextPolicy":
        """The same player, at a table with these rules."""
        twin = copy.deepcopy(self)
        twin.rules = game_rules(rules)
        return twin

    def act(self, observation: Floats, action_mask: Masks, rng: np.random.Generator) -> Ints:
        """Choose a legal action for each row of a batch, as `Policy.act` does."""
        rules = self.rules or game_rules()
        rows, masks = checked_batch(observation, action_mask, layout_of(rules))
        tables = [rules] * len(rows)
        for sized, which in by_table_size(rows, rules):
            for row in np.arange(len(rows))[which]:
                tables[row] = sized
        questions = list(map(Question, rows, masks, tables))
        actions = np.array([self._known_action(each) for each in questions], np.int64)
        asked = np.flatnonzero(actions < 0).tolist()
        # A seeded run draws the same numbers again, and they tell equal prompts apart.
        draws = (rng.random(len(rows)) * 2**53).astype(np.int64).tolist()
        self._settle([(questions[row], draws[row]) for row in asked])
        actions[asked] = [questions[row].actions[0] for row in asked]
        self._remember(questions[row] for row in asked)
        return actions

    def _known_action(self, question: Question) -> int:
        """The only choice, or the next card of an earlier answer, or else -1."""
        if question.actions:
            return question.actions[0]
        if question.view.seats[0].picked and (cards := self._plans.get(_place(question))):
            cards.rotate(-1)  # Seats that have seen the same take their answers in turn.
            if cards[-1] in question.view.legal:
                return cards[-1]
        return -1

    def _remember(self, questions: Iterable[Question]) -> None:
        plans: dict[_Place, deque[int]] = {}
        for question in questions:
            for count, card in enumerate(question.actions[1:], 1):
                place = _place(question, question.actions[:count])
                plans.setdefault(place, deque()).append(card)
        for place, cards in plans.items():
            self._plans.pop(place, None)
            self._plans[place] = cards
        while len(self._plans) > max(MAX_PLANS, len(plans)):
            self._plans.popitem(last=False)

    def _settle(self, waiting: list[tuple[Question, int]]) -> None:
        had_passive_moves = self.answer_counts.passive_moves > 0
        while waiting := [(question, draw) for question, draw in waiting if not question.actions]:
            for first in range(0, len(waiting), self._batch_size):
                batch = waiting[first : first + self._batch_size]
                replies = self._replies([(question.prompt, draw) for question, draw in batch])
                for (question, _), reply in zip(batch, replies, strict=True):
                    self.answer_counts += question.answer(reply)
        if self.answer_counts.passive_moves and not had_passive_moves:
            warn("a TextPolicy gave two unusable answers, so the passive move was played for it")

    def _replies(self, keys: list[Key]) -> list[str]:
        if self._transcript is None:
            return self._call(keys)
        if new := [key for key in dict.fromkeys(keys) if self._transcript.reply(key) is None]:
            self._transcript.add(new, self._call(new))
        return [self._transcript.reply(key) or "" for key in keys]

    def _call(self, keys: list[Key]) -> list[str]:
        given = self._function([prompt for prompt, _ in keys])
        replies = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
        if len(replies) != len(keys) or not all(isinstance(each, str | None) for each in replies):
            raise SevensError(
                f"the function of a TextPolicy must return a list of {len(keys)} strings, one for "
                f"each prompt, not {brief(replies or given):.80}"
            )
        return [reply or "" for reply in replies]


def _place(question: Question, more: Sequence[int] = ()) -> _Place:
    """Where a seat stands in a pass or an order, after some more picks."""
    picks = [*map(parse_card, question.view.seats[0].picked), *more]
    is_pass = question.view.phase == "passing"
    return question.history, tuple(sorted(picks) if is_pass else picks)
