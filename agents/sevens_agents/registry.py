"""Loads policies and fields of opponents by name, path or `module:attribute`."""

import contextlib
import os
import pkgutil
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from sevens_agents.archetypes import ARCHETYPES, SCRIPTED, scripted_policy
from sevens_agents.archetypes.policy import ScriptedPolicy
from sevens_agents.archetypes.styles import Style, read_style
from sevens_agents.equity import EQUITY, EquityPolicy
from sevens_agents.play.fields import MIXED_FIELD, Field, FieldSpec, PolicySpec, means_built_in
from sevens_agents.play.fields import POLICY_FILE as POLICY_FILE
from sevens_agents.policy import BuiltIn, Policy, under_rules
from sevens_env import Rules, SevensError, game_rules
from sevens_env.errors import warn
from sevens_env.files import user_path

if TYPE_CHECKING:
    from sevens_agents.neural.file_header import PolicyHeader

CHAMPION: str = BuiltIn("champion")
FIRST_CHAMPION, SECOND_CHAMPION = "champion-v1", "champion-v2"
CHAMPIONS = Path(__file__).with_name("champions")
"""A policy file for each game, beside the configs that trained it."""
_CHAMPION_FOLDERS = {
    CHAMPION: [CHAMPIONS],
    FIRST_CHAMPION: [CHAMPIONS / "v1"],
    SECOND_CHAMPION: [CHAMPIONS / "v2", CHAMPIONS],  # Until a game's champion is replaced.
    "adaptive": [CHAMPIONS / "adaptive"],
}
BUILT_IN = (*SCRIPTED, EQUITY, *_CHAMPION_FOLDERS)
_FOREIGN_SUFFIXES = (".py", ".zip", ".pt", ".pth", ".pkl")
_IMPORT_NAME = re.compile(r"[\w.]+:[\w.]+")


def load_policy(policy: PolicySpec, game: str | Rules | None = None) -> Policy:
    """Load a policy to play a game.

    Args:
        policy: A built-in name (one of `ARCHETYPES`, "caller", "random", "equity", "champion",
            "champion-v1", "champion-v2" or "adaptive"), a policy file, a run folder, a `Style`, a
            `.toml` file of one, or `module:attribute`. The attribute may be a policy or a style, or
            a class or function that makes one without arguments. A policy object is returned as
            is, or as its `with_rules` gives it.
        game: A game's name, or the `Rules` that the policy will play under. By default
            its `own_rules`.

    Returns:
        An object with `act(observation, action_mask, rng)`.

    Raises:
        SevensError: If there is no such policy, its file is damaged, or it is for another game.
    """
    rules = game_rules(own_rules([policy]) if game is None else game)
    if means_built_in(policy, (*SCRIPTED, EQUITY)):
        return EquityPolicy(rules) if policy == EQUITY else scripted_policy(str(policy), rules)
    if not isinstance(policy, str | os.PathLike):
        return _as_policy(policy, repr(policy), rules)
    path = _policy_path(policy, rules)
    if path.is_dir() and not (path := path / POLICY_FILE).exists():
        raise SevensError(f"{os.fspath(policy)!r} is not a run folder: it has no {POLICY_FILE}")
    if path.suffix.lower() in _FOREIGN_SUFFIXES:
        raise SevensError(
            f"{path} is not a Sevens policy file: give your own code, or a model from another "
            "library, as module:attribute, such as mine:Trained"
        )
    if path.suffix.lower() == ".toml" and path.exists():
        return ScriptedPolicy(read_style(path), rules)
    if path.exists():
        from sevens_agents.neural.file_header import ADAPTIVE, TABLE, check_policy_file

        saved = check_policy_file(path)  # A wrong file is refused before PyTorch is imported.
        if saved.architecture == TABLE:
            from sevens_agents.tabular import load_table

            return load_table(path, saved, rules)
        if saved.architecture == ADAPTIVE:
            from sevens_agents.adaptive import AdaptivePolicy, Repertoire

            player = AdaptivePolicy(Repertoire.load(path, saved), rules)
            if not player.repertoire.suits(rules):
                others = ", ".join(saved.untrained(rules))
                warn(f"{policy} was made for {others}, so here it does not adapt")
            return player
        from sevens_agents.neural.policy import TrainedPolicy

        return TrainedPolicy.load(path, rules)
    if isinstance(policy, str) and _IMPORT_NAME.fullmatch(policy):
        return _imported(policy.replace(".py:", ":"), rules)
    if policy == MIXED_FIELD:
        raise SevensError(f"{MIXED_FIELD!r} is a field, not one policy: {', '.join(ARCHETYPES)}")
    raise SevensError(
        f"there is no policy {os.fspath(policy)!r}: give a built-in ({', '.join(BUILT_IN)}), "
        "a policy file, a style's .toml file, a run folder or module:attribute"
    )


def load_field(field: FieldSpec, game: str | Rules | None = None) -> Field[Policy]:
    """The `Field`, with its entries loaded by `load_policy`. Repeats share one policy."""
    field = Field(field)
    rules = game_rules(own_rules(field) if game is None else game)
    field.require_seats(rules.num_players)
    return field.map(lambda entry: load_policy(entry, rules))


