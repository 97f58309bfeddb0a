"""All that an adaptive player has learned before it sits down, and its policy file."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import nn

from sevens_agents.adaptive.beliefs import Chances
from sevens_agents.adaptive.tells import tell_reader, tells_of
from sevens_agents.neural import CompiledNetwork, Network, make_network
from sevens_agents.neural.file_header import (
    ADAPTIVE,
    POLICY_VERSION,
    VALUE_NETWORKS,
    PolicyHeader,
)
from sevens_agents.neural.tensor_file import read_tensor_file, write_tensor_file
from sevens_env import ObservationLayout, Rules, SevensError
from sevens_env.arrays import Floats, Ints
from sevens_env.files import user_path

_LEAST_LIKELIHOOD = 0.02
"""So that one odd hand never settles what a rival is."""
_WORTH_THE_RISK = 1.5
"""Tokens a hand that a specialist must promise. It is easy to beat, should beliefs be wrong."""
_MOST_KINDS = 16


@dataclass(frozen=True, eq=False)
class Repertoire:
    """A network for each kind of rival, and a reader that tells the kinds apart."""

    rules: Rules
    table_sizes: Sequence[int]
    kinds: Sequence[str]
    networks: Sequence[Network]
    """Seat-wise or rule-wise. The first is the one to play in doubt, and the rest specialists."""
    reader: nn.Module
    """From `tell_reader`, trained on equally many rivals of each kind."""
    gains: Chances
    """By specialist: what it wins over the first network, as its kind's share of the rivals goes
    from 0 to 1 in even steps."""

    @cached_property
    def players(self) -> list[CompiledNetwork]:
        compiled = [network.compiled_copy() for network in self.networks]
        if not all(compiled) or any(n.made_with.name not in VALUE_NETWORKS for n in self.networks):
            raise SevensError("an adaptive player needs seatwise or rulewise networks")
        return [each for each in compiled if each]

    @torch.no_grad()
    def likelihoods(self, observation: Floats, rules: Rules) -> Chances:
        """By finished hand, rival and kind."""
        chances = self.reader(torch.from_numpy(tells_of(observation, rules))).softmax(dim=2)
        return np.asarray(chances.double().nan_to_num().numpy() + _LEAST_LIKELIHOOD)

    def best_players(self, shares: Chances) -> Ints:
        """The network to play, for each row of the kinds' shares."""
        steps = np.linspace(0, 1, self.gains.shape[1])
        gains = [np.interp(shares[:, n], steps, row) for n, row in enumerate(self.gains, start=1)]
        return np.asarray(np.argmax([np.full(len(shares), _WORTH_THE_RISK), *gains], axis=0))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a policy file, for `load_policy`."""
        tensors = {"gains": torch.from_numpy(self.gains)} | self.reader.state_dict(prefix="reader.")
        for number, network in enumerate(self.networks):
            # Half the size, and no loss: these networks round their weights so.
            weights = {name: each.bfloat16() for name, each in network.named_parameters()}
            weights |= dict(network.named_buffers())
            tensors |= {f"networks.{number}.{name}": each for name, each in weights.items()}
        facts = {
            "game": self.rules.game,
            "rules": self.rules.options,
            "table_sizes": sorted(set(self.table_sizes)),
            "observation_version": ObservationLayout.version,
            "architecture": ADAPTIVE,
            "width": tensors["reader.0.weight"].shape[0],
            "depth": 2,
            "kinds": {k: n.made_with for k, n in zip(self.kinds, self.networks, strict=True)},
        }
        write_tensor_file(user_path(path), "policy", POLICY_VERSION, tensors, facts)

    @classmethod
    def load(cls, path: Path, saved: PolicyHeader) -> "Repertoire":
        tensors, facts = read_tensor_file(path, "policy", POLICY_VERSION)
        try:
            rules, kinds = saved.trained_under, json.loads(facts["kinds"])
            if len(kinds) > _MOST_KINDS or any(n[0] not in VALUE_NETWORKS for n in kinds.values()):
                raise ValueError("its networks are too many, or of the wrong kind")
            blank = np.zeros((1, ObservationLayout(rules).size), np.float32)
            with torch.device("meta"):  # It takes no memory, and draws no random numbers.
                reader = tell_reader(tells_of(blank, rules).shape[2], saved.width, len(kinds))
                networks = [make_network(*recipe) for recipe in kinds.values()]
            if not all(each.isfinite().all() for each in tensors.values()):
                raise ValueError("some of its weights are not finite numbers")
            gains = tensors.pop("gains").numpy().reshape(len(kinds) - 1, -1)
            parts = nn.ModuleDict({"reader": reader, "networks": nn.ModuleList(networks)})
            parts.load_state_dict(tensors, assign=True)
        except (AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise SevensError(f"{path} is damaged: {error!r:.300}") from error
        parts.float().requires_grad_(False)
        return cls(rules, saved.table_sizes, [*kinds], networks, reader, gains)

    def suits(self, rules: Rules) -> bool:
        """Whether its reader and its specialists were made for these rules, with any stacks."""
        own = self.rules.at_table_size(rules.num_players)
        is_same = rules.for_one_hand().options | {"stack": own.stack} == own.options
        return is_same and rules.num_players in self.table_sizes
