"""Everything that decides what a training run learns, and the checks on it."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import pydantic
import tomli_w

from sevens_agents import Field, Style
from sevens_agents.neural import MAX_COMPILED_WIDTH, VALUE_NETWORKS
from sevens_env import GAMES, MATCH_OPTIONS, Rules, SevensError, game_rules
from sevens_env.errors import one_of
from sevens_training.evaluation.options import MAX_MATCH_HANDS
from sevens_training.learning.config_migrations import FORMAT_VERSION
from sevens_training.learning.defaults import default_method, dependent_defaults, is_in_order
from sevens_training.learning.settings import (
    FIELDS,
    OWN_SETTINGS,
    SHAPE,
    PolicyIterationSettings,
    PPOSettings,
    SharedSettings,
    stored_field,
)

_MAX_VARIANTS = 2000


class TrainConfig(PolicyIterationSettings, PPOSettings, SharedSettings, frozen=True):
    """Training by self-play. The same config gives the same policy on the same machine.

    It takes the shared settings and those of its `method`, all as keywords, and refuses the rest.
    It also refuses one that the others leave without effect. `game` may be a `Rules`, and a policy
    may be a path or, in a field, a `Style`. A field may be a `Field` or a dict of weights.
    """

    _is_from_file: bool = False

    def __init__(self, /, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except pydantic.ValidationError as error:
            raise SevensError("; ".join(map(_fault, error.errors()))) from None
        # Defaults do not count as given, so a run works them out again once it reads `start_from`.
        self.model_fields_set.intersection_update({*settings, "rules"})

    def __eq__(self, other: object) -> bool:
        """Whether the settings mean the same, wherever they came from."""
        return isinstance(other, TrainConfig) and (
            dict(self, rules=self.table_rules()) == dict(other, rules=other.table_rules())
        )

    @property
    def is_from_file(self) -> bool:
        """If so, training imports none of the modules that it names."""
        return self._is_from_file

    @property
    def field_entries(self) -> list[str | Style]:
        """Those of `opponents` and of `eval_against`, each once."""
        return [*dict.fromkeys([*self.opponents, *self.eval_against])]

    def renamed_fields(self, rename: Callable[[Any], Any]) -> dict[str, Any]:
        """The settings that are fields, with `rename(entry)` for each entry."""
        fields = {name: getattr(self, name) for name in FIELDS}
        return {
            name: field.map(rename) if isinstance(field, Field) else tuple(map(rename, field))
            for name, field in fields.items()
        }

    @pydantic.model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if isinstance(given.get("game"), Rules):
            given = given | _as_settings(given)
        given = given | {name: stored_field(given[name]) for name in FIELDS if name in given}
        given = given if "method" in given else given | {"method": default_method(given)}
        method = one_of("method", given["method"], tuple(OWN_SETTINGS))
        for owner, names in OWN_SETTINGS.items():
            if owner != method and (foreign := [name for name in names if name in given]):
                raise ValueError(
                    f"{foreign[0]} is a setting of {owner}, and the method is {method}"
                )
        if "steps" in given and given.get("minutes") is not None:
            raise ValueError("give minutes or steps, not both")
        return dependent_defaults(given) | given

    @pydantic.model_serializer(mode="wrap")
    def _only_those_that_act(self, dump: pydantic.SerializerFunctionWrapHandler) -> Any:
        acting = {*SharedSettings.model_fields, *OWN_SETTINGS[self.method]}
        acting -= {"steps"} if self.minutes else set()
        acting -= set() if self.eval_every else {"eval_against"}
        acting -= set() if self.vary else {"vary", "vary_share"}
        acting -= set(SHAPE) - self.model_fields_set if self.start_from else set()
        return {name: value for name, value in dump(self).items() if name in acting}

    @pydantic.field_validator("num_players", mode="before")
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
        sizes = [rules.num_players for rules in (*self.varied_rules(), *self.table_rules())]
        for field, seated_at in ((self.opponents, sizes), (self.eval_against, sizes[-1:])):
            for size in seated_at if isinstance(field, Field) else ():
                Field(field).require_seats(size)
        if self.num_players and "num_players" in self.rules:
            raise ValueError("num_players is given both as a setting and as a rule: give it once")
        if self.match_hands and (both := [name for name in MATCH_OPTIONS if name in self.rules]):
            raise ValueError(f"match_hands sets the rule {both[0]}: give one or the other")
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
        usual = self.model_construct(**dependent_defaults(dict(self)))
        for name, why in self.without_effect().items():
            if getattr(self, name) != getattr(usual, name):
                raise ValueError(f"{name} would have no effect, since {why}")
        return self

    def without_effect(self) -> dict[str, str]:
        """The settings that the others leave nothing to do, each with the reason."""
        tables = self.tables * self.growth
        shares = {"opponent_share": self.opponent_share, "past_share": self.past_share}
        if self.learner_seat_share == 1:
            why = "learner_seat_share=1 leaves no seat for another policy"
            unused = dict.fromkeys(shares, why)
        else:
            unused = {
                name: f"{name}={share} of {tables:,} tables is not one table"
                for name, share in shares.items()
                if share * tables < 1
            }
        idle = {name: why for name, why in unused.items() if shares[name]}
        if "opponent_share" in unused:
            idle["opponents"] = unused["opponent_share"]
        if is_self_play := len(unused) == len(shares):
            idle["learner_seat_share"] = "every table is one of self-play"
        is_alone = 1 in shares.values() and not self.learner_seat_share
        if is_alone or (is_self_play and self.shards == 1):  # Shards may differ in table size.
            idle["balance_tables"] = "the learner has equally many seats at every table"
        if is_alone:
            idle["tremble_share"] = "no table is one of self-play"
        if not self.vary:
            idle["vary_share"] = "no rule is given to vary"
        if not self.eval_every:
            idle |= dict.fromkeys(
                ("curve_hands", "eval_against", "eval_match_hands"), "there is no eval_every"
            )
        return idle

    def _check_policy_iteration(self) -> None:
        if self.network not in VALUE_NETWORKS:
            source = f"{self.start_from} has" if self.start_from else "network is"
            raise ValueError(
                "policy_iteration trains only the seatwise and rulewise networks, "
                f"and {source} {self.network}"
            )
        if self.width > MAX_COMPILED_WIDTH:
            raise ValueError(
                f"policy_iteration takes a width up to {MAX_COMPILED_WIDTH}, not {self.width}"
            )
        if (rules := self.table_rules()[-1]).hands > 1 or rules.observe_ends:
            given = "the rule hands" if rules.hands > 1 else "the rule observe_ends"
            given = "match_hands" if self.match_hands else given
            raise ValueError(f"policy_iteration values single hands: leave out {given}")

    @property
    def scored_match_hands(self) -> int | None:
        """The length of its matches, if they are like those of a score."""
        rules = self.table_rules()[-1]
        is_like_scoring = rules.fresh_stacks and rules.observe_ends
        return rules.hands if is_like_scoring and rules.hands <= MAX_MATCH_HANDS else None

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
        game = self._game()
        rules = game.with_options(**self.rules)
        is_open = self.game == "passing" and "num_players" not in self.rules
        is_open &= not is_in_order(self.opponents)
        sizes = self.num_players or ((6, 7) if is_open else (rules.num_players,))
        return [game.with_options(**self.rules | {"num_players": size}) for size in sizes]

    def _game(self) -> Rules:
        game = game_rules(one_of("game", self.game, GAMES))
        return game.for_match(self.match_hands) if self.match_hands else game

    def variant(self, **options: object) -> Rules:
        """The last of `table_rules`, with some options changed."""
        size = {"num_players": self.table_rules()[-1].num_players}
        return self._game().with_options(**self.rules | size | options)

    def varied_rules(self) -> list[Rules]:
        """The rules for each combination of the values in `vary`."""
        if not self.vary:
            return []
        if fixed := [name for name in MATCH_OPTIONS if name in self.vary]:
            raise SevensError(f"vary cannot change {fixed[0]}: a run has one kind of episode")
        choices = [{repr(each): each for each in v}.values() for v in self.vary.values()]
        if not 0 < (count := math.prod(map(len, choices))) <= _MAX_VARIANTS:
            raise SevensError(f"vary must give 1 to {_MAX_VARIANTS:,} sets of rules, not {count:,}")
        try:
            return [
                self.variant(**dict(zip(self.vary, values, strict=True)))
                for values in itertools.product(*choices)
            ]
        except SevensError as error:
            raise SevensError(f"vary: {error}") from None

    def varied_values(self) -> dict[str, list[Any]]:
        """`vary` in the rules' own spelling, without repeats."""
        variants = self.varied_rules()
        return {name: [*dict.fromkeys(getattr(r, name) for r in variants)] for name in self.vary}

    def to_toml(self) -> str:
        settings = self.model_dump(exclude_none=True)
        checked = self.table_rules()[-1].options
        settings["rules"] = {name: checked[name] for name in self.rules}
        if self.vary:
            first = {name: values[0] for name, values in self.vary.items()}
            settings["vary"] = {
                name: [self.variant(**first | {name: each}).options[name] for each in values]
                for name, values in self.vary.items()
            }
        return tomli_w.dumps({"format_version": FORMAT_VERSION, **settings})


