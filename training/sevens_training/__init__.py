"""Evaluation and self-play training. Importing this does not import torch."""

from sevens_training.evaluation.scores import Evaluation, evaluate_policy
from sevens_training.workers import start_workers

__all__ = ["Evaluation", "evaluate_policy", "start_workers"]
