"""How good and how quick advice is, at decisions from the `passing` champion's self-play."""

import statistics
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.measuring import SCORING_SEED, print_table
from sevens_agents import load_policy
from sevens_agents.advice import Advisor, advisor
from sevens_agents.advice.probabilities import choice_probabilities
from sevens_agents.search.values import choices_at, table_values
from sevens_cli.web.app import create_app
from sevens_cli.web.coach import Coach
from sevens_cli.web.lobby import Lobby
from sevens_cli.web.room import Room
from sevens_env import BatchEnv, TableView, action_name, game_rules
from sevens_env.runtime.kernels import Records
from sevens_env.runtime.setup import copy_tables
from sevens_training.evaluation.intervals import Estimate, mean_of

PHASES = ("passing", "ordering", "betting", "declaring")
CALIBRATED, FOLLOWED, BINS = 400, 50, 5
"""The first two are decisions of each phase, for each of `repeats`."""
REAL_PLAY_OUTS = 8
"""What a choice then wins is the mean of so many continuations of the real hand."""


class Position(NamedTuple):
    view: TableView
    record: Records


class Study:
    def __init__(self, seed: int = SCORING_SEED) -> None:
        self.rng, self.advisor = np.random.default_rng(seed), Advisor()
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
        copies = copy_tables(position.record, np.zeros(REAL_PLAY_OUTS, np.int64))
        seating = np.zeros((REAL_PLAY_OUTS, self.rules.num_players), np.int64)
        return table_values(self.rules, copies, [self.policy], seating, self.rng, choices).mean

    def predicted_and_won(self, position: Position) -> tuple[float, float]:
        """For the choice that the policy draws, alone: the rest of the advice is left unplayed."""
        view, choices = position.view, choices_at(position.record, self.rules)
        chances = choice_probabilities(self.policy, self.rules, position.record, choices, self.rng)
        drawn = self.rng.choice(len(choices), p=chances / chances.sum())
        worlds = advisor.worlds_for_each(chances, view).max(keepdims=True)
        tokens = self.advisor._play_out(view, [choices[drawn]], worlds, self.rng)
        return tokens.mean(), self.really_won(position, [choices[drawn]])[0]

    def follow(self, position: Position) -> tuple[float, float, float, float]:
        """The advice's time, its best choice's and its median width, and its gain on the policy."""
        started = time.perf_counter()
        advised = self.advisor.advise(position.view, seed=int(self.rng.integers(2**32))).choices
        seconds = time.perf_counter() - started
        named = {" ".join(map(action_name, c)): c for c in choices_at(position.record, self.rules)}
        played = [each for each in advised if each is advised[0] or each.probability > 0.005]
        won = self.really_won(position, [named[each.action] for each in played])
        gain = won[0] - np.average(won, weights=[each.probability for each in played])
        widths = [each.ci95[1] - each.ci95[0] for each in advised]
        return seconds, widths[0], statistics.median(widths), gain


def _shown(estimate: Estimate, digits: int = 1) -> str:
    return f"{estimate.value:+.{digits}f} ± {estimate.margin:.{digits}f}"


def calibration_row(study: Study, phase: str, count: int) -> list[str]:
    pairs = np.array([study.predicted_and_won(each) for each in study.positions(phase, count)])
    bins = np.array_split(pairs[pairs[:, 0].argsort(kind="stable")], BINS)
    cells = (f"{each[:, 0].mean():+.1f}, {_shown(mean_of(each[:, 1]))}" for each in bins)
    return [phase, *cells]


def following_row(study: Study, phase: str, count: int) -> list[str]:
    seconds, best, width, gain = np.array(list(map(study.follow, study.positions(phase, count)))).T
    medians = (f"{np.median(each):.1f}" for each in (best, width))
    return [
        phase,
        f"{np.median(seconds):.2f}",
        f"{seconds.max():.2f}",
        *medians,
        _shown(mean_of(gain), 2),
    ]


def move_times(hands: int) -> list[float]:
    """Seconds to answer each move of a person who calls to the end, against six champions."""
    room = Room(Lobby(game_rules(), ["champion"]), SCORING_SEED)
    client, times = create_app(room, Coach({})).test_client(), []
    state = room.sit(room.state()["turn"], "passing", [0] * 6)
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
    torch.set_num_threads(1)
    times = 1000 * np.array(move_times(4 * repeats))
    print_table(
        ["Moves", "Median ms", "Most"],
        [[len(times), f"{np.median(times):.0f}", f"{times.max():.0f}"]],
    )
    study = Study()
    study.advisor.advise("As 2h 3d 7c 8h Qs Kc")
    headings = "Phase", "Median seconds", "Most", "Best choice's width", "Median width", "Gain"
    print_table(headings, (following_row(study, each, FOLLOWED * repeats) for each in PHASES))
    headings = "Predicted, won", *(f"Bin {number + 1}" for number in range(BINS))
    print_table(headings, (calibration_row(study, each, CALIBRATED * repeats) for each in PHASES))
