"""The adaptive player."""

import copy
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from sevens_agents.adaptive.beliefs import Beliefs, Chances
from sevens_agents.adaptive.repertoire import Repertoire
from sevens_agents.batch_checks import CheckedPolicy, CompiledForm, Kernel
from sevens_agents.memory import Places, SeatMemory
from sevens_agents.sampling import sample_columns
from sevens_env import NUM_ACTIONS, Phase, Rules, SevensError, game_rules
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.observation.checks import by_table_size
from sevens_env.observation.fields import PHASE
from sevens_env.rules.structure import MAX_SEATS

_suits = functools.lru_cache(maxsize=64)(Repertoire.suits)


class AdaptivePolicy(CheckedPolicy):
    """Reads each finished hand, and plays the network that suits what it believes of its rivals.

    It is a `PolicyWithMemory`, and all that it learns is from its own seat's observations. Under
    rules that the repertoire was not made for, it always plays the first network. A finished hand
    that is given to `act`, as in a PettingZoo loop, counts as it would in `end_hands`.

    Args:
        repertoire: Its networks.
        rules: The `Rules` that it plays under, or a game's name.
    """

    has_memory = keeps_seats_apart = True

    def __init__(self, repertoire: Repertoire, rules: str | Rules) -> None:
        super().__init__(rules := game_rules(rules))
        self.repertoire, self.game = repertoire, repertoire.rules.game
        if self.game != rules.game:
            raise SevensError(f"this player is made for {self.game}, not {rules.game}")
        kinds = len(repertoire.kinds)
        state = [("player", int), ("rivals", int), ("alike", float, kinds)]
        self._memory = SeatMemory(np.dtype([*state, ("mixed", float, (MAX_SEATS, kinds))]))

    def __deepcopy__(self, memo: object) -> "AdaptivePolicy":
        twin = copy.copy(self)  # The repertoire never changes.
        twin._memory = copy.deepcopy(self._memory)
        return twin

    def _with_new_states(self) -> "AdaptivePolicy":
        twin = copy.copy(self)
        twin._memory = SeatMemory(self._memory.states.dtype)
        return twin

    def with_rules(self, rules: Rules) -> "AdaptivePolicy":
        return AdaptivePolicy(self.repertoire, rules)

    def locate(self, tables: Ints, seats: Ints) -> None:
        self._memory.locate(tables, seats)

    def end_hands(self, observation: Floats) -> None:
        waits = np.ones((len(observation), NUM_ACTIONS), np.int8)
        rows, _ = self._checked(observation, waits)
        self._read(self._memory.take_places(len(rows)), rows)

    def end_episodes(self, tables: Ints) -> None:
        self._memory.forget(tables)

    def beliefs(self, table: int, seat: int) -> dict[str, float]:
        """For each kind of player: the share of a seat's rivals that it expects to be of it."""
        self.locate(np.array([table]), np.array([seat]))
        places = self._memory.take_places(1)
        rivals = max(self._memory.states[places]["rivals"][0], 1)
        shares = self._beliefs(places, rivals).shares[0].tolist()
        return dict(zip(self.repertoire.kinds, shares, strict=True))

    def compiled_form(self, rules: Rules) -> CompiledForm:
        if rules != self.rules:
            return CompiledForm()
        parts = [CompiledForm(Kernel.NETWORK, p.network, p.words) for p in self.repertoire.players]
        return CompiledForm(parts=parts, part_for=self._players_at)

    def _players_at(self, tables: Ints, seats: Ints) -> Ints:
        self.locate(tables, seats)
        return np.asarray(self._memory.states["player"][self._memory.take_places(len(tables))])

    def probabilities(self, observation: Floats, action_mask: Masks) -> Floats:
        """The probability of each action, with shape (rows, 59). It takes a batch as `act` does."""
        rows, masks = self._checked(observation, action_mask)
        chances = self._chances(rows, masks)
        if not (chances.sum(axis=1, where=masks != 0) > 0.5).all():
            raise SevensError("a row has no legal action, or an observation that no table gives")
        return chances

    def _as_seated(self, rows: Floats, masks: Masks, call: Callable[..., Any]) -> Any:
        return call(self, rows, masks)  # One `locate` serves the rows of every table size.

    def _choose(self, rows: Floats, masks: Masks, rng: np.random.Generator) -> Ints:
        return sample_columns(self._chances(rows, masks), rng)

    def _chances(self, rows: Floats, masks: Masks) -> Floats:
        tables, seats = self._memory.take_places(len(rows))
        if (is_over := rows[:, PHASE + Phase.OVER] != 0).any():
            self._read((tables[is_over], seats[is_over]), rows[is_over])
        chosen = self._memory.states["player"][tables, seats]
        result = np.zeros((len(rows), NUM_ACTIONS + 1), np.float32)  # -1 is a spare column.
        for rules, of_size in by_table_size(rows, self.rules):
            numbers = np.arange(len(rows))[of_size]
            players = chosen[numbers] * _suits(self.repertoire, rules)
            for player in np.unique(players).tolist():
                own, network = numbers[players == player], self.repertoire.players[player]
                actions, chances, _ = network.estimates(rows[own], masks[own], rules)
                result[own[:, None], actions] = chances
        return result[:, :NUM_ACTIONS]

    def _read(self, places: Places, rows: Floats) -> None:
        for rules, which in by_table_size(rows, self.rules):
            if _suits(self.repertoire, rules):
                likelihoods = self.repertoire.likelihoods(rows[which], rules)
                self._update((places[0][which], places[1][which]), likelihoods)

    def _update(self, places: Places, likelihoods: Chances) -> None:
        states, rivals = self._memory.states, likelihoods.shape[1]
        beliefs = self._beliefs(places, rivals).after(likelihoods)
        states["player"][places] = self.repertoire.best_players(beliefs.shares)
        states["rivals"][places], states["alike"][places] = rivals, beliefs.alike
        states["mixed"][*places, :rivals] = beliefs.mixed

    def _beliefs(self, places: Places, rivals: int) -> Beliefs:
        """When a rival has left, the others' places have changed, and only the whole is kept."""
        kept = self._memory.states[places]
        first = Beliefs.at_first(len(kept), rivals, len(self.repertoire.kinds))
        return Beliefs(
            np.where(kept["rivals"][:, None] > 0, kept["alike"], first.alike),
            np.where(
                kept["rivals"][:, None, None] == rivals, kept["mixed"][:, :rivals], first.mixed
            ),
        )
