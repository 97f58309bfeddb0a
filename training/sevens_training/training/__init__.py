"""Self-play training and the exploiter. A config is read and checked without importing PyTorch."""

import importlib
from typing import TYPE_CHECKING, Any

from sevens_training.learning.config import TrainConfig
from sevens_training.learning.config_files import read_config

if TYPE_CHECKING:
    from sevens_training.training.callbacks import Control
    from sevens_training.training.exploiter import Exploit, exploit, resume_exploit
    from sevens_training.training.runs import Run, resume, train

__all__ = [
    "Control",
    "Exploit",
    "Run",
    "TrainConfig",
    "exploit",
    "read_config",
    "resume",
    "resume_exploit",
    "train",
]


def __getattr__(name: str) -> Any:
    for module in ("callbacks", "runs", "exploiter") if name in __all__ else ():
        if found := vars(importlib.import_module(f"{__name__}.{module}")).get(name):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
