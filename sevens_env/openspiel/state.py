"""The states of a game: a whole hand, and one seat's decision with nothing hidden in it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel

from sevens_env.actions import LOW, action_name
from sevens_env.arrays import Floats, Masks
from sevens_env.cards import NO_CARD, NUM_CARDS, card_name
from sevens_env.engine.state import Phase
from sevens_env.errors import SevensError, whole_number
from sevens_env.openspiel.observer import Knowledge
from sevens_env.openspiel.position import CHANCE, SHARED, TERMINAL, Position
from sevens_env.rules.structure import Declaration
from sevens_env.runtime.states import TableStates
from sevens_env.views.table_view import table_view
from sevens_env.worlds import draw_worlds


class SevensState(pyspiel.State):  # type: ignore[misc]
    """A hand. Player `n` is seat `n`, and actions are those of every Sevens environment.

    Chance names the dealer's seat, and then each card by its number. Where seats decide at once
    they take turns from the dealer's left, and none sees what the others chose.
    """

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self.position: Position = game.start  # The only attribute: a clone copies each.

    def __reduce__(self) -> tuple[Any, ...]:
        return _replayed, (self.get_game(), self.history())

    def __str__(self) -> str:
        """Every move so far, hidden or not."""
        moves = [(each.player, each.action) for each in self.full_history()]
        words = [f"p{action} deals" for _, action in moves[:1]]
        for player, action in moves[1:]:
            words.append(f"p{player}:" * (player != CHANCE) + action_name(action))
        return " ".join(words)

    def current_player(self) -> int:
        return self.position.player

    def is_terminal(self) -> bool:
        return self.position.player == TERMINAL

    def is_chance_node(self) -> bool:
        return self.position.player == CHANCE

    def legal_actions(self, player: int | None = None) -> list[int]:
        """As OpenSpiel's own, which would call back into Python five times."""
        if player is None:
            return list(self.position.legal)
        return list(super().legal_actions(player))

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.position.chance_outcomes() if self.is_chance_node() else []

    def returns(self) -> list[float]:
        """Each seat's net chips, once the hand is over."""
        return self.position.payoffs()

    def _legal_actions(self, player: int) -> tuple[int, ...]:
        return self.position.legal

    def _apply_action(self, action: int) -> None:
        self.position = self.position.after(action)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != CHANCE:
            return action_name(action)
        return f"deal {card_name(action)}" if self.position.data else f"p{action} deals"

    def observe(self, player: int) -> tuple[Floats, Masks]:
        """A seat's raw observation and action mask, as a Sevens policy takes them."""
        if not 0 <= player < self.position.rules.num_players:
            whole_number("player", player, 0, self.position.rules.num_players - 1)
        return self.position.observe(player)

    def knowledge(self, player: int) -> Knowledge:
        picks = tuple(card for seat, card in self.position.picks if seat == player)
        return Knowledge(self.observe(player)[0], picks, self.position.all_in_raiser)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SevensState":
        """A hand that `player` cannot tell from this one, with a history that leads to it.

        It is drawn as by `sample_worlds`. A rival that has already chosen in private chooses again
        at random. `sampler` gives a number from 0 to 1, which seeds the draw.
        """
        rules = self.position.rules
        if self.current_player() < 0:
            raise SevensError("a state can be resampled only when a seat is to act")
        player = whole_number("player", player, 0, rules.num_players - 1)
        rng = np.random.default_rng(int(sampler() * 2**53))
        view = table_view(self.position.records[0], rules, player)
        world = TableStates(rules, draw_worlds(rules, view, player, 1, rng))
        deal, picks = world.dealt[0, :, : rules.hand_size], _finished_picks(world, rng)
        if rules.reveal_rounds:
            deal.sort()

        state: SevensState = self.get_game().new_initial_state()
        for move in self.full_history():
            seat, action, now = move.player, move.action, state.position
            is_private = action < NUM_CARDS or (
                action >= LOW and rules.declaration == Declaration.BLIND
            )
            if now.due:
                holder, place = now.due[len(now.drawn)]
                action = action if holder == SHARED else deal[holder, place]
            elif seat not in (player, CHANCE) and is_private:
                action = picks[seat].pop(0) if picks[seat] else rng.choice(now.legal)
            state.apply_action(action)
        return state


class Decision(pyspiel.State):  # type: ignore[misc]
    """All that the seat to act knows, as a state that a policy can read but not play on."""

    def __init__(self, game: Any, player: int, known: Knowledge, legal: list[int]) -> None:
        super().__init__(game)
        self._player, self._known, self._legal = player, known, legal

    def __str__(self) -> str:
        return str(self.information_state_string())

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return False

    def _legal_actions(self, player: int) -> list[int]:
        return self._legal

    def _action_to_string(self, player: int, action: int) -> str:
        return action_name(action)

    def knowledge(self, player: int) -> Knowledge:
        return self._known if player == self._player else self._refuse()

    def _refuse(self, *arguments: Any) -> Any:
        raise SevensError(
            "at a Sevens table an OpenSpiel policy may read only its own information state, "
            "observation and legal actions: it cannot search, or read the history"
        )

    _apply_action = child = clone = resample_from_infostate = _refuse
    history = history_str = full_history = _refuse


def _finished_picks(world: TableStates, rng: np.random.Generator) -> list[list[int]]:
    """By seat: its picks in the passes and the ordering that are over, in a likely order."""
    rules, picks = world.rules, world.sent[0]
    if not rules.reveal_rounds:
        return [[] for _ in picks]
    ends = np.cumsum([size for size, _ in rules.passes], dtype=np.int64)
    parts = [rng.permuted(part, axis=1) for part in np.split(picks, ends, axis=1)[:-1]]
    if world.phase[0] > Phase.ORDERING:
        parts.append(world.cards[0, :, : rules.reveal_rounds])
    by_seat = np.hstack([picks[:, :0], *parts]).tolist()
    return [[card for card in cards if card != NO_CARD] for cards in by_seat]


def _replayed(game: Any, history: list[int]) -> SevensState:
    state: SevensState = game.new_initial_state()
    for action in history:
        state.apply_action(action)
    return state
