"""Reads a training config from its TOML file."""

import contextlib
import os
from typing import Any

from sevens_env import SevensError
from sevens_env.files import parse_settings, settings_bytes, user_path, with_plain_keys
from sevens_training.learning.config import TrainConfig, make_config
from sevens_training.learning.config_migrations import migrated
from sevens_training.learning.defaults import dependent_defaults


def read_config(path: str | os.PathLike[str]) -> TrainConfig:
    """The config in a TOML file. What it leaves out keeps its default."""
    config = make_config(read_settings(path), f"{user_path(path)}: ")
    config._is_from_file = True  # type: ignore[misc]
    return config


def read_settings(path: str | os.PathLike[str], contents: bytes | None = None) -> dict[str, Any]:
    """Only the settings that a config file gives, not yet checked. `contents` replaces the file."""
    contents, path = settings_bytes(path) if contents is None else contents, user_path(path)
    settings = parse_settings(contents, path, "a config")
    if not isinstance(rules := settings.get("rules", {}), dict):
        raise SevensError(f"{path}: rules must be a table, such as [rules] with ante = 2")
    if isinstance(vary := settings.get("vary"), dict):
        settings["vary"] = with_plain_keys(vary, path)
    for name in ("game", "method", "network"):
        if isinstance(value := settings.get(name), str) and ":" not in value:
            settings[name] = value.lower()
    kept_idle_settings = settings.get("format_version") in (1, 2)
    settings = migrated(settings | {"rules": with_plain_keys(rules, path)}, path)
    if kept_idle_settings:
        with contextlib.suppress(TypeError, OverflowError):  # `make_config` names a bad value.
            unchecked = TrainConfig.model_construct(**dependent_defaults(settings) | settings)
            for name in unchecked.without_effect():
                settings.pop(name, None)
                settings |= {name: 0.0} if name in ("opponent_share", "past_share") else {}
    return settings
