"""What `adaptive` and the champion win in the same matches, and how fast they play."""

import time
from functools import partial

import numpy as np

from benchmarks.measuring import medians, print_table
from sevens_agents import ARCHETYPES, Field, Style, load_policy
from sevens_env import ObservationLayout
from sevens_training import evaluate_policy
from sevens_training.evaluation.intervals import mean_of

PLAYERS = "adaptive", "champion"
SEED, MATCH_HANDS, HANDS, HANDS_OF_EQUITY = 2061, 60, 42_000, 16_800
"""No tuning has seen this seed's deals or styles."""
BEFORE_THE_CHANGE, LAST = 20, 20


class Changes:
    """An archetype at first, and then the champion."""

    has_memory = False

    def __init__(self, archetype):
        self.players = load_policy(archetype), load_policy("champion")

    def act(self, observation, action_mask, rng):
        share = ObservationLayout("passing").split(observation[0])["hands_left"][0]
        # A score plays all its matches in step.
        is_late = MATCH_HANDS - round(1 / share) >= BEFORE_THE_CHANGE
        return self.players[is_late].act(observation, action_mask, rng)


def styles(spread):
    rng = np.random.default_rng(1000 + SEED)
    return [Style.random(rng, spread) for _ in range(100)]


def half_champions():
    rng = np.random.default_rng(SEED)
    for _ in range(5):
        seats = ["champion"] * 3 + list(rng.choice(ARCHETYPES, 3, replace=False))
        yield Field(rng.permutation(seats).tolist(), draw="order")


def row(name, fields, hands=HANDS, counted=slice(None)):
    def winnings(player):
        score = partial(
            evaluate_policy, player, hands=hands // len(fields), match_hands=MATCH_HANDS
        )
        scores = (score(field, seed=SEED + number) for number, field in enumerate(fields))
        return np.concatenate([each.by_deal_and_hand[:, counted].mean(axis=1) for each in scores])

    ours, theirs = map(winnings, PLAYERS)
    means = map(mean_of, (ours, theirs, ours - theirs))
    return name, *(f"{each.value:+z.2f} ± {each.margin:.2f}" for each in means)


def rows():
    for name in ("archetypes", "champion-v1", "champion"):
        yield row(f"`{name}`", [name])
    for spread in (0.1, 0.3, 1):
        yield row(f"100 new styles, of spread {spread}", [styles(spread)])
    yield row("`equity`", ["equity"], HANDS_OF_EQUITY)
    yield row("Three champions and three archetypes", [*half_champions()])
    changing = [[*map(Changes, ARCHETYPES)]]
    yield row("Archetypes who become champions", changing, counted=slice(-LAST, None))


def rate(player, field, processes):
    started = time.perf_counter()
    score = evaluate_policy(player, field, match_hands=MATCH_HANDS, processes=processes)
    return score.hands / (time.perf_counter() - started)


def speeds(repeats):
    for field in ("archetypes", "champion"):
        for processes in (1, 2):
            trials = {player: partial(rate, player, field, processes) for player in PLAYERS}
            ours, theirs = medians(trials, repeats).values()
            yield f"`{field}`", processes, f"{ours:,.0f}", f"{ours / theirs:.2f}"


def run(repeats):
    print_table(["At a table of", *(f"`{name}`" for name in PLAYERS), "Difference"], rows())
    print_table(["At a table of", "Cores", "Hands a second", "Of the champion's"], speeds(repeats))
