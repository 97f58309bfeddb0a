"""The exchange with the person at the table."""

import io
import sys
from collections.abc import Callable

from sevens_agents.interactive.hints import Hints
from sevens_agents.interactive.session import Session
from sevens_cli.terminal.questions import PickQuestion, WordQuestion, question_for
from sevens_cli.terminal.screen import Screen
from sevens_env import SevensError
from sevens_env.histories import HandRecord
from sevens_env.views.phrases import seat_name


class Dialogue:
    """`quit` raises `EOFError`, as the end of input does."""

    def __init__(self, sitting: Session, hints: Hints) -> None:
        self._sitting, self._hints = sitting, hints
        self.screen = Screen(sitting.rules, sitting.seat)
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")  # A stray byte is only a typo.

    def play(self, hands: int | None, keep: Callable[[HandRecord], None]) -> None:
        """Play so many hands, or without end. Each goes to `keep` as soon as it is over."""
        sitting, screen = self._sitting, self.screen
        screen.say(f"You are {seat_name(sitting.seat)}.")
        self._help()
        while True:
            screen.heading(f"Hand {len(sitting.hands) + 1:,}" + (f" of {hands:,}" if hands else ""))
            news = self._deal()
            while not sitting.hand_is_over:
                screen.say(*news)
                screen.table(sitting.view())
                news = ["", *sitting.play(self._decide(question_for(sitting)))]
            keep(sitting.hands[-1])
            screen.say(*news)
            screen.table(sitting.view())
            net = sitting.hands[-1].payoffs[sitting.seat]
            screen.plain(f"You net {net:+,} on this hand, {sitting.net_chips:+,} in all.", "bold")
            if len(sitting.hands) == hands:
                return
            if sitting.episode_is_over and sitting.rules.hands > 1:
                screen.say(f"The match is over. The next starts with {sitting.rules.stack:,} each.")
            self._pause()

    def _deal(self) -> list[str]:
        """The table shows the stacks and cards, so the sentence for each seat is left out."""
        news = self._sitting.deal()
        return [news[0], *news[1 + self._sitting.rules.num_players :]]

    def _decide(self, question: PickQuestion | WordQuestion) -> list[int]:
        while True:
            self.screen.plain(question.text, "bold")
            answer = self._read()
            if answer.lower() == "hint":
                self._hint(question)
            elif answer.lower() in ("help", "?"):
                self._help()
            elif answer:
                try:
                    return question.actions(answer)
                except SevensError as error:
                    self.screen.plain(f"Try again: {error}.", "yellow")

    def _pause(self) -> None:
        while True:
            self.screen.say("Press Enter for the next hand, or type quit.")
            if not self._read():
                return

    def _read(self) -> str:
        answer = input("> ").strip()
        if answer.lower() in ("quit", "exit"):
            raise EOFError
        return answer

    def _hint(self, question: PickQuestion | WordQuestion) -> None:
        try:
            chances = self._hints.chances(*self._sitting.observe())
        except (SevensError, OSError) as error:
            self.screen.plain(f"No hint: {error}. --hints names the policy to ask.", "yellow")
            return
        step = "pick next" if isinstance(question, PickQuestion) else "choose"
        self.screen.plain(f"What {self._hints.policy} would {step}:")
        self.screen.say(*(f"  {p:4.0%} {question.choices[a]}" for a, p in chances.items()))

    def _help(self) -> None:
        cards = "Type cards like As 10h kd, all at once or a few at a time. "
        is_picked = self._sitting.rules.hole_cards == self._sitting.rules.hand_size
        self.screen.plain(
            f"Marks: {self.screen.key()}.\n{cards if is_picked else ''}The start of a choice will "
            "do: f for fold. You may also type hint, help or quit.",
            "dim",
        )
