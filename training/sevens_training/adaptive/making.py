"""Makes the `adaptive` player: its specialists, then its reader, then when to play which."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import torch

from sevens_agents import BuiltIn, Field, Policy, load_field, load_policy
from sevens_agents.adaptive import Repertoire
from sevens_agents.neural import TrainedPolicy
from sevens_env import SevensError, game_rules
from sevens_env.errors import scale_factor
from sevens_training.adaptive.reading import labelled_rivals, train_reader
from sevens_training.adaptive.specialists import (
    HARDEST,
    SEED,
    STEPS,
    TABLE_SIZES,
    rivals,
    specialist_config,
)
from sevens_training.evaluation.comparison import compare_policies
from sevens_training.run_folder import RunFolder
from sevens_training.seeds import Stream, generator
from sevens_training.training import resume, train

_CHAMPION = BuiltIn("champion")
_HANDS_TO_READ, _HANDS_FOR_A_GAIN = 240_000, 14_000
_SHARES_MEASURED = 4
"""From none of the rivals to all, in even steps."""


def make_adaptive(
    run_dir: str | os.PathLike[str],
    *,
    effort: float = 1.0,
    on_progress: Callable[[str, float], object] = lambda stage, share: None,
) -> Path:
    """Make an adaptive player of `passing` in a folder, or go on with one. Returns its file.

    Args:
        run_dir: It gets a run for each specialist, and then the policy.
        effort: Multiplies all the decisions and hands that are learned from.
        on_progress: Called with what is being made, and the share of that which is done.
    """
    folder, effort, rules = RunFolder(run_dir), scale_factor("effort", effort), game_rules()
    if others := {path.name for path in folder.path.glob("*")} - set(STEPS):
        raise SevensError(
            f"{folder.path} is not empty, and its {min(others)} is never overwritten: "
            "name a new folder"
        )
    champion = load_policy(_CHAMPION, rules)
    specialists = {
        kind: _specialist(kind, folder.path / kind, effort, partial(on_progress, kind))
        for kind in STEPS
    }
    # A specialist as a rival is most likely another adaptive player, which would strike back.
    champions = champion, load_policy(BuiltIn("champion-v2"), rules)
    strong = Field([*champions, *specialists.values()], [6, 2, *[1] * len(STEPS)])
    kinds = {_CHAMPION: strong} | {kind: load_field(rivals(kind), rules) for kind in STEPS}

    rng, parts = generator(SEED, Stream.ROLLOUT), []
    for done, size in enumerate(TABLE_SIZES):
        on_progress("reader", done / (len(TABLE_SIZES) + 1))
        hands = max(int(effort * _HANDS_TO_READ / len(TABLE_SIZES)), 1)
        parts.append(labelled_rivals([*kinds.values()], rules.at_table_size(size), hands, rng))
    seen, labels = map(torch.cat, zip(*parts, strict=True))
    reader = train_reader(seen, labels, len(kinds), rng)

    gains: list[Sequence[float]] = []
    for kind, specialist in specialists.items():
        on_progress("gains", len(gains) / len(specialists))
        hardest = load_field(HARDEST[kind], rules)
        gains.append(_gains(specialist, champion, hardest, int(effort * _HANDS_FOR_A_GAIN)))
    networks = [cast(TrainedPolicy, each).network for each in (champion, *specialists.values())]
    repertoire = Repertoire(rules, TABLE_SIZES, [*kinds], networks, reader, np.array(gains))
    repertoire.save(folder.policy_file)
    return folder.policy_file


def _specialist(kind: str, path: Path, effort: float, report: Callable[[float], object]) -> Policy:
    config = specialist_config(kind, _CHAMPION, max(int(effort * STEPS[kind]), 1))
    stored = folder.config() if (folder := RunFolder(path)).config_file.exists() else None
    if stored and (stored.steps, stored.opponents) != (config.steps, config.opponents):
        raise SevensError(f"{path} was begun with another effort or recipe: name a new folder")
    start = partial(resume, path) if stored else partial(train, config, path)
    run = start(on_update=lambda share, _: report(share), threads=1, device="cpu")
    if not run.finished:
        raise KeyboardInterrupt("Stopped and saved. The same command goes on.")
    return load_policy(run.policy_file)


def _gains(specialist: Policy, champion: Policy, kind: Field[Policy], hands: int) -> list[float]:
    """Over the champion, as more of the rivals are of its kind, and fewer are champions."""
    fields = (
        Field([champion, *kind], [1 - share, *(share * each for each in kind.shares)])
        for share in np.linspace(0, 1, _SHARES_MEASURED)
    )
    return [
        compare_policies(specialist, champion, field, hands=max(hands, 1), seed=SEED).difference
        for field in fields
    ]
