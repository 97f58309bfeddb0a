"""One hand of any game as a `pyspiel.Game`. Importing this registers them as `sevens_mini` etc."""

try:
    import pyspiel  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "this needs OpenSpiel: install Sevens with its `openspiel` extra (pip install open_spiel)",
        name=error.name,
    ) from error

from sevens_env.openspiel.game import SevensGame, load_game
from sevens_env.openspiel.state import SevensState

__all__ = ["SevensGame", "SevensState", "load_game"]
