"""The vector environment for Stable-Baselines3."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from sevens_agents.play.fields import MIXED_FIELD, FieldSpec
from sevens_agents.single_seat.open_seats import OpenSeats
from sevens_agents.single_seat.table_attributes import TableAttributes
from sevens_env import NUM_ACTIONS, Rules, game_rules
from sevens_env.arrays import Floats
from sevens_env.errors import whole_number

__all__ = ["SingleSeatVecEnv"]

_INFO_BYTES = 2000
"""For each table: the info dicts of a reset, of a step and of the step before, with their masks."""


class SingleSeatVecEnv(TableAttributes, VecEnv):  # type: ignore[misc]
    """Many `SingleSeatEnv` tables, stepped together by the compiled engine.

    It takes the same arguments, and gives `MaskablePPO` its masks. Wrap it in `VecMonitor` for
    episode statistics.
    """

    spec = None

    def __init__(
        self,
        game: str | Rules = "passing",
        num_envs: int = 1,
        *,
        opponents: FieldSpec = MIXED_FIELD,
        seat: int | None = None,
        render_mode: str | None = None,
        on_illegal: str = "substitute",
        reward_scale: float = 1.0,
        observation: str = "raw",
        no_fold_steps: int = 0,
        **options: object,
    ) -> None:
        self.rules = game_rules(game, **options)
        num_envs = whole_number("num_envs", num_envs, 1)
        self._start_rendering(render_mode)
        self._set_by_user = {}
        self._seats = OpenSeats(
            self.rules,
            num_envs,
            opponents,
            seat,
            on_illegal,
            reward_scale,
            observation,
            no_fold_steps,
            _INFO_BYTES,
        )
        self.np_random = np.random.default_rng()
        self._actions: Any = None
        super().__init__(num_envs, self._seats.layout.vector_space(), Discrete(NUM_ACTIONS))
        self._start_rendering(render_mode, **self.metadata)  # `VecEnv` leaves out `render_fps`.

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

    def step_wait(self) -> tuple[Floats, Floats, NDArray[np.bool_], list[dict[str, Any]]]:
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

    def action_masks(self) -> NDArray[np.bool_]:
        """For each table, True for each legal action."""
        return self._seats.action_masks()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call `action_masks`, `view` or `render` for some tables."""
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

    def _observe(self) -> Floats:
        if self.render_mode == "human":
            self.env_method("render", indices=0)
        return self._seats.observe()
