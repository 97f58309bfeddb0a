"""Work to time, in calls that every release has, so that any release can run it.

As a script it takes a workload's name, the champion's file, and perhaps an encoding. For each line
of input it does the work once, and prints how much that was for each second.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import gymnasium
import numpy as np

import sevens_env
from sevens_training import evaluate_policy

Rate = Callable[[], float]


class Workload(NamedTuple):
    prepare: Callable[[], Rate]
    cores: int
    unit: str


def random_actions(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (masks * rng.integers(1, 128, masks.shape, np.int8)).argmax(axis=-1)


def timed(work: Callable[[], int]) -> Rate:
    def rate() -> float:
        started = time.perf_counter()
        return work() / (time.perf_counter() - started)

    return rate


def policy(name: str) -> str:
    return sys.argv[2] if name == "champion" else name


def batch(game: str) -> Rate:
    env, rng = sevens_env.BatchEnv(game, 4096, seed=0), np.random.default_rng(0)
    step, actions = env.reset(), []
    for number in range(300):  # The first steps only take the tables out of step with each other.
        if number == 150:
            start, actions = env.save(), []
        actions.append(random_actions(step.action_mask, rng))
        step = env.step(actions[-1])
    play = timed(lambda: sum(len(env.step(each).seat) for each in actions))
    return lambda: [env.restore(start), play()][1]


def aec(game: str) -> Rate:
    env = sevens_env.env(game)

    def play() -> int:
        decisions = 0
        for seed in range(300):
            env.reset(seed=seed)
            for _ in env.agent_iter():
                observation, _, is_over, *_ = env.last()
                env.step(None if is_over else 58 - observation["action_mask"][::-1].argmax())
                decisions += not is_over
        return decisions

    return timed(play)


def single_seat(opponents: str, tables: int, steps: int) -> Rate:
    """The agent's own time is off the clock."""
    options = {"observation": sys.argv[3]} if sys.argv[3:] else {}
    envs = gymnasium.make_vec(
        "sevens_agents:sevens/Passing-v0", tables, opponents=policy(opponents), **options
    )
    rng, (_, infos) = np.random.default_rng(0), envs.reset(seed=0)

    def rate() -> float:
        nonlocal infos
        seconds = 0.0
        for _ in range(steps):
            actions, started = random_actions(infos["action_mask"], rng), time.perf_counter()
            infos = envs.step(actions)[-1]
            seconds += time.perf_counter() - started
        return tables * steps / seconds

    return rate


def evaluation(name: str, field: str, hands: int) -> Rate:
    return timed(lambda: evaluate_policy(policy(name), policy(field), hands=hands).hands)


def training() -> Rate:
    from sevens_training.training import TrainConfig, train

    def run() -> int:
        with tempfile.TemporaryDirectory() as folder:
            return train(TrainConfig(steps=120_000), folder, device="cpu").steps

    return timed(run)


WORKLOADS = {
    **{
        f"BatchEnv, {game}": Workload(partial(batch, game), 1, "steps") for game in sevens_env.GAMES
    },
    **{f"AEC, {game}": Workload(partial(aec, game), 1, "steps") for game in ("passing", "stud8")},
    **{
        f"Single seat, {tables:,} tables, {field}": Workload(
            partial(single_seat, field, tables, steps), 2, "steps"
        )
        for field in ("archetypes", "champion")
        for tables, steps in ((64, 200), (1024, 40))
    },
    "Evaluation, archetypes": Workload(
        partial(evaluation, "reader", "archetypes", 7168), 1, "hands"
    ),
    "Evaluation, champions": Workload(
        partial(evaluation, "champion", "champion", 3584), 1, "hands"
    ),
    "Training": Workload(training, 1, "decisions"),
}

if __name__ == "__main__":
    measure = WORKLOADS[sys.argv[1]].prepare()
    for _ in sys.stdin:
        print(measure(), flush=True)
