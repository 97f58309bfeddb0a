"""The person's evening at one table, as the page sees it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sevens_agents import Field, fresh_copy, load_field
from sevens_agents.interactive.human_seat import HumanSeat
from sevens_cli.web.guide import guide
from sevens_cli.web.lobby import recorded_name
from sevens_cli.web.scenes import Json, Scenes, capitalised
from sevens_env import Rules, SevensError, TableView, action_name
from sevens_env.histories import HandRecord
from sevens_env.views.events import Moment
from sevens_env.words.moves import parse_move
from sevens_env.words.phrases import card_count, choice_labels


class Evening:
    """A person's seat, with stacks that carry over. Each finished hand goes to `keep` at once."""

    def __init__(
        self,
        rules: Rules,
        opponents: Sequence[str],
        names: Sequence[str],
        seed: int,
        keep: Callable[[HandRecord], None],
    ) -> None:
        # A copy, since `module:attribute` may name one object that the hints play with too.
        policies = load_field(Field(opponents, draw="order"), rules).map(fresh_copy)
        self.person = HumanSeat(rules, policies, seed, keep_stacks=True)
        self.opponents, self._keep = opponents, keep
        self._scenes = Scenes(names, self.person.seat)
        self._log: list[list[str | Json]] = []

    def deal(self) -> list[Json]:
        """Start the next hand. Returns the frames up to the person's turn."""
        if self._log and not self.person.hand_is_over:
            raise SevensError("the hand is not over yet")
        moments, self._log = self.person.deal(), []
        return self._show(moments)

    def play(self, names: Sequence[str]) -> list[Json]:
        """Make a whole decision: one bet or declaration, or all the cards of a pass or an order."""
        return self._show(self.person.play(self.actions(names)))

    def actions(self, names: Sequence[str], *, partial: bool = False) -> list[int]:
        """The actions that these name. Unless `partial`, they must make a whole decision."""
        if (view := self.person.view()).phase == "over":
            raise SevensError("the hand is over: deal the next")
        actions = parse_move(" ".join(names), view) if names or not partial else []
        if len(actions) < view.picks_left and not partial:
            raise SevensError(f"give {card_count(view.picks_left)}, not {len(actions)}")
        return actions

    def state(self) -> Json:
        person, view = self.person, self.person.view()
        is_broke = person.hand_is_over and not view.seats[person.seat].stack
        return {
            "game": view.rules.game,
            "buy_in": f"{view.rules.stack:,}" if is_broke else None,
            "net": f"{person.net_chips:+,}",
            "scene": self._scenes.scene(view),
            "log": self._log,
            "decision": None if person.hand_is_over else self._decision(view),
        }

    def _decision(self, view: TableView) -> Json:
        decision: Json = {"guide": guide(view), "picks": view.picks_left, "choices": []}
        cards = card_count(view.picks_left)
        if view.phase == "passing":
            target, _ = view.rules.pass_partners(self.person.seat, view.round)
            prompt = f"Choose {cards} to pass to {self._scenes.names[target]}"
            return decision | {"prompt": prompt, "button": "Pass", "target": target}
        if view.phase == "ordering":
            prompt = f"Choose {cards} to turn up{', in order' * (view.picks_left > 1)}"
            return decision | {"prompt": prompt, "button": "Set order", "order": True}
        for action, label in choice_labels(view).items():
            name, label = action_name(action), capitalised(label)
            decision["choices"].append({"action": name, "label": label, "key": name[0]})
        return decision | {"prompt": "Your bet" if view.phase == "betting" else "Declare"}

    def _show(self, moments: Sequence[Moment]) -> list[Json]:
        shown = list(map(self._scenes.frame, moments))
        self._log += [sentence for frame in shown for sentence in frame["said"]]
        if self.person.hand_is_over:
            names, policies = tuple(self._scenes.names), ("", *map(recorded_name, self.opponents))
            self._keep(replace(self.person.hands[-1], names=names, policies=policies))
        return shown
