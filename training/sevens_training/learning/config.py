"""Everything that decides what a training run learns, and its TOML file."""

import math
import os
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic
import tomli_w
from pydantic import Field

from sevens_agents.neural.file_header import network_name
from sevens_agents.neural.seatwise.fields import MAX_WIDTH
from sevens_agents.play.fields import MIXED_FIELD
from sevens_agents.registry import CHAMPION, FIRST_CHAMPION
from sevens_env import GAMES, Rules, SevensError, game_rules
from sevens_env.errors import one_of
from sevens_env.files import parse_settings, settings_bytes, user_path, with_plain_keys

FORMAT_VERSION = 2
"""Version 1 had fewer settings, and their defaults are what it did."""

_POLICY_ITERATION = {
    "network": "seatwise",
    "width": 256,
    "depth": 3,
    "tables": 384,
    "opponent_share": 0.1,
    "learner_seat_share": 0.0,
    "learning_rate": 4e-3,
    "gae_lambda": 0.8,
    "average_span": 0.03,
    "final_average": 0.4,
}

_NO_FOLD_STEPS = 200_000

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1, le=10**15)]


class TrainConfig(pydantic.BaseModel, frozen=True, extra="forbid", use_attribute_docstrings=True):
    """Training by self-play. The same config gives the same policy on the same machine."""

    game: str = "passing"
    """passing, stud8, spit, makes_it or stud."""
    num_players: tuple[int, ...] = ()
    """Table sizes to train on. By default 6 and 7 in passing, else the game's usual size."""
    rules: dict[str, Any] = {}
    """Rule options."""
    method: Literal["ppo", "policy_iteration"] = "ppo"
    """Masked PPO, or policy iteration on the values of played-out choices, which made the
    champions. The latter has defaults of its own for most settings."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    """Chooses the first weights and all the deals."""
    steps: Count = 4_000_000
    """Decisions to learn from. The last update is finished, so a run takes slightly more."""
    minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """Train for this long instead of for `steps`. Such a run cannot be repeated exactly."""

    processes: Annotated[int, Field(ge=1, le=4096)] | None = None
    """Processes that each play and learn on their own share, and average their gradients. By
    default `sevens train` uses one for each core, and `train()` stays in the caller's."""
    batch_growth: Annotated[int, Field(ge=1, le=4096)] = 2
    """Each process adds its own `tables` and `minibatch`, up to this many. More split that work."""
    tables: Count = 256
    """Episodes played for each update, in one process."""
    shards: Annotated[int, Field(ge=1, le=4096)] = 1
    """Pieces that those are played in. Give at least as many as there are workers."""
    opponents: tuple[str, ...] = (MIXED_FIELD,)
    """The fixed policies that the learner also meets."""
    opponent_share: Share = 0.4
    """The share of tables that seat them; 0 is pure self-play."""
    past_share: Share = 0.0
    """The share of tables that seat an earlier self."""
    learner_seat_share: Share = 0.25
    """At both kinds of table the learner has one seat, and each other with this chance.
    In stud the default is 0."""
    balance_tables: bool = True
    """Weigh every table alike, however many of its seats the learner has."""

    network: Annotated[str, pydantic.AfterValidator(network_name)] = "cardwise"
    """cardwise shares weights across suits and seats; seatwise also reads the passes and each
    rival; plain reads the observation as it is; recurrent has a GRU; module:Class is your own
    subclass of sevens_agents.neural.Network."""
    width: Annotated[int, Field(ge=1, le=4096)] = 192
    """Units in each hidden layer."""
    depth: Annotated[int, Field(ge=1, le=8)] = 2
    """Hidden layers."""
    hidden_critic: bool = True
    """Let the critic, and never the policy, see the hidden cards."""
    start_from: str | None = None
    """A trained policy whose weights to start from. It sets network, width and depth."""

    learning_rate: Annotated[float, Field(gt=0, le=1)] = 1.5e-3
    """At the start and in one process. It falls evenly to zero."""
    minibatch: Count = 1024
    """Decisions in each gradient step, in one process."""
    epochs: Annotated[int, Field(ge=1, le=100)] = 1
    """Passes over each batch."""
    clip: Annotated[float, Field(gt=0, le=1)] = 0.2
    """PPO's clipping range."""
    gae_lambda: Share = 0.75
    """Along each seat's own decisions. Nothing is discounted."""
    entropy: Weight = 0.025
    """The entropy bonus at the start."""
    final_entropy: Weight = 0.005
    """The entropy bonus at the end."""
    magnet: Weight = 0.0
    """The pull toward the averaged policy, as the weight of a KL divergence."""
    temperature: Annotated[float, Field(ge=1e-6, le=10)] = 0.01
    """In policy iteration: of the softmax over the values, at the start."""
    final_temperature: Annotated[float, Field(ge=1e-6, le=10)] = 0.004
    """The same at the end."""
    no_fold_steps: Annotated[int, Field(ge=0, le=10**15)] = 0
    """In policy iteration: the learner calls instead of folding for so many decisions. A beginner
    that folds every hand has no reason to learn to pass."""
    average_span: Share = 0.05
    """The weights are averaged over about this share of the run so far. PPO saves that average,
    and policy iteration plays with it."""
    final_average: Share = 0.0
    """In policy iteration: the saved policy is the mean of the weights over this last share of the
    run. It is meant to even out the cycles of self-play."""

    keep_every: Count | None = None
    """Keep a copy of the policy after every so many decisions, in the run's `policies` folder."""
    eval_every: Count | None = None
    """Score the policy against the archetypes after every so many decisions, and at the end."""
    curve_hands: Annotated[int, Field(ge=1, le=10**9)] = 5000
    """Hands in each of those scores."""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _defaults_that_depend(cls, settings: Any) -> Any:
        if not isinstance(settings, dict):
            return settings
        game = settings.get("game", "passing")
        if settings.get("method") == "policy_iteration":
            must_learn_passes = game == "passing" and not settings.get("start_from")
            return (
                _POLICY_ITERATION | {"no_fold_steps": _NO_FOLD_STEPS * must_learn_passes} | settings
            )
        # In stud, a learner that meets itself at every table barely beats the archetypes.
        return {"learner_seat_share": 0.0} | settings if game == "stud" else settings

    @pydantic.field_validator("num_players", "opponents", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return (value,) if isinstance(value, int | str) else value

    @pydantic.field_validator("network", mode="before")
    @classmethod
    def _class_or_name(cls, value: Any) -> Any:
        if not isinstance(value, type):
            return value
        from sevens_agents.neural.base import find_network  # Only a class needs PyTorch.

        if find_network(name := f"{value.__module__}:{value.__qualname__}") is not value:
            raise ValueError(
                f"a run stores only the name of its network, and {name} now means another class: "
                "give each class a name of its own"
            )
        return name

    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: Any, field: pydantic.ValidationInfo) -> Any:
        if isinstance(value, bool) and field.field_name not in ("hidden_critic", "balance_tables"):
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
        if self.width > MAX_WIDTH:
            raise ValueError(f"policy_iteration takes a width up to {MAX_WIDTH}, not {self.width}")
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
    return parse_config(settings_bytes(path), user_path(path))


def parse_config(contents: bytes, path: Path) -> TrainConfig:
    settings = parse_settings(contents, path, "a config")
    if "format_version" in settings:
        # A stored config is complete. What it does not name did not exist when its run began.
        settings = {"processes": None, "balance_tables": False} | settings
    if (version := settings.pop("format_version", FORMAT_VERSION)) not in (1, FORMAT_VERSION):
        raise SevensError(
            f"{path} has format version {version!r}, and this Sevens reads 1 to {FORMAT_VERSION}"
        )
    if version == 1:
        settings |= {
            name: _with_first_champion(settings[name])
            for name in ("opponents", "start_from")
            if name in settings
        }
    if isinstance(rules := settings.get("rules"), dict):
        settings["rules"] = with_plain_keys(rules, path)
    for name in ("game", "method", "network"):
        if isinstance(value := settings.get(name), str) and ":" not in value:
            settings[name] = value.lower()
    return make_config(settings, f"{path}: ")


def _with_first_champion(names: Any) -> Any:
    """Version 1 knew no other."""
    if isinstance(names, list):
        return [FIRST_CHAMPION if name == CHAMPION else name for name in names]
    return FIRST_CHAMPION if names == CHAMPION else names
