"""Fits a user's `Network` to what the trainer and policies call, and checks what it returns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sevens_agents.neural.base import Network, find_network
from sevens_agents.neural.networks import (
    CardwiseNetwork,
    Inputs,
    PlainNetwork,
    PolicyNetwork,
    masked_log_probabilities,
)
from sevens_agents.neural.recurrent import RecurrentNetwork
from sevens_agents.neural.seatwise.network import SeatwiseNetwork
from sevens_env import NUM_ACTIONS, ObservationLayout, Rules, SevensError, features, game_rules
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.errors import whole_number

_TRIAL_ROWS = 3


def make_network(name: str, game: str | Rules, width: int, depth: int) -> PolicyNetwork:
    """A new network: one of ours by its name, or an imported `module:Class`."""
    return build_network(game_rules(game), name, width, depth)


def build_network(rules: Rules, architecture: str, width: int, depth: int) -> PolicyNetwork:
    """A new network: one of ours by its name, or an imported `module:Class`."""
    if architecture == "cardwise":
        return CardwiseNetwork(ObservationLayout(rules).has_picks, width, depth)
    if architecture == "seatwise":
        return SeatwiseNetwork(ObservationLayout(rules).has_picks, width, depth)
    if architecture == "plain":
        return PlainNetwork(ObservationLayout(rules).size, NUM_ACTIONS, width, depth)
    kind = RecurrentNetwork if architecture == "recurrent" else find_network(architecture)
    layout = ObservationLayout(rules, kind.observation)
    return CustomNetwork(architecture, kind, layout, width, depth)


class CustomNetwork(PolicyNetwork):
    """It stays in float32: a user's code may not expect less, and a sequence has many sizes."""

    takes_bfloat16 = False
    logit_scale: Tensor

    def __init__(
        self, name: str, kind: type[Network], layout: ObservationLayout, width: int, depth: int
    ) -> None:
        super().__init__(name, width, depth)
        self.register_buffer("logit_scale", torch.ones(()))
        self.observation = kind.observation
        try:
            self.module = kind(layout, width, depth).eval()
            self.state_size = whole_number(f"{name}.state_size", self.module.state_size, 0)
            with torch.no_grad():  # A trial, so that a wrong shape is refused before any training.
                blank = (torch.zeros(_TRIAL_ROWS, size) for size in (layout.size, self.state_size))
                self.summary_size = self._call(*blank)[1].shape[1]
        except SevensError:
            raise
        except Exception as error:  # It is the user's code, and may fail in any way.
            raise SevensError(
                f"the network {name} failed when built with (layout, width, depth) and given "
                f"observations of {layout.size} values: {type(error).__name__}: {error}"
            ) from error
        for part in self.modules():
            if isinstance(part, nn.RNNBase):  # cuDNN gives no gradients in eval mode.
                part.train().dropout = 0

    def encode(self, observation: Floats, mask: Masks, rules: Rules) -> tuple[Inputs, Ints]:
        if self.observation == "features":
            observation = features(observation, mask, rules)
        return super().encode(observation, mask, rules)

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        return self.step(inputs, inputs.context.new_zeros(len(inputs.legal), self.state_size))[:2]

    def step(self, inputs: Inputs, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, hidden, state = self._call(inputs.context, state)
        return self._checked(logits, hidden, inputs.legal), hidden, state

    def unroll(self, inputs: Inputs, sizes: Sequence[int]) -> tuple[Tensor, Tensor]:
        state, outputs = inputs.context.new_zeros(sizes[0], self.state_size), []
        for observation in torch.split(inputs.context, list(sizes)):
            *output, state = self._call(observation, state[: len(observation)])
            outputs.append(output)
        logits, hidden = map(torch.cat, zip(*outputs, strict=True))
        return self._checked(logits, hidden, inputs.legal), hidden

    def sharpen(self, factor: float) -> None:
        self.logit_scale *= factor

    def _call(self, observation: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        rows = len(observation)
        shapes: dict[str, tuple[int, Any]] = {"logits": (rows, NUM_ACTIONS), "hidden": (rows, None)}
        if self.state_size:
            shapes["state"] = rows, self.state_size
        outputs = self.module(observation, state) if self.state_size else self.module(observation)
        if not isinstance(outputs, tuple | list) or len(outputs) != len(shapes):
            found = len(outputs) if isinstance(outputs, tuple | list) else "one"
            raise SevensError(
                f"the network {self.architecture} must return {len(shapes)} tensors, "
                f"({', '.join(shapes)}), and returned {found}"
            )
        for output, (name, (_, size)) in zip(outputs, shapes.items(), strict=True):
            shape = tuple(output.shape) if isinstance(output, Tensor) else ()
            if len(shape) != 2 or shape[0] != rows or size not in (None, shape[1]):
                found = f"shape {shape}" if shape else f"a {type(output).__name__}"
                raise SevensError(
                    f"the network {self.architecture} must return {name} as a tensor of shape "
                    f"(rows, {size or 'any size'}), and for {rows} rows returned {found}"
                )
        return outputs[0].float(), outputs[1].float(), (*outputs, state)[2].float()

    def _checked(self, logits: Tensor, hidden: Tensor, legal: Tensor) -> Tensor:
        """Log-probabilities, provided that all that the learner will read is finite."""
        log_probabilities = masked_log_probabilities(logits * self.logit_scale, legal)
        for name, values in (("logits", log_probabilities), ("hidden", hidden)):
            if not np.isfinite(values.detach().mean().item()):
                raise SevensError(
                    f"the network {self.architecture} returned a NaN or an infinity in {name}"
                )
        return log_probabilities