def own_rules(
    *fields: FieldSpec, game: str | None = None, seats: int = 0, **options: object
) -> Rules:
    """The rules that some policies were made for, in single hands, with these options changed.

    The first of `fields` in which any policy has rules of its own decides. Built-in names and
    styles have none, and those of another game than `game` do not count. If none has, they are the
    standard rules of `game`, or of passing. `seats` sets the table size, if the game allows it.

    Raises:
        SevensError: If two policies of the deciding field differ.
    """

    def changed(rules: Rules) -> Rules:
        if rules.min_players <= seats <= rules.max_players:
            return rules.with_options(**options | {"num_players": seats})
        return rules.with_options(**options)

    for field in (each for each in fields if each not in ((), [])):
        found = {
            changed(rules.for_one_hand()): policy
            for policy in Field(field).distinct()[0]
            if (rules := _made_for(policy)) and game in (None, rules.game)
        }
        if len(found) > 1:
            (one, first), (other, second), *_ = found.items()
            ours, theirs = ({"game": each.game, **each.options} for each in (one, other))
            name = next(name for name in ours if ours[name] != theirs[name])
            raise SevensError(
                f"{first} is for {name}={ours[name]!r}, and {second} for {theirs[name]!r}: "
                "say which rules to play"
            )
        if found:
            return next(iter(found))
    return changed(game_rules("passing" if game is None else game))


def single_hands(game: str | Rules) -> Rules:
    """The rules for scoring one hand at a time, with a warning if they were for longer matches."""
    if (rules := game_rules(game)).hands > 1:
        warn(f"scores are of single hands, not of hands={rules.hands}, unless match_hands is given")
    return rules.for_one_hand()


def _made_for(policy: object) -> Rules | None:
    if means_built_in(policy, BUILT_IN):
        return None
    with contextlib.suppress(Exception):  # Loading it will say what is wrong.
        if isinstance(policy, str | os.PathLike) and (path := user_path(policy)).exists():
            from sevens_agents.neural.file_header import check_policy_file

            saved = check_policy_file(path / POLICY_FILE if path.is_dir() else path)
            rules, usual = saved.trained_under, game_rules(saved.game).num_players
            return rules.at_table_size(usual) if usual in saved.table_sizes else rules
        if isinstance(policy, str) and _IMPORT_NAME.fullmatch(policy):
            policy = pkgutil.resolve_name(policy.replace(".py:", ":"))
        own = getattr(policy, "rules", None)
        return game_rules(own if isinstance(own, Rules) else getattr(policy, "game", ""))
    return None


def saved_header(policy: str | os.PathLike[str], game: str) -> "PolicyHeader | None":
    """What a policy's file says of itself, or None. Nothing is loaded."""
    from sevens_agents.neural.file_header import check_policy_file

    with contextlib.suppress(Exception):  # Loading it will say what is wrong.
        path = _policy_path(policy, game_rules(game))
        return check_policy_file(path / POLICY_FILE if path.is_dir() else path)
    return None


def saved_network(policy: str | os.PathLike[str], game: str) -> tuple[str, int] | None:
    """The name and width of the network in a policy's file, or None. Nothing is loaded."""
    saved = saved_header(policy, game)
    return (saved.architecture, saved.width) if saved else None


def typed_name(policy: str | os.PathLike[str]) -> str:
    """Text that `load_policy` reads as it does this: `Path("./champion")` drops its dot."""
    name = os.fspath(policy)
    is_taken = not isinstance(policy, str) and name in (*BUILT_IN, MIXED_FIELD)
    return f"./{name}" if is_taken else name


def absolute_name(policy: str) -> str:
    """A policy's name as a config should store it: a path is made absolute, and others stay."""
    is_path = policy not in (*BUILT_IN, MIXED_FIELD) and user_path(policy).exists()
    return str(user_path(policy).absolute()) if is_path else policy


def _policy_path(policy: str | os.PathLike[str], rules: Rules) -> Path:
    if not means_built_in(policy, [*_CHAMPION_FOLDERS]):
        return user_path(policy)
    folders = reversed(_CHAMPION_FOLDERS[str(policy)])
    games = {path.stem: path for each in folders for path in sorted(each.glob("*.safetensors"))}
    if rules.game not in games:
        raise SevensError(
            f"{rules.game} has no {policy} (there is one for {', '.join(games)}): "
            f"make a policy with `sevens train --game {rules.game}`"
        )
    return games[rules.game]


def _imported(name: str, rules: Rules) -> Policy:
    try:
        found = pkgutil.resolve_name(name)
        is_maker = isinstance(found, type) or (callable(found) and not isinstance(found, Policy))
        return _as_policy(found() if is_maker else found, name, rules)
    except SevensError:
        raise
    except Exception as error:  # It is the user's code, and may fail in any way.
        raise SevensError(f"cannot load {name!r}: {type(error).__name__}: {error}") from error


def _as_policy(candidate: object, name: str, rules: Rules) -> Policy:
    if isinstance(candidate, Style):
        return ScriptedPolicy(candidate, rules)
    if not isinstance(candidate, Policy) or isinstance(candidate, type):
        raise SevensError(
            f"{name} is not a policy: it must be an object with act(observation, action_mask, rng)"
        )
    if isinstance(game := getattr(candidate, "game", None), str) and game != rules.game:
        raise SevensError(f"{name} is for {game}, not {rules.game}: set the game to {game}")
    return under_rules(candidate, rules)


def _one_torch_thread() -> None:
    """A forked process lacks its parent's OpenMP threads, and PyTorch would wait for them."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_one_torch_thread)
