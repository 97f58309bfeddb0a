"""A strategy as a table, with a row for each decision of a small game."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sevens_agents.archetypes import scripted_policy
from sevens_agents.batch_checks import CheckedPolicy
from sevens_agents.neural.file_header import POLICY_VERSION, TABLE, PolicyHeader
from sevens_agents.play.asking import Seen, ask
from sevens_agents.sampling import sample_columns
from sevens_env import NUM_ACTIONS, ObservationLayout, Rules, SevensError
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.files import user_path
from sevens_env.observation.keys import observation_keys
from sevens_env.rules.options import MATCH_OPTIONS

_FREE_OPTIONS = ("stack", *MATCH_OPTIONS)


def decision_keys(observations: Floats, rules: Rules) -> NDArray[np.uint64]:
    """Stacks and the hands left are ignored, so that one table serves for a whole match."""
    fields = ObservationLayout(rules).split(observations := observations.copy())
    fields["seat_stack"][:] = fields["hands_left"][:] = 0
    return observation_keys(observations)


class TabularPolicy(CheckedPolicy):
    """What `solve` returns. It plays only the rules that it was solved for, with any stacks.

    Short stacks can lead to decisions that the solved hand does not have. `reader` makes those.
    """

    def __init__(self, keys: NDArray[np.uint64], table: Floats, rules: Rules) -> None:
        """`keys` are sorted. A row of `table` has each legal action's chance, and then -1s."""
        super().__init__(rules)
        self._keys, self._table, self.game = keys, table, rules.game

    def with_rules(self, rules: Rules) -> "TabularPolicy":
        ours, theirs = ({"game": each.game, **each.options} for each in (self.rules, rules))
        for name, value in ours.items():
            if name not in _FREE_OPTIONS and theirs[name] != value:
                raise SevensError(
                    f"this strategy was solved for {name}={value!r}, not {theirs[name]!r}: "
                    "make one for these rules with `sevens solve`"
                )
        return TabularPolicy(self._keys, self._table, rules)

    def probabilities(self, observation: Floats, action_mask: Masks) -> Floats:
        """The probability of each action, with shape (rows, 59). It takes a batch as `act` does."""
        seen = self._checked(observation, action_mask)
        return np.asarray(self._as_seated(*seen, TabularPolicy._probabilities))

    def _probabilities(self, observation: Floats, masks: Masks) -> Floats:
        keys, sizes = decision_keys(observation, self.rules), np.count_nonzero(masks, axis=1)
        found = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
        stored, result = self._table[found], np.zeros((len(keys), NUM_ACTIONS), np.float32)
        is_known = (self._keys[found] == keys) & (sizes == (stored >= 0).sum(axis=1))
        result[(masks != 0) & is_known[:, None]] = stored[(stored >= 0) & is_known[:, None]]
        if not is_known.all():
            unknown = [Seen(observation[~is_known], masks[~is_known])]
            reader = scripted_policy("reader", self.rules)
            result[~is_known] = ask(reader, unknown, 1, np.random.default_rng(0))
        return np.asarray(result / result.sum(axis=1, keepdims=True))

    def _choose(self, rows: Floats, masks: Masks, rng: np.random.Generator) -> Ints:
        return sample_columns(self._probabilities(rows, masks), rng)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a policy file, for `load_policy`."""
        import torch

        from sevens_agents.neural.tensor_file import write_tensor_file

        arrays = {"keys": self._keys.view(np.int64), "table": self._table.astype(np.float16)}
        facts: dict[str, object] = {
            "game": self.game,
            "rules": self.rules.options,
            "architecture": TABLE,
        }
        facts |= {"table_sizes": [self.rules.num_players], "width": 1, "depth": 1}
        facts["observation_version"] = ObservationLayout.version
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        write_tensor_file(user_path(path), "policy", POLICY_VERSION, tensors, facts)


def load_table(path: Path, saved: PolicyHeader, rules: Rules) -> TabularPolicy:
    from sevens_agents.neural.tensor_file import read_tensor_file

    tensors, _ = read_tensor_file(path, "policy", POLICY_VERSION)
    if saved.observation_version != ObservationLayout.version or set(tensors) != {"keys", "table"}:
        raise SevensError(f"{path} is not a table of this version's observations")
    keys, table = tensors["keys"].numpy().view(np.uint64), tensors["table"].float().numpy()
    try:
        return TabularPolicy(keys, table, saved.trained_under).with_rules(rules)
    except SevensError as error:
        raise SevensError(f"{path}: {error}") from None
