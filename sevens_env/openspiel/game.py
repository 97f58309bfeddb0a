"""Each game's type, bounds and parameters, and its entry in OpenSpiel's registry."""

import re
from dataclasses import replace
from typing import Any

import pyspiel

from sevens_env.actions import NUM_ACTIONS
from sevens_env.cards import NUM_CARDS
from sevens_env.errors import SevensError, brief
from sevens_env.openspiel.observer import Observer
from sevens_env.openspiel.position import Position
from sevens_env.openspiel.state import SevensState
from sevens_env.rules.games import GAMES, game_rules
from sevens_env.rules.options import MATCH_OPTIONS, MAX_WAGERS, Rules
from sevens_env.rules.records import engine_rules
from sevens_env.rules.structure import BetSize

_BY_TABLE_SIZE = "default"
"""As the parameter `passes`. OpenSpiel fills in every default, and this one follows the seats."""


def load_game(game: str | Rules = "passing", **options: object) -> "SevensGame":
    """One hand of a game, as a `pyspiel.Game`.

    Args:
        game: A game's name, or rules from `game_rules`.
        **options: Rule options to change, such as `num_players`.

    Raises:
        SevensError: If an option is wrong, or the rules are of a match of several hands.
    """
    rules = game_rules(game, **options)
    if rules.hands != 1:
        raise SevensError(f"an OpenSpiel game is one hand, so hands must be 1, not {rules.hands}")
    return SevensGame(rules.for_one_hand())  # A terminal state shows the end to all.


class SevensGame(pyspiel.Game):  # type: ignore[misc]
    """A sequential game with explicit chance. Returns are net chips. `load_game` makes one.

    Attributes:
        rules: The game and its options.
    """

    def __init__(self, rules: Rules) -> None:
        seats, most = rules.num_players, min(largest_stake(rules), rules.stack)
        picks = sum(size for size, _ in rules.passes) + rules.reveal_rounds
        # In a round, a seat may act before the first wager, after each, and after a short all-in.
        bets = len(rules.streets) * (MAX_WAGERS + 2)
        info = pyspiel.GameInfo(
            num_distinct_actions=NUM_ACTIONS,
            max_chance_outcomes=NUM_CARDS,
            num_players=seats,
            min_utility=-most,
            max_utility=most * (seats - 1),
            utility_sum=0.0,
            max_game_length=seats * (picks + bets + 1),
        )
        defaults = _defaults_of(rules)
        super().__init__(_game_type(defaults), info, _parameters(rules, defaults.options))
        self.rules, self.start = rules, Position.start(rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.rules,)

    def new_initial_state(self) -> SevensState:
        return SevensState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1 + min(self.rules.num_players * self.rules.hand_size, NUM_CARDS)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer:
        if not isinstance(iig_obs_type, pyspiel.IIGObservationType):
            # Asked for its default observer, OpenSpiel passes the parameters first.
            params = params or iig_obs_type
            iig_obs_type = pyspiel.IIGObservationType(perfect_recall=False)
        is_one_seats = iig_obs_type.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or not (is_one_seats and iig_obs_type.public_info):
            raise SevensError(
                "an observer takes no parameters, and sees what is public and one seat's own cards"
            )
        return Observer(self.rules, iig_obs_type.perfect_recall)


def largest_stake(rules: Rules) -> int:
    """The most that a seat with chips enough can put in during a hand."""
    record = engine_rules(rules)[0]
    sizes = record["bet_sizes"][: len(rules.streets)]
    bets = [record["small_bet" if size == BetSize.SMALL else "big_bet"] for size in sizes]
    return rules.ante + int(sum(min(bet * record["max_wagers"], record["bet_cap"]) for bet in bets))


def _defaults_of(rules: Rules) -> Rules:
    """Rules that no options lead to get a name of their own, so that no other game is loaded."""
    if rules.game in GAMES and game_rules(rules.game, **rules.options) == rules:
        return GAMES[rules.game]
    return replace(rules, game=f"{rules.game.removesuffix('_variant')}_variant")


def _game_type(defaults: Rules) -> Any:
    specification = {name: _encoded(name, value) for name, value in defaults.options.items()}
    for name in MATCH_OPTIONS:
        del specification[name]
    if "passes" in specification:
        specification["passes"] = _BY_TABLE_SIZE
    return pyspiel.GameType(
        short_name=f"sevens_{defaults.game}",
        long_name=defaults.title,
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=defaults.max_players,
        min_num_players=defaults.min_players,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=specification,
    )


def _parameters(rules: Rules, defaults: dict[str, Any]) -> dict[str, Any]:
    """The options that differ from the game's own."""
    changed = {name for name, value in rules.options.items() if value != defaults[name]}
    if "num_players" in changed and "passes" in defaults:
        changed.add("passes")
    return {name: _encoded(name, rules.options[name]) for name in changed}


def _encoded(name: str, value: Any) -> Any:
    """In a game's string, OpenSpiel reads 789 as a number, and splits at commas."""
    if name == "passes":
        value = " ".join(f"{cards}:{seats}" for cards, seats in value)
    return f"[{value}]" if name in ("passes", "wild_ranks") else value


def _decoded(name: str, value: Any) -> Any:
    if name != "passes":
        return value.strip("[]") if name == "wild_ranks" else value
    pairs = [re.fullmatch(r"(\d):(-?\d)", word) for word in value.strip("[]").split()]
    if not all(pairs):
        raise SevensError(f"passes must be written like [3:1 2:-1], not {brief(value)}")
    return [(int(pair[1]), int(pair[2])) for pair in pairs if pair]


def _register(defaults: Rules) -> None:
    class Loader:
        """A class, since OpenSpiel lets go of it after Python has ended: a function would crash."""

        def __new__(cls, parameters: dict[str, Any]) -> Any:
            given = {name: value for name, value in parameters.items() if value != _BY_TABLE_SIZE}
            return load_game(defaults, **{name: _decoded(name, given[name]) for name in given})

    pyspiel.register_game(_game_type(defaults), Loader)


for _defaults in GAMES.values():
    _register(_defaults)
