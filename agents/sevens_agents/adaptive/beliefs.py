"""Beliefs about a table's kinds of player: a hidden Markov model, updated after each hand.

Either all the rivals are of one kind, or the table is mixed, and each has a kind of its own. The
first lets evidence pool across rivals. After any hand, the table may change.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Chances = NDArray[np.float64]

_MIXED = 0.4
"""The chance that a new table is mixed."""
_CHANGE = 0.02
"""The chance that a table is new, after each hand."""


class Beliefs(NamedTuple):
    """A row for each observer."""

    alike: Chances
    """By kind: the chance that all the rivals are of it."""
    mixed: Chances
    """By rival and kind: its chance if the table is mixed."""

    @classmethod
    def at_first(cls, rows: int, rivals: int, kinds: int) -> "Beliefs":
        alike = np.full((rows, kinds), (1 - _MIXED) / kinds)
        return cls(alike, np.full((rows, rivals, kinds), 1 / kinds))

    @property
    def shares(self) -> Chances:
        """By kind: the expected share of the rivals."""
        return np.asarray(self.alike + self._is_mixed * self.mixed.mean(axis=1))

    @property
    def _is_mixed(self) -> Chances:
        return np.asarray((1 - self.alike.sum(axis=1, keepdims=True)).clip(min=0))

    def after(self, likelihoods: Chances) -> "Beliefs":
        """Given a hand's likelihood, up to a factor, by row, rival and kind. None may be zero."""
        joint = self.mixed * likelihoods
        evidence = joint.sum(axis=2, keepdims=True)
        alike, is_mixed = self.alike * likelihoods.prod(axis=1), self._is_mixed * evidence.prod(1)
        total = alike.sum(axis=1, keepdims=True) + is_mixed
        first = self.at_first(*likelihoods.shape)
        stays, is_new = ((1 - _CHANGE) * is_mixed / total)[:, None], _CHANGE * _MIXED
        return Beliefs(
            (1 - _CHANGE) * alike / total + _CHANGE * first.alike,
            (stays * joint / evidence + is_new * first.mixed) / (stays + is_new),
        )
