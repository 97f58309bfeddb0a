"""The PettingZoo Parallel environment."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from sevens_env.actions import FOLD, WAIT
from sevens_env.envs.base import NO_EPISODE, MultiAgentTable
from sevens_env.errors import IllegalActionError, SevensError, brief, whole_number
from sevens_env.rules.options import Rules
from sevens_env.runtime.illegal_actions import as_action
from sevens_env.runtime.table import Observation, Table

Infos = dict[str, dict[str, Any]]


class SevensParallelEnv(MultiAgentTable, ParallelEnv[str, Observation, Any]):  # type: ignore[misc]
    """Every seat acts at every step.

    Passes, ordering and blind declarations are simultaneous. A seat that owes no decision plays
    `Action.WAIT`, or may be left out of the actions. The arguments are those of `env`, except
    that illegal actions are substituted by default, and that `no_fold_steps` masks folding for
    every seat during that many calls of `step`.
    """

    def __init__(
        self,
        game: str | Rules = "passing",
        *,
        on_illegal: str = "substitute",
        no_fold_steps: int = 0,
        **arguments: Any,
    ) -> None:
        super().__init__(game, on_illegal=on_illegal, **arguments)
        self._no_fold_steps = whole_number("no_fold_steps", no_fold_steps, 0)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Deal. `options` may set `cards`, `shared`, `dealer` and `stacks` for the first hand."""
        with self._lock:
            table = self._start_episode(seed, options)
            return self._observe_all(table), {agent: {"illegal": 0} for agent in self.agents}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        with self._lock:
            if not self.agents:
                raise SevensError(NO_EPISODE)
            table, agents = self._dealt_table(), self.agents
            chosen = self._checked(actions)
            played = [
                action if legal >> action & 1 else self._illegal.replacement(action, legal, agent)
                for agent, action, legal in zip(agents, chosen, self._legal, strict=True)
            ]
            # In the AEC environment's order, so that both leave the same record of the hand.
            first, is_observing = max(table.actor, 0), table.hand_is_over and table.actor >= 0
            for seat in [*range(first, len(agents)), *range(first)]:
                if played[seat] != WAIT or is_observing:
                    table.play(seat, played[seat])
            self._no_fold_steps -= 1
            payoffs, is_over = table.collect_payoffs()
            observations = self._observe_all(table)
            if is_over:
                self.agents = []
        return (
            observations,
            {agent: net * self.reward_scale for agent, net in zip(agents, payoffs, strict=True)},
            dict.fromkeys(agents, is_over),
            dict.fromkeys(agents, False),
            {
                agent: {"illegal": int(asked != action)}
                for agent, asked, action in zip(agents, chosen, played, strict=True)
            },
        )

    def render(self) -> Any:
        """The view of the first seat that owes a decision, or at the end that of seat 0."""
        table = self._dealt_table()
        return self._renderer.render(table.view(max(table.actor, 0)))

    def _checked(self, actions: Mapping[str, Any]) -> list[int]:
        if not isinstance(actions, Mapping):
            raise IllegalActionError(f"actions must be a dict by agent, not {brief(actions)}")
        for agent in actions:
            self._seat_of(agent)
        for agent, legal in zip(self.agents, self._legal, strict=True):
            if agent not in actions and legal != 1 << WAIT:
                raise IllegalActionError(f"{agent} owes a decision, but actions has none for it")
        return [as_action(actions.get(agent, WAIT), agent) for agent in self.agents]

    def _observe_all(self, table: Table) -> dict[str, Observation]:
        observations, self._legal = zip(*map(table.observe, self._seats.values()), strict=True)
        if self._no_fold_steps > 0:
            self._legal = tuple(legal & ~(1 << FOLD) for legal in self._legal)
            for observation in observations:
                observation["action_mask"][FOLD] = 0
        if self._renderer.mode == "human":
            self.render()
        return dict(zip(self.possible_agents, map(self._encoded, observations), strict=True))
