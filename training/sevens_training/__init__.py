"""Evaluation and self-play training. Importing this does not import torch."""

from sevens_training.evaluation.comparison import Comparison, compare_policies
from sevens_training.evaluation.home_game import HomeGame, SeatResult, play_table
from sevens_training.evaluation.scores import Evaluation, evaluate_policy
from sevens_training.learning.metrics import metrics_log
from sevens_training.workers import start_workers

__all__ = [
    "Comparison",
    "Evaluation",
    "HomeGame",
    "SeatResult",
    "compare_policies",
    "evaluate_policy",
    "metrics_log",
    "play_table",
    "start_workers",
]
