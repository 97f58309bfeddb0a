"""Work to time on one core, in calls that every release has, so that any release can run it.

As a script, it reads a workload's name from each line of input and prints the CPU seconds it took.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial

import gymnasium
import numpy as np
import torch

import sevens_env
from sevens_training import evaluate_policy
from sevens_training.training import TrainConfig, train

Work = Callable[[], object]


def random_actions(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (masks * rng.integers(1, 128, masks.shape, np.int8)).argmax(axis=-1)


def batch(game: str) -> Work:
    env, rng = sevens_env.BatchEnv(game, 4096, seed=0), np.random.default_rng(0)
    step, actions = env.reset(), []
    for number in range(200):  # The first steps only take the tables out of step with each other.
        if number == 150:
            start, actions = env.save(), []
        actions.append(random_actions(step.action_mask, rng))
        step = env.step(actions[-1])
    return lambda: [env.restore(start), *map(env.step, actions)]


def aec(game: str) -> Work:
    env = sevens_env.env(game)

    def play() -> None:
        for seed in range(100):
            env.reset(seed=seed)
            for _ in env.agent_iter():
                observation, _, is_over, *_ = env.last()
                env.step(None if is_over else 58 - observation["action_mask"][::-1].argmax())

    return play


def single_seat(opponents: str, tables: int, steps: int) -> Work:
    envs = gymnasium.make_vec("sevens_agents:sevens/Passing-v0", tables, opponents=opponents)

    def play() -> None:
        rng, (_, infos) = np.random.default_rng(0), envs.reset(seed=0)
        for _ in range(steps):
            infos = envs.step(random_actions(infos["action_mask"], rng))[-1]

    return play


def evaluation(policy: str, field: str, hands: int) -> Work:
    return partial(evaluate_policy, policy, field, hands=hands)


def training() -> Work:
    def run() -> None:
        with tempfile.TemporaryDirectory() as folder:
            train(TrainConfig(steps=60_000, tables=256, opponent_share=0.4), folder, device="cpu")

    return run


WORKLOADS: dict[str, Callable[[], Work]] = {
    **{f"BatchEnv, {game}": partial(batch, game) for game in sevens_env.GAMES},
    "AEC, passing": partial(aec, "passing"),
    "AEC, stud8": partial(aec, "stud8"),
    "Single seat, 64 tables, archetypes": partial(single_seat, "archetypes", 64, 60),
    "Single seat, 1,024 tables, archetypes": partial(single_seat, "archetypes", 1024, 30),
    "Single seat, 64 tables, champion": partial(single_seat, "champion", 64, 25),
    "Evaluation among archetypes": partial(evaluation, "reader", "archetypes", 3500),
    "Evaluation among champions": partial(evaluation, "champion", "champion", 700),
    "Training": training,
}


@cache
def warmed_up(name: str) -> Work:
    work = WORKLOADS[name]()
    work()
    return work


if __name__ == "__main__":
    torch.set_num_threads(1)
    for line in sys.stdin:
        work, started = warmed_up(line.strip()), time.process_time()
        work()
        print(time.process_time() - started, flush=True)
