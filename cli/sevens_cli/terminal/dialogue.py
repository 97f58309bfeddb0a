"""The prompt loop of `sevens play`."""

import io
import sys
from collections.abc import Callable

from sevens_agents.interactive.hints import Hints
from sevens_agents.interactive.session import Session
from sevens_cli.terminal.questions import PickQuestion, WordQuestion, question_for
from sevens_cli.terminal.screen import Screen
from sevens_env import SevensError
from sevens_env.histories import Frame, HandRecord
from sevens_env.views.phrases import seat_name


class Quit(Exception):
    """The person typed `quit`, or the input ended."""


class Dialogue:
    """Prints each hand and asks for decisions."""

    def __init__(self, session: Session, hints: Hints) -> None:
        self._session, self._hints = session, hints
        self.screen = Screen(session.rules, session.seat)
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")  # A stray byte is only a typo.

    def play(self, hands: int | None, save_hand: Callable[[HandRecord], None]) -> None:
        """Play `hands` hands, or until quit. Each goes to `save_hand` as soon as it is over."""
        session, screen = self._session, self.screen
        screen.say(f"You are {seat_name(session.seat)}.")
        self._help()
        while True:
            screen.heading(f"Hand {len(session.hands) + 1:,}" + (f" of {hands:,}" if hands else ""))
            narration = self._deal()
            while not session.hand_is_over:
                screen.say(*narration)
                screen.table(session.view())
                narration = ["", *_sentences(session.play(self._decide(question_for(session))))]
            save_hand(session.hands[-1])
            screen.say(*narration)
            screen.table(session.view())
            net = session.hands[-1].payoffs[session.seat]
            screen.plain(f"You net {net:+,} on this hand, {session.net_chips:+,} in all.", "bold")
            if len(session.hands) == hands:
                return
            if session.episode_is_over and session.rules.hands > 1:
                screen.say(f"The match is over. The next starts with {session.rules.stack:,} each.")
            self._pause()

    def _deal(self) -> list[str]:
        """The table shows the stacks and cards, so the sentence for each seat is left out."""
        narration = _sentences(self._session.deal())
        return [narration[0], *narration[1 + self._session.rules.num_players :]]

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
        try:
            answer = input("> ").strip()
        except EOFError:
            raise Quit from None
        if answer.lower() in ("quit", "exit"):
            raise Quit
        return answer

    def _hint(self, question: PickQuestion | WordQuestion) -> None:
        try:
            chances = self._hints.chances(*self._session.observe(), self._session.observed)
        except (SevensError, OSError) as error:
            self.screen.plain(f"No hint: {error}. --hints names the policy to ask.", "yellow")
            return
        step = "pick next" if isinstance(question, PickQuestion) else "choose"
        self.screen.plain(f"What {self._hints.policy} would {step}:")
        self.screen.say(*(f"  {p:4.0%} {question.choices[a]}" for a, p in chances.items()))

    def _help(self) -> None:
        cards = "Type cards like As 10h kd, all at once or a few at a time. "
        is_picked = self._session.rules.hole_cards == self._session.rules.hand_size
        legend = self.screen.legend()
        self.screen.plain(
            f"Marks: {legend}.\n{cards if is_picked else ''}The start of a choice will "
            "do: f for fold. You may also type hint, help or quit.",
            "dim",
        )


def _sentences(frames: list[Frame]) -> list[str]:
    return [sentence for frame in frames for sentence in frame.sentences]
