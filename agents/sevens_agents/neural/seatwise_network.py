"""The seat-wise and rule-wise networks in PyTorch."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sevens_agents.neural.base import Inputs, Network, masked_log_softmax
from sevens_agents.neural.compiled import CompiledNetwork, value_scale
from sevens_agents.neural.networks import compiled_if_as_built, encoded, structure
from sevens_agents.neural.seatwise import fields
from sevens_agents.neural.seatwise.encoder import encode
from sevens_agents.neural.seatwise.fields import MAX_WIDTH, SLOTS, STAGES, Sizes
from sevens_env import Action, ObservationLayout, Phase, Rules
from sevens_env.arrays import Floats, Ints, Masks

_ROWS_PER_SHAPE = 128


class Outputs(NamedTuple):
    values: Tensor
    """By decision and choice: the chips to come, as a share of the pot plus four small bets."""
    rows: Tensor
    """By decision, row and output. For a rival, logits of how its hand compares with ours."""
    present: Tensor
    """By decision and row: 1 if there is such a rival or card."""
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

    def __init__(self, is_pick: bool, inputs: Sizes, width: int, depth: int) -> None:
        super().__init__()
        half, quarter = -(-width // 2), -(-width // 4)
        self.is_pick, self.row_size = is_pick, inputs.pick if is_pick else inputs.rival
        self.row_context = _Linear(inputs.context, half, 1)
        self.row_input = _Linear(self.row_size, half, 2)
        self.row_output = _Linear(half, quarter, 1)
        self.row_head = _Linear(quarter, 1 if is_pick else fields.COMPARISON_SIZE, 0.1)
        self.context = _Linear(inputs.context, width, 1.5)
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
        described = self.row_output(hidden.relu_()).relu_()
        pooled = described.new_zeros(len(context), described.shape[1]).index_add_(
            0, owner, described
        )
        hidden = (self.context(context) + self.pooled(pooled)).relu_()
        for layer in self.trunk:
            hidden = layer(hidden).relu_()

        head = self.head(hidden[:size].float())
        by_row = head.new_zeros(size, SLOTS, self.row_head.out_features)
        by_row[decision, slot] = self.row_head(described[: len(slot)].float())
        picks = by_row[:, :, 0] + head[:, :1] if self.is_pick else head.new_zeros(size, SLOTS)
        values = torch.cat([picks, head.new_zeros(size, 1), head[:, 1:]], dim=1)  # A fold is 0.
        return Outputs(values, by_row, rows[:, :, fields.PRESENT], hidden[:size])


def _padded(rows: Tensor, at_least: int) -> Tensor:
    """In bfloat16 PyTorch generates code for each new shape, so there must be few."""
    multiple = _ROWS_PER_SHAPE if rows.dtype == torch.bfloat16 else 1
    return nn.functional.pad(rows, (0, 0, 0, at_least + -(len(rows) + at_least) % multiple))


class SeatwiseNetwork(Network):
    """Values each choice, and plays the softmax of the values at a temperature.

    It reads a row for each live rival in a bet, and for each card in a pick. Its choices are
    `slots` cards, lowest first, and then each `Action`. A fold's value is exactly 0.

    Attributes:
        stages: The phases that have weights of their own. Declarations count as betting.
        towers: Each stage's module.
        temperatures: A tensor with one for each stage. They start at 1.
    """

    temperatures: Tensor
    slots = SLOTS
    _inputs = fields.SEATWISE
    value_scale = staticmethod(value_scale)

    def __init__(self, layout: ObservationLayout, width: int, depth: int) -> None:
        super().__init__(layout, width, depth)
        del self.sharpness  # It has temperatures instead.
        self.layout, self.stages = layout, STAGES if layout.has_picks else STAGES[-1:]
        self.towers = nn.ModuleList(
            Tower(stage != Phase.BETTING, self._inputs, width, depth) for stage in self.stages
        )
        self.register_buffer("temperatures", torch.ones(len(self.stages)))
        self.summary_size = width if depth == 1 else -(-width // 2)
        self._built = structure(self)

    def inputs_of(
        self, observation: Floats, action_mask: Masks, rules: Rules
    ) -> tuple[Inputs, Ints]:
        sizes = self._inputs.context, SLOTS, self._inputs.row
        return encoded(encode, sizes, self.layout, observation, action_mask, rules)

    def stage_of(self, context: Tensor) -> Tensor:
        """Each decision's index in `stages`."""
        return context[:, fields.STAGE].long() - self.stages[0]

    def forward(self, context: Tensor, cards: Tensor) -> tuple[Tensor, Tensor]:
        """By decision: the values of its choices, in the units of `value_scale`, and `hidden`."""
        values = context.new_zeros(len(context), fields.NUM_CHOICES, dtype=torch.float32)
        hidden, stages = context.new_zeros(len(context), self.summary_size), self.stage_of(context)
        for place, tower in enumerate(self.towers):
            if len(which := (stages == place).nonzero()[:, 0]):
                outputs = tower(context[which], cards[which])
                values[which], hidden[which] = outputs.values, outputs.hidden
        return values, hidden

    def log_probabilities_of(
        self, inputs: Inputs, state: Tensor | None = None, sizes: Sequence[int] = ()
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        values, hidden = self(inputs.context, inputs.cards)
        logits = values / self.temperatures[self.stage_of(inputs.context), None]
        return masked_log_softmax(logits, inputs.legal), hidden, state

    def sharpen(self, factor: float) -> None:
        self.temperatures /= factor

    def compiled_copy(self) -> CompiledNetwork | None:
        if type(self) not in (SeatwiseNetwork, RulewiseNetwork) or self.made_with.width > MAX_WIDTH:
            return None
        return compiled_if_as_built(self, self._built, self.layout, self.temperatures)


class RulewiseNetwork(SeatwiseNetwork):
    """It is also told the house rules, and which of its hidden cards each rival knows of."""

    _inputs = fields.RULEWISE
