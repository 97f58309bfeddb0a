"""The ways in which a seat may have come to a raw observation, in a game with passes."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_env.actions import CALL, FOLD, RAISE
from sevens_env.arrays import Floats
from sevens_env.cards import NUM_CARDS
from sevens_env.engine.state import ALL_WAGERS, Phase
from sevens_env.errors import SevensError
from sevens_env.observation.layout import ObservationLayout
from sevens_env.openspiel.position import TERMINAL
from sevens_env.openspiel.state import SevensState
from sevens_env.worlds.passes import Seen, draw_passes

MAX_ORDERS = 5040


class Past:
    """Read from the observation of a seat that is to act, with the last seat dealing.

    Attributes:
        passed: The cards of each of its passes, lowest first, and then any picks in one under way.
    """

    def __init__(self, game: Any, observation: Floats, seat: int) -> None:
        self._game, self._observation, self._seat = game, observation, seat
        self._fields = fields = ObservationLayout(game.rules).split(observation)
        self._sent, self._received = self._by_pass("sent"), self._by_pass("received")
        picked = fields["picked"] * fields["phase"][Phase.PASSING]
        self.passed = [*self._sent, picked.nonzero()[0].tolist()]

    def orders(
        self, probabilities: Callable[[SevensState], NDArray[np.float64]]
    ) -> dict[tuple[int, ...], float]:
        """The chance of each order of the cards that it passed, given all that it has done since.

        A hand that fits the observation is played in each order, and `probabilities` is asked at
        the seat's own decisions.
        """
        if not any(self.passed):
            return {(): 1.0}
        if (count := math.prod(math.factorial(len(each)) for each in self.passed)) > MAX_ORDERS:
            raise SevensError(
                f"these passes can be picked in {count:,} orders, and the limit is {MAX_ORDERS:,}"
            )
        start, picks = self._dealt()
        paths, reaches = [(start, 1.0)], {}
        while paths:
            state, reach = paths.pop()
            while (actor := state.current_player()) not in (self._seat, TERMINAL):
                state.apply_action(self._moves(state, picks[actor])[0])
            if state.is_terminal():
                continue
            known = state.knowledge(self._seat)
            if np.array_equal(known.observation, self._observation):
                reaches[known.picks[: sum(map(len, self.passed))]] = reach
                continue
            chances = probabilities(state)
            moves = self._moves(state, picks[actor])
            paths += [(state.child(move), reach * chances[move]) for move in moves]
        if not reaches:
            raise SevensError(f"no hand of {self._game} gives this observation to the seat to act")
        # If it would never have played like this, no order is likelier than another.
        total = sum(reaches.values())
        return {order: each / total if total else 1 / count for order, each in reaches.items()}

    def _cards(self, codes: Floats) -> list[int]:
        return [round(code * NUM_CARDS) - 1 for code in codes.tolist() if code]

    def _by_pass(self, name: str) -> list[list[int]]:
        cards = iter(self._cards(self._fields[name]))
        passes = (list(itertools.islice(cards, size)) for size, _ in self._game.rules.passes)
        return list(filter(None, passes))

    def _of(self, seat: int, name: str) -> Any:
        return self._fields[name][(seat - self._seat) % self._game.rules.num_players]

    def _dealt(self) -> tuple[SevensState, list[list[list[int]]]]:
        """A deal that fits, and by seat its picks in each pass and in the ordering."""
        rules = self._game.rules
        seats = range(rules.num_players)
        known = [self._cards(self._of(seat, "seat_cards")) for seat in seats]
        held = self._fields["hand"].nonzero()[0].tolist()
        known[self._seat] += [card for card in held if card not in known[self._seat]]
        seen = Seen(self._seat, known, self._sent, self._received)
        deals, passed, hands = draw_passes(rules, seen, 1, np.random.default_rng(0))
        picks = [[each[0, seat].tolist() for each in (*passed, hands)] for seat in seats]
        state: SevensState = self._game.new_initial_state()
        for outcome in (seats[-1], *np.sort(deals[0]).flat):
            state.apply_action(outcome)
        return state, picks

    def _moves(self, state: SevensState, picks: list[list[int]]) -> list[int]:
        """What the seat to act may have done here."""
        table, actor = state.position.records[0], state.current_player()
        legal, round_ = state.legal_actions(), table["round"]
        if table["phase"] == Phase.PASSING:
            cards = (self.passed if actor == self._seat else picks)[round_]
            return [card for card in cards if card in legal]
        if table["phase"] == Phase.ORDERING:
            return [card for card in picks[-1] if card in legal][:1]
        if table["phase"] == Phase.DECLARING:
            return legal[:1]
        wagers = round(float(self._of(actor, "seat_wagers")[round_]) * ALL_WAGERS)
        if RAISE in legal and wagers & ALL_WAGERS >> int(table["num_wagers"]) + 1:
            return [RAISE]
        paid = round(float(self._of(actor, "seat_bets")[round_]) * self._game.rules.largest_bet)
        pays_more = paid > table["seats"][actor]["bets"][round_]
        return [FOLD if FOLD in legal and not pays_more else CALL]
