"""A round robin: each policy plays one seat, against copies of each other policy in the rest."""

import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sevens_agents import Field, absolute_name, load_policy, own_rules, typed_name
from sevens_env import Rules, SevensError
from sevens_env.arrays import Ints
from sevens_env.files import user_path
from sevens_training.evaluation.intervals import Estimate, Moments
from sevens_training.evaluation.options import Scoring
from sevens_training.evaluation.scores import Evaluation, play_matches

MAX_POLICIES = 100


@dataclass(frozen=True)
class Tournament:
    rules: Rules
    policies: tuple[str, ...]
    results: dict[tuple[str, str], Evaluation]
    """By the scored policy, then its opponent. No policy meets itself, since that scores 0."""
    ratings: dict[str, Estimate]
    """Best first. They sum to zero, and their differences fit `results` by least squares."""

    @property
    def title(self) -> str:
        hands = next(iter(self.results.values())).hands
        return f"{self.rules.game}, {self.rules.num_players} seats, {hands:,} hands a pairing"


def play_tournament(policies: Sequence[str | os.PathLike[str]], **options: Any) -> Tournament:
    """`evaluate_policy`, with its keyword `options`, for every ordered pair of named policies."""
    names = _checked_names(policies)
    game = options.pop("game", None)
    scoring = Scoring(own_rules(names) if game is None else game, **options)
    rules, pairings = scoring.rules, list(itertools.permutations(names, 2))
    lineups = list(itertools.permutations([load_policy(name, rules) for name in names], 2))
    # In a full round robin, a rating is what a policy wins alone, less what it pays as the field.
    signs = np.array([[(name == a) - (name == b) for a, b in pairings] for name in names])
    by_deal = [Moments()] * len(names)

    def add(winnings: Ints) -> None:
        for index, sums in enumerate(signs @ winnings):
            by_deal[index] += Moments.of(sums)

    results = play_matches(lineups, scoring, add)
    per = 2 * len(names) * results[0].hands // results[0].deals
    most = rules.num_players * rules.stack
    ratings = [each.estimate(per).clipped(-most, most) for each in by_deal]
    ranked = sorted(zip(names, ratings, strict=True), key=lambda pair: -pair[1].value)
    return Tournament(rules, names, dict(zip(pairings, results, strict=True)), dict(ranked))


def field_names(names: Sequence[str]) -> list[str]:
    """With "archetypes" replaced by the five."""
    return [each for each in Field(names) if isinstance(each, str)]


def with_kept_policies(names: Sequence[str], *, of_runs: bool) -> list[str]:
    """Replace each folder of policy files by its files, in order, and "archetypes" by the five.

    With `of_runs`, a run folder gives all that it kept, and then its present policy.
    """
    listed: list[str] = []
    for name in field_names(names) if names else ():
        folder = user_path(absolute_name(name))
        is_run = (folder / "policy.safetensors").exists()
        if not (folder.is_absolute() and folder.is_dir()) or (is_run and not of_runs):
            listed.append(name)
            continue
        inside = Path("policies" if is_run else "")
        files = sorted(path.name for path in (folder / inside).glob("*.safetensors"))
        if not files:
            raise SevensError(f"{name!r} has no kept policies: train with --keep-every")
        listed += [str(name / inside / file) for file in files] + [name] * is_run
    return listed


def _checked_names(policies: Sequence[str | os.PathLike[str]]) -> tuple[str, ...]:
    listed = [policies] if isinstance(policies, str | os.PathLike) else list(policies)
    if not 2 <= len(listed) <= MAX_POLICIES:
        raise SevensError(f"a tournament takes 2 to {MAX_POLICIES} policies, not {len(listed)}")
    for policy in listed:
        if not isinstance(policy, str | os.PathLike):
            raise SevensError(f"a tournament takes the names or paths of policies, not {policy!r}")
    names = tuple(map(typed_name, listed))
    for name in names:
        if names.count(name) > 1:
            raise SevensError(f"{name!r} is entered twice: name each policy once")
    return names
