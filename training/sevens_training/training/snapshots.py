"""Keeping and scoring the policy as a run goes on. Neither changes what is learned."""

from sevens_agents.play.fields import MIXED_FIELD
from sevens_training.evaluation.scores import evaluate_policy
from sevens_training.learning.learner import Learner
from sevens_training.learning.metrics import Figures
from sevens_training.workers import Workers

CURVE_SEED = 2**40
"""Every point is scored on the same deals, and not on those of a final score, whose seed is 0."""


def is_due(every: int | None, steps_before: int, steps: int) -> bool:
    """Whether an update has passed a multiple of `every` decisions."""
    return every is not None and steps // every > steps_before // every


def score(learner: Learner, workers: Workers) -> Figures:
    """Figures to log: what the policy that would be saved now wins from the archetypes."""
    policy = learner.policy()
    result = evaluate_policy(
        policy,
        MIXED_FIELD,
        game=policy.rules.with_options(hands=1),
        hands=learner.config.curve_hands,
        seed=CURVE_SEED,
        workers=workers,
    )
    return {
        "eval/tokens_per_hand": result.tokens_per_hand,
        "eval/ci95_low": result.ci95[0],
        "eval/ci95_high": result.ci95[1],
    }
