"""Self-play training. A config is read and checked without importing PyTorch."""

import importlib
from typing import TYPE_CHECKING, Any

from sevens_training.learning.config import TrainConfig, read_config

if TYPE_CHECKING:
    from sevens_training.training.runs import Run, resume, train

__all__ = ["Run", "TrainConfig", "read_config", "resume", "train"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.runs"), name)
