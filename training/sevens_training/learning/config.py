"""Everything that decides what a training run learns, and its TOML file."""

import math
import os
from typing import Any

import pydantic
import tomli_w

from sevens_env import GAMES, Rules, SevensError, game_rules
from sevens_env.errors import one_of
from sevens_env.files import parse_settings, settings_bytes, user_path, with_plain_keys
from sevens_training.learning.config_migrations import FORMAT_VERSION, migrated
from sevens_training.learning.settings import PolicyIterationSettings, PPOSettings, SharedSettings

_OWN_SETTINGS = {
    "ppo": PPOSettings.model_fields,
    "policy_iteration": PolicyIterationSettings.model_fields,
}
_POLICY_ITERATION_DEFAULTS = {
    "network": "seatwise",
    "width": 256,
    "depth": 3,
    "tables": 384,
    "opponent_share": 0.1,
    "learner_seat_share": 0.0,
    "learning_rate": 4e-3,
    "gae_lambda": 0.8,
    "average_span": 0.03,
}
_NO_FOLD_STEPS = 200_000
_MAX_SEATWISE_WIDTH = 1024


class TrainConfig(PolicyIterationSettings, PPOSettings, SharedSettings, frozen=True):
    """Training by self-play. The same config gives the same policy on the same machine.

    It takes the shared settings and those of its `method`, all as keywords, and refuses the rest.
    """

    @pydantic.model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        game, method = given.get("game", "passing"), given.get("method", "ppo")
        one_of("method", method, tuple(_OWN_SETTINGS))
        for owner, names in _OWN_SETTINGS.items():
            if owner != method and (foreign := [name for name in names if name in given]):
                raise ValueError(
                    f"{foreign[0]} is a setting of {owner}, and the method is {method}"
                )
        if "steps" in given and given.get("minutes") is not None:
            raise ValueError("give minutes or steps, not both")
        if method == "policy_iteration":
            must_learn_passes = game == "passing" and not given.get("start_from")
            no_folds = {"no_fold_steps": _NO_FOLD_STEPS * must_learn_passes}
            return _POLICY_ITERATION_DEFAULTS | no_folds | given
        # In stud, a learner that meets itself at every table barely beats the archetypes.
        return {"learner_seat_share": 0.0} | given if game == "stud" else given

    @pydantic.model_serializer(mode="wrap")
    def _only_those_that_act(self, dump: pydantic.SerializerFunctionWrapHandler) -> Any:
        acting = {*SharedSettings.model_fields, *_OWN_SETTINGS[self.method]}
        acting -= {"steps"} if self.minutes else set()
        return {name: value for name, value in dump(self).items() if name in acting}

    @pydantic.field_validator("num_players", "opponents", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return (value,) if isinstance(value, int | str) else value

    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: Any, field: pydantic.ValidationInfo) -> Any:
        if (
            isinstance(value, bool)
            and cls.model_fields[str(field.field_name)].annotation is not bool
        ):
            raise ValueError(f"{field.field_name} takes a value, not {value}")
        return value

    @pydantic.model_validator(mode="after")
    def _check_together(self) -> "TrainConfig":
        self.table_rules()
        if self.num_players and "num_players" in self.rules:
            raise ValueError("num_players is given both as a setting and as a rule: give it once")
        if self.opponent_share + self.past_share > 1:
            raise ValueError(
                f"opponent_share {self.opponent_share} and past_share {self.past_share} "
                "add up to more than 1"
            )
        if self.exact and not self.eval_every:
            raise ValueError("exact needs eval_every, which says how often to measure")
        if self.shards > self.tables:
            raise ValueError(f"shards ({self.shards}) must not exceed tables ({self.tables})")
        if self.shards > self.tables_of(rank=0):
            raise ValueError(
                f"an update of {self.tables * self.growth} tables is too small for "
                f"processes={self.processes} with shards={self.shards}: raise tables"
            )
        if self.method == "policy_iteration":
            self._check_policy_iteration()
        return self

    def _check_policy_iteration(self) -> None:
        if self.network != "seatwise":
            source = f"{self.start_from} has" if self.start_from else "network is"
            raise ValueError(
                f"policy_iteration trains only the seatwise network, and {source} {self.network}"
            )
        if self.width > _MAX_SEATWISE_WIDTH:
            raise ValueError(
                f"policy_iteration takes a width up to {_MAX_SEATWISE_WIDTH}, not {self.width}"
            )
        if self.table_rules()[-1].hands > 1:
            raise ValueError("policy_iteration values single hands: leave out the rule hands")

    @property
    def num_processes(self) -> int:
        return self.processes or 1

    @property
    def growth(self) -> int:
        """How many times larger than one process's the whole update and minibatch are."""
        return min(self.num_processes, self.batch_growth)

    @property
    def grown_learning_rate(self) -> float:
        """A larger minibatch means fewer steps and less noise, so each step is made longer.

        By the square root, which is Adam's usual rule; in PPO, in proportion up to twice.
        """
        if self.method == "policy_iteration":
            return self.learning_rate * math.sqrt(self.growth)
        return self.learning_rate * min(self.growth, math.sqrt(2 * self.growth))

    def tables_of(self, rank: int) -> int:
        """One process's share of an update. No share is smaller than the first."""
        return (self.tables * self.growth + rank) // self.num_processes

    @property
    def minibatch_per_process(self) -> int:
        return -(-self.minibatch * self.growth // self.num_processes)

    def table_rules(self) -> list[Rules]:
        """The rules for each table size. The last is the one that results are given for."""
        game = game_rules(one_of("game", self.game, GAMES))
        rules = game.with_options(**self.rules)
        is_open = self.game == "passing" and "num_players" not in self.rules
        sizes = self.num_players or ((6, 7) if is_open else (rules.num_players,))
        return [game.with_options(**self.rules | {"num_players": size}) for size in sizes]

    def to_toml(self) -> str:
        settings = self.model_dump(exclude_none=True)
        checked = self.table_rules()[-1].options
        settings["rules"] = {name: checked[name] for name in self.rules}
        return tomli_w.dumps({"format_version": FORMAT_VERSION, **settings})


def make_config(settings: dict[str, Any], source: str = "") -> TrainConfig:
    """A checked config. Errors start with `source`."""
    try:
        return TrainConfig.model_validate(settings)
    except pydantic.ValidationError as error:
        raise SevensError(source + "; ".join(map(_fault, error.errors()))) from None


def _fault(error: Any) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        if any(name in rules.options for rules in GAMES.values()):
            return f"{name} is a rule option: put it under [rules]"
        return f"there is no setting {name!r}: choose from {', '.join(TrainConfig.model_fields)}"
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    return f"{name} {error['msg'].removeprefix('Input ')}, not {error['input']!r}"


def read_config(path: str | os.PathLike[str]) -> TrainConfig:
    """The config in a TOML file. What it leaves out keeps its default."""
    return make_config(read_settings(path), f"{user_path(path)}: ")


def read_settings(path: str | os.PathLike[str], contents: bytes | None = None) -> dict[str, Any]:
    """Only the settings that a config file gives, not yet checked. `contents` replaces the file."""
    contents, path = settings_bytes(path) if contents is None else contents, user_path(path)
    settings = parse_settings(contents, path, "a config")
    if not isinstance(rules := settings.get("rules", {}), dict):
        raise SevensError(f"{path}: rules must be a table, such as [rules] with ante = 2")
    for name in ("game", "method", "network"):
        if isinstance(value := settings.get(name), str) and ":" not in value:
            settings[name] = value.lower()
    return migrated(settings | {"rules": with_plain_keys(rules, path)}, path)
