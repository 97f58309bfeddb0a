"""All that the server keeps: the evening in progress, and the hands that can be replayed."""

import logging
import secrets
from collections.abc import Mapping, Sequence

import numpy as np

from sevens_agents.advice import decisions_of
from sevens_cli.web.evening import Evening
from sevens_cli.web.lobby import Lobby, recorded_name
from sevens_cli.web.scenes import Json, Scenes, help_page, seat_names
from sevens_env import SevensError, TableView, action_name
from sevens_env.errors import whole_number
from sevens_env.histories import HandRecord
from sevens_env.histories.hand_log import HandLog
from sevens_env.histories.playback import replay_events
from sevens_env.views.table_view import in_money


class OutOfDate(SevensError):
    """The request was for a table or a file that has since moved on."""


class Room:
    """One person's room. A request that changes the table must name the `turn` that it answers.

    Not thread-safe: the caller takes a lock.
    """

    def __init__(self, lobby: Lobby, seed: int | None, log: HandLog) -> None:
        self.lobby, self._log = lobby, log
        self._unsaved: str | None = None
        self._answered: str | None = None
        self._seeds = np.random.default_rng(seed)
        self._evening: Evening | None = None
        # Random, so that a tab left open from an earlier server is out of date too.
        self._turn, self._played_id, self._opened_id = _new_id(), _new_id(), _new_id()
        self.played: list[HandRecord] = []
        self._opened: Mapping[int, HandRecord] = {}

    def state(self, frames: Sequence[Json] = ()) -> Json:
        table = self._evening.state() if self._evening else None
        return {
            "server": self._played_id,
            "turn": self._turn,
            "answered": self._answered,  # For a page whose reply was lost.
            "unsaved": self._unsaved,
            "table": table and table | {"hand": len(self.played) + bool(table["decision"])},
            "frames": frames,
            "last_hand": f"{self._played_id}/{len(self.played)}" if self.played else None,
        }

    def sit(self, turn: str, game: str, opponents: Sequence[str]) -> Json:
        """Start an evening. The finished hands of earlier ones are kept."""
        if (
            self._evening
        ):  # Otherwise there is nothing to lose, even to a tab from before a restart.
            self._require_turn(turn)
        table = self.lobby.table(game, opponents)
        _warm_up(Evening(*table, seed=0, keep=lambda _: None))
        evening = Evening(*table, seed=int(self._seeds.integers(2**63)), keep=self._keep)
        frames = evening.deal()
        self._evening = evening
        return self._moved_on(turn, frames)

    def deal(self, turn: str) -> Json:
        return self._moved_on(turn, self.evening(turn).deal())

    def play(self, turn: str, actions: Sequence[str]) -> Json:
        return self._moved_on(turn, self.evening(turn).play(actions))

    def evening(self, turn: str) -> Evening:
        self._require_turn(turn)
        if self._evening is None:
            raise SevensError("there is no table yet: choose a game first")
        return self._evening

    def open(self, records: Mapping[int, HandRecord]) -> Json:
        """List a file's hands by number, in place of those of the last one that was opened."""
        self._opened_id, self._opened = _new_id(), records
        return self.hands()

    def hands(self) -> Json:
        return {
            "played": _listing(self._played_id, dict(enumerate(self.played, 1))),
            "opened": _listing(self._opened_id, self._opened),
            "saved": recorded_name(self._log.summary()) if self.played else None,
        }

    def hand(self, source: str, number: int) -> HandRecord:
        played = dict(enumerate(self.played, 1))
        hands = {self._played_id: played, self._opened_id: self._opened}.get(source, {})
        if number not in hands:
            raise OutOfDate("that hand is no longer open")
        return hands[number]

    def _keep(self, hand: HandRecord) -> None:
        self.played.append(hand)
        try:
            self._log.add(hand)
            self._unsaved = None
        except (OSError, SevensError) as error:  # It has been played, and can be downloaded.
            self._unsaved = f"A hand could not be saved: {error}"
            logging.getLogger(__name__).warning(self._unsaved)

    def _require_turn(self, turn: str) -> None:
        if turn != self._turn:
            raise OutOfDate("the table had already moved on, perhaps in another tab")

    def _moved_on(self, turn: str, frames: Sequence[Json]) -> Json:
        self._answered, self._turn = turn, _new_id()
        return self.state(frames)


def replay_of(hand: HandRecord, seat: int | None, all_open: bool) -> Json:
    """A finished hand frame by frame, and the frame of each decision of a seat or the person."""
    names = seat_names(hand)
    seat = whole_number("the seat", _person(hand) or 0 if seat is None else seat, 0, len(names) - 1)
    frames = replay_events(hand, None if all_open else seat)
    moments = [_moment(frame.view) for frame in frames]
    return {
        "names": names,
        "seat": seat,
        "help": help_page(hand.rules),
        "frames": list(map(Scenes(names, seat).frame, frames)),
        "decisions": [moments.index(_moment(view)) for view, _ in decisions_of(hand, seat)],
    }


def _person(hand: HandRecord) -> int | None:
    """The seat of the one person who played among policies."""
    return hand.policies.index("") if hand.policies.count("") == 1 else None


def _moment(view: TableView) -> tuple[str, int, int]:
    """A key for a point in the hand, which is the same in every seat's view."""
    return view.phase, view.round, len(view.actions)


def _warm_up(evening: Evening) -> None:
    """Play a hand that nobody sees, so that no move of the person's waits for the compiler."""
    evening.deal()
    while decision := evening.state()["decision"]:
        legal = list(map(action_name, evening.person.view().legal))
        evening.play(["call"] if "call" in legal else legal[: decision["picks"] or 1])


def _listing(source: str, hands: Mapping[int, HandRecord]) -> list[Json]:
    return [
        {
            "id": f"{source}/{number}",
            "number": number,
            "title": hand.rules.title,
            "net": None
            if (seat := _person(hand)) is None
            else f"{in_money(hand.payoffs[seat], hand.decimals):+,}",
        }
        for number, hand in hands.items()
    ]


def _new_id() -> str:
    return secrets.token_hex(8)
