"""A run's folder: its config, metrics, TensorBoard events, checkpoint and policy."""

import contextlib
import copy
import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock
from torch.utils.tensorboard import SummaryWriter

from sevens_agents.registry import POLICY_FILE
from sevens_agents.tensor_file import read_tensor_file, write_tensor_file
from sevens_agents.trained import TrainedPolicy
from sevens_env import SevensError
from sevens_env.files import write_atomically
from sevens_training.config import TrainConfig, read_config
from sevens_training.learner import Learner

CHECKPOINT_VERSION = 1
RUNS = Path("runs")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config_file = path / "config.toml"
        self.metrics_file = path / "metrics.jsonl"
        self.checkpoint_file = path / "checkpoint.safetensors"
        self.policy_file = path / POLICY_FILE

    @classmethod
    def create(cls, path: Path | None, config: TrainConfig) -> "RunFolder":
        """Start a run in a new or empty folder; by default the next free `runs/GAME-N`."""
        if path is None:
            for number in itertools.count(1):
                with contextlib.suppress(FileExistsError):
                    RUNS.joinpath(f"{config.game}-{number}").mkdir(parents=True)
                    return cls.create(RUNS / f"{config.game}-{number}", config)
        assert path is not None
        path.mkdir(parents=True, exist_ok=True)
        if any(path.iterdir()):
            raise SevensError(
                f"{path} is not empty, and a run is never overwritten: name a new folder, "
                "or resume the run that is there"
            )
        folder = cls(path)
        folder.config_file.touch(exist_ok=False)  # Of two runs that start at once, one stops here.
        write_atomically(folder.config_file, config.to_toml().encode())
        return folder

    def config(self) -> TrainConfig:
        if not self.config_file.is_file():
            raise SevensError(f"{self.path} is not a run folder: it has no {self.config_file.name}")
        return read_config(self.config_file)

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        try:
            held = filelock.FileLock(self.path / ".lock").acquire(timeout=0)
        except filelock.Timeout:
            raise SevensError(f"another process is training in {self.path}") from None
        with held:
            yield

    def save(self, learner: Learner) -> None:
        facts = {
            "config": learner.config.to_toml(),
            "counters": [learner.updates, learner.steps, learner.seconds],
        }
        write_tensor_file(
            self.checkpoint_file, "checkpoint", CHECKPOINT_VERSION, learner.tensors(), facts
        )
        self.save_policy(learner)

    def save_policy(self, learner: Learner) -> None:
        network = copy.deepcopy(learner.average).cpu()
        TrainedPolicy(network, learner.config.table_rules()[-1]).save(self.policy_file)

    def restore(self, learner: Learner) -> None:
        """Load the checkpoint, if the run got as far as writing one."""
        if not self.checkpoint_file.exists():
            return
        tensors, facts = read_tensor_file(self.checkpoint_file, "checkpoint", CHECKPOINT_VERSION)
        try:
            learner.load_tensors(tensors)
        except RuntimeError:
            raise SevensError(
                f"{self.config_file} describes another network than {self.checkpoint_file} holds, "
                f"which was trained with:\n{facts['config']}"
            ) from None
        learner.updates, learner.steps, learner.seconds = json.loads(facts["counters"])

    def metrics(self) -> list[dict[str, float]]:
        return [json.loads(line) for line in self.metrics_file.read_bytes().splitlines()]

    @contextlib.contextmanager
    def metrics_log(self, learner: Learner) -> Iterator[Callable[[dict[str, float]], None]]:
        """Gives a function that logs an update. Updates after the learner's own are forgotten."""
        with self.metrics_file.open("a+b", buffering=0) as lines:
            with self.metrics_file.open("rb") as earlier:
                lines.truncate(sum(map(len, itertools.islice(earlier, learner.updates))))
            with SummaryWriter(str(self.path), purge_step=learner.steps + 1) as events:

                def log(figures: dict[str, float]) -> None:
                    lines.write(json.dumps(figures).encode() + b"\n")
                    for name, value in figures.items():
                        if "/" in name:
                            events.add_scalar(name, value, figures["steps"])

                yield log
