"""Where each named field lies in a game's observations, and the spaces that hold them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sevens_env.actions import NUM_ACTIONS
from sevens_env.errors import SevensError
from sevens_env.observation import fields as f
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import MAX_CHIPS, Rules
from sevens_env.rules.structure import MAX_SEATS, Street


class ObservationLayout:
    """The layout of one game's observations. It is the same for all options and player counts.

    >>> layout = ObservationLayout("stud8")
    >>> fields = layout.split(np.zeros(layout.size))
    >>> fields["hand"].shape, fields["seat_cards"].shape
    ((52,), (8, 7))
    """

    version = f.VERSION

    def __init__(self, game: str | Rules = "passing") -> None:
        rules = game_rules(game)
        self.num_seats = rules.max_players
        self.has_picks = any(street == Street.REVEAL for street, _ in rules.streets)
        self.picks_start = f.COMMON_SIZE + self.num_seats * f.SEAT_SIZE
        self.size = self.picks_start + self.has_picks * f.PICKS_SIZE
        self.hidden_size = self.num_seats * f.HIDDEN_SIZE

    def split(self, observation: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Views of the fields of an observation or a batch, by name.

        The names of fields that every seat has start with `seat_`. They have an axis for the seat,
        the observer first.
        """
        shape = getattr(observation, "shape", ())
        if shape[-1:] != (self.size,):
            given = f"shape {shape}" if shape else f"a {type(observation).__name__}"
            raise SevensError(
                f"an observation of this game is an array of {self.size} values, not {given}"
            )
        return {name: values for name, _, values in self._fields(observation)}

    def observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (NUM_ACTIONS,), np.int8)
        return spaces.Dict({"observation": self.vector_space(), "action_mask": mask})

    def vector_space(self, *, with_hidden: bool = False) -> spaces.Box:
        high = np.ones(self.size + with_hidden * self.hidden_size, np.float32)
        for _, field, values in self._fields(high[: self.size]):
            if field.counts_chips:
                values[...] = MAX_SEATS * MAX_CHIPS
        return spaces.Box(np.zeros_like(high), high, dtype=np.float32)

    def _fields(self, vectors: NDArray[Any]) -> Iterator[tuple[str, f.Field, NDArray[Any]]]:
        seats = vectors[..., f.COMMON_SIZE : self.picks_start]
        blocks = [
            ("", f.COMMON, vectors),
            ("seat_", f.SEAT, seats.reshape(*vectors.shape[:-1], self.num_seats, f.SEAT_SIZE)),
        ]
        if self.has_picks:
            blocks.append(("", f.PICKS, vectors[..., self.picks_start :]))
        for prefix, block, values in blocks:
            for field in block.fields:
                span = slice(field.offset, field.offset + field.size)
                yield prefix + field.name, field, values[..., span]
