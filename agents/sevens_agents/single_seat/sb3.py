"""The vector environment for Stable-Baselines3."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from sevens_agents.registry import MIXED_FIELD, FieldSpec
from sevens_agents.single_seat.open_seats import OpenSeats
from sevens_env import NUM_ACTIONS, Rules, SevensError, game_rules
from sevens_env.errors import one_of, whole_number
from sevens_env.rendering.modes import Renderer
from sevens_env.runtime.kernels import Floats

__all__ = ["SingleSeatVecEnv"]


class SingleSeatVecEnv(VecEnv):  # type: ignore[misc]
    """Many `SingleSeatEnv` tables, stepped together by the compiled engine.

    It takes the same arguments, and gives `MaskablePPO` its masks. All tables share their
    attributes. Wrap it in `VecMonitor` for episode statistics.
    """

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
        self.render_mode = render_mode
        self._renderer = Renderer(render_mode)
        self._seats = OpenSeats(
            self.rules,
            num_envs,
            opponents,
            seat,
            on_illegal,
            reward_scale,
            observation,
            no_fold_steps,
        )
        self._rng = np.random.default_rng()
        self._actions: Any = None
        super().__init__(num_envs, self._seats.layout.vector_space(), Discrete(NUM_ACTIONS))

    def reset(self) -> Floats:
        """Deal, with any seeds and options given to `seed` and `set_options` since the last."""
        records = self._seats.prepare(self._seeds, self._options)
        if self._seeds[0] is not None:
            self._rng = np.random.default_rng(self._seeds[0])
        self._reset_seeds()
        self._reset_options()
        self._seats.reset(records, self._rng)
        self.reset_infos = [self._seats.info(table) for table in range(self.num_envs)]
        return self._observe()

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, NDArray[np.bool_], list[dict[str, Any]]]:
        seats = self._seats
        rewards = seats.step(self._actions, self._rng).astype(np.float32)
        dones = seats.terminated.copy()
        infos = [seats.info(table) | {"TimeLimit.truncated": False} for table in range(len(dones))]
        ended = np.flatnonzero(dones)
        for table, observation in zip(ended, seats.observe(ended), strict=True):
            infos[table]["terminal_observation"] = observation
        seats.restart(self._rng)
        for table in ended:
            self.reset_infos[table] = seats.info(table)
        return self._observe(), rewards, dones, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """For each table, True for each legal action."""
        return self._seats.action_masks()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call `action_masks`, `view` or `render` for some tables."""
        tables = list(self._get_indices(indices))
        one_of("method_name", method_name, ("action_masks", "view", "render"))
        if args or kwargs:
            raise SevensError(f"{method_name} takes no arguments")
        if method_name == "action_masks":
            return list(self.action_masks()[tables])
        views = [self._seats.view(table) for table in tables]
        return views if method_name == "view" else [self._renderer.render(view) for view in views]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise NotImplementedError("the tables have no attributes to set: make a new environment")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self._renderer.close()

    def _observe(self) -> Floats:
        if self.render_mode == "human":
            self.env_method("render", indices=0)
        return self._seats.observe()
