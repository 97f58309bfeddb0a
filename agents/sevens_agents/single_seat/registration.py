"""The ids in Gymnasium's registry."""

import gymnasium

from sevens_env import GAMES, ObservationLayout


def gymnasium_id(game: str) -> str:
    """
    >>> gymnasium_id("makes_it")
    'sevens/MakesIt-v0'
    """
    return f"sevens/{game.title().replace('_', '')}-v{ObservationLayout.version}"


def register_games() -> None:
    for game in GAMES:
        gymnasium.register(
            gymnasium_id(game),
            entry_point="sevens_agents.single_seat:SingleSeatEnv",
            vector_entry_point="sevens_agents.single_seat:SingleSeatVectorEnv",
            kwargs={"game": game},
            # The environment checks its own use, and a wrapper would hide `action_masks`.
            order_enforce=False,
            disable_env_checker=True,
        )
