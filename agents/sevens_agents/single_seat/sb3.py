"""The vector environment for Stable-Baselines3."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from sevens_agents.single_seat.vector_base import VectorBase
from sevens_env import NUM_ACTIONS, Rules
from sevens_env.arrays import Flags, Floats
from sevens_env.errors import whole_number

__all__ = ["SingleSeatVecEnv"]

_INFO_BYTES = 2600
"""For each table: the info dicts of a reset, of a step and of the step before, with their masks."""


class SingleSeatVecEnv(VectorBase, VecEnv):  # type: ignore[misc]
    """Many `SingleSeatEnv` tables, stepped together by the compiled engine.

    It takes the same arguments, with `on_illegal="raise"` by default, and `threads`. It gives
    `MaskablePPO` its masks. Wrap it in `VecMonitor` for episode statistics.
    """

    spec = None

    def __init__(self, game: str | Rules = "passing", num_envs: int = 1, **arguments: Any) -> None:
        self._open_tables(game, num_envs, _INFO_BYTES, arguments)
        self.np_random = np.random.default_rng()
        self._actions: Any = None
        super().__init__(self.num_envs, self._seats.layout.vector_space(), Discrete(NUM_ACTIONS))
        self._start_rendering(self.render_mode, **self.metadata)  # `VecEnv` drops `render_fps`.

    def reset(self) -> Floats:
        """Deal, with any seeds and options given to `seed` and `set_options` since the last."""
        with self._seats.lock:
            records = self._seats.prepare(self._seeds, self._options)
            is_seeded = any(seed is not None for seed in self._seeds)
            if self._seeds[0] is not None:
                self.np_random = np.random.default_rng(self._seeds[0])
            self._reset_seeds()
            self._reset_options()
            self._seats.reset(records, self.np_random, is_seeded)
            self.reset_infos = [self._seats.info(table) for table in range(self.num_envs)]
            return self._observe()

    def step(self, actions: Any) -> Any:
        with self._seats.lock:  # Or another thread could replace the actions.
            return super().step(actions)

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Flags, list[dict[str, Any]]]:
        with self._seats.lock:
            seats = self._seats
            rewards = seats.step(self._actions, self.np_random).astype(np.float32)
            dones = seats.terminated.copy()
            infos = [
                seats.info(table) | {"TimeLimit.truncated": False} for table in range(len(dones))
            ]
            ended = np.flatnonzero(dones)
            for table, observation in zip(ended.tolist(), seats.observe(ended), strict=True):
                infos[table]["terminal_observation"] = observation
            seats.restart(self.np_random)
            for table in ended.tolist():
                self.reset_infos[table] = seats.info(table)
            return self._observe(), rewards, dones, infos

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call `action_masks`, `view` or `render` for some tables, or `set_opponents` for all."""
        return self._call(method_name, self._tables_at(indices), *args, **kwargs)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [self._get(attr_name, table) for table in self._tables_at(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        tables = self._tables_at(indices)
        self._set(attr_name, tables, [value] * len(tables))

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self._renderer.close()

    def _tables_at(self, indices: VecEnvIndices) -> list[int]:
        count = self.num_envs
        if indices is None:
            return list(range(count))
        given = self._get_indices(indices)
        return [whole_number("each of indices", each, -count, count - 1) % count for each in given]