def make_config(settings: dict[str, Any], source: str = "") -> TrainConfig:
    """A checked config. Errors start with `source`."""
    try:
        return TrainConfig(**settings)
    except SevensError as error:
        raise SevensError(f"{source}{error}") from None


def _as_settings(given: dict[str, Any]) -> dict[str, Any]:
    """`game` and `rules`, where the game is given as a `Rules`."""
    rules, options = given["game"], dict(given["game"].options)
    if given.get("rules"):
        raise ValueError("give the options either in the game's Rules or in rules, not both")
    if game_rules(rules.game, **options) != rules:
        raise ValueError("a run stores its game's name and options, and these Rules are not those")
    if given.get("match_hands"):
        options = {name: value for name, value in options.items() if name not in MATCH_OPTIONS}
    if given.get("num_players"):  # Each table size keeps the defaults of its own.
        usual = game_rules(rules.game, num_players=rules.num_players).options
        options = {name: value for name, value in options.items() if value != usual[name]}
    return {"game": rules.game, "rules": options}


def _fault(error: Any) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        if any(name in rules.options for rules in GAMES.values()):
            return f"{name} is a rule option: put it under [rules]"
        return f"there is no setting {name!r}: choose from {', '.join(TrainConfig.model_fields)}"
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    return f"{name} {error['msg'].removeprefix('Input ')}, not {error['input']!r}"
