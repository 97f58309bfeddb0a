"""The defaults of a training run that depend on its other settings."""

from typing import Any

import numpy as np

from sevens_agents import Field, Style, saved_network
from sevens_agents.neural import MAX_COMPILED_WIDTH, VALUE_NETWORKS
from sevens_training.learning.imports import named_modules
from sevens_training.learning.settings import OWN_SETTINGS, SHAPE, SharedSettings

_PPO_DEFAULTS = {
    "steps": 4_000_000,
    "network": "cardwise",
    "width": 192,
    "depth": 2,
    "tables": 256,
    "minibatch": 1024,
    "opponent_share": 0.4,
    "learner_seat_share": 0.25,
    "learning_rate": 1.5e-3,
    "gae_lambda": 0.75,
    "average_span": 0.05,
}
_HANDS_PER_MATCH_UPDATE = 1536
_NO_FOLD_STEPS = 120_000
_OPPONENT_SHARES = {"stud8": 0.5, "spit": 0.5, "stud": 0.5}


def default_method(given: dict[str, Any]) -> str:
    """Policy iteration, unless something is given that only PPO takes or gets right."""
    network, width, game = "seatwise", 0, given.get("game", "passing")
    if start_from := given.get("start_from"):
        network, width = saved_network(start_from, game) or ("", 0)
    rules, width = given.get("rules"), given.get("width", width)
    needs_ppo = (
        given.get("network", network) not in VALUE_NETWORKS
        or not given.keys().isdisjoint(OWN_SETTINGS["ppo"])
        or (isinstance(rules, dict) and rules.get("hands", 1) != 1)
        or (isinstance(rules, dict) and rules.get("observe_ends"))
        or given.get("match_hands")
        or (isinstance(width, int | np.integer) and width > MAX_COMPILED_WIDTH)
        # Play-outs start in the middle of a hand, where such an opponent would lack its memory.
        or any(_may_remember(each, game) for each in set(given.get("opponents", ())))
    )
    is_asked_for = not given.keys().isdisjoint(OWN_SETTINGS["policy_iteration"])
    return "ppo" if needs_ppo and not is_asked_for else "policy_iteration"


def _may_remember(opponent: str | Style, game: str) -> bool:
    """The user's code may, in a policy or in a network. It is not imported to find out."""
    if isinstance(opponent, Style):
        return False
    network, _ = saved_network(opponent, game) or ("", 0)
    return network == "recurrent" or bool(named_modules([opponent, network]))


def dependent_defaults(given: dict[str, Any]) -> dict[str, Any]:
    game, start_from = given.get("game", "passing"), given.get("start_from")
    if given["method"] != "ppo":
        past, usual = given.get("past_share"), SharedSettings.model_fields["opponent_share"].default
        usual = _OPPONENT_SHARES.get(str(game), usual)
        return {
            "no_fold_steps": _NO_FOLD_STEPS * (game == "passing" and not start_from),
            "opponent_share": min(usual, 1 - past)
            if isinstance(past, int | float) and past <= 1
            else usual,
        }
    # In stud, a learner that meets itself at every table barely beats the archetypes.
    is_alone = game == "stud" or is_in_order(given.get("opponents"))
    unwanted = {*SHAPE * bool(start_from), *["steps"] * bool(given.get("minutes"))}
    defaults = _PPO_DEFAULTS | ({"learner_seat_share": 0.0} if is_alone else {})
    if isinstance(hands := given.get("match_hands"), int | np.integer) and hands > 1:
        # Updates stay frequent, and a recurrent network's minibatch still holds several matches.
        defaults["tables"] = min(max(_HANDS_PER_MATCH_UPDATE // int(hands), 8), 256)
        defaults["minibatch"] = 4096
    return {name: value for name, value in defaults.items() if name not in unwanted}


def is_in_order(opponents: object) -> bool:
    return isinstance(opponents, Field) and opponents.draw == "order"
