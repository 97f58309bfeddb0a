"""Training and evaluation on a real Ray, as a program of its own so that it can be isolated."""

import contextlib
import dataclasses
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import torch

from sevens_agents import load_policy
from sevens_cli.main import main as sevens
from sevens_env.files import user_path
from sevens_training import evaluate_policy, start_workers
from sevens_training.training import TrainConfig, train


class DyingReader:
    """Plays as `reader`. While a certain file exists, it removes it and kills its own worker."""

    def __init__(self):
        self.reader, self.calls = load_policy("reader", "stud8"), 0
        self.driver, self.fuse = os.getpid(), Path(os.environ["FUSE"])

    def act(self, observation, action_mask, rng):
        self.calls += 1
        if os.getpid() != self.driver and self.calls > 3:
            with contextlib.suppress(FileNotFoundError):
                self.fuse.unlink()
                signal.raise_signal(signal.SIGKILL)
        return self.reader.act(observation, action_mask, rng)


class Tired:
    """Counts its decisions in an array, and after a thousand folds whenever it can."""

    def __init__(self):
        self.decisions = np.zeros(100_000, np.int64)

    def act(self, observation, action_mask, rng):
        self.decisions[0] += len(observation)
        is_tired = self.decisions[0] > 1000
        return np.where(action_mask[:, 53] > is_tired, 53, action_mask.argmax(1))


def with_memory(workers):
    policy = Tired()
    score = evaluate_policy(policy, [policy, "reader"], game="stud8", hands=8000, workers=workers)
    return dataclasses.asdict(score)


def homes(*_):
    return [str(user_path("~")), Path("~/ray_bootstrap_config.yaml").expanduser().exists()]


def results(folder, workers, fuse):
    """With a fuse, one worker dies in the evaluation and one in the second update."""
    opponent, kills = "tests.integration.on_ray:DyingReader", 0
    config = TrainConfig(game="stud8", steps=4000, tables=64, shards=2, opponents=opponent)
    fuse and fuse.touch()
    score = evaluate_policy("spoiler", opponent, game="stud8", hands=12_000, workers=workers)
    kills += bool(fuse) and not fuse.exists()
    run = train(
        config,
        folder,
        workers=workers,
        on_update=lambda _, figures: fuse and figures["update"] == 1 and fuse.touch(),
    )
    kills += bool(fuse) and not fuse.exists()
    weights = load_policy(run.folder, "stud8").network.state_dict().values()
    return kills, [dataclasses.asdict(score), run.steps, [each.tolist() for each in weights]]


def command_output():
    with contextlib.redirect_stdout(io.StringIO()) as output:
        sevens(["evaluate", "--policy", "reader", "--hands", "4000", "--json"])
    return json.loads(output.getvalue())


def main(folder):
    import ray

    torch.set_num_threads(1)
    os.environ["FUSE"] = str(folder / "fuse")
    found = {"local": results(folder / "local", None, None), "local command": command_output()}
    found |= {"local memory": with_memory(None), "home before": homes()}
    with start_workers(2) as workers:
        found |= {"ray memory": with_memory(workers), "home during": homes()}
        found["ray"] = results(folder / "ray", workers, folder / "fuse")
        found["worker homes"] = list(workers.map(homes, None, range(4)))
        used = {each.environ().get("HOME") for each in psutil.Process().children()}
        found["daemon homes"] = [Path(each, "ray_bootstrap_config.yaml").exists() for each in used]
        address = ray.get_runtime_context().gcs_address
        command = [sys.executable, "-m", "sevens_cli", "evaluate", "--policy", "reader"]
        flags = ["--hands", "4000", "--json", "--ray-address", address]
        found["cluster command"] = json.loads(subprocess.check_output([*command, *flags]))
        found["cluster jobs"] = len(ray._private.state.jobs())
    with start_workers(1) as workers:
        found["homes after a second start"] = list(workers.map(homes, None, [0]))
    (folder / "found.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
