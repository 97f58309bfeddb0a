"""A trained network as a policy, and how it is saved and loaded."""

import copy
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from sevens_agents.batch_checks import CheckedPolicy, CompiledForm, Kernel
from sevens_agents.memory import SeatMemory
from sevens_agents.neural.base import Network
from sevens_agents.neural.factory import make_network
from sevens_agents.neural.file_header import (
    MAX_WIDTH,
    POLICY_VERSION,
    VALUE_NETWORKS,
    PolicyHeader,
    check_policy_file,
)
from sevens_agents.neural.layers import MAX_DEPTH
from sevens_agents.neural.tensor_file import read_tensor_file, write_tensor_file
from sevens_agents.sampling import sample_columns
from sevens_env import NUM_ACTIONS, Action, ObservationLayout, Phase, Rules, SevensError, game_rules
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.files import user_path
from sevens_env.observation.fields import HANDS_LEFT, PHASE
from sevens_env.rules.options import MATCH_OPTIONS


class TrainedPolicy(CheckedPolicy):
    """Samples its actions from a network, on the CPU. `load_policy` returns one for a file.

    It plays the network itself, so `Tables` takes up new weights at each deal, in compiled code if
    there is a `compiled_copy`. With a recurrent network it is a `PolicyWithMemory`, and
    `probabilities` counts as a decision, just as `act` does. One that was trained on single hands
    forgets a hand when it observes its end, and with fresh stacks is not told the hands left.

    Args:
        network: From `make_network`.
        rules: The `Rules` that it plays under, or a game's name.
    """

    keeps_seats_apart = True

    def __init__(self, network: Network, rules: str | Rules) -> None:
        super().__init__(rules := game_rules(rules))
        self.network, self.game = network, network.made_with.game
        if self.game != rules.game:
            raise SevensError(f"this network is made for {self.game}, not {rules.game}")
        self._trained_under = rules
        self._start_memory()

    def _start_memory(self) -> None:
        size = self.network.state_size
        self._memory = SeatMemory((np.float32, (size,))) if size else None
        if memory := self._memory:
            self.has_memory, self.locate, self.end_episodes = True, memory.locate, memory.forget

    def end_hands(self, observation: Floats) -> None:
        """Observe hands that are over, as a recurrent network did in training."""
        if not (memory := self._memory):
            return
        if self._trained_under.hands == 1:
            memory.states[memory.take_places(len(observation))] = 0
        elif self._trained_under.observe_ends:
            waits = np.zeros((len(observation), NUM_ACTIONS), np.int8)
            waits[:, Action.WAIT] = 1
            self.probabilities(observation, waits)

    def _with_new_states(self) -> "TrainedPolicy":
        """The same network, with recurrent states of its own. `GameLoop` calls this."""
        twin = copy.copy(self) if self._memory else self
        twin._start_memory()
        return twin

    def with_rules(self, rules: Rules) -> "TrainedPolicy":
        twin = TrainedPolicy(self.network, rules)
        twin._trained_under = self._trained_under
        return twin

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
        return np.asarray(actions[np.arange(len(rows)), sample_columns(chances.numpy(), rng)])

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
        if self.rules.fresh_stacks and self._trained_under.hands == 1:
            rows = rows.copy()
            rows[:, HANDS_LEFT] = 1  # It has never seen another value.
        inputs, actions = self.network.inputs_of(rows, masks, self.rules)
        if memory := self._memory:
            places = memory.take_places(len(rows))
            state = torch.from_numpy(memory.states[places])
            outputs = self.network.log_probabilities_of(inputs, state)
            memory.states[places] = outputs[2]
            if self._trained_under.hands == 1:  # A loop may give it the ends of hands as turns.
                memory.states[places] *= (rows[:, PHASE + Phase.OVER] == 0)[:, None]
        else:
            outputs = self.network.log_probabilities_of(inputs)
        if np.isnan(outputs[0].numpy()).any():
            raise SevensError("an observation holds values so large that the network overflows")
        return outputs[0].exp(), actions

    def save(
        self,
        path: str | os.PathLike[str],
        table_sizes: Sequence[int] = (),
        varied: Mapping[str, Sequence[object]] | None = None,
    ) -> None:
        """Write a policy file.

        `table_sizes` lists the seat counts that it was trained at, and `varied` the values that
        other rule options had. Under those it loads without a warning.
        """
        name, game, width, depth = self.network.made_with
        metadata = {
            "game": game,
            "rules": self.rules.options
            | {n: getattr(self._trained_under, n) for n in MATCH_OPTIONS},
            "table_sizes": [*table_sizes] or [self.rules.num_players],
            "observation_version": ObservationLayout.version,
            "architecture": name,
            "width": width,
            "depth": depth,
        }
        if width > MAX_WIDTH or depth > MAX_DEPTH:
            raise SevensError(
                f"a policy file holds a width up to {MAX_WIDTH} and a depth up to {MAX_DEPTH}"
            )
        if varied:
            metadata["varied"] = varied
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
        is_ours = saved.architecture in ("cardwise", *VALUE_NETWORKS, "plain")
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
        policy = cls(network.float(), rules)
        policy._trained_under = saved.trained_under
        return policy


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
    if differences := saved.untrained(rules):
        warnings.warn(f"{path} was trained with {', '.join(differences)}", stacklevel=4)
