"""Renames the weights of older policies and checkpoints as they are loaded."""

from typing import Any

from torch import Tensor


def unwrap(weights: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Up to policy version 2, a recurrent or user's network was the `module` of a wrapper."""
    if f"{prefix}logit_scale" in weights and f"{prefix}sharpness" not in weights:
        old = {name: weights.pop(name) for name in list(weights) if name.startswith(prefix)}
        weights[f"{prefix}sharpness"] = old.pop(f"{prefix}logit_scale")
        weights |= {name.replace(f"{prefix}module.", prefix, 1): each for name, each in old.items()}
