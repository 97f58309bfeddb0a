"""Versioned ids, such as `sevens/passing-v0`, in PettingZoo's registry."""

import pettingzoo

from sevens_env.observation.fields import VERSION
from sevens_env.rules.games import GAMES

_ENTRY_POINTS = {"aec": "sevens_env:env", "parallel": "sevens_env:parallel_env"}


def register_games() -> None:
    if not hasattr(pettingzoo, "register"):  # The registry came with PettingZoo 1.27.
        return
    for game in GAMES:
        for kind, entry_point in _ENTRY_POINTS.items():
            pettingzoo.register(
                kind, f"sevens/{game}-v{VERSION}", entry_point, kwargs={"game": game}
            )
