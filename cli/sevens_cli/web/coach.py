"""Hints and reviews, as the page shows them. Each is made from one seat's view alone."""

import functools
import threading
from collections.abc import Sequence

from sevens_agents.advice import Advice, Advisor, Choice, Decision
from sevens_cli.output import signed_tokens
from sevens_cli.web.scenes import Json
from sevens_env import Rules, TableView
from sevens_env.views.phrases import stage_name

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
        return {"choices": choices, "assumes": advice.assumes}

    def review(self, decision: Decision, opponents: Sequence[str]) -> Json:
        """What the choice cost: the tokens that the best one expects, less its own."""
        view, advice = decision.view, self._advice(decision.view, tuple(opponents))
        best = advice.choices[0]
        played = next(choice for choice in advice.choices if choice.action == decision.action)
        return {
            "stage": stage_name(view).capitalize(),
            "played": _choice(played, view),
            "assumes": advice.assumes,
            "best": None if played is best else _choice(best, view),
            "cost": signed_tokens(best.tokens - played.tokens, view).removeprefix("+"),
        }

    def _new_advice(self, view: TableView, opponents: tuple[str, ...]) -> Advice:
        with self._lock:
            return self._advisor(view.rules, opponents).advise(view)

    def _new_advisor(self, rules: Rules, opponents: tuple[str, ...]) -> Advisor:
        policy = self._policies[rules.game]
        return Advisor(policy, opponents or None, rules, in_order=bool(opponents))


def _choice(choice: Choice, view: TableView) -> Json:
    is_pick = view.phase in ("passing", "ordering")
    return {
        "cards": choice.action.split() if is_pick else [],
        "label": "" if is_pick else choice.words.capitalize(),
        "probability": f"{choice.probability:.0%}",
        "tokens": signed_tokens(choice.tokens, view),
        "interval": " to ".join(signed_tokens(end, view) for end in choice.ci95),
    }
