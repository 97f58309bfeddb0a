"""A round robin: each policy plays one seat, against copies of each other policy in the rest."""

import io
import itertools
import os
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sevens_agents.registry import load_policy
from sevens_env import Rules, SevensError
from sevens_env.errors import one_of, whole_number
from sevens_env.runtime.setup import MAX_SEED
from sevens_training.copies import can_repeat_deals
from sevens_training.evaluation.hands import single_hands
from sevens_training.evaluation.placement import choose_workers
from sevens_training.evaluation.scores import Evaluation, Match, play_matches, rotations_for
from sevens_training.workers import Workers

MAX_POLICIES = 20

_CELL_INCHES = 0.95
_LABEL_WIDTH = 28


@dataclass(frozen=True)
class Tournament:
    rules: Rules
    policies: tuple[str, ...]
    results: dict[tuple[str, str], Evaluation]
    """By the scored policy, then its opponent. No policy meets itself, since that scores 0."""

    @property
    def title(self) -> str:
        hands = next(iter(self.results.values())).hands
        return f"{self.rules.game}, {self.rules.num_players} seats, {hands:,} hands a pairing"


def play_tournament(
    policies: Sequence[str | os.PathLike[str]],
    *,
    game: str | Rules = "passing",
    hands: int = 20_000,
    seed: int = 0,
    duplicate: bool = True,
    workers: Workers | None = None,
    processes: int | None = 1,
    on_progress: Callable[[float], object] | None = None,
) -> Tournament:
    """`evaluate_policy` for every ordered pair of named policies, all on the same deals.

    Without `duplicate`, no deal is played twice: each pairing takes the next seed.
    """
    rules, names = single_hands(game), _checked_names(policies)
    rotations = rotations_for(hands, rules)
    loaded = {name: load_policy(name, rules) for name in names}
    seed = whole_number("seed", seed, 0, MAX_SEED)
    duplicate = one_of("duplicate", duplicate, (True, False)) and can_repeat_deals(loaded.values())
    pairings = list(itertools.permutations(names, 2))
    matches = [
        Match(
            rules,
            [loaded[lone], loaded[field]],
            seed if duplicate else (seed + number) % (MAX_SEED + 1),
            rotations,
            duplicate,
        )
        for number, (lone, field) in enumerate(pairings)
    ]
    workers = choose_workers(
        workers, processes, rules, names, loaded.values(), self_contained=duplicate
    )
    results = play_matches(matches, workers, on_progress)
    return Tournament(rules, names, dict(zip(pairings, results, strict=True)))


def _checked_names(policies: Sequence[str | os.PathLike[str]]) -> tuple[str, ...]:
    listed = [policies] if isinstance(policies, str | os.PathLike) else list(policies)
    if not 2 <= len(listed) <= MAX_POLICIES:
        raise SevensError(f"a tournament takes 2 to {MAX_POLICIES} policies, not {len(listed)}")
    for policy in listed:
        if not isinstance(policy, str | os.PathLike):
            raise SevensError(f"a tournament takes the names or paths of policies, not {policy!r}")
    names = tuple(os.fspath(policy) for policy in listed)
    for name in names:
        if names.count(name) > 1:
            raise SevensError(f"{name!r} is entered twice: name each policy once")
    return names


def heat_map_png(tournament: Tournament) -> bytes:
    """The matrix as a picture: blue where the lone seat wins, and red where it loses."""
    from matplotlib.figure import Figure  # It takes a while to import, and few runs need it.

    names, results = tournament.policies, tournament.results
    means = np.full((len(names), len(names)), np.nan)
    for (lone, field), result in results.items():
        means[names.index(lone), names.index(field)] = result.tokens_per_hand
    limit = float(np.nanmax(np.abs(means))) or 1.0

    side = max(_CELL_INCHES * len(names), 3.0)
    figure = Figure(figsize=(1.6 * side, 1.3 * side))
    axes = figure.subplots()
    image = axes.imshow(means, cmap="RdBu", vmin=-limit, vmax=limit, aspect="auto")
    figure.colorbar(image, ax=axes, label="tokens a hand for the lone seat")
    for (lone, field), result in results.items():
        low, high = result.ci95
        axes.text(
            names.index(field),
            names.index(lone),
            f"{result.tokens_per_hand:+.2f}\n({low:+.2f} to\n{high:+.2f})",
            ha="center",
            va="center",
            fontsize=8,
            color="white" if abs(result.tokens_per_hand) > 0.6 * limit else "black",
        )
    places, labels = range(len(names)), [textwrap.fill(name, _LABEL_WIDTH) for name in names]
    as_typed = {"parse_math": False, "usetex": False}
    axes.set_xticks(places, labels, rotation=30, ha="right", rotation_mode="anchor", **as_typed)
    axes.set_yticks(places, labels, **as_typed)
    axes.set(xlabel="field", ylabel="lone seat", facecolor="0.8")
    axes.set_title(f"{tournament.title}\nmeans and 95% intervals")
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=150, bbox_inches="tight")
    return png.getvalue()
