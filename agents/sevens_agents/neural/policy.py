"""A trained network as a policy, and how it is saved and loaded."""

import copy
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from sevens_agents.batch_checks import CheckedPolicy
from sevens_agents.neural.custom import CustomNetwork, build_network
from sevens_agents.neural.file_header import (
    POLICY_VERSION,
    VERSION_1_NETWORKS,
    PolicyHeader,
    read_policy_header,
)
from sevens_agents.neural.memory import SeatStates
from sevens_agents.neural.networks import Inputs, PolicyNetwork, sample
from sevens_agents.neural.tensor_file import read_tensor_file, write_tensor_file
from sevens_env import NUM_ACTIONS, ObservationLayout, Rules, SevensError, game_rules
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.files import user_path
from sevens_env.rules.games import stored_options
from sevens_env.rules.passes import default_passes


class TrainedPolicy(CheckedPolicy):
    """Samples its actions from a network, on the CPU. `load_policy` returns one for a file."""

    def __init__(self, network: PolicyNetwork, rules: Rules) -> None:
        super().__init__(rules)
        self.network, self.game = network, rules.game

    def _choose(self, rows: Floats, masks: Masks, rng: np.random.Generator) -> Ints:
        log_probabilities, actions = self._forward(rows, masks)
        return actions[np.arange(len(actions)), sample(log_probabilities, rng)]

    def with_rules(self, rules: Rules) -> "TrainedPolicy":
        return policy_of(self.network, rules)

    def probabilities(self, observation: Floats, action_mask: Masks) -> NDArray[np.float32]:
        """The probability of each action, with shape (rows, 59). It takes a batch as `act` does."""
        rows, masks = self._checked(observation, action_mask)
        log_probabilities, actions = self._forward(rows, masks)
        result = np.zeros((len(actions), NUM_ACTIONS + 1), np.float32)  # -1 is a spare column.
        np.put_along_axis(result, actions, log_probabilities.exp().numpy(), axis=1)
        if result[:, -1].any() or result[:, :-1][masks == 0].any():
            raise SevensError("a row has no legal action, or an observation that no table gives")
        return result[:, :NUM_ACTIONS]

    def _forward(self, rows: Floats, masks: Masks) -> tuple[torch.Tensor, Ints]:
        inputs, actions = self.network.encode(rows, masks, self.rules)
        log_probabilities = self._log_probabilities(inputs)
        if np.isnan(log_probabilities.numpy()).any():
            raise SevensError("an observation holds values so large that the network overflows")
        return log_probabilities, actions

    @torch.inference_mode()
    def _log_probabilities(self, inputs: Inputs) -> torch.Tensor:
        log_probabilities: torch.Tensor = self.network(inputs)[0]
        return log_probabilities

    def save(self, path: Path, table_sizes: Sequence[int] = ()) -> None:
        """Write a policy file. `table_sizes` lists the seat counts that it was trained at."""
        path = user_path(path)
        metadata = {
            "game": self.rules.game,
            "rules": stored_options(self.rules),
            "table_sizes": table_sizes or [self.rules.num_players],
            "observation_version": ObservationLayout.version,
            "architecture": self.network.architecture,
            "width": self.network.width,
            "depth": self.network.depth,
        }
        if isinstance(self.network, CustomNetwork) and self.network.observation == "features":
            metadata["features_version"] = ObservationLayout.features_version
        version = 1 if self.network.architecture in VERSION_1_NETWORKS else POLICY_VERSION
        write_tensor_file(path, "policy", version, self.network.state_dict(), metadata)

    @classmethod
    def load(cls, path: Path, rules: Rules) -> "TrainedPolicy":
        """Read a policy file, to play under `rules`. Warns if it was trained under others."""
        path = user_path(path)
        saved = read_policy_header(path)
        weights, _ = read_tensor_file(path, "policy", POLICY_VERSION)
        _check_fit(path, saved, rules)
        # On "meta" no memory is taken, but a user's class may hold tensors that it does not save.
        is_ours = saved.architecture in (*VERSION_1_NETWORKS, "seatwise")
        try:
            with torch.device("meta" if is_ours else "cpu"), torch.random.fork_rng(devices=[]):
                network = build_network(rules, saved.architecture, saved.width, saved.depth)
            network.load_state_dict(weights, assign=is_ours)
        except SevensError as error:
            raise SevensError(f"{path}: {error}") from error
        except RuntimeError as error:
            fault = "is damaged" if is_ours else f"does not fit {saved.architecture} as it is now"
            raise SevensError(f"{path} {fault}: {error}") from error
        # A user's buffer may be infinite on purpose, as an attention mask is.
        learned = weights.values() if is_ours else network.parameters()
        if not all(weight.isfinite().all() for weight in learned):
            raise SevensError(f"{path} is damaged: some of its weights are not finite numbers")
        return policy_of(network.float(), rules)


class RecurrentPolicy(TrainedPolicy):
    """Keeps a state for each seat. `probabilities` counts as a decision, just as `act` does."""

    has_memory = True

    def __init__(self, network: PolicyNetwork, rules: Rules) -> None:
        super().__init__(network, rules)
        self._states = SeatStates(network.state_size)

    def _with_new_states(self) -> "RecurrentPolicy":
        """The same network, with states of its own that are all zeros. `GameLoop` calls this."""
        twin = copy.copy(self)
        twin._states = SeatStates(self.network.state_size)
        return twin

    def locate(self, tables: Ints, seats: Ints) -> None:
        """Say at which table and seat each row of the next batch is."""
        self._states.locate(tables, seats)

    def end_episodes(self, tables: Ints) -> None:
        """Forget all that was seen at these tables."""
        self._states.forget(tables)

    def _log_probabilities(self, inputs: Inputs) -> torch.Tensor:
        return self._states.step(self.network, inputs)[0]


def policy_of(network: PolicyNetwork, rules: Rules) -> TrainedPolicy:
    return (RecurrentPolicy if network.state_size else TrainedPolicy)(network, rules)


def _check_fit(path: Path, saved: PolicyHeader, rules: Rules) -> None:
    if saved.game != rules.game:
        raise SevensError(
            f"{path} is a policy for {saved.game}, not {rules.game}: set the game to {saved.game}"
        )
    if saved.observation_version != ObservationLayout.version:
        raise SevensError(
            f"{path} reads observations of version {saved.observation_version}, "
            f"and this environment gives version {ObservationLayout.version}"
        )
    if saved.features_version not in (None, ObservationLayout.features_version):
        raise SevensError(
            f"{path} reads features of version {saved.features_version}, "
            f"and this environment gives version {ObservationLayout.features_version}"
        )
    trained_on = game_rules(saved.game, **saved.rules).options
    if trained_on.get("passes") == default_passes(trained_on["num_players"]):
        trained_on["passes"] = default_passes(rules.num_players)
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
