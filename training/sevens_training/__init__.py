"""Evaluation and self-play training. Importing this does not import torch."""

from sevens_training.evaluation.comparison import (
    Comparison,
    GroupComparison,
    compare_groups,
    compare_policies,
)
from sevens_training.evaluation.home_game import HomeGame, SeatResult, play_table
from sevens_training.evaluation.intervals import Estimate
from sevens_training.evaluation.scores import Evaluation, OpponentScore, evaluate_policy
from sevens_training.evaluation.tournament import Tournament, play_tournament
from sevens_training.learning.metrics import metrics_log
from sevens_training.workers import start_workers

__all__ = [
    "Comparison",
    "Estimate",
    "Evaluation",
    "GroupComparison",
    "HomeGame",
    "OpponentScore",
    "SeatResult",
    "Tournament",
    "compare_groups",
    "compare_policies",
    "evaluate_policy",
    "metrics_log",
    "play_table",
    "play_tournament",
    "start_workers",
]
