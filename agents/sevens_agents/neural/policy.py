"""A trained network as a policy, and how it is saved and loaded."""

import copy
import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from sevens_agents.batch_checks import CheckedPolicy, CompiledForm, Kernel
from sevens_agents.neural.base import Network
from sevens_agents.neural.factory import make_network
from sevens_agents.neural.file_header import (
    MAX_WIDTH,
    POLICY_VERSION,
    PolicyHeader,
    check_policy_file,
)
from sevens_agents.neural.layers import MAX_DEPTH
from sevens_agents.neural.tensor_file import read_tensor_file, write_tensor_file
from sevens_env import NUM_ACTIONS, ObservationLayout, Rules, SevensError, game_rules
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.files import user_path
from sevens_env.rules.passes import default_passes
from sevens_env.rules.structure import MAX_SEATS


class TrainedPolicy(CheckedPolicy):
    """Samples its actions from a network, on the CPU. `load_policy` returns one for a file.

    It plays the network itself, so `Tables` takes up new weights at each deal, in compiled code if
    there is a `compiled_copy`. With a recurrent network it is a `PolicyWithMemory`, and
    `probabilities` counts as a decision, just as `act` does.

    Args:
        network: From `make_network`.
        rules: The `Rules` that it plays under, or a game's name.
    """

    def __init__(self, network: Network, rules: str | Rules) -> None:
        super().__init__(rules := game_rules(rules))
        self.network, self.game = network, network.made_with.game
        if self.game != rules.game:
            raise SevensError(f"this network is made for {self.game}, not {rules.game}")
        self._start_memory()

    def _start_memory(self) -> None:
        self._memory = _Memory(self.network.state_size) if self.network.state_size else None
        if memory := self._memory:
            self.has_memory, self.locate, self.end_episodes = True, memory.locate, memory.forget

    def _with_new_states(self) -> "TrainedPolicy":
        """The same network, with recurrent states of its own. `GameLoop` calls this."""
        twin = copy.copy(self) if self._memory else self
        twin._start_memory()
        return twin

    def with_rules(self, rules: Rules) -> "TrainedPolicy":
        return TrainedPolicy(self.network, rules)

    def _at(self, rules: Rules) -> "TrainedPolicy":
        twin = copy.copy(self)  # It shares the recurrent states.
        twin.rules = rules
        return twin

    def compiled_form(self, rules: Rules) -> CompiledForm:
        copied = self.network.compiled_copy() if rules == self.rules else None
        if copied is None:
            return CompiledForm()
        tensors = [*self.network.parameters(), *self.network.buffers()]
        tensors = [each for each in tensors if not each.is_inference()]  # Those have no version.
        versions = [each._version for each in tensors]
        return CompiledForm(
            Kernel.NETWORK,
            copied.network,
            copied.words,
            lambda: [each._version for each in tensors] != versions,
        )

    def _choose(self, rows: Floats, masks: Masks, rng: np.random.Generator) -> Ints:
        chances, actions = self._chances(rows, masks)
        totals = chances.cumsum(1).numpy()
        choices = (totals > rng.random((len(rows), 1)) * totals[:, -1:]).argmax(axis=1)
        return np.asarray(actions[np.arange(len(rows)), choices])

    def probabilities(self, observation: Floats, action_mask: Masks) -> Floats:
        """The probability of each action, with shape (rows, 59). It takes a batch as `act` does."""
        seen = self._checked(observation, action_mask)
        return np.asarray(self._as_seated(*seen, TrainedPolicy._probabilities))

    def _probabilities(self, rows: Floats, masks: Masks) -> Floats:
        chances, actions = self._chances(rows, masks)
        result = np.zeros((len(actions), NUM_ACTIONS + 1), np.float32)  # -1 is a spare column.
        np.put_along_axis(result, actions, chances.numpy(), axis=1)
        if result[:, -1].any() or result[:, :-1][masks == 0].any():
            raise SevensError("a row has no legal action, or an observation that no table gives")
        return result[:, :NUM_ACTIONS]

    @torch.no_grad()
    def _chances(self, rows: Floats, masks: Masks) -> tuple[torch.Tensor, Ints]:
        inputs, actions = self.network.inputs_of(rows, masks, self.rules)
        if memory := self._memory:
            places = memory.take_places(len(rows))
            outputs = self.network.log_probabilities_of(inputs, memory.states[places])
            memory.states[places] = outputs[2]  # type: ignore[assignment]
        else:
            outputs = self.network.log_probabilities_of(inputs)
        if np.isnan(outputs[0].numpy()).any():
            raise SevensError("an observation holds values so large that the network overflows")
        return outputs[0].exp(), actions

    def save(self, path: str | os.PathLike[str], table_sizes: Sequence[int] = ()) -> None:
        """Write a policy file. `table_sizes` lists the seat counts that it was trained at."""
        name, game, width, depth = self.network.made_with
        metadata = {
            "game": game,
            "rules": self.rules.options,
            "table_sizes": table_sizes or [self.rules.num_players],
            "observation_version": ObservationLayout.version,
            "architecture": name,
            "width": width,
            "depth": depth,
        }
        if width > MAX_WIDTH or depth > MAX_DEPTH:
            raise SevensError(
                f"a policy file holds a width up to {MAX_WIDTH} and a depth up to {MAX_DEPTH}"
            )
        if self.network.observation == "features":
            metadata["features_version"] = ObservationLayout.features_version
        weights = self.network.state_dict()
        write_tensor_file(user_path(path), "policy", POLICY_VERSION, weights, metadata)

    @classmethod
    def load(cls, path: str | os.PathLike[str], rules: str | Rules) -> "TrainedPolicy":
        """Read a policy file, to play under `rules`. Warns if it was trained under others."""
        path, rules = user_path(path), game_rules(rules)
        saved = check_policy_file(path)
        weights, _ = read_tensor_file(path, "policy", POLICY_VERSION)
        _check_fit(path, saved, rules)
        # On "meta" no memory is taken, but a user's class may hold tensors that it does not save.
        is_ours = saved.architecture in ("cardwise", "seatwise", "plain")
        try:
            with torch.device("meta" if is_ours else "cpu"), torch.random.fork_rng(devices=[]):
                network = make_network(saved.architecture, rules, saved.width, saved.depth)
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
        return cls(network.float(), rules)


class _Memory:
    """A recurrent state for each seat of each table that has been named. Each starts as zeros."""

    def __init__(self, size: int) -> None:
        self.states = torch.zeros(0, MAX_SEATS, size)
        self._places: tuple[torch.Tensor, ...] = ()

    def locate(self, tables: Ints, seats: Ints) -> None:
        self._places = torch.tensor(tables).long(), torch.tensor(seats).long()
        if (more := int(np.max(tables, initial=-1)) + 1 - len(self.states)) > 0:
            self.states = torch.nn.functional.pad(self.states, (0, 0, 0, 0, 0, more))

    def take_places(self, rows: int) -> tuple[torch.Tensor, ...]:
        places, self._places = self._places, ()
        if not places or len(places[0]) != rows:
            raise SevensError(
                "a recurrent policy remembers each seat's decisions: before each batch call "
                "locate(tables, seats), with a table and a seat for each row, and when episodes "
                "end call end_episodes(tables)"
            )
        return places

    def forget(self, tables: Ints) -> None:
        ended = torch.tensor(tables).long()
        self.states[ended[ended < len(self.states)]] = 0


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
