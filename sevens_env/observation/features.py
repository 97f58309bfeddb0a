"""The "features" encoding, for users and for the environments."""

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.arrays import Floats, Masks
from sevens_env.errors import SevensError
from sevens_env.observation.checks import by_table_size, checked_batch
from sevens_env.observation.feature_writer import write_features
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules


def features(
    observation: ArrayLike, action_mask: ArrayLike, game: str | Rules = "passing"
) -> Floats:
    """What an environment with `observation="features"` gives in place of a raw observation.

    A policy is always given raw observations, so this is the one call that it needs in front of a
    model that was trained on features.

    Args:
        observation: One raw observation, or a batch with a row for each.
        action_mask: The mask that came with it, or a row for each.
        game: A game's name. If any option but `num_players`, which the observation
            shows, is not the default: the rules from `game_rules`.

    >>> import sevens_env
    >>> step = sevens_env.BatchEnv("stud8", num_tables=3).reset()
    >>> features(step.observation, step.action_mask, "stud8").shape
    (3, 759)
    """
    if np.ndim(observation) == 1:
        batch = np.asarray(observation)[None], np.asarray(action_mask)[None]
        return np.asarray(features(*batch, game)[0])
    rules = game_rules(game)
    rows, masks = checked_batch(observation, action_mask, ObservationLayout(rules))
    (table, which), *others = by_table_size(rows, rules)
    encoded = Encoder(table, "features").encode(rows, masks)
    for table, which in others:
        encoded[which] = Encoder(table, "features").encode(rows[which], masks[which])
    return encoded


class Encoder:
    """Turns raw observations that are already checked into the encoding of an environment."""

    def __init__(self, rules: Rules, observation: str) -> None:
        self.layout = ObservationLayout(rules, observation)
        self.is_raw = self.layout.encoding == "raw"
        self._rules = engine_rules(rules)

    def encode(self, rows: Floats, masks: Masks, out: Floats | None = None) -> Floats:
        """A batch, written to `out` or else to a new array."""
        if out is None:
            out = np.empty((len(rows), self.layout.size), np.float32)
        if self.is_raw:
            out[...] = rows
        elif (row := write_features(rows, masks, self._rules, out)) >= 0:
            raise SevensError(f"row {row} of observation holds more cards than a hand has")
        return out
