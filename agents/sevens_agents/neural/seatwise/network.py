"""The seat-wise network in PyTorch."""

import itertools
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from sevens_agents.neural.networks import Inputs, PolicyNetwork, is_hooked, masked_log_probabilities
from sevens_agents.neural.seatwise import fields
from sevens_agents.neural.seatwise.encoder import encode
from sevens_agents.neural.seatwise.fields import MAX_WIDTH, SLOTS, Stage
from sevens_env import Action, Rules, SevensError
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.rules.records import engine_rules

_ROWS_PER_SHAPE = 128


class Outputs(NamedTuple):
    values: Tensor
    """By decision and choice: the chips to come, as a share of the pot plus four small bets."""
    rows: Tensor
    """By decision, row and output. For a rival, logits of how its hand compares with ours."""
    hidden: Tensor


class _Linear(nn.Linear):
    """It rounds its weights to bfloat16, as the compiled network does."""

    def __init__(self, inputs: int, outputs: int, gain: float) -> None:
        super().__init__(inputs, outputs)
        nn.init.normal_(self.weight, std=gain / inputs**0.5)
        nn.init.zeros_(self.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        weight, bias = (each.bfloat16().to(inputs.dtype) for each in (self.weight, self.bias))
        return nn.functional.linear(inputs, weight, bias)


class Tower(nn.Module):
    """One stage's weights. Rows go through shared layers, and their sum joins the context.

    A bet's value comes from the trunk. A pick's is the trunk's, plus a term from its own row.
    """

    def __init__(self, is_pick: bool, width: int, depth: int) -> None:
        super().__init__()
        half, quarter = -(-width // 2), -(-width // 4)
        self.is_pick, self.row_size = is_pick, fields.PICK_SIZE if is_pick else fields.RIVAL_SIZE
        self.row_context = _Linear(fields.CONTEXT_SIZE, half, 1)
        self.row_input = _Linear(self.row_size, half, 2)
        self.row_output = _Linear(half, quarter, 1)
        self.row_head = _Linear(quarter, 1 if is_pick else fields.COMPARISON_SIZE, 0.1)
        self.context = _Linear(fields.CONTEXT_SIZE, width, 1.5)
        self.pooled = _Linear(quarter, width, 0.3)
        sizes = [width] + [half] * (depth - 1)
        self.trunk = nn.ModuleList(_Linear(*pair, 1.4) for pair in itertools.pairwise(sizes))
        self.head = _Linear(sizes[-1], len(Action), 0.1)

    def forward(self, context: Tensor, rows: Tensor) -> Outputs:
        size = len(context)
        decision, slot = rows[:, :, fields.PRESENT].nonzero(as_tuple=True)
        present = rows.flatten(0, 1)[:, : self.row_size].index_select(0, decision * SLOTS + slot)
        # An extra context takes the padding rows.
        context, present = _padded(context, 1), _padded(present, 0)
        owner = nn.functional.pad(decision, (0, len(present) - len(slot)), value=size)
        hidden = self.row_input(present) + self.row_context(context).index_select(0, owner)
        encoded = self.row_output(hidden.relu_()).relu_()
        pooled = encoded.new_zeros(len(context), encoded.shape[1]).index_add_(0, owner, encoded)
        hidden = (self.context(context) + self.pooled(pooled)).relu_()
        for layer in self.trunk:
            hidden = layer(hidden).relu_()

        head = self.head(hidden[:size].float())
        by_row = head.new_zeros(size, SLOTS, self.row_head.out_features)
        by_row[decision, slot] = self.row_head(encoded[: len(slot)].float())
        picks = by_row[:, :, 0] + head[:, :1] if self.is_pick else head.new_zeros(size, SLOTS)
        values = torch.cat([picks, head.new_zeros(size, 1), head[:, 1:]], dim=1)  # A fold is 0.
        return Outputs(values, by_row, hidden[:size])


def _padded(rows: Tensor, at_least: int) -> Tensor:
    """In bfloat16 PyTorch generates code for each new shape, so there must be few."""
    multiple = _ROWS_PER_SHAPE if rows.dtype == torch.bfloat16 else 1
    return nn.functional.pad(rows, (0, 0, 0, at_least + -(len(rows) + at_least) % multiple))


class SeatwiseNetwork(PolicyNetwork):
    """Values each choice, and plays the softmax of the values at each stage's temperature."""

    temperatures: Tensor
    takes_bfloat16 = False

    def __init__(self, has_picks: bool, width: int, depth: int) -> None:
        super().__init__("seatwise", width, depth)
        self.stages = list(Stage) if has_picks else [Stage.BETTING]
        self.towers = nn.ModuleList(Tower(s != Stage.BETTING, width, depth) for s in self.stages)
        self.register_buffer("temperatures", torch.ones(len(self.stages)))
        self.summary_size = width if depth == 1 else -(-width // 2)

    def encode(self, observation: Floats, mask: Masks, rules: Rules) -> tuple[Inputs, Ints]:
        context = np.empty((len(mask), fields.CONTEXT_SIZE), np.float32)
        rows = np.empty((len(mask), SLOTS, fields.ROW_SIZE), np.float32)
        actions = np.empty((len(mask), fields.NUM_CHOICES), np.int64)
        row = encode(observation, mask, engine_rules(rules), context, rows, actions)
        if row >= 0:
            raise SevensError(f"observation {row} holds more than {rules.hand_size} cards in hand")
        return Inputs(*map(torch.from_numpy, (context, rows, actions >= 0))), actions

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        context = inputs.context
        logits = context.new_zeros(inputs.legal.shape, dtype=torch.float32)
        summary = context.new_zeros(len(context), self.summary_size)
        for place, stage in enumerate(self.stages):
            (which,) = (context[:, fields.STAGE] == stage).nonzero(as_tuple=True)
            if len(which):
                outputs = self.towers[place](context[which], inputs.cards[which])
                logits[which] = outputs.values / self.temperatures[place]
                summary[which] = outputs.hidden
        return masked_log_probabilities(logits, inputs.legal), summary

    def sharpen(self, factor: float) -> None:
        self.temperatures /= factor

    @property
    def learning_rate_scale(self) -> float:
        return min(float(self.temperatures[-1]), 1.0)

    def sparse_parameters(self) -> list[Floats]:
        """The temperatures come first."""
        parameters = [self.temperatures, *(each.detach() for each in self.parameters())]
        fits = self.width <= MAX_WIDTH and self._is_as_built(parameters)
        return [each.numpy() for each in parameters] if fits else []

    def _is_as_built(self, parameters: list[Tensor]) -> bool:
        """Whether no layer has been replaced, hooked or pruned."""
        return all(each.is_cpu and each.dtype == torch.float32 for each in parameters) and all(
            type(each) in (SeatwiseNetwork, Tower, nn.ModuleList, _Linear) and not is_hooked(each)
            for each in self.modules()
        )
