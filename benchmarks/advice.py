"""How good and how quick advice is, at decisions from the `passing` champion's self-play."""

import functools
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.measuring import print_table
from sevens_agents import Tables, load_policy
from sevens_agents.advice import Advisor
from sevens_agents.search.values import choices_at, table_values
from sevens_cli.web.app import create_app
from sevens_cli.web.coach import Coach
from sevens_cli.web.lobby import Lobby
from sevens_cli.web.room import Room
from sevens_env import BatchEnv, TableStates, TableView, action_name, game_rules
from sevens_env.arrays import Records
from sevens_env.histories.hand_log import HandLog
from sevens_training.evaluation.intervals import mean_of

PHASES = ("passing", "ordering", "betting", "declaring")
SCORING_SEED = 2043
"""Chooses deals on which advice's correction was not fitted."""
DECISIONS, BINS = 400, 5
"""Decisions of each phase, for each of `repeats`."""
TRIED = ("advised", "the policy's", "random")
REAL_PLAY_OUTS = 8
"""Continuations of the real hand over which a choice's winnings are averaged."""


class Position(NamedTuple):
    view: TableView
    record: Records


class Trial(NamedTuple):
    """One piece of advice. The last two fields are for each choice of `TRIED`."""

    seconds: float
    best_width: float
    median_width: float
    predicted: list[float]
    won: np.ndarray


@functools.cache
def warm_advisor() -> Advisor:
    torch.set_num_threads(1)
    advisor = Advisor()
    advisor.advise("As 2h 3d 7c 8h Qs Kc")
    return advisor


class Study:
    def __init__(self, *seed: int) -> None:
        self.rng, self.advisor = np.random.default_rng(seed), warm_advisor()
        self.policy, self.rules = load_policy("champion"), self.advisor.rules

    def positions(self, phase: str, count: int) -> Iterator[Position]:
        """A random few of the decisions of that phase, so that few come from the same hand."""
        batch = BatchEnv(self.rules, 512, seed=int(self.rng.integers(2**32)))
        step, found, turns = batch.reset(), [], 0
        while (turns := turns + 1) < 200 or len(found) < count:  # So that every hand ends.
            fields = batch.layout.split(step.observation)
            is_mid_pass = (fields["phase"][:, 0] > 0) & fields["picked"].any(axis=1)
            fits = (fields["phase"][:, PHASES.index(phase)] > 0) & ~is_mid_pass
            rate = 0.3 if phase == "declaring" else 0.03
            for table in np.flatnonzero(fits & (self.rng.random(len(fits)) < rate)).tolist():
                record = batch.branch([table]).save().records
                found.append(Position(batch.view(table, int(step.seat[table])), record))
            step = batch.step(self.policy.act(step.observation, step.action_mask, self.rng))
        return (found[n] for n in self.rng.permutation(len(found))[:count])

    def really_won(self, position: Position, choices: list[tuple[int, ...]]) -> np.ndarray:
        copies = TableStates(self.rules, position.record)[[0] * REAL_PLAY_OUTS]
        seating = np.zeros((REAL_PLAY_OUTS, self.rules.num_players), np.int64)
        return table_values(
            Tables(self.rules, [self.policy], self.rng), copies, seating, choices
        ).mean

    def trial(self, position: Position) -> Trial:
        started = time.perf_counter()
        advised = self.advisor.advise(position.view, seed=int(self.rng.integers(2**32))).choices
        seconds = time.perf_counter() - started
        chances = np.array([each.probability for each in advised])
        tried = [
            advised[0],
            advised[self.rng.choice(len(advised), p=chances / chances.sum())],
            advised[self.rng.integers(len(advised))],
        ]
        named = {
            " ".join(map(action_name, c)): c
            for c in choices_at(TableStates(self.rules, position.record))
        }
        won = self.really_won(position, [named[each.action] for each in tried])
        widths = [each.ci95[1] - each.ci95[0] for each in advised]
        predicted = [each.tokens for each in tried]
        return Trial(seconds, widths[0], statistics.median(widths), predicted, won)


def trials_of(phase: str, repeat: int) -> list[Trial]:
    study = Study(SCORING_SEED, PHASES.index(phase), repeat)
    return list(map(study.trial, study.positions(phase, DECISIONS)))


def summary(trials: list[Trial]) -> list[str]:
    seconds, best, width, _, won = map(np.array, zip(*trials, strict=True))
    times, widths = (np.median(seconds), seconds.max()), (np.median(best), np.median(width))
    gain = mean_of(won[:, 0] - won[:, 1])
    figures = *(f"{each:.2f}" for each in times), *(f"{each:.1f}" for each in widths)
    return [*figures, f"{gain.value:+.2f} ± {gain.margin:.2f}"]


def calibration(trials: list[Trial], tried: int) -> list[str]:
    pairs = np.array([(each.predicted[tried], each.won[tried]) for each in trials])
    bins = np.array_split(pairs[pairs[:, 0].argsort(kind="stable")], BINS)
    return [
        f"{predicted.mean():+.1f} / {won.mean():+.1f} ± {mean_of(won - predicted).margin:.1f}"
        for predicted, won in map(np.transpose, bins)
    ]


def move_times(hands: int, folder: Path) -> list[float]:
    """Seconds to answer each move of a person who calls to the end, against six champions."""
    lobby = Lobby(game_rules(), ["champion"])
    room = Room(lobby, SCORING_SEED, HandLog(folder / "hands.jsonl"))
    client, times = create_app(room, Coach({}, lobby)).test_client(), []
    state = room.sit(room.state()["turn"], "passing", ["champion"] * 6)
    while len(room.played) < hands:
        table, path, body = state["table"], "deal", {}
        if decision := table["decision"]:
            cards = [face["card"] for face in table["scene"]["seats"][0]["cards"]]
            word = "high" if decision["prompt"] == "Declare" else "call"
            path, body = "move", {"actions": cards[: decision["picks"]] or [word]}
        started = time.perf_counter()
        state = client.post(f"/api/{path}", json={"turn": state["turn"], **body}).json
        times.append(time.perf_counter() - started)
    return times


def run(repeats: int) -> None:
    warm_advisor()  # So that the first advice that is timed has no code to compile or load.
    started = time.perf_counter()
    warm_advisor.__wrapped__()
    print(f"The first advice at a table: {time.perf_counter() - started:.1f} seconds\n")
    with tempfile.TemporaryDirectory() as folder:
        times = 1000 * np.array(move_times(4 * repeats, Path(folder)))
    print_table(
        ["Moves", "Median ms", "Most"],
        [[len(times), f"{np.median(times):.0f}", f"{times.max():.0f}"]],
    )
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        jobs = {each: pool.map(trials_of, [each] * repeats, range(repeats)) for each in PHASES}
        trials = {each: [trial for part in jobs[each] for trial in part] for each in PHASES}
    headings = "Phase", "Median seconds", "Most", "Best choice's width", "Median width", "Gain"
    print_table(headings, ([phase, *summary(each)] for phase, each in trials.items()))
    for number, name in enumerate(TRIED):
        headings = f"Predicted / won, {name} choice", *(f"Bin {n + 1}" for n in range(BINS))
        print_table(
            headings, ([phase, *calibration(each, number)] for phase, each in trials.items())
        )
