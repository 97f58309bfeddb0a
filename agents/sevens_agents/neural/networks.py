"""The policy networks: a plain one, and a card-wise one that shares weights across suits."""

import abc
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sevens_agents.neural import cardwise_fields as fields
from sevens_agents.neural import sparse_network as sparse
from sevens_agents.neural.cardwise_encoder import encode
from sevens_env import Action, Rules, SevensError
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.rules.records import engine_rules

_ILLEGAL_LOGIT = -1e9


class Inputs(NamedTuple):
    """A batch of network inputs. Each output is a "choice", which `encode` maps to an action."""

    context: Tensor
    cards: Tensor
    """Features by row and card slot; empty where the network has no card slots."""
    legal: Tensor
    """The mask of legal choices, with shape (rows, choices)."""

    def to(self, dtype: torch.dtype) -> "Inputs":
        return Inputs(self.context.to(dtype), self.cards.to(dtype), self.legal)


def layers(sizes: list[int]) -> nn.Sequential:
    """Linear layers, each followed by a ReLU."""
    stack = nn.Sequential()
    for inputs, outputs in itertools.pairwise(sizes):
        layer = nn.Linear(inputs, outputs)
        nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
        nn.init.zeros_(layer.bias)
        stack.extend([layer, nn.ReLU(inplace=True)])
    return stack


def masked_log_probabilities(logits: Tensor, legal: Tensor) -> Tensor:
    """Transposed, since PyTorch's softmax is slow along a short last axis."""
    return logits.float().masked_fill(~legal, _ILLEGAL_LOGIT).T.log_softmax(0).T


def is_hooked(module: nn.Module) -> bool:
    return bool(module._forward_hooks or module._forward_pre_hooks or "forward" in vars(module))


class PolicyNetwork(nn.Module, abc.ABC):
    """What the trainer and a trained policy call. `custom` fits a user's own network to this."""

    summary_size: int
    """The size of what the critic reads."""
    state_size = 0
    """The size of each seat's recurrent state."""
    takes_bfloat16 = True

    def __init__(self, architecture: str, width: int, depth: int) -> None:
        super().__init__()
        self.architecture, self.width, self.depth = architecture, width, depth

    def encode(self, observation: Floats, mask: Masks, rules: Rules) -> tuple[Inputs, Ints]:
        """The inputs for a batch, and the action that each choice in each row stands for."""
        no_cards = torch.empty(len(mask), 0, 0)
        inputs = Inputs(torch.tensor(observation), no_cards, torch.from_numpy(mask != 0))
        return inputs, np.broadcast_to(np.arange(mask.shape[1]), mask.shape)

    @abc.abstractmethod
    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Log-probabilities of the choices, and a summary of each row for the critic."""

    def step(self, inputs: Inputs, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The same from each row's recurrent state, and the next state."""
        log_probabilities, summary = self(inputs)
        return log_probabilities, summary, state

    def unroll(self, inputs: Inputs, sizes: Sequence[int]) -> tuple[Tensor, Tensor]:
        """The same for whole sequences, packed as in PyTorch's `PackedSequence`.

        The rows are every sequence's first decision, then every second one, and so on, with the
        longest sequences first. `sizes` counts the rows of each step.
        """
        log_probabilities, summary = self(inputs)
        return log_probabilities, summary

    @abc.abstractmethod
    def sharpen(self, factor: float) -> None:
        """Multiply every logit from now on."""

    @property
    def learning_rate_scale(self) -> float:
        """Under 1 if its logits move much further than usual with each change of a weight."""
        return 1.0

    def sparse_parameters(self) -> list[Floats]:
        """Each layer's weight and bias, if compiled code can play this network."""
        return []


