"""The PettingZoo AEC environment in words, for language models."""

import string
from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np
from gymnasium import spaces

from sevens_env.actions import WAIT
from sevens_env.envs.aec import SevensEnv
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import Rules
from sevens_env.runtime.table import Table
from sevens_env.views.events import hand_ended
from sevens_env.words.answers import MAX_READ
from sevens_env.words.narration import narrate
from sevens_env.words.prompts import voice_of
from sevens_env.words.questions import AnswerCounts, Question

_LONGEST_PROMPT = 50_000


class _Text(str):
    dtype = np.dtype(str)  # PettingZoo's `api_test` reads it from every observation.


class SevensTextEnv(SevensEnv):
    """An agent observes a `Question`'s prompt, and steps a reply. At the end it sees the result.

    After an unusable reply, the same agent is asked once more. A decision with one choice is played
    for the agent. An agent's `info` holds its `AnswerCounts` for the episode.

    Args:
        game: A game's name, or rules from `game_rules`.
        render_mode: None, "ansi", "rgb_array" or "human". It shows the selected agent's view.
        reward_scale: Rewards are net chips times this.
        **options: The game's rule options, such as `num_players`, `ante` or `hands`.
    """

    def __init__(
        self,
        game: str | Rules = "passing",
        *,
        render_mode: str | None = None,
        reward_scale: float = 1.0,
        **options: object,
    ) -> None:
        rules = game_rules(game, **options)
        super().__init__(rules, render_mode=render_mode, reward_scale=reward_scale)
        self.metadata["name"] = f"{rules.game}_text_v0"
        for agent in self.possible_agents:
            self.observation_spaces[agent] = spaces.Text(_LONGEST_PROMPT, charset=string.printable)
            self.action_spaces[agent] = spaces.Text(MAX_READ, charset=string.printable)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        with self._lock:
            super().reset(seed, options)
            self.infos = {agent: asdict(AnswerCounts()) for agent in self.agents}

    def observe(self, agent: str) -> Any:
        with self._lock:
            table, seat = self._dealt_table(), self._seat_of(agent)
            if not table.hand_is_over:
                return _Text((self._question if seat == table.actor else self._ask(agent)).prompt)
            view = table.view(seat)
            lines = narrate([hand_ended(view)], view, voice_of(seat, self.rules))
            return _Text("\n".join(["# The result", *map(str, lines)]))

    def step(self, action: str | None) -> None:
        with self._lock:
            table, agent = self._table, self.agent_selection if self.agents else None
            if not (table and agent) or self.terminations[agent] or self.truncations[agent]:
                super().step(action)
                return
            if table.hand_is_over:  # It has read the result, and its reply is ignored.
                self._cumulative_rewards[agent] = 0.0
                self._num_moves += 1
                table.play(table.actor, WAIT)
                self._select_next(table)
                return
            counts = AnswerCounts(**self.infos[agent]) + self._question.answer(action)
            self.infos[agent] = asdict(counts)
            self._cumulative_rewards[agent] = 0.0
            self._num_moves += 1
            self.rewards = dict.fromkeys(self.agents, 0.0)
            if self._question.actions:
                self._play_question(table)
                self._select_next(table)

    def _select_next(self, table: Table) -> None:
        paid = Counter[str]()  # Forced moves may end several hands of a match.
        while True:
            self.rewards = dict.fromkeys(self.agents, 0.0)
            super()._select_next(table)
            paid.update(self.rewards)
            if table.hand_is_over:
                break
            self._question = self._ask(self.agent_selection)
            if not self._question.actions:
                break
            self._play_question(table)
        self.rewards = dict(paid)

    def _ask(self, agent: str) -> Question:
        seen = super().observe(agent)
        return Question(seen["observation"], seen["action_mask"], self.rules)

    def _play_question(self, table: Table) -> None:
        seat = table.actor
        for action in self._question.actions:
            table.play(seat, action)
