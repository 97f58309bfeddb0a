"""A recurrent network's state at each seat of each table."""

import torch
from torch import Tensor

from sevens_agents.neural.networks import Inputs, PolicyNetwork
from sevens_env import SevensError
from sevens_env.arrays import Ints


class SeatStates:
    """Every state starts as zeros. There is room for as many tables and seats as are named."""

    def __init__(self, size: int, device: torch.device | None = None) -> None:
        self._states = torch.zeros(0, 0, size, device=device)
        self._places: tuple[Tensor, Tensor] | None = None

    def locate(self, tables: Ints, seats: Ints) -> None:
        """Say whose the rows of the next `step` are."""
        self._places = torch.tensor(tables).long(), torch.tensor(seats).long()
        more_tables, more_seats = (
            max(int(places.max()) + 1 - room, 0) if len(places) else 0
            for places, room in zip(self._places, self._states.shape, strict=False)
        )
        if more_tables or more_seats:
            padding = 0, 0, 0, more_seats, 0, more_tables
            self._states = torch.nn.functional.pad(self._states, padding)

    @torch.no_grad()
    def step(self, network: PolicyNetwork, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """What `network(inputs)` gives, from the located seats' states, which it moves on."""
        places, self._places = self._places, None
        if places is None or len(places[0]) != len(inputs.legal):
            raise SevensError(
                "a recurrent policy remembers each seat's decisions: before each batch call "
                "locate(tables, seats), with a table and a seat for each row, and when episodes "
                "end call end_episodes(tables)"
            )
        log_probabilities, summary, self._states[places] = network.step(
            inputs, self._states[places]
        )
        return log_probabilities, summary

    def forget(self, tables: Ints) -> None:
        ended = torch.tensor(tables).long()
        self._states[ended[ended < len(self._states)]] = 0
