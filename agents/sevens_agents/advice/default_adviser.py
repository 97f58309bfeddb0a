"""Who gives hints and advice when nobody is named."""

import contextlib
import functools
import warnings
from typing import NamedTuple

import numpy as np

from sevens_agents.archetypes import ARCHETYPES
from sevens_agents.equity import EQUITY
from sevens_agents.play.tables import Tables
from sevens_agents.policy import BuiltIn, Policy
from sevens_agents.registry import (
    CHAMPION,
    FIRST_CHAMPION,
    SECOND_CHAMPION,
    load_field,
    load_policy,
    saved_header,
)
from sevens_env import Rules, SevensError, game_rules
from sevens_env.runtime.common_numbers import random_seeds

_CANDIDATES: tuple[str, ...] = tuple(
    map(BuiltIn, (CHAMPION, SECOND_CHAMPION, FIRST_CHAMPION, EQUITY, *ARCHETYPES))
)
_HANDS, _ROUNDS, _SEED = 1000, 6, 789
_CLEARLY = 2.5
"""Standard errors by which a candidate must trail the leader to be dropped."""


class Adviser(NamedTuple):
    name: str
    why: str = ""
    """A sentence, unless it is the champion under rules that it knows."""


def default_adviser(rules: Rules) -> Adviser:
    """The champion or, under rules that it never met, the built-in policy that does best there."""
    return _default_adviser(rules.for_one_hand())


@functools.lru_cache(maxsize=256)
def _default_adviser(rules: Rules) -> Adviser:
    if (saved := saved_header(CHAMPION, rules.game)) is None:
        return Adviser(CHAMPION)  # Loading it will say what is wrong.
    if all(each.startswith("stack=") for each in saved.untrained(rules)):
        return Adviser(CHAMPION)
    best = _best_among_archetypes(game_rules(rules))
    return Adviser(
        best,
        f"The champion was not trained on these rules. In a short trial of the built-in policies, "
        f"{best} won the most from the archetypes under them.",
    )


def _best_among_archetypes(rules: Rules) -> str:
    """All play the same deals, and any that is clearly behind drops out."""
    players: dict[str, Policy] = {}
    for name in _CANDIDATES:
        with contextlib.suppress(SevensError), warnings.catch_warnings(action="ignore"):
            players[name] = load_policy(name, rules)
    field, rng = load_field(ARCHETYPES, rules), np.random.default_rng(_SEED)
    won = {name: np.zeros(0) for name in players}
    for _ in range(_ROUNDS):
        seating = field.seating(rng, _HANDS, rules.num_players)
        seating[:, 0] = len(field)
        seeds, streams = random_seeds(rng, _HANDS), random_seeds(rng, _HANDS)
        for name in won:
            tables = Tables(rules, [*field, players[name]], rng)
            tables.deal(seating, seeds=seeds, streams=streams)
            won[name] = np.append(won[name], tables.payoffs[:, 0])
        leader = max(won, key=lambda name: won[name].mean())
        won = {n: each for n, each in won.items() if n == leader or _may_lead(each - won[leader])}
        if len(won) == 1:
            break
    return leader


def _may_lead(differences: np.typing.NDArray[np.float64]) -> bool:
    """Not if it plays just as the leader does."""
    return bool(differences.mean() > -_CLEARLY * differences.std() / len(differences) ** 0.5)
