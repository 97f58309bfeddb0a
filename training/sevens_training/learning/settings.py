"""The settings of a training run: those that both methods share, and each method's own."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Annotated, Any, Literal

import pydantic
from pydantic import Field

from sevens_agents import Field as Opponents
from sevens_agents import Style
from sevens_agents.neural import network_name
from sevens_env.files import user_path
from sevens_training.evaluation.options import MAX_MATCH_HANDS

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1, le=10**15)]


def _path_as_name(value: Any) -> Any:
    """Absolute, so that a path is never taken for a built-in name."""
    name = str(user_path(value).absolute()) if isinstance(value, os.PathLike) else value
    if isinstance(name, str) and name.encode(errors="replace").decode() != name:
        raise ValueError(f"a run cannot store the path {name!r}, which is not UTF-8: rename it")
    return name


def stored_field(given: Any) -> "tuple[str | Style, ...] | Opponents[str | Style]":
    """A field as a config keeps it: a plain list as a tuple, and any other as a `Field`."""
    if isinstance(given, dict) and "entries" in given:  # As a file has it.
        if unknown := given.keys() - {"entries", "weights", "draw"}:
            raise ValueError(f"a field has entries, weights and draw, and no {min(unknown)!r}")
        given = Opponents(
            stored_field(given["entries"]), given.get("weights"), draw=given.get("draw")
        )
    elif isinstance(given, Mapping) and not (given and given.keys() <= vars(Style()).keys()):
        given = Opponents(given)
    if isinstance(given, Opponents) and (given.draw != "seat" or len(set(given.weights)) > 1):
        return given.map(_stored_policy)
    entries = given if isinstance(given, list | tuple | Opponents) else [given]
    return tuple(map(_stored_policy, entries or Opponents([])))  # An empty field is refused.


def _stored_policy(given: Any) -> str | Style:
    try:  # A file has a style as a table.
        policy = Style(**given) if isinstance(given, dict) else _path_as_name(given)
    except TypeError:
        raise ValueError(f"opponents has a table that is no style: {given!r:.100}") from None
    if not isinstance(policy, str | Style):
        raise ValueError(
            "a run stores its opponents, so each must be a name, a path, a Style or "
            f"module:attribute, not {given!r:.100}"
        )
    return policy


def _plain_field(field: Sequence[str | Style]) -> Any:
    entries = tuple(asdict(each) if isinstance(each, Style) else each for each in field)
    if not isinstance(field, Opponents):
        return entries
    return {"entries": entries, "weights": field.weights, "draw": field.draw}


StoredField = Annotated[
    Sequence[str | Style],
    pydantic.PlainValidator(stored_field),
    pydantic.PlainSerializer(_plain_field),
]
FIELDS = "opponents", "eval_against"
"""The settings that are fields."""


class _Settings(pydantic.BaseModel, frozen=True, extra="forbid", use_attribute_docstrings=True):
    pass


class SharedSettings(_Settings, frozen=True):
    game: str = "passing"
    """passing, stud8, spit, makes_it, stud or mini."""
    num_players: tuple[int, ...] = ()
    """Table sizes to train on. By default 6 and 7 in passing, else the game's usual size."""
    rules: dict[str, Any] = {}
    """Rule options."""
    vary: dict[str, tuple[Any, ...]] = {}
    """House rules to train on too: for some rule options, values to draw from."""
    vary_share: Annotated[float, Field(gt=0, lt=1)] = 0.3
    """The share of shards whose rules are drawn so. Each option is drawn on its own."""
    match_hands: Annotated[int, Field(ge=2, le=MAX_MATCH_HANDS)] | None = None
    """Train on matches of so many hands, each with fresh stacks and an end that all observe.
    Opponents are drawn for each match. It needs PPO."""
    method: Literal["ppo", "policy_iteration"] = "policy_iteration"
    """Policy iteration on the values of played-out choices, or masked PPO. A network or a setting
    that only PPO takes makes it the default. It has defaults of its own for most settings."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    """Chooses the first weights and all the deals."""
    steps: Count = 480_000
    """Decisions to learn from. The last update is finished, so a run takes slightly more."""
    minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """Train for this long instead of for `steps`. Such a run cannot be repeated exactly."""

    processes: Annotated[int, Field(ge=1, le=4096)] | None = None
    """Processes that each play and learn on their own share, and average their gradients. By
    default `sevens train` uses one for each core, and `train()` stays in the caller's."""
    batch_growth: Annotated[int, Field(ge=1, le=4096)] = 2
    """Each process adds its own `tables` and `minibatch`, up to this many. More share them."""
    tables: Count = 192
    """Episodes played for each update, in one process."""
    shards: Annotated[int, Field(ge=1, le=4096)] = 1
    """Jobs that those episodes are split into. Give at least as many as there are workers."""
    opponents: StoredField = ("archetypes",)
    """The fixed policies that the learner also meets: a field, which may have weights."""
    opponent_share: Share = 0.75
    """The share of tables that seat them; 0 is pure self-play. In stud8, spit and stud, 0.5."""
    past_share: Share = 0.0
    """The share of tables that seat an earlier self."""
    learner_seat_share: Share = 0.0
    """At both kinds of table the learner has one seat, and each other with this chance."""

    network: Annotated[str, pydantic.BeforeValidator(network_name)] = "seatwise"
    """cardwise shares weights across suits and seats; seatwise also reads the passes and each
    rival; rulewise also the house rules; plain reads the observation as it is; recurrent has a GRU;
    module:Class is your own subclass of sevens_agents.neural.Network."""
    width: Annotated[int, Field(ge=1, le=4096)] = 128
    """Units in each hidden layer."""
    depth: Annotated[int, Field(ge=1, le=8)] = 3
    """Hidden layers."""
    start_from: Annotated[str | None, pydantic.BeforeValidator(_path_as_name)] = None
    """A trained policy to start from. The run has its network, width and depth."""

    learning_rate: Annotated[float, Field(gt=0, le=1)] = 4e-3
    """The first learning rate, for one process. It falls linearly."""
    final_learning_rate: Share = 0.0
    """The learning rate at the end. Above 0, it suits a run that another will go on from."""
    minibatch: Count = 512
    """Decisions in each gradient step, in one process."""
    epochs: Annotated[int, Field(ge=1, le=100)] = 1
    """Passes over each batch."""
    gae_lambda: Share = 0.8
    """The lambda of GAE or of Q(lambda), along each seat's own decisions, with no discount."""
    average_span: Share = 0.03
    """The weights are averaged over about this share of the run so far. PPO saves that average,
    and policy iteration also plays with it, unless magnet_share is set."""

    keep_every: Count | None = None
    """Keep a copy of the policy after every so many decisions, in the run's `policies` folder."""
    eval_every: Count | None = None
    """Score the policy after every so many decisions, and at the end."""
    eval_against: StoredField = ("archetypes",)
    """The field of those scores."""
    curve_hands: Annotated[int, Field(ge=1, le=10**9)] = 5000
    """Hands in each of those scores."""
    eval_match_hands: Annotated[int, Field(ge=1, le=MAX_MATCH_HANDS)] | None = None
    """Those scores are of matches of so many hands; by default `match_hands`."""
    exact: bool = False
    """With each of those scores, log the exact exploitability. The game must be small."""


