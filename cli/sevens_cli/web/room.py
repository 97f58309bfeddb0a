"""All that the server keeps: the evening in progress, and the hands that can be replayed."""

import logging
import secrets
from collections.abc import Callable, Sequence

import numpy as np

from sevens_agents.advice import decisions_of
from sevens_cli.web.evening import Evening, NamedHand
from sevens_cli.web.lobby import Lobby
from sevens_cli.web.scenes import Json, Scenes
from sevens_env import SevensError, TableView, action_name
from sevens_env.errors import whole_number
from sevens_env.histories import HandRecord
from sevens_env.histories.playback import replay_events
from sevens_env.views.table_view import in_money


class OutOfDate(SevensError):
    """The request was for a table or a file that has since moved on."""


class Room:
    """One person's room. A request that changes the table must name the `turn` that it answers.

    Not thread-safe: the caller takes a lock.
    """

    def __init__(
        self, lobby: Lobby, seed: int | None, save: Callable[[HandRecord], None] | None = None
    ) -> None:
        self.lobby, self._save = lobby, save
        self._seeds = np.random.default_rng(seed)
        self._evening: Evening | None = None
        # Random, so that a tab left open from an earlier server is out of date too.
        self._turn, self._played_id, self._opened_id = _new_id(), _new_id(), _new_id()
        self.played: list[NamedHand] = []
        self._opened: list[NamedHand] = []

    def state(self, frames: Sequence[Json] = ()) -> Json:
        return {
            "turn": self._turn,
            "table": self._evening and self._evening.state(),
            "frames": frames,
            "last_hand": f"{self._played_id}/{len(self.played)}" if self.played else None,
        }

    def sit(self, turn: str, game: str, opponents: Sequence[int]) -> Json:
        """Start an evening. The finished hands of earlier ones are kept."""
        self._require_turn(turn)
        table = self.lobby.table(game, opponents)
        _warm_up(Evening(*table, seed=0, keep=lambda _: None))
        evening = Evening(*table, seed=int(self._seeds.integers(2**63)), keep=self._keep)
        frames = evening.deal()
        self._evening = evening
        return self._moved_on(frames)

    def deal(self, turn: str) -> Json:
        return self._moved_on(self.evening(turn).deal())

    def play(self, turn: str, actions: Sequence[str]) -> Json:
        return self._moved_on(self.evening(turn).play(actions))

    def evening(self, turn: str) -> Evening:
        self._require_turn(turn)
        if self._evening is None:
            raise SevensError("there is no table yet: choose a game first")
        return self._evening

    def open(self, records: Sequence[HandRecord]) -> Json:
        """List a file's hands, in place of those of the last one that was opened."""
        self._opened_id = _new_id()
        self._opened = [
            NamedHand(record, [f"Player {seat}" for seat in range(record.rules.num_players)])
            for record in records
        ]
        return self.hands()

    def hands(self) -> Json:
        return {
            "played": _listing(self._played_id, self.played),
            "opened": _listing(self._opened_id, self._opened),
        }

    def hand(self, source: str, number: int) -> NamedHand:
        hands = {self._played_id: self.played, self._opened_id: self._opened}.get(source)
        if not hands:
            raise OutOfDate("that hand is no longer open")
        return hands[whole_number("the hand", number, 1, len(hands)) - 1]

    def _keep(self, hand: NamedHand) -> None:
        self.played.append(hand)
        if self._save:
            try:
                self._save(hand.record)
            except OSError as error:  # The hand has been played, and can still be downloaded.
                logging.getLogger(__name__).warning("A hand could not be saved: %s", error)

    def _require_turn(self, turn: str) -> None:
        if turn != self._turn:
            raise OutOfDate("the table had already moved on, perhaps in another tab")

    def _moved_on(self, frames: Sequence[Json]) -> Json:
        self._turn = _new_id()
        return self.state(frames)


def replay_of(hand: NamedHand, seat: int, all_open: bool) -> Json:
    """A finished hand frame by frame, from one seat, and the frame of each of its decisions."""
    seat = whole_number("the seat", seat, 0, len(hand.names) - 1)
    frames = replay_events(hand.record, None if all_open else seat)
    scenes = Scenes(hand.names, seat)
    moments = [_moment(frame.view) for frame in frames]
    return {
        "names": hand.names,
        "frames": list(map(scenes.frame, frames)),
        "decisions": [moments.index(_moment(view)) for view, _ in decisions_of(hand.record, seat)],
    }


def _moment(view: TableView) -> tuple[str, int, int]:
    """A key for a point in the hand, which is the same in every seat's view."""
    return view.phase, view.round, len(view.actions)


def _warm_up(evening: Evening) -> None:
    """Play a hand that nobody sees, so that no move of the person's waits for the compiler."""
    evening.deal()
    while decision := evening.state()["decision"]:
        legal = list(map(action_name, evening.person.view().legal))
        evening.play(["call"] if "call" in legal else legal[: decision["picks"] or 1])


def _listing(source: str, hands: Sequence[NamedHand]) -> list[Json]:
    return [
        {
            "id": f"{source}/{number}",
            "number": number,
            "title": hand.rules.title,
            "net": f"{in_money(hand.payoffs[0], hand.decimals):+,}",
        }
        for number, (hand, *_) in enumerate(hands, 1)
    ]


def _new_id() -> str:
    return secrets.token_hex(8)