class PlainNetwork(PolicyNetwork):
    """A multi-layer perceptron from the observation to a logit for each action."""

    def __init__(self, num_inputs: int, num_outputs: int, width: int, depth: int) -> None:
        super().__init__("plain", width, depth)
        self.summary_size = width
        self.trunk = layers([num_inputs] + [width] * depth)
        self.head = nn.Linear(width, num_outputs)
        nn.init.normal_(self.head.weight, std=0.01 / width**0.5)  # Start near uniform play.
        nn.init.zeros_(self.head.bias)

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(inputs.context)
        logits = self._logits(self.head(hidden), inputs)
        return masked_log_probabilities(logits, inputs.legal), hidden

    def sharpen(self, factor: float) -> None:
        for weights in self.head.parameters():
            weights.detach().mul_(factor)

    def _logits(self, outputs: Tensor, inputs: Inputs) -> Tensor:
        return outputs


class CardwiseNetwork(PlainNetwork):
    """Reads features that name no suit or seat, and scores every card with the same weights.

    The trunk outputs a weight for each card feature; a card's logit is the weighted sum.
    """

    def __init__(self, has_picks: bool, width: int, depth: int) -> None:
        super().__init__(fields.CONTEXT_SIZE, fields.CARD_SIZE + len(Action), width, depth)
        self.architecture = "cardwise"
        self.slots = fields.CARD_SLOTS if has_picks else 0

    def encode(self, observation: Floats, mask: Masks, rules: Rules) -> tuple[Inputs, Ints]:
        context = np.empty((len(mask), fields.CONTEXT_SIZE), np.float32)
        cards = np.empty((len(mask), self.slots, fields.CARD_SIZE), np.float32)
        actions = np.empty((len(mask), self.slots + len(Action)), np.int64)
        row = encode(observation, mask, engine_rules(rules), context, cards, actions)
        if row >= 0:
            raise SevensError(f"observation {row} holds more than {rules.hand_size} cards in hand")
        return Inputs(*map(torch.from_numpy, (context, cards, actions >= 0))), actions

    def sparse_parameters(self) -> list[Floats]:
        if self.width > sparse.MAX_WIDTH or not self._is_as_built():
            return []
        parameters = [each.detach() for each in self.parameters()]
        inputs = [fields.CONTEXT_SIZE] + [self.width] * self.depth
        outputs = [*inputs[1:], fields.CARD_SIZE + len(Action)]
        shapes = [s for i, o in zip(inputs, outputs, strict=True) for s in ((o, i), (o,))]
        fits = (
            [each.shape for each in parameters] == shapes
            and sum(map(Tensor.numel, parameters)) <= sparse.MAX_WEIGHTS
            and all(each.is_cpu and each.dtype == torch.float32 for each in parameters)
        )
        return [each.numpy() for each in parameters] if fits else []

    def _is_as_built(self) -> bool:
        """Whether no layer has been replaced, hooked or pruned."""
        modules = list(self.modules())
        built = [CardwiseNetwork, nn.Sequential, *[nn.Linear, nn.ReLU] * self.depth, nn.Linear]
        return list(map(type, modules)) == built and not any(map(is_hooked, modules))

    def _logits(self, outputs: Tensor, inputs: Inputs) -> Tensor:
        # In float32, since bfloat16 is quicker only in matrix products.
        weights, logits = torch.split(outputs.float(), [fields.CARD_SIZE, len(Action)], dim=1)
        if not self.slots:
            return logits
        return torch.cat([(inputs.cards.float() * weights[:, None]).sum(2), logits], dim=1)


def sample(log_probabilities: Tensor, rng: np.random.Generator) -> NDArray[np.int64]:
    """Draw a choice for each row, never one whose probability is zero."""
    return draw(log_probabilities.exp().cumsum(1).numpy(), rng)


def draw(cumulative: NDArray[np.floating[Any]], rng: np.random.Generator) -> NDArray[np.int64]:
    """The same from running totals of the probabilities."""
    thresholds = rng.random((len(cumulative), 1)) * cumulative[:, -1:]
    return np.asarray((cumulative > thresholds).argmax(axis=1))
