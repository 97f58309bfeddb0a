"""What the single-seat environments of Gymnasium and Stable-Baselines3 have in common."""

from collections.abc import Sequence
from typing import Any

from sevens_agents.play.fields import FieldSpec
from sevens_agents.single_seat.open_seats import OpenSeats
from sevens_env import GAMES, Rules, SevensError
from sevens_env.arrays import Flags, Floats
from sevens_env.errors import brief, whole_number
from sevens_env.rendering.modes import Renders

TABLE_METHODS = ("action_masks", "view", "render", "get_wrapper_attr", "set_wrapper_attr")
_SHARED = ("metadata", "np_random", "render_mode", "spec")
_SETTINGS = {
    *("rules", "game", "threads", "seat", "on_illegal", "reward_scale", "observation"),
    *("no_fold_steps", *(name for rules in GAMES.values() for name in rules.option_names)),
}
_SHAPES = ("observation_space", "action_space", "num_envs")


def refuse_change(name: str, also: Sequence[str] = ()) -> None:
    if name == "opponents":
        raise SevensError("opponents cannot be assigned: call set_opponents")
    if name in _SETTINGS or name in also:
        raise SevensError(f"{name} is fixed when the environment is made: make a new one")


class SeatsView(Renders):
    """An environment over `OpenSeats`. A setting that is assigned later could not act."""

    _seats: OpenSeats

    @property
    def rules(self) -> Rules:
        return self._seats.rules

    def set_opponents(self, opponents: FieldSpec) -> None:
        """Draw the opponents from this field, from each table's next episode on.

        Policies that are already here are not loaded again, unless their files have changed. Until
        its episode ends, a table's `info["opponents"]` refers to the field that it was drawn from.
        """
        self._seats.set_opponents(opponents)

    def __setattr__(self, name: str, value: Any) -> None:
        refuse_change(name)
        super().__setattr__(name, value)


class VectorBase(SeatsView):
    """Makes the tables of a vector environment look like separate `SingleSeatEnv` objects.

    They share the environment's own attributes. Any other that a user sets is kept for each table.
    """

    def _open_tables(
        self, game: str | Rules, num_envs: int, extra_bytes: int, arguments: dict[str, Any]
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1)
        self._start_rendering(arguments.pop("render_mode", None))
        self._seats = OpenSeats(game, self.num_envs, extra_bytes, **arguments)
        self._set_by_user: dict[tuple[str, int], Any] = {}

    def action_masks(self) -> Flags:
        """For each table, True for each legal action."""
        return self._seats.action_masks()

    def _observe(self) -> Floats:
        if self.render_mode == "human":
            self._call("render", [0])
        return self._seats.observe()

    def _get(self, name: str, table: int) -> Any:
        if (name, table) in self._set_by_user:
            return self._set_by_user[name, table]
        is_batched = name.endswith("_space") and hasattr(self, f"single_{name}")
        return getattr(self, f"single_{name}" if is_batched else name)

    def _set(self, name: str, tables: Sequence[int], values: Sequence[Any]) -> None:
        refuse_change(name, _SHAPES)
        if name in _SHARED:
            is_alike = all(value is values[0] or value == values[0] for value in values)
            if len(set(tables)) < self.num_envs or not is_alike:
                raise SevensError(f"all the tables share one {name}: set the same for all")
            setattr(self, name, values[0])
        else:
            self._set_by_user |= {(name, t): v for t, v in zip(tables, values, strict=True)}

    def _call(self, name: str, tables: Sequence[int], /, *args: Any, **kwargs: Any) -> list[Any]:
        if name == "get_wrapper_attr":
            return [self._get(args[0], table) for table in tables]
        if name == "set_wrapper_attr":
            self._set(args[0], tables, [args[1]] * len(tables))
            return [True] * len(tables)
        if name == "set_opponents":
            if len(set(tables)) < self.num_envs:
                raise SevensError("all the tables share one field: set the opponents of all")
            self.set_opponents(*args, **kwargs)
            return [None] * len(tables)
        if name not in TABLE_METHODS:
            raise SevensError(
                f"a table has no method {brief(name)} of its own, only {', '.join(TABLE_METHODS)}"
            )
        if args or kwargs:
            raise SevensError(f"{name} takes no arguments")
        if name == "action_masks":
            return list(self._seats.action_masks()[tables])
        views = [self._seats.view(table) for table in tables]
        return views if name == "view" else [self._renderer.render(view) for view in views]
