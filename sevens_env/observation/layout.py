"""Where each named field lies in a game's observations, and the spaces that hold them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sevens_env.actions import NUM_ACTIONS
from sevens_env.cards import NUM_CARDS
from sevens_env.errors import SevensError, one_of
from sevens_env.observation import feature_fields
from sevens_env.observation import fields as f
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import MAX_CHIPS, Rules
from sevens_env.rules.structure import MAX_SEATS, Street

ENCODINGS = ("raw", "features")


class ObservationLayout:
    """The layout of one game's observations. It is the same for all options and player counts.

    Args:
        game: A game's name, or rules from `game_rules`.
        observation: The encoding: "raw" or "features".

    >>> layout = ObservationLayout("stud8")
    >>> fields = layout.split(np.zeros(layout.size))
    >>> fields["hand"].shape, fields["seat_cards"].shape
    ((52,), (8, 7))
    """

    version = f.VERSION
    features_version = feature_fields.VERSION

    def __init__(self, game: str | Rules = "passing", observation: str = "raw") -> None:
        rules = game_rules(game)
        self.game, self.encoding = rules.game, one_of("observation", observation, ENCODINGS)
        self.num_seats = rules.max_players
        self.has_picks = any(street == Street.REVEAL for street, _ in rules.streets)
        self.picks_start = f.COMMON_SIZE + self.num_seats * f.SEAT_SIZE
        self.size = self._size_of(self.encoding)
        self.hidden_size = self.num_seats * f.HIDDEN_SIZE

    def split(self, observation: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Views of the fields of an observation or a batch, by name.

        The names of fields that every seat has start with `seat_`. They have an axis for the seat,
        the observer first. In features, those that start with `card_` have an axis for the card.
        """
        shape = getattr(observation, "shape", ())
        self.refuse_other_encoding(shape)
        if shape[-1:] != (self.size,):
            given = f"shape {shape}" if shape else f"a {type(observation).__name__}"
            raise SevensError(
                f"an observation of this game is an array of {self.size} values, not {given}"
            )
        return {name: values for name, _, values in self._fields(observation)}

    def refuse_other_encoding(self, shape: tuple[int, ...]) -> None:
        """Raise `SevensError` if an array of this shape is in the game's other encoding."""
        for other in ENCODINGS:
            if other != self.encoding and shape[-1:] == (self._size_of(other),):
                raise SevensError(
                    f"these {shape[-1]} values are {self.game} with observation={other!r}, but "
                    f"observation={self.encoding!r} ({self.size} values) is needed here. Policies "
                    "take raw observations, and sevens_env.features turns those into features"
                )

    def observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (NUM_ACTIONS,), np.int8)
        return spaces.Dict({"observation": self.vector_space(), "action_mask": mask})

    def vector_space(self, *, with_hidden: bool = False) -> spaces.Box:
        high = np.ones(self.size + with_hidden * self.hidden_size, np.float32)
        for _, field, values in self._fields(high[: self.size]):
            if field.counts_chips:
                values[...] = MAX_SEATS * MAX_CHIPS
        return spaces.Box(np.zeros_like(high), high, dtype=np.float32)

    def _blocks(self, encoding: str) -> list[tuple[str, f.Block, tuple[int, ...]]]:
        """In order: the prefix of each block's names, the block, and how often it is repeated."""
        seats = (self.num_seats,)
        if encoding == "raw":
            picks = [("", f.PICKS, ())] if self.has_picks else []
            return [("", f.COMMON, ()), ("seat_", f.SEAT, seats), *picks]
        card = feature_fields.CARD if self.has_picks else feature_fields.STUD_CARD
        common, seat = feature_fields.COMMON, feature_fields.SEAT
        return [("", common, ()), ("seat_", seat, seats), ("card_", card, (NUM_CARDS,))]

    def _size_of(self, encoding: str) -> int:
        return sum(block.size * math.prod(repeats) for _, block, repeats in self._blocks(encoding))

    def _fields(self, vectors: NDArray[Any]) -> Iterator[tuple[str, f.Field, NDArray[Any]]]:
        for prefix, block, repeats in self._blocks(self.encoding):
            size = block.size * math.prod(repeats)
            values = vectors[..., :size].reshape(*vectors.shape[:-1], *repeats, block.size)
            vectors = vectors[..., size:]
            for field in block.fields:
                span = slice(field.offset, field.offset + field.size)
                yield prefix + field.name, field, values[..., span]
