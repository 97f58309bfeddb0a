"""The PettingZoo AEC environment."""

from collections.abc import Iterator
from typing import Any

from pettingzoo import AECEnv

from sevens_env.actions import WAIT
from sevens_env.engine.state import NOBODY
from sevens_env.envs.base import NO_EPISODE, MultiAgentTable
from sevens_env.errors import IllegalActionError, SevensError, brief
from sevens_env.runtime.illegal_actions import as_action
from sevens_env.runtime.table import Observation, Table


class SevensEnv(MultiAgentTable, AECEnv[str, Observation, Any]):  # type: ignore[misc]
    """One seat acts at a time. Private decisions go round from the dealer's left.

    It needs no wrapper: it checks call order and actions itself.

    Args:
        game: A game's name, or rules from `game_rules`.
        render_mode: None, "ansi", "rgb_array" or "human". It shows the selected agent's view.
        on_illegal: "raise", or "substitute" to play a passive action and set `info["illegal"]`.
        reward_scale: Rewards are net chips times this.
        observation: "raw", or "features" for the encoding that a plain network learns from.
        **options: The game's rule options, such as `num_players`, `ante` or `hands`.
    """

    _num_moves = 0  # Steps and resets.

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal. `options` may set `cards`, `shared`, `dealer` and `stacks` for the first hand."""
        with self._lock:
            table = self._start_episode(seed, options)
            self.rewards = dict.fromkeys(self.agents, 0.0)
            self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
            self.terminations = dict.fromkeys(self.agents, False)
            self.truncations = dict.fromkeys(self.agents, False)
            self.infos = {agent: {"illegal": 0} for agent in self.agents}
            self._has_rewards = False
            self._num_moves += 1
            self._select_next(table)

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        self._dealt_table()
        last_turn = -1
        while self.agents and max_iter > 0:
            if last_turn == self._num_moves:
                raise SevensError(
                    f"{self.agent_selection} has not acted: call step() in every turn of "
                    "agent_iter(), with None for an agent that is done"
                )
            last_turn, max_iter = self._num_moves, max_iter - 1
            yield self.agent_selection

    def observe(self, agent: str) -> Observation:
        table, seat = self._dealt_table(), self._seat_of(agent)
        observation, _ = table.observe(seat)
        if seat != table.actor:  # Even where all decide at once, here it must wait its turn.
            observation["action_mask"][:] = 0
            observation["action_mask"][WAIT] = 1
        return self._encoded(observation)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise SevensError(NO_EPISODE)
        return super().last(observe)  # type: ignore[no-any-return]

    def step(self, action: Any) -> None:
        with self._lock:
            if (table := self._table) is None or not self.agents:
                raise SevensError(NO_EPISODE)
            agent = self.agent_selection
            if self.terminations[agent] or self.truncations[agent] or table.actor == NOBODY:
                if action is not None:
                    raise IllegalActionError(
                        f"the episode is over, so {agent} must step None, not {brief(action)}"
                    )
                self._dismiss(agent)
                return

            action = as_action(action, agent)
            is_illegal = not table.legal >> action & 1
            if is_illegal:
                action = self._illegal.replacement(action, table.legal, agent)
            if is_illegal != self.infos[agent]["illegal"]:
                self.infos[agent] = {"illegal": int(is_illegal)}
            self._cumulative_rewards[agent] = 0.0
            if self._has_rewards:
                self.rewards = dict.fromkeys(self.agents, 0.0)
                self._has_rewards = False
            table.play(table.actor, action)
            self._num_moves += 1
            self._select_next(table)

    def render(self) -> Any:
        self._dealt_table()
        return self._renderer.render(self.view(self.agent_selection))

    def _dismiss(self, agent: str) -> None:
        """Remove a finished agent. It replaces `_was_dead_step`, since all agents end together."""
        if not self.terminations[agent]:  # A wrapper truncated it, and the rest cannot play on.
            self.truncations = dict.fromkeys(self.agents, True)
        del self.terminations[agent], self.truncations[agent], self.infos[agent]
        del self._cumulative_rewards[agent]
        self.agents.remove(agent)
        self._num_moves += 1
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self.agent_selection = self.agents[0] if self.agents else agent

    def _select_next(self, table: Table) -> None:
        if table.hand_is_over:
            payoffs, is_over = table.collect_payoffs()
            self.rewards = {
                agent: net * self.reward_scale
                for agent, net in zip(self.agents, payoffs, strict=True)
            }
            self._has_rewards = True
            self._accumulate_rewards()
            self.terminations = dict.fromkeys(self.agents, is_over)
        self.agent_selection = self.possible_agents[0 if table.actor == NOBODY else table.actor]
        if self._renderer.mode == "human":
            self.render()
