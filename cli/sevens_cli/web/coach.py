"""Hints and reviews, as the page shows them. Each is made from one seat's view alone."""

import functools
import math
import threading
from collections.abc import Sequence

from sevens_agents.advice import Advice, Advisor, Choice, Decision
from sevens_agents.advice.default_adviser import Adviser, default_adviser
from sevens_cli.output import signed_tokens
from sevens_cli.web.lobby import Lobby, plays, policy_name
from sevens_cli.web.scenes import Json, drawn, seat_names
from sevens_env import Rules, SevensError, TableView
from sevens_env.histories import HandRecord
from sevens_env.words.phrases import stage_name
from sevens_env.words.sentences import Sentence, Words, cards, joined

_CHOICES_SHOWN = 5


class Coach:
    """Asks each game's policy, or the default. It has its own lock, so no move waits for it."""

    def __init__(self, policy_by_game: dict[str, str], lobby: Lobby) -> None:
        self._policies, self._lobby, self._lock = policy_by_game, lobby, threading.Lock()
        self._advisor = functools.lru_cache(maxsize=8)(Advisor)
        self._advice = functools.lru_cache(maxsize=256)(self._new_advice)

    def hint(self, view: TableView, opponents: Sequence[str]) -> Json:
        choices = self._advice(view, tuple(opponents)).choices
        adviser = policy_name(self._adviser(view.rules))
        return {
            "advice": drawn(Sentence(_advised(choices[0], view), "."), view.rules),
            "remarks": drawn(Sentence(_remarks(choices, view, adviser)), view.rules),
            "choices": [_row(choice, view) for choice in choices[:_CHOICES_SHOWN]],
            "assumes": self._assumes(view.rules),
        }

    def review(self, hand: HandRecord, decision: Decision) -> Json:
        """What the choice cost, against the best one; or else why that cannot be said."""
        view = decision.view
        opponents, stand_ins = self._rivals(hand, view.viewer or 0)
        row = {"stage": _stage(view), "assumes": self._assumes(view.rules) + stand_ins}
        try:
            return row | _verdict(decision, self._advice(view, opponents))
        except SevensError as error:  # The seat's other decisions may still have an answer.
            return row | {"refusal": str(error)}

    def _rivals(self, hand: HandRecord, seat: int) -> tuple[tuple[str, ...], str]:
        """A policy for each seat from this one's left, and a note on any that only stands in."""
        names, size, adviser = seat_names(hand), hand.rules.num_players, self._adviser(hand.rules)
        recorded = hand.policies or [""] * size
        others = [(seat + step) % size for step in range(1, size)]
        known = {other: self._lobby.known(recorded[other], hand.rules) for other in others}
        note = ""
        if unknown := [names[other] for other in others if not known[other]]:
            note = (
                f" {policy_name(adviser)} stands in for {Sentence(joined(unknown, last=' and '))}:"
                " only an opponent that is built in, or given with --against, plays as itself."
            )
        return tuple(known[other] or adviser for other in others), note

    def _adviser(self, rules: Rules) -> str:
        return self._chosen(rules).name

    def _chosen(self, rules: Rules) -> Adviser:
        wanted = self._policies.get(rules.game)
        if wanted and plays(wanted, rules):
            return Adviser(wanted)
        name, why = default_adviser(rules)
        return Adviser(
            name, f"{policy_name(wanted)} cannot play by these rules." if wanted else why
        )

    def _assumes(self, rules: Rules) -> str:
        name, why = self._chosen(rules)
        return (
            "It assumes that each rival keeps to its own style, and that the rest of the hand is "
            f"played as {policy_name(name)} would play it. {why}"
        ).strip()

    def _new_advice(self, view: TableView, opponents: tuple[str, ...]) -> Advice:
        with self._lock:
            adviser = self._adviser(view.rules)
            return self._advisor(adviser, opponents, view.rules, in_order=True).advise(view)


def _stage(view: TableView) -> str:
    return stage_name(view).capitalize() + f", card {_place(view)}" * (view.phase == "ordering")


def _place(view: TableView) -> int:
    """An order is advised one card at a time."""
    return len(view.seats[view.actor or 0].picked) + 1


def _named(choice: Choice, view: TableView) -> Words:
    return cards(choice.action.split()) if view.is_picking else choice.words.capitalize()


def _advised(choice: Choice, view: TableView) -> Words:
    named = _named(choice, view)
    return {
        "passing": ("Pass ", named),
        "ordering": ("Choose ", named, f" as card {_place(view)}"),
        "declaring": f"Declare {choice.words}",
    }.get(view.phase, named)


def _remarks(choices: Sequence[Choice], view: TableView, adviser: str) -> Words:
    """How much better the best choice is, and why the adviser may not be in the habit of it."""
    best, *others = choices
    if not others:
        return "It is your only choice."
    habit = max(choices, key=lambda choice: choice.probability)
    if habit is not best and not _is_surely_worse(habit, best):
        return f"{adviser} usually chooses “", _named(habit, view), "”, which may be as good."
    margin: Words = "“", _named(others[0], view), "” may be as good."
    if _is_surely_worse(others[0], best):
        margin = f"It is about {_cost(others[0], best, view)} tokens better than the next choice."
    if habit is best:
        return margin
    usual = f" {adviser} usually chooses “", _named(habit, view)
    return margin, usual, "”, but that did worse when this hand was played out with these rivals."


def _is_surely_worse(choice: Choice, best: Choice) -> bool:
    doubt = math.hypot(best.tokens - best.ci95[0], choice.ci95[1] - choice.tokens)
    return best.tokens - choice.tokens > doubt


def _cost(choice: Choice, best: Choice, view: TableView) -> str:
    return signed_tokens(best.tokens - choice.tokens, view).removeprefix("+")


def _verdict(decision: Decision, advice: Advice) -> Json:
    view, best = decision.view, advice.choices[0]
    played = next((choice for choice in advice.choices if choice.action == decision.action), None)
    if played is None:
        raise SevensError(f"{decision.action} is not among the choices that advice values here")
    bets = (best.tokens - played.tokens) / view.rules.largest_bet
    grade = "close" if not _is_surely_worse(played, best) else "blunder" if bets >= 1 else "slip"
    if _cost(played, best, view) == _cost(best, best, view):  # A cost too small to show is a tie.
        grade, bets = "ideal", 0
    return {
        "played": _row(played, view)["choice"],
        "best": _row(best, view)["choice"],
        "cost": _cost(played, best, view),
        "bets": bets,
        "grade": grade,
    }


def _row(choice: Choice, view: TableView) -> Json:
    return {
        "choice": drawn(Sentence(_named(choice, view)), view.rules),
        "tokens": signed_tokens(choice.tokens, view),
        "interval": " to ".join(dict.fromkeys(signed_tokens(end, view) for end in choice.ci95)),
    }