class PPOSettings(_Settings, frozen=True):
    clip: Annotated[float, Field(gt=0, le=1)] = 0.2
    """PPO: the clipping range."""
    entropy: Weight = 0.025
    """PPO: the entropy bonus at the start."""
    final_entropy: Weight = 0.005
    """PPO: the entropy bonus at the end."""
    magnet: Weight = 0.0
    """PPO: the pull toward the averaged policy, as the weight of a KL divergence."""
    hidden_critic: bool = True
    """PPO: let the critic, and never the policy, see the hidden cards."""
    balance_tables: bool = True
    """PPO: weigh every table alike, however many of its seats the learner has."""


class PolicyIterationSettings(_Settings, frozen=True):
    temperature: Annotated[float, Field(ge=1e-6, le=10)] = 0.01
    """Policy iteration: the temperature of the softmax over the values, at the start."""
    final_temperature: Annotated[float, Field(ge=1e-6, le=10)] = 0.002
    """Policy iteration: the temperature at the end."""
    no_fold_steps: Annotated[int, Field(ge=0, le=10**15)] = 0
    """Policy iteration: the learner calls instead of folding for so many decisions, so that it
    learns to pass. In passing the default is 120,000, unless start_from is given."""
    magnet_share: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """Policy iteration: the averaged network's share of each label, which damps the cycles of
    self-play. Above 0, the newest network plays in place of the average."""
    tremble_share: Share = 0.0
    """Policy iteration: the share of tables of self-play at which one rival plays at 5 to 30 times
    the temperature, so that the learner also meets moves that it seldom makes."""
    final_average: Share = 0.0
    """Policy iteration: save the mean of the weights over this last share of the run."""


OWN_SETTINGS = {
    "ppo": PPOSettings.model_fields,
    "policy_iteration": PolicyIterationSettings.model_fields,
}
"""By method: the settings that no other takes."""
SHAPE = "network", "width", "depth"
"""The settings that `start_from` decides."""
