"""The prompt loop of `sevens play`."""

import functools
import io
import sys
from collections.abc import Callable

from sevens_agents import Policy, fresh_copy, load_policy
from sevens_agents.advice.default_adviser import Adviser, default_adviser
from sevens_agents.interactive.human_seat import HumanSeat
from sevens_cli.terminal.screen import Screen
from sevens_env import SevensError, TableView
from sevens_env.rules.structure import CARDS_PER_SEAT
from sevens_env.views.table_view import seat_name
from sevens_env.words.moves import either, parse_move
from sevens_env.words.phrases import card_count, choice_labels
from sevens_env.words.sentences import Sentence, cards


class Quit(Exception):
    """The person typed `quit`, or the input ended."""


class Dialogue:
    """Prints each hand and asks for decisions."""

    def __init__(self, person: HumanSeat, hints: str | None) -> None:
        self._person, self._hints = person, hints
        self.screen = Screen(person.rules, person.seat)
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")  # A stray byte is only a typo.

    def play(self, hands: int | None, on_hand: Callable[[], None]) -> None:
        """Play `hands` hands, or until quit. `on_hand` is called as soon as each is over."""
        person, screen = self._person, self.screen
        screen.plain(f"You are {seat_name(person.seat)}.")
        self._help()
        while True:
            screen.heading(f"Hand {len(person.hands) + 1:,}" + (f" of {hands:,}" if hands else ""))
            moments = person.deal()
            while not person.hand_is_over:
                screen.tell(moments)
                screen.table(person.view())
                moments = person.play(self._decide(person.view()))
                screen.plain("")
            on_hand()
            screen.tell(moments)
            screen.table(person.view())
            net = person.hands[-1].payoffs[person.seat]
            screen.plain(f"You net {net:+,} on this hand, {person.net_chips:+,} in all.", "bold")
            if len(person.hands) == hands:
                return
            if person.episode_is_over and person.rules.hands > 1:
                stack = person.rules.stack
                screen.plain(f"The match is over. The next starts with {stack:,} each.")
            self._pause()

    def _decide(self, view: TableView) -> list[int]:
        while True:
            self.screen.plain(_question(view), "bold")
            answer = self._read()
            if answer.lower() == "hint":
                self._hint(view)
            elif answer.lower() in ("help", "?"):
                self._help()
            elif answer:
                try:
                    return parse_move(answer, view)
                except SevensError as error:
                    self.screen.plain(f"Try again: {error}.", "yellow")

    def _pause(self) -> None:
        while True:
            self.screen.plain("Press Enter for the next hand, or type quit.")
            if not self._read():
                return

    def _read(self) -> str:
        try:
            answer = input("> ").strip()
        except EOFError:
            raise Quit from None
        if answer.lower() in ("quit", "exit"):
            raise Quit
        return answer

    @property
    def _hinting(self) -> Adviser:
        return default_adviser(self._person.rules) if self._hints is None else Adviser(self._hints)

    @functools.cached_property
    def _adviser(self) -> Policy:
        """It is loaded on first use, since torch is slow to import."""
        return fresh_copy(load_policy(self._hinting.name, self._person.rules))

    def _hint(self, view: TableView) -> None:
        try:
            chances = self._person.hint(self._adviser)
        except (SevensError, OSError) as error:
            self.screen.plain(f"No hint: {error}. --hints names the policy to ask.", "yellow")
            return
        name, why = self._hinting
        self.screen.plain(f"{why} What {name} would choose:".strip())
        labels = choice_labels(view)
        for choice, chance in list(chances.items())[:CARDS_PER_SEAT]:
            names = [labels[action] for action in choice]
            words = cards(names) if view.is_picking else names
            self.screen.say(Sentence(f"{chance:4.0%} ", words, is_detail=True))

    def _help(self) -> None:
        typing = "Type cards like As 10h kd, all at once or a few at a time. "
        is_picked = self._person.rules.hole_cards == self._person.rules.hand_size
        legend = self.screen.legend()
        self.screen.plain(
            f"Marks: {legend}.\n{typing if is_picked else ''}The start of a choice will "
            "do: f for fold. You may also type hint, help or quit.",
            "dim",
        )


def _question(view: TableView) -> str:
    if not view.is_picking:
        return f"You may {'declare ' * (view.phase == 'declaring')}{either(choice_labels(view))}."
    seat = view.viewer or 0
    due = card_count(view.picks_left, more=bool(view.seats[seat].picked))
    if view.phase == "passing":
        return f"Type {due} to pass to {seat_name(view.rules.pass_partners(seat, view.round)[0])}."
    rest = "last stays" if len(view.legal) == view.picks_left + 1 else "rest stay"
    order = "in the order to turn them up" if view.picks_left > 1 else "to turn up"
    return f"Type {due} {order}. The {rest} hidden."
