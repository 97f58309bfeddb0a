"""The person's evening at one table, as the page sees it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sevens_agents import Field, load_policy
from sevens_agents.interactive.session import Session
from sevens_cli.web.guide import guide
from sevens_cli.web.scenes import Json, Scenes
from sevens_cli.web.words import Sentence
from sevens_env import Action, Rules, SevensError, action_name
from sevens_env.errors import brief
from sevens_env.histories import Frame, HandRecord
from sevens_env.views.phrases import DECLARATIONS
from sevens_training.copies import fresh_copy

_KEYS = {"fold": "f", "call": "c", "raise": "r", "low": "l", "high": "h", "both": "b"}


class NamedHand(NamedTuple):
    """A finished hand, with a name for each seat and, if we know them, the opponents' policies."""

    record: HandRecord
    names: Sequence[str]
    opponents: Sequence[str] = ()


class Evening:
    """A session with stacks that carry over. Each finished hand goes to `keep` at once."""

    def __init__(
        self,
        rules: Rules,
        opponents: Sequence[str],
        names: Sequence[str],
        seed: int,
        keep: Callable[[NamedHand], None],
    ) -> None:
        # A copy, since `module:attribute` may name one object that the hints play with too.
        loaded = {spec: fresh_copy(load_policy(spec, rules)) for spec in dict.fromkeys(opponents)}
        policies = Field([loaded[spec] for spec in opponents])
        self.session = Session(rules, policies, seed, in_order=True, keep_stacks=True)
        self.opponents, self._keep = opponents, keep
        self._scenes = Scenes(names, self.session.seat)
        self._log: list[Sentence] = []

    def deal(self) -> list[Json]:
        """Start the next hand. Returns the frames up to the person's turn."""
        session = self.session
        if self._log and not session.hand_is_over:
            raise SevensError("the hand is not over yet")
        stacks = session.hands[-1].finishing_stacks if session.hands else ()
        rebuys = [
            f"player_{seat} buys in again for {session.rules.stack:,}"
            for seat, stack in enumerate(stacks)
            if not stack
        ]
        first, *others = session.deal()
        self._log = []
        return self._show([first._replace(sentences=(*rebuys, *first.sentences)), *others])

    def play(self, names: Sequence[str]) -> list[Json]:
        """Make a whole decision: one bet or declaration, or all the cards of a pass or an order."""
        actions = self.actions(names)
        if len(actions) != (due := self.session.picks_left()):
            raise SevensError(f"this decision takes {due} of its choices, not {len(actions)}")
        return self._show(self.session.play(actions))

    def actions(self, names: Sequence[str]) -> list[int]:
        """Choices of the decision at hand, from their names."""
        if self.session.hand_is_over:
            raise SevensError("the hand is over: deal the next")
        legal = {action_name(action): action for action in self.session.legal_actions()}
        for name in names:
            if name not in legal:
                raise SevensError(f"{brief(name)} is not a choice now: {', '.join(legal)}")
            if names.count(name) > 1:
                raise SevensError(f"{name} is given twice")
        return [legal[name] for name in names]

    def state(self) -> Json:
        session = self.session
        return {
            "hand": len(session.hands) + (not session.hand_is_over),
            "net": f"{session.net_chips:+,}",
            "scene": self._scenes.scene(session.view()),
            "log": self._log,
            "decision": None if session.hand_is_over else self._decision(),
        }

    def _decision(self) -> Json:
        session, view, due = self.session, self.session.view(), self.session.picks_left()
        cards = f"{due} card{'s' if due > 1 else ''}"
        decision: Json = {"guide": guide(view, session.legal_actions()), "picks": 0, "choices": []}
        if view.phase == "passing":
            target, _ = self._scenes.pass_partners(view, view.round)
            prompt = f"Choose {cards} to pass to {self._scenes.names[target]}"
            return decision | {"prompt": prompt, "picks": due, "button": "Pass", "target": target}
        if view.phase == "ordering":
            prompt = f"Choose {cards}, in the order that you will turn them up"
            return decision | {"prompt": prompt, "picks": due, "button": "Set order", "order": True}
        for action in session.legal_actions():
            name = action_name(action)
            label = DECLARATIONS.get(name) or session.describe_bet(action)
            label = label.capitalize() + (" (Piggy)" if action == Action.BOTH else "")
            decision["choices"].append({"action": name, "label": label, "key": _KEYS[name]})
        return decision | {"prompt": "Your bet" if view.phase == "betting" else "Declare"}

    def _show(self, frames: Sequence[Frame]) -> list[Json]:
        shown = [self._scenes.frame(frame) for frame in frames]
        self._log += [sentence for frame in shown for sentence in frame["said"]]
        if self.session.hand_is_over:
            self._keep(NamedHand(self.session.hands[-1], self._scenes.names, self.opponents))
        return shown
