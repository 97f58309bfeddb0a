"""A trained network as a policy, and how it is saved and loaded."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pydantic
import torch
from numpy.typing import NDArray

from sevens_agents.batch_checks import CheckedPolicy
from sevens_agents.neural.networks import Architecture, PlainNetwork, build_network, sample
from sevens_agents.neural.tensor_file import read_tensor_file, write_tensor_file
from sevens_env import NUM_ACTIONS, ObservationLayout, Rules, SevensError, game_rules
from sevens_env.runtime.kernels import Floats, Ints, Masks

FORMAT_VERSION = 1
MAX_WIDTH = 4096
MAX_DEPTH = 8


class _Metadata(pydantic.BaseModel):
    game: str
    rules: pydantic.Json[dict[str, Any]]
    table_sizes: pydantic.Json[list[int]]
    observation_version: int
    architecture: Architecture
    width: int = pydantic.Field(ge=1, le=MAX_WIDTH)
    depth: int = pydantic.Field(ge=1, le=MAX_DEPTH)


class TrainedPolicy(CheckedPolicy):
    """Samples its actions from a network, on the CPU. `load_policy` returns one for a file."""

    def __init__(self, network: PlainNetwork, rules: Rules) -> None:
        super().__init__(rules)
        self.network, self.game = network, rules.game

    def _choose(self, rows: Floats, masks: Masks, rng: np.random.Generator) -> Ints:
        log_probabilities, actions = self._forward(rows, masks)
        return actions[np.arange(len(actions)), sample(log_probabilities, rng)]

    def probabilities(self, observation: Floats, action_mask: Masks) -> NDArray[np.float32]:
        """The probability of each action, with shape (rows, 59). It takes a batch as `act` does."""
        log_probabilities, actions = self._forward(*self._checked(observation, action_mask))
        result = np.zeros((len(actions), NUM_ACTIONS + 1), np.float32)  # -1 is a spare column.
        np.put_along_axis(result, actions, log_probabilities.exp().numpy(), axis=1)
        return result[:, :NUM_ACTIONS]

    def _forward(self, rows: Floats, masks: Masks) -> tuple[torch.Tensor, Ints]:
        inputs, actions = self.network.encode(rows, masks, self.rules)
        with torch.inference_mode():
            return self.network(inputs)[0], actions

    def save(self, path: Path, table_sizes: Sequence[int] = ()) -> None:
        """Write a policy file. `table_sizes` lists the seat counts that it was trained at."""
        metadata = {
            "game": self.rules.game,
            "rules": self.rules.options,
            "table_sizes": table_sizes or [self.rules.num_players],
            "observation_version": ObservationLayout.version,
            "architecture": self.network.architecture,
            "width": self.network.width,
            "depth": self.network.depth,
        }
        write_tensor_file(path, "policy", FORMAT_VERSION, self.network.state_dict(), metadata)

    @classmethod
    def load(cls, path: Path, rules: Rules) -> "TrainedPolicy":
        """Read a policy file, to play under `rules`. Warns if it was trained under others."""
        weights, metadata = read_tensor_file(path, "policy", FORMAT_VERSION)
        try:
            saved = _Metadata.model_validate(metadata)
        except pydantic.ValidationError as error:
            problems = "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
            raise SevensError(f"{path} is damaged: {problems}") from error
        _check_fit(path, saved, rules)
        with torch.device("meta"):  # No memory is taken, and no random numbers are drawn.
            network = build_network(rules, saved.architecture, saved.width, saved.depth)
        try:
            network.load_state_dict(weights, assign=True)
        except RuntimeError as error:
            raise SevensError(f"{path} is damaged: {error}") from error
        if not all(weight.isfinite().all() for weight in weights.values()):
            raise SevensError(f"{path} is damaged: some of its weights are not finite numbers")
        return cls(network.float(), rules)


def _check_fit(path: Path, saved: _Metadata, rules: Rules) -> None:
    if saved.game != rules.game:
        raise SevensError(
            f"{path} is a policy for {saved.game}, not {rules.game}: set the game to {saved.game}"
        )
    if saved.observation_version != ObservationLayout.version:
        raise SevensError(
            f"{path} reads observations of version {saved.observation_version}, "
            f"and this environment gives version {ObservationLayout.version}"
        )
    trained_on = game_rules(saved.game, **saved.rules).options
    differences = [
        f"{name}={trained_on[name]!r} (now {value!r})"
        for name, value in rules.options.items()
        if name != "num_players" and value != trained_on[name]
    ]
    if rules.num_players not in saved.table_sizes:
        sizes = " and ".join(map(str, saved.table_sizes))
        differences.append(f"num_players={sizes} (now {rules.num_players})")
    if differences:
        warnings.warn(f"{path} was trained with {', '.join(differences)}", stacklevel=4)
