"""How the `adaptive` player is made."""

from sevens_training.adaptive.making import make_adaptive

__all__ = ["make_adaptive"]
