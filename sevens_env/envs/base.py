"""What the AEC and the Parallel environment have in common."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sevens_env.actions import NUM_ACTIONS
from sevens_env.errors import SevensError, one_of, scale_factor
from sevens_env.observation.features import Encoder
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rendering.modes import Renders
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import Rules
from sevens_env.runtime.illegal_actions import IllegalActionRule
from sevens_env.runtime.locks import TurnLock
from sevens_env.runtime.table import Observation, Table
from sevens_env.views.hand_record import HandRecord
from sevens_env.views.table_view import TableView, seat_name

NO_EPISODE = "no episode is in progress: call reset() first"


class MultiAgentTable(Renders):
    """A table whose seats are PettingZoo agents. Python threads that share one take turns."""

    def __init__(
        self,
        game: str | Rules = "passing",
        *,
        render_mode: str | None = None,
        on_illegal: str = "raise",
        reward_scale: float = 1.0,
        observation: str = "raw",
        **options: object,
    ) -> None:
        self._rules = game_rules(game, **options)
        self.reward_scale = scale_factor("reward_scale", reward_scale)
        self._illegal = IllegalActionRule(on_illegal)
        self._table: Table | None = None
        self._lock = TurnLock()
        self._np_random: np.random.Generator | int | None = None  # A seed, until it is needed.

        self._encoder = Encoder(self.rules, observation)
        layout = self._encoder.layout
        name = f"{self.rules.game}_v{layout.version}"
        self._start_rendering(render_mode, name=name, is_parallelizable=False)
        self.possible_agents = list(map(seat_name, range(self.rules.num_players)))
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces: dict[str, gymnasium.Space[Any]] = {
            agent: layout.observation_space() for agent in self.possible_agents
        }
        self.action_spaces: dict[str, gymnasium.Space[Any]] = {
            agent: spaces.Discrete(NUM_ACTIONS) for agent in self.possible_agents
        }
        self.state_space = ObservationLayout(self.rules).vector_space(with_hidden=True)

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def np_random(self) -> np.random.Generator:
        """A generator for wrappers, seeded by `reset`. The deals do not draw from it."""
        self._np_random = np.random.default_rng(self._np_random)
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random = generator

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[self.possible_agents[self._seat_of(agent)]]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[self.possible_agents[self._seat_of(agent)]]

    def state(self) -> NDArray[np.float32]:
        """Seat 0's raw observation, then every seat's hidden cards. For critics only."""
        with self._lock:
            return self._dealt_table().state()

    def view(self, agent: str | None = None) -> TableView:
        """The table as plain values: as `agent` sees it, or with all cards open."""
        with self._lock:
            return self._dealt_table().view(None if agent is None else self._seat_of(agent))

    def hand_records(self) -> list[HandRecord]:
        """The episode's finished hands, with all cards open: see `sevens_env.histories`."""
        with self._lock:
            return self._dealt_table().hand_records()

    def close(self) -> None:
        self._renderer.close()

    def _start_episode(self, seed: int | None, options: Mapping[str, Any] | None) -> Table:
        if self._table is None:
            self._table = Table(self.rules, seed, options)
        else:
            self._table.reset(seed, options)
        if seed is not None:
            self._np_random = int(seed)
        self.agents = self.possible_agents.copy()
        return self._table

    def _encoded(self, seen: Observation) -> Observation:
        if not self._encoder.is_raw:
            rows, masks = seen["observation"][None], seen["action_mask"][None]
            seen["observation"] = self._encoder.encode(rows, masks)[0]
        return seen

    def _dealt_table(self) -> Table:
        if self._table is None:
            raise SevensError("no hand has been dealt: call reset() first")
        return self._table

    def _seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            one_of("agent", agent, self._seats)
        return self._seats[agent]
