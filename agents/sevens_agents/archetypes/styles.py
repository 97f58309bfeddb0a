"""The parameters that tell the scripted players apart. All of them run the same code."""

import math
import numbers
import os
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents.policy import BuiltIn
from sevens_env import SevensError
from sevens_env.errors import brief, one_of
from sevens_env.files import read_settings, user_path

FORMAT_VERSION = 1
_FARTHEST_DRAW = 10
"""For a setting whose range has no end."""


def _setting(default: float, least: float, most: float) -> Any:
    return field(default=default, metadata={"range": (least, most)})


@dataclass(frozen=True, kw_only=True)
class Style:
    """The weights and thresholds of a scripted player. `load_policy` takes one.

    Raises:
        SevensError: If a setting is outside its range.

    >>> Style(builds_low=0.8, bluffs=0.2).bluffs
    0.2
    >>> Style.of("reader", bluffs=0.2).reads_passes
    0.8
    """

    # Passing. A build is scored in cards held out of the five that it needs.
    builds_low: float = _setting(0.0, -5, 5)
    """Added to the score of the low build."""
    likes_rank: float = _setting(0.14, 0, 1)
    """Added to the score of a high build for each step of its rank."""
    keeps_both: float = _setting(2.0, 0, 10)
    """What a card for the other side is worth; one for its own side is worth 4."""
    # Ordering.
    shows_wilds: float = _setting(1.0, 0, 10)
    """How early it shows its wilds. Of the three `shows_` settings, the greatest comes first."""
    shows_build: float = _setting(0.0, 0, 10)
    """How early it shows the cards of its build."""
    shows_spares: float = _setting(2.0, 0, 10)
    """How early it shows its other cards."""
    # Modelling rivals.
    reads_passes: float = _setting(0.0, 0, 5)
    """The weight given to received cards as evidence of their sender's side."""
    reads_bets: float = _setting(1.0, 0, 10)
    """How much each round in which a rival bet or raised adds to the odds that it is ahead."""
    reads_calls: float = _setting(0.2, 0, 10)
    """The same for each bet's worth of chips that the rival has put in."""
    # Betting.
    foresight: float = _setting(1.2, 0, 5)
    """The bets that it expects to pay in each round to come."""
    chases: float = _setting(0.55, 0, 1)
    """The share of those that it expects to pay with a draw that misses."""
    company: float = _setting(0.75, 0, 1)
    """One rival will stay to the end; it expects this share of the others to."""
    calls_at: float = _setting(1.0, 0, 10)
    """The chips that it wants back for each chip that staying in will cost. At 0 it never folds."""
    raises_at: float = _setting(1.1, 0, math.inf)
    """The chips that it wants back for each chip of a bet or raise."""
    bluffs: float = _setting(0.03, 0, 1)
    """How often it opens the betting against one or two rivals, whatever it holds."""
    # Sides.
    likes_low: float = _setting(1.0, 0, 5)
    """Multiplies what going low seems to be worth."""
    likes_high: float = _setting(1.0, 0, 5)
    """Multiplies what going high seems to be worth."""
    likes_piggy: float = _setting(0.8, 0, 5)
    """Multiplies what going both ways seems to be worth."""
    spite: float = _setting(0.0, 0, 5)
    """What busting a Piggy is worth to it, in pots."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, (least, most) = getattr(self, setting.name), setting.metadata["range"]
            is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
            if not (is_number and least <= value <= most):
                raise SevensError(
                    f"{setting.name} must be a number from {least} to {most}, not {brief(value)}"
                )
            object.__setattr__(self, setting.name, float(value))

    @classmethod
    def of(cls, name: str, /, **changes: float) -> "Style":
        """The style of an archetype or of "caller", with some settings changed."""
        return _changed(STYLES[one_of("like", name, STYLES)], changes)

    @classmethod
    def random(cls, rng: np.random.Generator, spread: float = 0.2) -> "Style":
        """An archetype, with each setting moved toward a uniform draw from its range.

        `spread` is the share of the way: 0 gives an archetype, and 1 any style at all.
        """
        if not (isinstance(spread, numbers.Real) and 0 <= spread <= 1):
            raise SevensError(f"spread must be a number from 0 to 1, not {brief(spread)}")
        near = np.array(astuple(STYLES[ARCHETYPES[rng.integers(len(ARCHETYPES))]]))
        least, most = np.array([setting.metadata["range"] for setting in fields(cls)]).T
        far = rng.uniform(least, most.clip(max=_FARTHEST_DRAW))
        return cls(**dict(zip(_SETTINGS, near + spread * (far - near), strict=True)))


STYLES = {
    "low_builder": Style(
        builds_low=0.8,
        shows_build=2,
        shows_spares=0,
        raises_at=1.2,
        bluffs=0.01,
        likes_low=1.1,
        likes_high=0.95,
        likes_piggy=0.55,
    ),
    "five_chaser": Style(
        builds_low=-1.2,
        keeps_both=1,
        shows_wilds=2,
        shows_build=1,
        shows_spares=0,
        raises_at=0.9,
        bluffs=0.1,
        likes_low=0.85,
        likes_high=1.05,
        likes_piggy=0.65,
    ),
    "piggy_hunter": Style(
        likes_rank=0.1, keeps_both=3, shows_wilds=0, shows_build=1, reads_calls=0.3, likes_piggy=1.5
    ),
    "spoiler": Style(company=0.6, calls_at=1.07, bluffs=0.01, spite=0.1),
    "reader": Style(reads_passes=0.8, likes_piggy=1),
    "caller": Style(calls_at=0, raises_at=math.inf, bluffs=0),
}
ARCHETYPES: tuple[str, ...] = tuple(
    map(BuiltIn, ("low_builder", "five_chaser", "piggy_hunter", "spoiler", "reader"))
)
"""The names of the five archetypes, which together make the field "archetypes"."""

_SETTINGS = [setting.name for setting in fields(Style)]
STYLE = np.dtype([(name, np.float64) for name in _SETTINGS])


def style_records(styles: Iterable[Style]) -> NDArray[np.void]:
    """Styles as a record array, for compiled code."""
    records = np.array(list(map(astuple, styles)), STYLE)
    records["calls_at"][records["calls_at"] == 0] = -math.inf  # A share can round to under zero.
    return records


def read_style(path: str | os.PathLike[str]) -> Style:
    """The style in a TOML file. Its key `like` names the style that it changes, if any."""
    settings = read_settings(path, "a style", FORMAT_VERSION)
    try:
        if (like := settings.pop("like", None)) is None:
            return _changed(Style(), settings)
        return Style.of(like.lower() if isinstance(like, str) else like, **settings)
    except SevensError as error:
        raise SevensError(f"{user_path(path)}: {error}") from None


def _changed(style: Style, changes: dict[str, Any]) -> Style:
    for name in changes:
        if name not in _SETTINGS:
            raise SevensError(
                f"a style has no setting {brief(name)}: choose from like, {', '.join(_SETTINGS)}"
            )
    return replace(style, **changes)
