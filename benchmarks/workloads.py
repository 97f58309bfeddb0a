"""Work to time, written on the public interface alone so that any revision can run it.

As a script it takes the tree that it must import, a champion and a scale. For each line of input
it runs the workload of that name once, and prints its rate.
"""

import contextlib
import functools
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np

import sevens_env
from sevens_training import evaluate_policy

Rate = Callable[[], float]


class Workload(NamedTuple):
    prepare: Callable[[int], Rate]
    """Takes the size, and does all compiling and loading."""
    size: int
    unit: str


def random_actions(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (masks * rng.integers(1, 128, masks.shape, np.int8)).argmax(axis=-1)


def per_second(work: Callable[..., int], *args: object) -> float:
    started = time.perf_counter()
    return work(*args) / (time.perf_counter() - started)


def warmed_up(work: Callable[[int], int], size: int) -> Rate:
    work(1)
    return partial(per_second, work, size)


def policy(name: str) -> str:
    return sys.argv[2] if name == "champion" else name


def training_updates(**settings: object) -> list[tuple[float, dict[str, float]]]:
    """Train, and return the time at which each update ended, with its figures."""
    from sevens_training.training import TrainConfig, train

    updates = []
    with tempfile.TemporaryDirectory() as folder:
        train(
            TrainConfig(**settings),
            folder,
            device="cpu",
            on_update=lambda _, figures: updates.append((time.perf_counter(), figures)),
        )
    return updates


def training_rate(updates: list[tuple[float, dict[str, float]]]) -> float:
    """Decisions a second, without the first two updates, which each set up a size of table."""
    _, (start, first), *_, (end, last) = updates
    return (last["steps"] - first["steps"]) / (end - start)


def training(settings: dict[str, object], tables: int, full_size: int, steps: int) -> Rate:
    """A run that is scaled down has smaller updates, so that it still has several."""
    tables = min(tables, math.ceil(tables * steps / full_size))
    if "start_from" in settings:
        settings = settings | {"start_from": policy(str(settings["start_from"]))}
    return lambda: training_rate(training_updates(**settings, steps=steps, tables=tables))


def evaluation(name: str, field: str, hands: int, **options: object) -> Rate:
    play = partial(evaluate_policy, policy(name), policy(field), processes=1, **options)
    return warmed_up(lambda n: play(hands=n).hands, hands)


def evaluation_command(name: str, field: str, hands: int) -> Rate:
    """The whole command is on the clock, start-up included."""
    command = sys.executable, "-P", "-m", "sevens_cli", "evaluate", "--json"
    command += "--policy", policy(name), "--against", policy(field), "--hands"
    evaluation(name, field, 1)  # The command then finds its kernels in the cache.
    return partial(
        per_second, lambda: json.loads(subprocess.check_output([*command, str(hands)]))["hands"]
    )


def vector(tables: int, field: str, observation: str, steps: int, threads: int = 1) -> Rate:
    """The agent's own time is off the clock."""
    name = "sevens_agents:sevens/Passing-v0"
    make = partial(gymnasium.make_vec, name, tables, opponents=policy(field))
    envs = make(observation=observation)
    with contextlib.suppress(sevens_env.SevensError):  # An older tree plays on one thread.
        envs = make(observation=observation, threads=threads)
    rng = np.random.default_rng(0)
    envs.reset(seed=0)
    envs.step(random_actions(envs.unwrapped.action_masks(), rng))

    def rate() -> float:
        seconds = 0.0
        for _ in range(steps):
            actions = random_actions(envs.unwrapped.action_masks(), rng)
            started = time.perf_counter()
            envs.step(actions)
            seconds += time.perf_counter() - started
        return tables * steps / seconds

    return rate


def batch(game: str, steps: int) -> Rate:
    env, rng = sevens_env.BatchEnv(game, 4096, seed=0), np.random.default_rng(0)
    step, actions = env.reset(), []
    for number in range(2 * steps):  # The first half takes the tables out of step with each other.
        if number == steps:
            start, actions = env.save(), []
        actions.append(random_actions(step.action_mask, rng))
        step = env.step(actions[-1])

    def rate() -> float:
        env.restore(start)
        return per_second(lambda: sum(len(env.step(each).seat) for each in actions))

    return rate


def aec(game: str, hands: int) -> Rate:
    env = sevens_env.env(game)

    def play(hands: int) -> int:
        decisions = 0
        for seed in range(hands):
            env.reset(seed=seed)
            for _ in env.agent_iter():
                observation, _, is_over, *_ = env.last()
                env.step(None if is_over else 58 - observation["action_mask"][::-1].argmax())
                decisions += not is_over
        return decisions

    return warmed_up(play, hands)


ITERATION = {"method": "policy_iteration", "opponent_share": 0.1, "minibatch": 1024}
LATER = {"start_from": "champion", "no_fold_steps": 0}
WORKLOADS = {
    **{
        f"Training, {name}, {('one process', 'two processes')[processes - 1]}": Workload(
            partial(training, settings | {"processes": processes}, tables, steps),
            steps,
            "decisions",
        )
        for name, settings, tables, sizes in (
            ("PPO", {"method": "ppo"}, 256, (180_000, 280_000)),
            ("policy iteration", ITERATION | {"width": 256}, 384, (26_000, 44_000)),
            ("policy iteration from the champion", ITERATION | LATER, 384, (30_000,)),
        )
        for processes, steps in enumerate(sizes, 1)
    },
    **{
        f"Evaluation, {field}, {how}": Workload(partial(work, name, field), hands, "hands")
        for name, field, sizes in (
            ("reader", "archetypes", (7168, 43_008)),
            ("champion", "champion", (1792, 7168)),
        )
        for how, work, hands in zip(
            ("one process", "the command"), (evaluation, evaluation_command), sizes, strict=True
        )
    },
    "Evaluation, champion, one process, independent deals": Workload(
        partial(evaluation, "champion", "champion", duplicate=False), 1792, "hands"
    ),
    "Vector, 1024 tables, champion, raw, two threads": Workload(
        partial(vector, 1024, "champion", "raw", threads=2), 40, "steps"
    ),
    **{
        f"Vector, {tables} tables, {field}, {observation}": Workload(
            partial(vector, tables, field, observation), steps, "steps"
        )
        for tables, sizes in ((1024, (60, 20)), (64, (600, 100)))
        for field, steps in zip(("archetypes", "champion"), sizes, strict=True)
        for observation in ("raw", "features")
    },
    **{f"BatchEnv, {g}": Workload(partial(batch, g), 150, "steps") for g in sevens_env.GAMES},
    **{f"AEC, {g}": Workload(partial(aec, g), 300, "steps") for g in ("passing", "stud8")},
}


@functools.lru_cache(maxsize=1)
def prepared(name: str) -> Rate:
    prepare, size, _ = WORKLOADS[name]
    return prepare(math.ceil(size * float(sys.argv[3])))


if __name__ == "__main__":
    assert Path(sevens_env.__file__).parents[1] == Path(sys.argv[1]), sevens_env.__file__
    # Whatever else this process or its children print goes to stderr.
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)
        for line in sys.stdin:
            name = line.strip()
            print(prepared(name)() if name in WORKLOADS else math.nan, file=answers, flush=True)
