"""The value network. It is used in training only, so it may see the hidden cards."""

import torch
from torch import Tensor, nn

from sevens_agents import Decisions

_WIDTH = 64


class Critic(nn.Module):
    """Reads the policy's last hidden layer and, unless `hidden_size` is 0, the hidden cards."""

    def __init__(self, summary_size: int, hidden_size: int) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        layer = nn.Linear(summary_size + hidden_size, _WIDTH)
        nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
        nn.init.zeros_(layer.bias)
        self.trunk = nn.Sequential(layer, nn.ReLU(inplace=True))
        self.head = nn.Linear(_WIDTH, 1)
        nn.init.zeros_(self.head.weight)

    def inputs(self, decisions: Decisions) -> Tensor:
        if not self.hidden_size:
            return torch.empty(len(decisions), 0)
        return torch.from_numpy(decisions.states.hidden_state())

    def forward(self, summary: Tensor, hidden: Tensor) -> Tensor:
        values: Tensor = self.head(self.trunk(torch.cat([summary, hidden], dim=1)))
        return values.squeeze(1).float()
