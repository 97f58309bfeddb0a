"""The kinds of rival that `adaptive` knows, and how a specialist is trained against one."""

import numpy as np

from sevens_agents import MIXED_FIELD, BuiltIn, Field, PolicySpec, Style
from sevens_training.learning.config import TrainConfig

SEED, TABLE_SIZES = 29, (6, 7, 7, 7)
_STYLES = 150
STEPS = {"scripted": 5_000_000, "champion-v1": 3_500_000}
"""By specialist."""
HARDEST = {"scripted": MIXED_FIELD, "champion-v1": BuiltIn("champion-v1")}
"""Those of each kind from which there is least to gain. They decide when a specialist plays."""


def rivals(kind: str) -> Field[PolicySpec]:
    """The field of one kind. Most scripted rivals are near an archetype, and some are far off."""
    if kind != "scripted":
        return Field(kind)
    rng = np.random.default_rng(SEED)
    styles = [Style.random(rng, spread) for spread in np.linspace(0.1, 1, _STYLES) ** 2]
    named: dict[PolicySpec, float] = {"archetypes": 0.45, "caller": 0.02, "random": 0.005}
    return Field(named | dict.fromkeys(styles, 0.525 / _STYLES))


def specialist_config(kind: str, start_from: str, steps: int) -> TrainConfig:
    """A best response, alone at its table. A fixed field cannot punish a cold softmax."""
    return TrainConfig(
        start_from=start_from,
        opponents=rivals(kind),
        opponent_share=1,
        num_players=TABLE_SIZES,
        steps=steps,
        processes=1,
        tables=256,
        minibatch=1024,
        learning_rate=0.003,
        temperature=0.004,
        final_temperature=0.002,
        seed=SEED,
    )
