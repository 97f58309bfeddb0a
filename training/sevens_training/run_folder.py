"""A run's folder: its config, metrics, TensorBoard events, checkpoint and policy."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

import filelock
import pydantic

from sevens_agents import BuiltIn, typed_name
from sevens_agents.neural.tensor_file import read_tensor_file, require_utf8, write_tensor_file
from sevens_env import SevensError
from sevens_env.errors import warn
from sevens_env.files import MAX_SETTINGS_BYTES, user_path, write_atomically
from sevens_training.learning.config import TrainConfig, make_config
from sevens_training.learning.config_files import read_config, read_settings
from sevens_training.learning.fingerprints import OPPONENT
from sevens_training.learning.learner import Learner
from sevens_training.learning.metrics import METRICS_FILE, Figures, read_metrics

CHECKPOINT_VERSION = 2
"""Version 1 had other names for some weights. The networks and the learner migrate them."""
RUNS = Path("runs")
_LOCK_FILE = ".lock"
_MAY_CHANGE = (
    "steps",
    "minutes",
    "keep_every",
    "eval_every",
    "eval_against",
    "curve_hands",
    "exact",
)
_PARTIAL_FILES = ".*.partial"


class _Fingerprints(pydantic.BaseModel):
    format_version: Literal[1] = 1
    fingerprints: dict[str, str]
    folder: str | None = None
    """Where the run started, so that opponents that have moved with it can be found."""


class RunFolder:
    """The files of one training run. `config()` and `metrics()` read them without changing any."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = path = user_path(path)
        self.config_file = path / "config.toml"
        self.metrics_file = path / METRICS_FILE
        self.checkpoint_file = path / "checkpoint.safetensors"
        self.fingerprints_file = path / "fingerprints.json"
        self.policy_file = path / "policy.safetensors"
        self.kept_policies = path / "policies"

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str] | None,
        config: TrainConfig,
        files: Mapping[str, bytes] | None = None,
    ) -> "RunFolder":
        """Start a run, with any other `files`, in an empty folder; by default `runs/GAME-N`."""
        if len(stored := config.to_toml().encode()) > MAX_SETTINGS_BYTES:
            raise SevensError(
                f"the run's config would take {len(stored):,} bytes, and the limit is "
                f"{MAX_SETTINGS_BYTES:,}: list fewer opponents, or give styles as files"
            )
        folder = cls(_next_free_folder(config.game) if path is None else path)
        require_utf8(folder.path)
        folder.path.mkdir(parents=True, exist_ok=True)
        folder._require_empty()
        with folder.lock():
            folder._require_empty()  # Of two runs that start at once, one stops here.
            write_atomically(folder.config_file, stored)
            for name, contents in (files or {}).items():
                write_atomically(folder.path / name, contents)
        return folder

    def _require_empty(self) -> None:
        leftovers = {self.path / _LOCK_FILE, *self.path.glob(_PARTIAL_FILES)}
        if set(self.path.iterdir()) - leftovers:
            raise SevensError(
                f"{self.path} is not empty, and a run is never overwritten: name a new folder, "
                "or resume the run that is there"
            )

    def config(self) -> TrainConfig:
        """The run's settings."""
        if not self.config_file.is_file():
            if any(self.path.glob(f".{self.config_file.name}*.partial")):
                raise SevensError(
                    f"the run in {self.path} was killed before it had stored its settings: "
                    "start it again, which the same folder allows"
                )
            raise SevensError(f"{self.path} is not a run folder: it has no {self.config_file.name}")
        return read_config(self.config_file)

    def config_to_resume(self) -> TrainConfig:
        """The same, with the present path of each policy that has moved along with the run."""
        config, stored = self.config(), self._stored_fingerprints()

        def found(name: object) -> object:
            if isinstance(name, str) and typed_name(Path(name)) == f"./{name}":
                return BuiltIn(name)  # It is no folder, since a run stores absolute paths.
            if not (stored and stored.folder and _is_path(name)) or Path(str(name)).exists():
                return name
            with contextlib.suppress(ValueError):  # On Windows it may be on another drive.
                way = os.path.relpath(str(name), stored.folder)
                if (moved := Path(os.path.normpath(self.path.absolute() / way))).exists():
                    return str(moved)
            return name

        update = config.renamed_fields(found) | {"start_from": found(config.start_from)}
        return config.model_copy(update=update)

    def _stored_fingerprints(self) -> _Fingerprints | None:
        if not self.fingerprints_file.exists():
            return None
        try:
            return _Fingerprints.model_validate_json(self.fingerprints_file.read_bytes())
        except pydantic.ValidationError:
            raise SevensError(f"{self.fingerprints_file} is damaged: delete it to go on") from None

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other runs out, and remove what a killed one had half written."""
        try:
            held = filelock.FileLock(self.path / _LOCK_FILE).acquire(timeout=0)
        except filelock.Timeout:
            raise SevensError(f"another process is training in {self.path}") from None
        with held:
            for path in (*self.path.glob(_PARTIAL_FILES), *self.kept_policies.glob(_PARTIAL_FILES)):
                path.unlink()
            yield

    def check_fingerprints(self, now: dict[str, str]) -> None:
        """Store these the first time. Later, refuse a replaced opponent, and warn of the rest."""
        if (stored := self._stored_fingerprints()) is None:
            if self.checkpoint_file.exists():
                warn(
                    f"{self.path} has no {self.fingerprints_file.name}, so an earlier Sevens may "
                    "have started it, and it may not go on exactly as it would have"
                )
            folder = os.fsencode(self.path.absolute()).decode(errors="replace")
            stored = _Fingerprints(fingerprints=now, folder=folder)
            write_atomically(self.fingerprints_file, stored.model_dump_json(indent=2).encode())
        changes = {
            name: f"{name} (from {before} to {now[name]})"
            for name, before in stored.fingerprints.items()
            if now.get(name, before) != before
        }
        # Without `folder` they are an earlier release's, whose digests may differ from ours.
        for name in changes if stored.folder and self.checkpoint_file.exists() else ():
            if _is_path(name.removeprefix(OPPONENT)):
                raise SevensError(
                    f"{name} is no longer the policy that {self.path} has played: put the path of "
                    f"that one in {self.config_file.name} (a longer run keeps it in policies/), "
                    f"or delete {self.fingerprints_file.name} to go on against the new one"
                )
        if changes:
            warn(
                f"{self.path} may not go on exactly as it would have, because these have changed "
                f"since it started: {'; '.join(changes.values())}"
            )

    def save(self, learner: Learner) -> None:
        facts = {
            "config": learner.config.to_toml(),
            "counters": [learner.updates, learner.steps, learner.seconds],
        }
        write_tensor_file(
            self.checkpoint_file, "checkpoint", CHECKPOINT_VERSION, learner.tensors(), facts
        )
        _save_policy(learner, self.policy_file)

    def keep_policy(self, learner: Learner) -> None:
        """Store the policy under the number of decisions that it has learned from."""
        self.kept_policies.mkdir(exist_ok=True)
        _save_policy(learner, self.kept_policies / f"{learner.steps:012d}.safetensors")

    def restore(self, learner: Learner) -> None:
        """Load the checkpoint, if there is one. A finished run that will go on keeps its policy."""
        if not self.checkpoint_file.exists():
            if self.policy_file.exists():
                raise SevensError(
                    f"{self.checkpoint_file} is gone, so the run cannot go on: "
                    f"start a new one from its policy with --start-from {self.path}"
                )
            if self.config() != learner.config:  # `start_from` now holds another network.
                write_atomically(self.config_file, learner.config.to_toml().encode())
            return
        tensors, facts = read_tensor_file(self.checkpoint_file, "checkpoint", CHECKPOINT_VERSION)
        saved = make_config(read_settings(self.checkpoint_file, facts["config"].encode()))
        learner.updates, learner.steps, learner.seconds = json.loads(facts["counters"])
        self._check_settings(learner, saved)
        try:
            learner.load_tensors(tensors)
        except (RuntimeError, ValueError) as error:
            raise SevensError(
                f"{self.checkpoint_file} does not fit {saved.network} as it is now: {error}"
            ) from error
        if learner.progress < 1 <= learner.progress_under(saved):
            self.keep_policy(learner)
        logged = sum(figures["steps"] <= learner.steps for figures in self.metrics())
        if (lost := learner.updates - logged) > 0:
            warn(f"{self.metrics_file} lacks {lost:,} of the {learner.updates:,} updates so far")

    def _check_settings(self, learner: Learner, saved: TrainConfig) -> None:
        config, may_change = learner.config, set(_MAY_CHANGE)
        if _is_path(saved.start_from):  # It is no longer read, wherever it now is.
            may_change.add("start_from")
        if self._have_only_moved(learner, saved):
            may_change.add("opponents")
        if learner.progress <= 1 - max(saved.final_average, config.final_average):
            may_change.add("final_average")  # Neither mean has begun.
        changes = [
            f"{name} was {value!r}"
            for name, value in saved
            if name not in may_change and value != getattr(config, name)
        ]
        if changes:
            raise SevensError(
                f"{self.config_file} has changed since the checkpoint, and only "
                f"{', '.join(_MAY_CHANGE)} may, or final_average until its mean begins, or the "
                f"path to the same policy: {', '.join(changes)}"
            )

    def _have_only_moved(self, learner: Learner, saved: TrainConfig) -> bool:
        """Whether the opponents are those of the checkpoint, at whatever paths."""

        def of_opponents(fingerprints: dict[str, str]) -> list[str]:
            return [each for name, each in fingerprints.items() if name.startswith(OPPONENT)]

        before, now = saved.opponents, learner.config.opponents
        pairs, stored = set(zip(before, now, strict=False)), self._stored_fingerprints()
        digests = of_opponents(learner.matchmaker.fingerprints())
        return (
            (len(before), len(set(before))) == (len(now), len(pairs))
            and getattr(before, "shares", None) == getattr(now, "shares", None)
            and getattr(before, "draw", None) == getattr(now, "draw", None)
            and all(old == new or _is_path(old) for old, new in pairs)
            and (stored is None or of_opponents(stored.fingerprints) == digests)
        )

    def metrics(self) -> list[Figures]:
        """The figures that were logged, a dict for each update."""
        return read_metrics(self.metrics_file)


def _is_path(policy: object) -> bool:
    return isinstance(policy, str) and Path(policy).is_absolute()


def _save_policy(learner: Learner, path: Path) -> None:
    varied = learner.config.varied_values()
    sizes = {rules.num_players for rules in learner.config.table_rules()}
    learner.policy().save(path, sorted(sizes.union(varied.pop("num_players", ()))), varied)


def _next_free_folder(game: str) -> Path:
    RUNS.mkdir(exist_ok=True)
    number = 1
    while True:
        with contextlib.suppress(FileExistsError):
            (path := RUNS / f"{game}-{number}").mkdir()
            return path
        number += 1
