"""Hints and reviews, as the page shows them. Each is made from one seat's view alone."""

import functools
import threading
from collections.abc import Sequence

from sevens_agents.advice import Advice, Advisor, Choice, Decision
from sevens_cli.output import signed_tokens
from sevens_cli.web.lobby import policy_name
from sevens_cli.web.scenes import Json
from sevens_env import Rules, SevensError, TableView
from sevens_env.words.phrases import stage_name

_CHOICES_SHOWN = 5


class Coach:
    """Asks each game's policy. It has a lock of its own, so that no move waits for advice."""

    def __init__(self, policy_by_game: dict[str, str]) -> None:
        self._policies, self._lock = policy_by_game, threading.Lock()
        self._advisor = functools.lru_cache(maxsize=8)(self._new_advisor)
        self._advice = functools.lru_cache(maxsize=256)(self._new_advice)

    def hint(self, view: TableView, opponents: Sequence[str]) -> Json:
        advice = self._advice(view, tuple(opponents))
        choices = [_choice(choice, view) for choice in advice.choices[:_CHOICES_SHOWN]]
        adviser = policy_name(self._policies[view.rules.game])
        headings = [_advised(view), f"How often {adviser} would", "Expected tokens"]
        return {"headings": headings, "choices": choices, "assumes": advice.assumes}

    def review(self, decision: Decision, opponents: Sequence[str]) -> Json:
        """What the choice cost, against the best one; or else why that cannot be said."""
        view = decision.view
        row = {"stage": stage_name(view).capitalize()}
        try:
            return row | _verdict(decision, self._advice(view, tuple(opponents)))
        except SevensError as error:  # The seat's other decisions may still have an answer.
            return row | {"refusal": str(error)}

    def _new_advice(self, view: TableView, opponents: tuple[str, ...]) -> Advice:
        with self._lock:
            return self._advisor(view.rules, opponents).advise(view)

    def _new_advisor(self, rules: Rules, opponents: tuple[str, ...]) -> Advisor:
        policy = self._policies[rules.game]
        return Advisor(policy, opponents or None, rules, in_order=bool(opponents))


def _advised(view: TableView) -> str:
    """The heading of a hint's first column. An order is advised one card at a time."""
    if view.phase == "ordering":
        return f"For card {len(view.seats[view.actor or 0].picked) + 1} only"
    return "Cards to pass" if view.phase == "passing" else "Choice"


def _verdict(decision: Decision, advice: Advice) -> Json:
    view, best = decision.view, advice.choices[0]
    played = next((choice for choice in advice.choices if choice.action == decision.action), None)
    if played is None:
        raise SevensError(f"{decision.action} is not among the choices that advice values here")
    cost = signed_tokens(best.tokens - played.tokens, view)
    is_best = cost == signed_tokens(0, view)  # A cost too small to show is a tie.
    return {
        "played": _choice(played, view),
        "assumes": advice.assumes,
        "best": None if is_best else _choice(best, view),
        "cost": cost.removeprefix("+"),
    }


def _choice(choice: Choice, view: TableView) -> Json:
    return {
        "cards": choice.action.split() if view.is_picking else [],
        "label": "" if view.is_picking else choice.words.capitalize(),
        "probability": f"{choice.probability:.0%}",
        "tokens": signed_tokens(choice.tokens, view),
        "interval": " to ".join(signed_tokens(end, view) for end in choice.ci95),
    }
