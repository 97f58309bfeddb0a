"""Loads policies and fields of opponents by name, path or `module:attribute`."""

import os
import pkgutil
import re
import sys
from pathlib import Path

from sevens_agents.archetypes import ARCHETYPES, SCRIPTED, scripted_policy
from sevens_agents.archetypes.policy import ScriptedPolicy
from sevens_agents.archetypes.styles import Style, read_style
from sevens_agents.equity import EQUITY, EquityPolicy
from sevens_agents.play.fields import MIXED_FIELD, Field, FieldSpec, PolicySpec
from sevens_agents.policy import Policy
from sevens_env import Rules, SevensError, game_rules
from sevens_env.files import user_path

POLICY_FILE = "policy.safetensors"
"""Where a run folder has its policy."""
CHAMPION, FIRST_CHAMPION = "champion", "champion-v1"
CHAMPIONS = Path(__file__).with_name("champions")
"""A policy file for each game, beside the configs that trained it."""
_CHAMPION_FOLDERS = {CHAMPION: CHAMPIONS, FIRST_CHAMPION: CHAMPIONS / "v1"}
BUILT_IN = (*SCRIPTED, EQUITY, *_CHAMPION_FOLDERS)
_FOREIGN_SUFFIXES = (".py", ".zip", ".pt", ".pth", ".pkl")


def load_policy(policy: PolicySpec, game: str | Rules = "passing") -> Policy:
    """Load a policy to play a game.

    Args:
        policy: A built-in name (one of `ARCHETYPES`, "caller", "random", "equity", "champion" or
            "champion-v1"), a policy file, a run folder, a `Style`, a `.toml` file of one, or
            `module:attribute`. The attribute may be a policy or a style, or a class or function
            that makes one without arguments. A policy object is returned as is.
        game: A game's name, or the `Rules` that the policy will play under.

    Returns:
        An object with `act(observation, action_mask, rng)`.

    Raises:
        SevensError: If there is no such policy, its file is damaged, or it is for another game.
    """
    rules = game_rules(game)
    if isinstance(policy, str) and policy in SCRIPTED:
        return scripted_policy(policy, rules)
    if isinstance(policy, str) and policy == EQUITY:
        return EquityPolicy(rules)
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
        from sevens_agents.neural.file_header import TABLE, check_policy_file

        saved = check_policy_file(path)  # A wrong file is refused before PyTorch is imported.
        if saved.architecture == TABLE:
            from sevens_agents.tabular import load_table

            return load_table(path, saved, rules)
        from sevens_agents.neural.policy import TrainedPolicy

        return TrainedPolicy.load(path, rules)
    if isinstance(policy, str) and re.fullmatch(r"[\w.]+:[\w.]+", policy):
        return _imported(policy.replace(".py:", ":"), rules)
    if policy == MIXED_FIELD:
        raise SevensError(f"{MIXED_FIELD!r} is a field, not one policy: {', '.join(ARCHETYPES)}")
    raise SevensError(
        f"there is no policy {os.fspath(policy)!r}: give a built-in ({', '.join(BUILT_IN)}), "
        "a policy file, a style's .toml file, a run folder or module:attribute"
    )


def load_field(field: FieldSpec, game: str | Rules = "passing") -> Field[Policy]:
    """The `Field`, with each of its entries loaded by `load_policy`."""
    return Field([load_policy(entry, game) for entry in Field(field)])


def absolute_name(policy: str) -> str:
    """A policy's name as a config should store it: a path is made absolute, and others stay."""
    is_path = policy not in (*BUILT_IN, MIXED_FIELD) and user_path(policy).exists()
    return str(user_path(policy).absolute()) if is_path else policy


def _policy_path(policy: str | os.PathLike[str], rules: Rules) -> Path:
    if not isinstance(policy, str) or policy not in _CHAMPION_FOLDERS:
        return user_path(policy)
    folder = _CHAMPION_FOLDERS[policy]
    games = sorted(path.stem for path in folder.glob("*.safetensors"))
    if rules.game not in games:
        raise SevensError(
            f"{rules.game} has no {policy} (only {', '.join(games)} have one): "
            f"make a policy with `sevens train --game {rules.game}`"
        )
    return folder / f"{rules.game}.safetensors"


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
    return candidate


def _one_torch_thread() -> None:
    """A forked process lacks its parent's OpenMP threads, and PyTorch would wait for them."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_one_torch_thread)
