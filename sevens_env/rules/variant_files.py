"""A house variant in a TOML file."""

import os
from typing import Any

from sevens_env.errors import SevensError, brief, one_of
from sevens_env.files import read_settings, user_path
from sevens_env.rules.games import GAMES, game_rules
from sevens_env.rules.options import Rules

FORMAT_VERSION = 1


def read_rules(path: str | os.PathLike[str], game: str | None = None) -> Rules:
    """The variant in a TOML file, whose keys are `game` and that game's options.

    Args:
        path: The file, of at most 100,000 bytes.
        game: The game that it must be for. If neither names one, it is for `passing`.

    Raises:
        SevensError: If a key or a value is not allowed. The message names the file and the key.
    """
    game, options = read_variant(path, game)
    return game_rules(game).with_options(**options)


def read_variant(path: str | os.PathLike[str], game: str | None) -> tuple[str, dict[str, Any]]:
    """The game, and the checked options that the file sets."""
    game = game if game is None else one_of("game", game, GAMES)
    options = read_settings(path, "a rules file", FORMAT_VERSION)
    try:
        named = options.pop("game", game or "passing")
        named = one_of("game", named.lower() if isinstance(named, str) else named, GAMES)
        if game not in (None, named):
            raise SevensError(f"its game is {brief(named)}, and {game} was asked for")
        game_rules(named).with_options(**options)
    except SevensError as error:
        fault = str(error).replace("True, False", "true, false")  # As TOML spells them.
        where = ", in this file" if fault.endswith(" too") else ""
        raise SevensError(f"{user_path(path)}: {fault}{where}") from None
    return named, options
