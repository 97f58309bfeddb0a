"""Turns play-outs into expected tokens that are safe to rank.

A hand's result swings by tens and choices differ by ones, so the best plain mean of many is mostly
luck. So a lead over the policy's favourite must survive a prior: that the less the policy likes a
choice, the worse it is. The prior is Student's t, so clear evidence overrules it. Its tails are
thinner where there are more choices, since one of them is then likelier to be lucky.
"""

import math

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]

_Z = 1.96
_BETS_PER_NAT = 0.08
"""How much worse a choice is expected to be, for each factor of e in its probability."""
_MOST_NATS = 6.0
_LEAST_SPREAD = 0.05
"""In bets."""
_SPREAD_PER_LOSS = 0.3
_TRUSTED_WORLDS = 100
"""The beliefs are only approximate, so in the ranking no more worlds count than these."""
_CLEAR_LEAD = 3.0
"""In standard errors. It stands whatever the prior, unless the choice was tried in few worlds."""
_GRID = np.linspace(-6, 6, 2401)


def estimate_choices(tokens: Reals, chances: Reals, bet: int) -> list[tuple[float, float, float]]:
    """For each choice: its expected tokens, and the ends of their 95% interval.

    `tokens` is by world and choice, and NaN where a choice was not tried.
    """
    counts = (~np.isnan(tokens)).sum(axis=0)
    is_complete = counts == len(tokens)
    is_exact = is_complete & (np.nanstd(tokens, axis=0) == 0)  # As a fold is.
    favourite = int(np.argmax(chances + 2 * is_complete))
    nats = np.log(np.maximum(chances / max(chances.max(), 1e-30), math.exp(-_MOST_NATS)))
    expected = _BETS_PER_NAT * bet * (nats - nats[favourite])

    lead, error = _leads(tokens, favourite)
    if not is_complete.all():  # A few worlds may also understate their own spread by luck.
        error[~is_complete] = error[~is_complete].clip(min=np.median(error[~is_complete]))
    doubt = error * np.sqrt(np.maximum(counts / _TRUSTED_WORLDS, 1))
    priors = zip(lead, doubt, expected, strict=True)
    shrunk = np.array([_posterior_mean(*each, bet, 3 + len(chances) // 3) for each in priors])
    plain = tokens[:, favourite].mean() + lead
    is_lucky = (shrunk < lead) & (~is_complete | (lead > 0) & (shrunk < 0))
    is_lucky &= ~(is_complete & (lead > _CLEAR_LEAD * error))
    values = np.where(is_lucky, plain - lead + shrunk, plain)
    # An exact value cannot move, so a lead that it owes to luck is given back to the favourite.
    values[favourite] += (lead - shrunk)[is_lucky & is_exact].max(initial=0)
    values[is_exact] = plain[is_exact] = tokens[0, is_exact]

    own = _standard_error(tokens)
    margins = np.where(is_complete, own, np.hypot(own[favourite], error)) * (_Z + 2.7 / counts)
    low, high = np.minimum(plain - margins, values), np.maximum(plain + margins, values)
    return list(zip(values.tolist(), low.tolist(), high.tolist(), strict=True))


def _leads(tokens: Reals, favourite: int) -> tuple[Reals, Reals]:
    """Each choice's lead over the favourite, and its standard error.

    For one that was tried in few worlds, the favourite's luck in those is a control variate.
    """
    own, is_partial = tokens[:, favourite], np.isnan(tokens).any(axis=0)
    slopes, shared = np.ones(tokens.shape[1]), ~np.isnan(tokens).any(axis=1)
    if is_partial.any() and own[shared].std():
        slope = np.polyfit(own[shared], tokens[shared][:, is_partial].mean(axis=1), 1)[0]
        slopes[is_partial] = np.clip(slope, 0, 1)
    residuals = tokens - slopes * own[:, None]
    lead = np.nanmean(residuals, axis=0) + (slopes - 1) * own.mean()
    return lead, np.hypot(_standard_error(residuals), (slopes - 1) * _standard_error(own))


def _standard_error(samples: Reals) -> Reals:
    counts = (~np.isnan(samples)).sum(axis=0)
    return np.asarray(np.nanstd(samples, axis=0, ddof=1) / np.sqrt(counts))


def _posterior_mean(
    measured: float, error: float, expected: float, bet: int, freedom: int
) -> float:
    truths = measured + error * _GRID
    spread = _LEAST_SPREAD * bet + _SPREAD_PER_LOSS * abs(expected)
    prior = (1 + ((truths - expected) / spread) ** 2 / freedom) ** (-(freedom + 1) / 2)
    return float(np.average(truths, weights=prior * np.exp(-(_GRID**2) / 2)))
