"""Checks the names of networks, and the headers of policy and checkpoint files, without PyTorch."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import pydantic
import safetensors

from sevens_agents.neural.layers import MAX_DEPTH
from sevens_env import Rules, SevensError, game_rules
from sevens_env.rules.passes import default_passes

POLICY_VERSION = 3
"""Version 2 added networks other than cardwise and plain. For version 3, see `migrations`."""
TABLE = "table"
"""The architecture of a solved strategy, which has no network."""
ADAPTIVE = "adaptive"
"""The architecture of a player that chooses among several networks."""
MAX_BYTES, MAX_WIDTH = 2**30, 4096
VALUE_NETWORKS = "seatwise", "rulewise"
"""Those that value their choices."""
_OURS = "cardwise", *VALUE_NETWORKS, "plain", "recurrent"
_NETWORK_NAME = re.compile("|".join(_OURS) + r"|[\w.]{1,200}:[\w.<>]{1,200}")


_NAMED_CLASSES: dict[str, type] = {}
"""Keeps each alive, since a config holds only its name."""


def network_name(name: str | type) -> str:
    """The name under which a network is stored, given that name or a subclass of `Network`.

    Raises:
        SevensError: If it is neither one of ours nor of the form `module:Class`.
    """
    if isinstance(name, type):
        from sevens_agents.neural.base import find_network  # Only a class needs PyTorch.

        kind, name = name, f"{name.__module__}:{name.__qualname__}"
        if find_network(name) is not kind:
            raise SevensError(
                f"a run stores only the name of its network, and {name} now means another class: "
                "give each class a name of its own"
            )
        _NAMED_CLASSES[name] = kind
    if not isinstance(name, str) or not _NETWORK_NAME.fullmatch(name):
        raise SevensError(f"network must be {', '.join(_OURS)} or module:Class, not {name!r:.100}")
    return name


class PolicyHeader(pydantic.BaseModel):
    game: str
    rules: pydantic.Json[dict[str, Any]]
    table_sizes: pydantic.Json[list[int]]
    varied: pydantic.Json[dict[str, list[Any]]] = {}
    """The other values that rule options had in its training."""
    observation_version: int
    features_version: int | None = None
    architecture: Annotated[
        str, pydantic.AfterValidator(lambda n: n if n in (TABLE, ADAPTIVE) else network_name(n))
    ]
    width: int = pydantic.Field(ge=1, le=MAX_WIDTH)
    depth: int = pydantic.Field(ge=1, le=MAX_DEPTH)

    @property
    def trained_under(self) -> Rules:
        return game_rules(self.game, **self.rules)

    def untrained(self, rules: Rules) -> list[str]:
        """Each of these rules' options that its training never met, in words."""
        both = self.trained_under, rules
        # With fresh stacks, a match asks nothing new of a player.
        are_alike = all(each.fresh_stacks or each.hands == 1 for each in both)
        trained, now = ((each.for_one_hand() if are_alike else each).options for each in both)
        if trained.get("passes") == default_passes(trained.pop("num_players")):
            trained["passes"] = default_passes(rules.num_players)
        met = {name: [own, *self.varied.get(name, ())] for name, own in trained.items()}
        differences = [
            f"{name}={trained[name]!r} (now {now[name]!r})"
            for name, values in met.items()
            if json.dumps(now[name]) not in map(json.dumps, values)  # JSON has no tuples.
        ]
        if rules.num_players not in self.table_sizes:
            sizes = " and ".join(map(str, self.table_sizes))
            differences.append(f"num_players={sizes} (now {rules.num_players})")
        return differences


def require_utf8(path: Path) -> None:
    if str(path).encode(errors="replace").decode() != str(path):
        raise SevensError(f"safetensors cannot open {str(path)!r}, whose name is not UTF-8")


@contextlib.contextmanager
def opened(path: Path, kind: str, version: int, framework: str) -> Iterator[Any]:
    """A safetensors file, provided that it is of this kind and not too new."""
    require_utf8(path)
    if path.stat().st_size > MAX_BYTES:
        raise SevensError(f"{path} is too large for a {kind}: the limit is {MAX_BYTES:,} bytes")
    path.open("rb").close()  # safetensors reports every failure to open as a missing file.
    try:
        with safetensors.safe_open(path, framework) as file:
            metadata = file.metadata() or {}
            if (found := metadata.get("format", "not named")) != f"sevens-{kind}":
                raise SevensError(f"{path} is not a Sevens {kind}: its format is {found:.100}")
            if (found := metadata.get("format_version")) not in [
                str(n + 1) for n in range(version)
            ]:
                raise SevensError(
                    f"{path} has format version {found}, but this Sevens reads up to {version}: "
                    "upgrade it"
                )
            yield file
    except safetensors.SafetensorError as error:
        raise SevensError(f"{path} is damaged, or is not a Sevens {kind}: {error}") from error
    except (MemoryError, RuntimeError) as error:  # PyTorch reports a lack of memory as the latter.
        raise SevensError(f"{path} cannot be loaded: {error!r}") from error


def check_policy_file(path: Path) -> PolicyHeader:
    """What a policy file says of itself. No tensor is read, so a wrong file is refused quickly."""
    try:
        with opened(path, "policy", POLICY_VERSION, "numpy") as file:
            return PolicyHeader.model_validate(file.metadata())
    except pydantic.ValidationError as error:
        problems = "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
        raise SevensError(f"{path} is damaged: {problems}") from error
