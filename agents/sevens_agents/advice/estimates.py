"""Turns play-outs into expected tokens that are safe to rank.

A hand's result varies by tens of tokens and choices differ by ones, so the highest sample mean is
mostly noise. Each choice's lead over the policy's favourite is therefore shrunk toward a prior in
which less probable choices are worse. The prior is Student's t, so clear evidence overrules it.
Its tails are thinner where there are more choices, since one of them is then likelier to be lucky.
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
"""A cap on the effective sample size in the ranking, since the range model is approximate."""
_OPTIMISM, _MODEL_ERROR = 0.065, 0.06
"""Sampled rivals are a little weaker than real ones, which matters as far as results vary.

As shares of a choice's standard deviation over the worlds: the mean error of its value, which is
taken off, and the spread of the rest. Both were measured among champions in `passing`.
"""
_MOST_OF_GAIN = 0.2
"""The optimism is at most this share of the gain over losing the stake: poor hands have none."""
_CLEAR_LEAD = 3.0
"""In standard errors. A larger lead is not shrunk, if the choice was tried in every world."""
_GRID = np.linspace(-6, 6, 2401)


def estimate_choices(
    tokens: Reals, probabilities: Reals, bet: int, staked: float = math.inf
) -> list[tuple[float, float, float]]:
    """For each choice: its expected tokens, and the ends of their 95% interval.

    `tokens` is by world and choice, and NaN where a choice was not tried. `staked` is what the
    seat has put in the pot.
    """
    counts = (~np.isnan(tokens)).sum(axis=0)
    is_complete = counts == len(tokens)
    is_exact = is_complete & (np.nanstd(tokens, axis=0) == 0)  # As a fold is.
    favourite = int(np.argmax(probabilities + 2 * is_complete))
    spreads, gains = np.nanstd(tokens, axis=0), np.nanmean(tokens, axis=0) + staked
    spreads[~is_complete], gains[~is_complete] = spreads[favourite], gains[favourite]
    tokens = tokens - np.minimum(_OPTIMISM * spreads, _MOST_OF_GAIN * gains.clip(min=0))
    relative = probabilities / max(probabilities.max(), 1e-30)
    nats = np.log(np.maximum(relative, math.exp(-_MOST_NATS)))
    expected = _BETS_PER_NAT * bet * (nats - nats[favourite])

    lead, error = _leads(tokens, favourite)
    if not is_complete.all():  # A small sample may underestimate its standard error.
        error[~is_complete] = error[~is_complete].clip(min=np.median(error[~is_complete]))
    widened_error = error * np.sqrt(np.maximum(counts / _TRUSTED_WORLDS, 1))
    priors = zip(lead, widened_error, expected, strict=True)
    shrunk = np.array([_posterior_mean(*each, bet, 3 + len(lead) // 3) for each in priors])
    plain = tokens[:, favourite].mean() + lead
    is_lucky = (shrunk < lead) & (~is_complete | (lead > 0) & (shrunk < 0))
    is_lucky &= ~(is_complete & (lead > _CLEAR_LEAD * error))
    values = np.where(is_lucky, plain - lead + shrunk, plain)
    # A fold's value is exact and cannot be shrunk, so raise the favourite's estimate instead.
    values[favourite] += (lead - shrunk)[is_lucky & is_exact].max(initial=0)
    values[is_exact] = plain[is_exact] = tokens[0, is_exact]

    own = _standard_error(tokens)
    margins = np.where(is_complete, own, np.hypot(own[favourite], error)) * (_Z + 2.7 / counts)
    margins = np.hypot(margins, _Z * _MODEL_ERROR * spreads)
    low, high = np.minimum(plain - margins, values), np.maximum(plain + margins, values)
    return list(zip(values.tolist(), low.tolist(), high.tolist(), strict=True))


def _leads(tokens: Reals, favourite: int) -> tuple[Reals, Reals]:
    """Each choice's lead over the favourite, and its standard error.

    For a choice that was tried in few worlds, the favourite's result is a control variate.
    """
    own, is_partial = tokens[:, favourite], np.isnan(tokens).any(axis=0)
    slopes, shared = np.ones(tokens.shape[1]), ~np.isnan(tokens).any(axis=1)
    if is_partial.any() and np.ptp(own[shared]):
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
