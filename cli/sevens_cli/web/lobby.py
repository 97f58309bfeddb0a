"""The games and opponents on offer. The page chooses among them by number, never by path."""

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from sevens_agents import Field, load_policy
from sevens_agents.registry import BUILT_IN
from sevens_cli.web.guide import about_game
from sevens_cli.web.scenes import YOU, Json
from sevens_env import GAMES, Rules, SevensError
from sevens_env.errors import one_of, whole_number

_LONGEST_NAME = 40


class Lobby:
    """Offers `rules` and the other games, with the policies of `against` and the built-in ones.

    The policies of `against` must load for `rules`, and fill the seats unless others are chosen.
    """

    def __init__(self, rules: Rules, against: Sequence[str]) -> None:
        self._game, self._games = rules.game, GAMES | {rules.game: rules}
        named = [str(member) for member in Field(against)]
        for spec in named:
            load_policy(spec, rules)
        self._specs = list(dict.fromkeys([*named, *BUILT_IN]))
        self._suggested = [self._specs.index(spec) for spec in named]
        self._playable = {
            game: [number for number, spec in enumerate(self._specs) if _plays(spec, each)]
            for game, each in self._games.items()
        }

    def offer(self) -> Json:
        return {
            "game": self._game,
            "games": [self._describe(rules) for rules in self._games.values()],
            "opponents": list(map(policy_name, self._specs)),
        }

    def table(self, game: str, opponents: Sequence[int]) -> tuple[Rules, list[str], list[str]]:
        """The rules, a policy for each seat to the person's left, and all the seats' names."""
        rules = self._games[one_of("the game", game, self._games)]
        size = whole_number("the players", len(opponents) + 1, rules.min_players, rules.max_players)
        rules = rules.at_table_size(size)
        last = len(self._specs) - 1
        specs = [self._specs[whole_number("an opponent", number, 0, last)] for number in opponents]
        names = [policy_name(spec) for spec in specs]
        repeats = Counter([YOU, *names])
        names = [f"{name} {n}" if repeats[name] > 1 else name for n, name in enumerate(names, 1)]
        return rules, specs, [YOU, *names]

    def _describe(self, rules: Rules) -> Json:
        playable = self._playable[rules.game]
        suggested = [number for number in self._suggested if number in playable] or playable
        return {
            "game": rules.game,
            "title": rules.title,
            "about": about_game(rules),
            "sizes": list(range(rules.min_players, rules.max_players + 1)),
            "size": rules.num_players,
            "opponents": playable,
            "seating": [suggested[n % len(suggested)] for n in range(rules.max_players - 1)],
        }


def _plays(spec: str, rules: Rules) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are given if it is seated.
            load_policy(spec, rules)
    except SevensError:
        return False
    return True


def policy_name(spec: str) -> str:
    """A policy's name at the table.

    >>> list(map(policy_name, ("low_builder", "runs/first/policy.safetensors", "bob.toml")))
    ['Low builder', 'first', 'bob']
    """
    if spec in BUILT_IN:
        return spec.replace("_", " ").capitalize()
    path = PurePath(spec)
    name = path.stem if path.suffix in (".safetensors", ".toml") else path.name
    return ((path.parent.name if name == "policy" else name) or spec)[:_LONGEST_NAME]
