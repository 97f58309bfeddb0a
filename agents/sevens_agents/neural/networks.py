"""A plain network, and a card-wise one that shares weights across suits."""

import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sevens_agents.neural.base import Inputs, Network, masked_log_softmax
from sevens_agents.neural.cardwise_encoder import encode
from sevens_agents.neural.cardwise_fields import CARD_SIZE, CONTEXT_SIZE
from sevens_agents.neural.compiled import CompiledNetwork
from sevens_agents.neural.layers import MAX_DEPTH
from sevens_agents.neural.seatwise.fields import SLOTS
from sevens_env import NUM_ACTIONS, Action, ObservationLayout, Rules, SevensError
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.observation.checks import checked_batch
from sevens_env.rules.records import engine_rules

MAX_COMPILED_WIDTH, MAX_COMPILED_WEIGHTS = 320, 250_000
"""A larger card-wise network does not fit in the processor's cache, and needs batches."""

_REPLACEABLE = {"forward", "inputs_of", "log_probabilities_of"}
_COPIES = weakref.WeakKeyDictionary[Network, tuple[list[Floats], CompiledNetwork]]()


class PlainNetwork(Network):
    """A multi-layer perceptron from the raw observation to a logit for each action."""

    takes_bfloat16 = True

    def __init__(self, layout: ObservationLayout, width: int, depth: int) -> None:
        super().__init__(layout, width, depth)
        del self.sharpness  # It scales its head instead.
        self.layout, self.summary_size, self.trunk = layout, width, nn.Sequential()
        num_inputs, num_outputs = self._sizes()
        for size in [num_inputs] + [width] * (depth - 1):
            layer = nn.Linear(size, width)
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
            nn.init.zeros_(layer.bias)
            self.trunk.extend([layer, nn.ReLU(inplace=True)])
        self.head = nn.Linear(width, num_outputs)
        nn.init.normal_(self.head.weight, std=0.01 / width**0.5)  # Start near uniform play.
        nn.init.zeros_(self.head.bias)
        self._built = structure(self)

    def _sizes(self) -> tuple[int, int]:
        return self.layout.size, NUM_ACTIONS

    def forward(self, context: Tensor, cards: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(context)
        return self.head(hidden), hidden

    def log_probabilities_of(
        self, inputs: Inputs, state: Tensor | None = None, sizes: Sequence[int] = ()
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        logits, hidden = self(inputs.context, inputs.cards)
        return masked_log_softmax(logits, inputs.legal), hidden, state

    def sharpen(self, factor: float) -> None:
        for weights in self.head.parameters():
            weights.detach().mul_(factor)


class CardwiseNetwork(PlainNetwork):
    """Reads features that name no suit or seat, and scores every card with the same weights.

    The head outputs a weight for each card feature; a card's logit is the weighted sum. The choices
    are up to seven cards, lowest first, and then each `Action`.
    """

    def _sizes(self) -> tuple[int, int]:
        return CONTEXT_SIZE, CARD_SIZE + len(Action)

    def inputs_of(
        self, observation: Floats, action_mask: Masks, rules: Rules
    ) -> tuple[Inputs, Ints]:
        sizes = CONTEXT_SIZE, SLOTS * self.layout.has_picks, CARD_SIZE
        return encoded(encode, sizes, self.layout, observation, action_mask, rules)

    def forward(self, context: Tensor, cards: Tensor) -> tuple[Tensor, Tensor]:
        outputs, hidden = super().forward(context, cards)
        # In float32, since bfloat16 is quicker only in matrix products.
        weights, logits = torch.split(outputs.float(), [CARD_SIZE, len(Action)], dim=1)
        if self.layout.has_picks:
            logits = torch.cat([(cards.float() * weights[:, None]).sum(2), logits], dim=1)
        return logits, hidden

    def compiled_copy(self) -> CompiledNetwork | None:
        is_small = self.made_with.width <= MAX_COMPILED_WIDTH and (
            sum(map(Tensor.numel, self.parameters())) <= MAX_COMPILED_WEIGHTS
        )
        if type(self) is not CardwiseNetwork or not is_small:
            return None
        no_temperatures = torch.empty(0, dtype=torch.float32)
        return compiled_if_as_built(self, self._built, self.layout, no_temperatures)


def encoded(
    encoder: Callable[..., int],
    sizes: tuple[int, int, int],
    layout: ObservationLayout,
    observation: Floats,
    action_mask: Masks,
    rules: Rules,
) -> tuple[Inputs, Ints]:
    """Run an encoder's kernel. `sizes` are those of a context, of its rows, and of each row."""
    if rules.game != layout.game:
        raise SevensError(f"this network is made for {layout.game}, not {rules.game}")
    seen, masks = checked_batch(observation, action_mask, layout)
    context, rows = (np.empty((len(masks), *shape), np.float32) for shape in (sizes[:1], sizes[1:]))
    actions = np.empty((len(masks), sizes[1] + len(Action)), np.int64)
    if (row := encoder(seen, masks, engine_rules(rules), context, rows, actions)) >= 0:
        raise SevensError(f"observation {row} holds more than {rules.hand_size} cards in hand")
    return Inputs(*map(torch.from_numpy, (context, rows, actions >= 0))), actions


def structure(network: Network) -> list[Any]:
    """What changes when a layer is replaced, hooked or pruned."""
    return [
        (
            type(each),
            len(each._forward_hooks | each._forward_pre_hooks),
            _REPLACEABLE & {*vars(each)},
        )
        for each in network.modules()
    ] + [(name, each.shape) for name, each in network.named_parameters()]


def compiled_if_as_built(
    network: Network, built: list[Any], layout: ObservationLayout, temperatures: Tensor
) -> CompiledNetwork | None:
    """Weights are packed again only if they differ from the last ones, which is quick to check."""
    tensors = [temperatures, *(each.detach() for each in network.parameters())]
    fits = all(each.is_cpu and each.dtype == torch.float32 for each in tensors)
    if not fits or network.made_with.depth > MAX_DEPTH or structure(network) != built:
        return None
    now = [each.numpy() for each in tensors]
    if network not in _COPIES or not all(map(np.array_equal, now, _COPIES[network][0])):
        packed = CompiledNetwork(layout, now[1:], now[0].tolist())
        _COPIES[network] = list(map(np.copy, now)), packed
    return _COPIES[network][1]
