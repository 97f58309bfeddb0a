"""A run's folder: its config, metrics, TensorBoard events, checkpoint and policy."""

import contextlib
import copy
import json
from collections.abc import Iterator
from pathlib import Path

import filelock

from sevens_agents.neural.policy import TrainedPolicy
from sevens_agents.neural.tensor_file import read_tensor_file, write_tensor_file
from sevens_agents.registry import POLICY_FILE
from sevens_env import SevensError
from sevens_env.files import write_atomically
from sevens_training.training.config import TrainConfig, parse_config, read_config
from sevens_training.training.learner import Learner
from sevens_training.training.metrics import Figures, read_metrics

CHECKPOINT_VERSION = 1
RUNS = Path("runs")
_LOCK_FILE = ".lock"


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
        folder = cls(path or _next_free_folder(config.game))
        folder.path.mkdir(parents=True, exist_ok=True)
        folder._require_empty()
        with folder.lock():
            folder._require_empty()  # Of two runs that start at once, one stops here.
            write_atomically(folder.config_file, config.to_toml().encode())
        return folder

    def _require_empty(self) -> None:
        if any(path.name != _LOCK_FILE for path in self.path.iterdir()):
            raise SevensError(
                f"{self.path} is not empty, and a run is never overwritten: name a new folder, "
                "or resume the run that is there"
            )

    def config(self) -> TrainConfig:
        if not self.config_file.is_file():
            raise SevensError(f"{self.path} is not a run folder: it has no {self.config_file.name}")
        return read_config(self.config_file)

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        try:
            held = filelock.FileLock(self.path / _LOCK_FILE).acquire(timeout=0)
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
        network, tables = copy.deepcopy(learner.average).cpu(), learner.config.table_rules()
        sizes = sorted({rules.num_players for rules in tables})
        TrainedPolicy(network, tables[-1]).save(self.policy_file, sizes)

    def restore(self, learner: Learner) -> None:
        """Load the checkpoint, if the run got as far as writing one."""
        if not self.checkpoint_file.exists():
            if self.policy_file.exists():
                raise SevensError(
                    f"{self.checkpoint_file} is gone, so the run cannot go on: "
                    f"start a new one from its policy with --start-from {self.path}"
                )
            return
        tensors, facts = read_tensor_file(self.checkpoint_file, "checkpoint", CHECKPOINT_VERSION)
        saved = parse_config(facts["config"].encode(), self.checkpoint_file)
        self._check_settings(learner.config, saved)
        learner.load_tensors(tensors)
        learner.updates, learner.steps, learner.seconds = json.loads(facts["counters"])

    def _check_settings(self, config: TrainConfig, saved: TrainConfig) -> None:
        changes = [
            f"{name} was {value!r}"
            for name, value in saved
            if name not in ("steps", "minutes") and value != getattr(config, name)
        ]
        if changes:
            raise SevensError(
                f"{self.config_file} has changed since the checkpoint, and only steps and minutes "
                f"may: {', '.join(changes)}"
            )

    def metrics(self) -> list[Figures]:
        return read_metrics(self.metrics_file)


def _next_free_folder(game: str) -> Path:
    RUNS.mkdir(exist_ok=True)
    number = 1
    while True:
        with contextlib.suppress(FileExistsError):
            (path := RUNS / f"{game}-{number}").mkdir()
            return path
        number += 1
