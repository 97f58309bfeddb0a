"""How fast the environments and the archetypes play."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

import sevens_env
from benchmarks import peers
from benchmarks.measuring import medians, print_table
from sevens_agents import load_policy
from sevens_training import evaluate_policy

TABLES = 4096
WARM_UP_STEPS = 300
"""Tables start in step with each other, which flatters the processor's branch predictor."""
TIMED_STEPS = 200


class RandomPlay:
    """A stretch of random play that can be run again, with only `BatchEnv.step` on the clock."""

    def __init__(self, game: str, threads: int = 1, tables: int = TABLES, steps: int = TIMED_STEPS):
        self.batch = sevens_env.BatchEnv(game, tables, seed=0, threads=threads)
        policy, rng, step = (
            load_policy("random", game),
            np.random.default_rng(0),
            self.batch.reset(),
        )
        self.actions, self.hands = [], 0
        for number in range(-WARM_UP_STEPS, steps):
            if number == 0:
                self.start = self.batch.save()
            actions = policy.act(step.observation, step.action_mask, rng)
            step = self.batch.step(actions)
            if number >= 0:
                self.actions.append(actions.astype(np.int8))
                self.hands += int(step.done.sum())
        self.decisions = steps * tables

    def rate(self) -> float:
        self.batch.restore(self.start)
        started = time.perf_counter()
        for actions in self.actions:
            self.batch.step(actions)
        return self.decisions / (time.perf_counter() - started)


def writing_rate(game: str) -> float:
    """Observations a second, if all that had to be done was to copy in their bytes."""
    size = sevens_env.ObservationLayout(game).size
    buffer, row = np.zeros((TABLES, size), np.float32), np.ones(size, np.float32)
    started = time.perf_counter()
    for _ in range(TIMED_STEPS):
        buffer[:] = row
    return TIMED_STEPS * TABLES / (time.perf_counter() - started)


def archetype_rate(game: str, hands: int = 10_752) -> float:
    """Hands a second through `evaluate_policy`, with an archetype in every seat."""
    started = time.perf_counter()
    return evaluate_policy("reader", game=game, hands=hands).hands / (time.perf_counter() - started)


def run(repeats: int) -> None:
    games = list(sevens_env.GAMES)
    plays = {(game, threads): RandomPlay(game, threads) for game in games for threads in (1, 2)}
    stud8 = plays["stud8", 1]
    trials: dict[object, Callable[[], float]] = {
        "holdem": peers.holdem_rate,
        "open_spiel": peers.open_spiel_rate,
        "pokerkit": partial(peers.pokerkit_rate, stud8.batch.rules.num_players),
    }
    for game in games:
        env = sevens_env.env(game)
        env.reset()
        env.last()
        archetype_rate(game, hands=1)  # So that nothing is compiled or loaded on the clock.
        trials |= {
            (game, "aec"): partial(peers.aec_rate, env),
            (game, 1): plays[game, 1].rate,
            (game, 2): plays[game, 2].rate,
            (game, "writing"): partial(writing_rate, game),
            (game, "archetypes"): partial(archetype_rate, game),
        }
    rates = medians(trials, repeats)

    print(f"Hold'em baseline: {rates['holdem']:,.0f} decisions/s")
    print(f"OpenSpiel baseline: {rates['open_spiel']:,.0f} decisions/s")
    hands = rates["stud8", 1] * stud8.hands / stud8.decisions
    print(
        f"Whole stud8 hands: {hands:,.0f} a second, PokerKit {rates['pokerkit']:,.0f}: "
        f"{hands / rates['pokerkit']:,.0f} times\n"
    )
    print_table(
        [
            "Game",
            "AEC / hold'em",
            "Batch, steps/s",
            "Batch / OpenSpiel",
            "Time / writing only",
            "2 threads / 1",
            "Archetypes, hands/s",
        ],
        [
            (
                game,
                f"{rates[game, 'aec'] / rates['holdem']:.1f}",
                f"{rates[game, 1] / 1e6:.1f}M",
                f"{rates[game, 1] / rates['open_spiel']:.0f}",
                f"{rates[game, 'writing'] / rates[game, 1]:.1f}",
                f"{rates[game, 2] / rates[game, 1]:.2f}",
                f"{rates[game, 'archetypes']:,.0f}",
            )
            for game in games
        ],
    )
