"""The native Gymnasium vector environment."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sevens_agents.single_seat.vector_base import TABLE_METHODS, VectorBase
from sevens_env import NUM_ACTIONS, ObservationLayout, Rules, SevensError
from sevens_env.arrays import Flags, Floats
from sevens_env.errors import MAX_SEED, brief, one_of, warn, whole_number

_SPACE_BYTES = 10
"""For each value in a batched Box: its two bounds, and a flag for each."""


class SingleSeatVectorEnv(VectorBase, VectorEnv[Floats, Any, NDArray[Any]]):
    """Many `SingleSeatEnv` tables, stepped together by the compiled engine.

    It takes the same arguments, with `on_illegal="raise"` by default, and two more. `threads` play
    the tables, and do not change the results. `autoreset_mode` is next-step, in which the action
    after a terminal observation is ignored; same-step; or disabled, in which you reset the tables
    that have ended, with `options={"reset_mask": terminated}`.

    >>> envs = gymnasium.make_vec("sevens_agents:sevens/Stud8-v0", num_envs=3)
    >>> observations, infos = envs.reset(seed=1)
    >>> infos["action_mask"].shape
    (3, 59)
    """

    def __init__(
        self,
        game: str | Rules = "passing",
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **arguments: Any,
    ) -> None:
        modes = [*AutoresetMode, *(mode.value for mode in AutoresetMode)]
        self.autoreset_mode = AutoresetMode(one_of("autoreset_mode", autoreset_mode, modes))
        size = ObservationLayout(game, arguments.get("observation", "raw")).size
        self._open_tables(game, num_envs, _SPACE_BYTES * size, arguments)
        self.metadata["autoreset_mode"] = self.autoreset_mode
        self.single_observation_space = self._seats.layout.vector_space()
        self.single_action_space = Discrete(NUM_ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        if self.autoreset_mode == AutoresetMode.SAME_STEP:
            _warn_of_wrong_statistics()

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        """Deal at every table: table `i` from `seed + i`, or from its own entry in a list.

        With `options["reset_mask"]`, only the tables that it marks are dealt.
        """
        with self._seats.lock:
            chosen, seeds = self._reset_mask(options), self._seeds(seed)
            records = self._seats.prepare(seeds, [options] * self.num_envs)
            first = next((int(each) for each in compress(seeds, chosen) if each is not None), None)
            if chosen.all():
                super().reset(seed=first)
                self._seats.reset(records, self.np_random, is_seeded=first is not None)
            else:  # The other tables draw from `np_random` too, so a seed must not rewind it.
                rng = self.np_random if first is None else np.random.default_rng(first)
                self._seats.reset_some(records, rng, np.flatnonzero(chosen))
            return self._observe(), self._infos(chosen)

    def step(
        self, actions: Any
    ) -> tuple[Floats, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        with self._seats.lock:
            seats = self._seats
            if self.autoreset_mode == AutoresetMode.DISABLED and seats.terminated.any():
                raise SevensError(
                    f"the episode at table {seats.terminated.argmax()} is over, and autoreset is "
                    "disabled: call reset(options={'reset_mask': terminated}) first"
                )
            rewards = seats.step(actions, self.np_random)
            terminated, final = seats.terminated.copy(), {}
            if self.autoreset_mode == AutoresetMode.SAME_STEP and terminated.any():
                final = self._final_infos(terminated)
                seats.restart(self.np_random)
            infos = self._infos(np.ones(self.num_envs, np.bool_)) | final
            return self._observe(), rewards, terminated, np.zeros_like(terminated), infos

    def render(self) -> tuple[Any, ...]:
        """A frame for each table. The window of the "human" mode shows the first."""
        tables = range(1 if self.render_mode == "human" else self.num_envs)
        return tuple(self._call("render", tables))

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each table, the result of `action_masks`, `view` or `render`, or an attribute."""
        tables = range(self.num_envs)
        if name in TABLE_METHODS or callable(getattr(self, name, None)):
            return tuple(self._call(name, tables, *args, **kwargs))
        values = (self._get(name, table) for table in tables)
        return tuple(value(*args, **kwargs) if callable(value) else value for value in values)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """An attribute of each table. As in Gymnasium's own classes, a method is called."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute of each table, from a list or tuple, or else all to one value."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise SevensError(f"{self.num_envs} tables need as many values, not {len(values)}")
        self._set(name, range(self.num_envs), values)

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()

    def _reset_mask(self, options: Any) -> Flags:
        if not isinstance(options, Mapping) or "reset_mask" not in options:
            return np.ones(self.num_envs, np.bool_)
        mask = options["reset_mask"]  # Not removed: wrappers read it after this reset.
        fits = isinstance(mask, np.ndarray) and mask.shape == (self.num_envs,)
        if not (fits and mask.dtype == np.bool_ and mask.any()):
            raise SevensError(
                f"reset_mask must be a NumPy array of {self.num_envs} bools, at least one of them "
                f"True, not {brief(mask)}"
            )
        return np.array(mask)

    def _seeds(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, list | tuple | range) or (hasattr(seed, "ndim") and seed.ndim):
            return list(seed) if len(seed) == self.num_envs else seed
        first = whole_number("seed", seed, 0, MAX_SEED - self.num_envs + 1)
        return range(first, first + self.num_envs)

    def _infos(self, present: Flags) -> dict[str, Any]:
        """In Gymnasium's form, where `_name` says which tables have a value for `name`."""
        infos = {}
        for name in ("action_mask", "illegal", "seat", "opponents"):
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


def _warn_of_wrong_statistics() -> None:
    if tuple(map(int, gymnasium.__version__.split(".")[:2])) < (1, 4):
        warn(
            f"With same-step autoreset, the vector RecordEpisodeStatistics of Gymnasium "
            f"{gymnasium.__version__} leaves out the first step of every later episode, so it logs "
            "wrong returns. If you use that wrapper, upgrade to 1.4 or use next-step autoreset."
        )
