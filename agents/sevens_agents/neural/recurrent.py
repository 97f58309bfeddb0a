"""A recurrent network, which is also the example of how to write your own."""

from torch import Tensor, nn

from sevens_agents.neural.base import Network
from sevens_env import NUM_ACTIONS, ObservationLayout


class RecurrentNetwork(Network):
    """Layers over the features, and a GRU over a seat's decisions: `--network recurrent`."""

    observation = "features"

    def __init__(self, layout: ObservationLayout, width: int, depth: int) -> None:
        super().__init__(layout, width, depth)
        self.state_size = width
        self.trunk = nn.Sequential()
        for inputs in [layout.size] + [width] * (depth - 1):
            self.trunk.extend([nn.Linear(inputs, width), nn.ReLU()])
        self.memory = nn.GRUCell(width, width)
        self.head = nn.Linear(width, NUM_ACTIONS)
        nn.init.normal_(self.head.weight, std=0.01 / width**0.5)  # Start near uniform play.
        nn.init.zeros_(self.head.bias)

    def forward(self, observation: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        present = self.trunk(observation)
        state = self.memory(present, state)
        hidden = present + state  # What is seen now need not pass through the GRU's gates.
        return self.head(hidden), hidden, state
