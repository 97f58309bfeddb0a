"""The native Gymnasium vector environment."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sevens_agents.registry import MIXED_FIELD, FieldSpec
from sevens_agents.single_seat.open_seats import OpenSeats
from sevens_env import NUM_ACTIONS, Rules, SevensError, game_rules
from sevens_env.errors import one_of, whole_number
from sevens_env.rendering.modes import RENDER_METADATA, Renderer
from sevens_env.runtime.kernels import Floats
from sevens_env.runtime.setup import MAX_SEED

Flags = NDArray[np.bool_]
_MODES = (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)


class SingleSeatVectorEnv(VectorEnv[Floats, Any, NDArray[Any]]):
    """Many `SingleSeatEnv` tables, stepped together by the compiled engine.

    It takes the same arguments, and `autoreset_mode`: next-step, in which the action after a
    terminal observation is ignored, or same-step.

    >>> import gymnasium
    >>> envs = gymnasium.make_vec("sevens_agents:sevens/Stud8-v0", num_envs=3)
    >>> observations, infos = envs.reset(seed=1)
    >>> infos["action_mask"].shape
    (3, 59)
    """

    _renderer = Renderer(None)  # Gymnasium closes even an environment that refused its arguments.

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
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: object,
    ) -> None:
        self.rules = game_rules(game, **options)
        self.num_envs = whole_number("num_envs", num_envs, 1)
        modes = [*_MODES, *(mode.value for mode in _MODES)]
        self.autoreset_mode = AutoresetMode(one_of("autoreset_mode", autoreset_mode, modes))
        self.metadata = {**RENDER_METADATA, "autoreset_mode": self.autoreset_mode}
        self.render_mode = render_mode
        self._renderer = Renderer(render_mode, self.metadata)
        self._seats = OpenSeats(
            self.rules,
            self.num_envs,
            opponents,
            seat,
            on_illegal,
            reward_scale,
            observation,
            no_fold_steps,
        )
        self.single_observation_space = self._seats.layout.vector_space()
        self.single_action_space = Discrete(NUM_ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        """Deal at every table: table `i` from `seed + i`, or from its own entry in a list."""
        if isinstance(options, Mapping) and "reset_mask" in options:
            raise SevensError("reset_mask is not supported: tables deal again by themselves")
        seeds = self._seeds(seed)
        records = self._seats.prepare(seeds, [options] * self.num_envs)
        super().reset(seed=next((int(each) for each in seeds if each is not None), None))
        self._seats.reset(records, self.np_random)
        return self._observe(), self._infos(np.ones(self.num_envs, np.bool_))

    def step(
        self, actions: Any
    ) -> tuple[Floats, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        seats = self._seats
        rewards = seats.step(actions, self.np_random)
        terminated, final = seats.terminated.copy(), {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and terminated.any():
            final = self._final_infos(terminated)
            seats.restart(self.np_random)
        infos = self._infos(np.ones(self.num_envs, np.bool_)) | final
        return self._observe(), rewards, terminated, np.zeros_like(terminated), infos

    def action_masks(self) -> Flags:
        """For each table, True for each legal action."""
        return self._seats.action_masks()

    def render(self) -> tuple[Any, ...]:
        """A frame for each table. The window of the "human" mode shows the first."""
        tables = range(1 if self.render_mode == "human" else self.num_envs)
        return tuple(self._renderer.render(self._seats.view(table)) for table in tables)

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()

    def _seeds(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if np.ndim(seed):
            return list(seed)
        first = whole_number("seed", seed, 0, MAX_SEED - self.num_envs + 1)
        return range(first, first + self.num_envs)

    def _observe(self) -> Floats:
        if self.render_mode == "human":
            self.render()
        return self._seats.observe()

    def _infos(self, present: Flags) -> dict[str, Any]:
        """In Gymnasium's form, where `_name` says which tables have a value for `name`."""
        infos = {}
        for name in ("action_mask", "illegal", "seat"):
            infos[name], infos[f"_{name}"] = getattr(self._seats, name).copy(), present.copy()
        return infos

    def _final_infos(self, terminated: Flags) -> dict[str, Any]:
        observations = np.full(self.num_envs, None)
        ended = np.flatnonzero(terminated)
        for table, observation in zip(ended, self._seats.observe(ended), strict=True):
            observations[table] = observation
        return {
            "final_obs": observations,
            "_final_obs": terminated.copy(),
            "final_info": self._infos(terminated),
            "_final_info": terminated.copy(),
        }
