"""A round robin: each policy plays one seat, against copies of each other policy in the rest."""

import itertools
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents import (
    Field,
    PolicySpec,
    absolute_name,
    load_field,
    own_rules,
    typed_name,
)
from sevens_env import Rules, SevensError
from sevens_env.files import user_path
from sevens_training.evaluation.intervals import Estimate, mean_of
from sevens_training.evaluation.options import Scoring
from sevens_training.evaluation.scores import Evaluation, play_pairings

MAX_POLICIES = 100


@dataclass(frozen=True)
class Tournament:
    """The result of `play_tournament`."""

    rules: Rules
    policies: tuple[str, ...]
    """Their names, in the order given."""
    results: dict[tuple[str, str], Evaluation]
    """By the scored policy, then its opponent. No policy meets itself, since that scores 0."""
    ratings: dict[str, Estimate]
    """Best first. They sum to zero, and their differences fit `results` by least squares."""

    @property
    def matrix(self) -> NDArray[np.float64]:
        """The tokens a hand that the row's policy wins among the column's. The diagonal is 0."""
        matrix = np.zeros((len(self.policies),) * 2)
        for pairing, result in self.results.items():
            matrix[*map(self.policies.index, pairing)] = result.tokens_per_hand
        return matrix

    @property
    def title(self) -> str:
        hands = next(iter(self.results.values())).hands
        title = f"{self.rules.game}, {self.rules.num_players} seats, {hands:,} hands a pairing"
        return title + f", in matches of {self.rules.hands:,}" * self.rules.observe_ends


def play_tournament(
    policies: Sequence[PolicySpec] | Mapping[str, PolicySpec],
    *,
    game: str | Rules | None = None,
    **options: Any,
) -> Tournament:
    """Score every ordered pair of policies: the first in one seat, the second in all the others.

    Args:
        policies: 2 to 100 of anything that `load_policy` takes, or a dict of them by name.
        game: A game's name, or its `Rules`. By default those that the policies were made for.
        **options: The other keywords of `evaluate_policy`. `hands` is for each pairing.
    """
    specs = entrants(policies, "a tournament", fewest=2)
    scoring = Scoring(own_rules([*specs.values()]) if game is None else game, **options)
    rules, pairings = scoring.rules, [*itertools.permutations(specs, 2)]
    fields = {name: load_field([spec], rules) for name, spec in specs.items()}
    scores = play_pairings([(fields[lone][0], fields[other]) for lone, other in pairings], scoring)
    results, most = dict(zip(pairings, scores, strict=True)), rules.num_players * rules.stack
    ratings = {}
    for name in specs:  # In a full round robin: what it wins alone, less what it pays as the field.
        net = sum(results[name, o].by_deal - results[o, name].by_deal for o in specs if o != name)
        ratings[name] = mean_of(net / (2 * len(specs))).clipped(-most, most)
    ranked = sorted(ratings.items(), key=lambda pair: -pair[1].value)
    return Tournament(rules, tuple(specs), results, dict(ranked))


def entrants(
    policies: Sequence[PolicySpec] | Mapping[str, PolicySpec], what: str, fewest: int
) -> dict[str, PolicySpec]:
    """Different policies by name. "archetypes" stands for the five."""
    if isinstance(policies, Mapping):
        if any(not isinstance(k, str) or isinstance(v, Real) for k, v in policies.items()):
            raise SevensError(f"{what} takes no weights: a dict must map names to policies")
        named = dict(policies)
        for name in (name for name in named if len(Field([named[name]])) > 1):
            raise SevensError(f"{name!r} is a field, and {what} takes one policy for each name")
    else:
        field = Field(policies).map(lambda p: typed_name(p) if isinstance(p, os.PathLike) else p)
        if len(set(field.weights)) > 1:
            raise SevensError(f"{what} takes no weights: give a list")
        named = dict(zip(names := field.names, field, strict=True))
        for name, count in Counter(names).items():
            if count > 1:
                raise SevensError(f"{name!r} is entered twice: name each policy once")
    if not fewest <= len(named) <= MAX_POLICIES:
        raise SevensError(f"{what} takes {fewest} to {MAX_POLICIES} policies, not {len(named)}")
    return named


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
