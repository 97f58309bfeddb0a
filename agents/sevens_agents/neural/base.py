"""The base class of all networks, and how a name finds one without importing anything."""

import math
import sys
from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from sevens_agents.neural import migrations
from sevens_agents.neural.compiled import CompiledNetwork
from sevens_env import NUM_ACTIONS, ObservationLayout, Rules, SevensError, features
from sevens_env.arrays import Floats, Ints, Masks

_SCRIPTS = ("__main__", "__mp_main__")
_ILLEGAL_LOGIT = -1e9


class Inputs(NamedTuple):
    """A batch of decisions, as a network reads them. Its outputs are called *choices*."""

    context: Tensor
    """A vector for each decision."""
    cards: Tensor
    """A row of features for each card or rival. It is empty unless the network reads those."""
    legal: Tensor
    """By decision and choice."""


class Recipe(NamedTuple):
    name: str
    game: str
    width: int
    depth: int


class Network(nn.Module):
    """Subclass this to train a network of your own, with `sevens train --network module:Class`.

    `forward(observation)` takes a float32 tensor of shape (rows, `layout.size`) and returns
    `(logits, hidden)`. `logits` has shape (rows, 59); the trainer masks the illegal actions.
    `hidden`, of shape (rows, any size), is what the critic reads, such as the last hidden layer.

    A recurrent network sets `state_size`. Its `forward(observation, state)` returns
    `(logits, hidden, state)`, with states of shape (rows, `state_size`). Each seat has its own
    state, which is zeros when an episode starts and goes from each of its decisions to the next.

    The network is always in `eval` mode, since PPO must learn from the function that played.
    Each row's outputs must depend only on that row and on the `state_dict`, which `train` checks.

    Args:
        layout: The size and the fields of an observation, in the encoding that the class reads.
        width: The run's `width` setting, to use as you like.
        depth: Likewise, its `depth`.

    Attributes:
        observation: The encoding that the class reads: "raw" or "features".
        state_size: How many numbers it remembers for each seat; 0 if it is not recurrent.
        made_with: The `name`, `game`, `width` and `depth` that `make_network` was given.
        summary_size: The size of `hidden`, which `make_network` finds.
        takes_bfloat16: Whether a learner may run it in bfloat16.
    """

    observation: ClassVar[Literal["raw", "features"]] = "raw"
    state_size: int = 0
    summary_size = 0
    takes_bfloat16 = False
    sharpness: Tensor

    def __init__(self, layout: ObservationLayout, width: int, depth: int) -> None:
        super().__init__()
        name = f"{type(self).__module__}:{type(self).__qualname__}"
        self.made_with = Recipe(name, layout.game, width, depth)
        self.register_buffer("sharpness", torch.ones(()))
        # The public form of this call needs PyTorch 2.5.
        self._register_load_state_dict_pre_hook(migrations.unwrap)  # type: ignore[no-untyped-call]

    def inputs_of(
        self, observation: Floats, action_mask: Masks, rules: Rules
    ) -> tuple[Inputs, Ints]:
        """The inputs for raw observations, and by row and choice, the action that it stands for."""
        if self.observation == "features":
            observation = features(observation, action_mask, rules)
        legal, no_cards = torch.from_numpy(action_mask != 0), torch.empty(len(action_mask), 0, 0)
        actions = np.broadcast_to(np.arange(NUM_ACTIONS), action_mask.shape)
        return Inputs(torch.tensor(observation), no_cards, legal), actions

    def log_probabilities_of(
        self, inputs: Inputs, state: Tensor | None = None, sizes: Sequence[int] = ()
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        """The log-probability of each choice, `hidden`, and the next state, all with gradients.

        Args:
            inputs: From `inputs_of`.
            state: A recurrent network's state at each row. By default, zeros.
            sizes: For whole sequences, the `batch_sizes` of PyTorch's `PackedSequence`: the rows
                are every sequence's first decision, then every second one, longest sequence first.
        """
        context = inputs.context.clone()  # `forward` may change its inputs in place.
        # The steps are apart in memory, which autograd would not know of `split`'s views.
        steps, outputs = torch.unsafe_split_with_sizes(context, sizes or [len(context)]), []
        state = steps[0].new_zeros(len(steps[0]), self.state_size) if state is None else state
        for observation in steps:
            *output, state = checked_outputs(self, observation, state[: len(observation)].clone())
            outputs.append(output)
        logits, hidden = map(torch.cat, zip(*outputs, strict=True))
        log_probabilities = masked_log_softmax(logits * self.sharpness, inputs.legal)
        for name, values in (("logits", log_probabilities), ("hidden", hidden)):
            if not math.isfinite(values.detach().sum()):
                raise SevensError(
                    f"the network {self.made_with.name} returned a NaN or an infinity in {name}"
                )
        return log_probabilities, hidden, state

    def sharpen(self, factor: float) -> None:
        """Multiply every logit by this from now on."""
        self.sharpness *= factor

    def compiled_copy(self) -> CompiledNetwork | None:
        """The present weights as compiled code: the same object, until they change.

        It is None unless this is a card-wise or seat-wise network that is small, on the CPU, and
        has no replaced, hooked or pruned layer.
        """
        return None


def masked_log_softmax(logits: Tensor, legal: Tensor) -> Tensor:
    """Transposed, since PyTorch's softmax is slow along a short last axis."""
    return logits.float().masked_fill(~legal, _ILLEGAL_LOGIT).T.log_softmax(0).T


def checked_outputs(network: Network, observation: Tensor, state: Tensor) -> list[Tensor]:
    """What `forward` returns, provided that it has the right shapes, and the next state."""
    rows = len(observation)
    sizes = {"logits": NUM_ACTIONS, "hidden": None}
    sizes |= {"state": network.state_size} if network.state_size else {}
    outputs = network(observation, state) if network.state_size else network(observation)
    if not isinstance(outputs, tuple | list) or len(outputs) != len(sizes):
        found = len(outputs) if isinstance(outputs, tuple | list) else "one"
        raise SevensError(
            f"the network {network.made_with.name} must return {len(sizes)} tensors, "
            f"({', '.join(sizes)}), and returned {found}"
        )
    for output, (name, size) in zip(outputs, sizes.items(), strict=True):
        shape = tuple(output.shape) if isinstance(output, Tensor) else ()
        if len(shape) != 2 or shape[0] != rows or size not in (None, shape[1]):
            found = f"shape {shape}" if shape else f"a {type(output).__name__}"
            raise SevensError(
                f"the network {network.made_with.name} must return {name} as a tensor of shape "
                f"(rows, {size or 'any size'}), and for {rows} rows returned {found}"
            )
    return [each.float() for each in (*outputs, state)[:3]]


def imported_networks(base: type[Network] = Network) -> list[type[Network]]:
    """Every subclass that this process has defined or imported, the oldest first."""
    return [each for child in base.__subclasses__() for each in (child, *imported_networks(child))]


def find_network(name: str) -> type[Network]:
    """The class called `module:Class`. The name may come from a file, so nothing is imported."""
    module, _, qualified = name.partition(":")
    # `getattr` on a module could run its `__getattr__`, which may import.
    named = getattr(sys.modules.get(module), "__dict__", {}).get(qualified)
    if isinstance(named, type) and issubclass(named, Network):
        return named
    alike = [each for each in imported_networks() if each.__qualname__ == qualified]
    found = [each for each in alike if each.__module__ == module]
    # A class that was trained in a script has another module's name once the script is imported.
    if found or (module in _SCRIPTS and len(alike) == 1):
        return (found or alike)[-1]
    if module in sys.modules and module not in _SCRIPTS:
        raise SevensError(
            f"{module} has no subclass of sevens_agents.neural.Network called {qualified!r}"
        )
    source = "MODULE" if module in _SCRIPTS else module
    raise SevensError(
        f"the network {name} is not imported, and a file never causes an import. If you trust its "
        f"module, import it first, or give the command --import {source}"
    )
