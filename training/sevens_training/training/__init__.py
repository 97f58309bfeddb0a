"""Self-play training with masked PPO."""

from sevens_training.training.config import TrainConfig, read_config
from sevens_training.training.runs import Run, resume, train

__all__ = ["Run", "TrainConfig", "read_config", "resume", "train"]
