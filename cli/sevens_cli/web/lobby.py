"""The games and opponents on offer. A name from the page or a file only chooses among them."""

import functools
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from sevens_agents import Field, load_policy
from sevens_agents.registry import BUILT_IN
from sevens_cli.web.scenes import YOU, Json
from sevens_env import GAMES, Rules, SevensError
from sevens_env.errors import one_of, whole_number
from sevens_env.views.hand_record import MAX_POLICY
from sevens_env.words.rulebook import about_game, about_stakes

_LONGEST_NAME = 40


class Lobby:
    """Offers `rules` and the other games, with the policies of `against` and the built-in ones.

    The policies of `against` must load for `rules`, and fill the seats unless others are chosen.
    """

    def __init__(self, rules: Rules, against: Sequence[str]) -> None:
        self._game, self._games = rules.game, GAMES | {rules.game: rules}
        self._suggested = [str(member) for member in Field(against)]
        for spec in self._suggested:
            load_policy(spec, rules)
        self._specs = {recorded_name(spec): spec for spec in (*self._suggested, *BUILT_IN)}
        names = _numbered([policy_name(spec) for spec in self._specs.values()])
        self.offer: Json = {
            "game": self._game,
            "games": [self._describe(rules) for rules in self._games.values()],
            "opponents": dict(zip(self._specs, names, strict=True)),
        }

    def rules(self, game: str, size: int) -> Rules:
        rules = self._games[one_of("the game", game, self._games)]
        return rules.at_table_size(
            whole_number("the players", size, rules.min_players, rules.max_players)
        )

    def table(self, game: str, opponents: Sequence[str]) -> tuple[Rules, list[str], list[str]]:
        """The rules, a policy for each seat to the person's left, and all the seats' names."""
        rules = self.rules(game, len(opponents) + 1)
        if gone := [name for name in opponents if name not in self._specs]:
            raise SevensError(f"{policy_name(gone[0])} is not among this server's opponents")
        names = _numbered([self.offer["opponents"][name] for name in opponents])
        return rules, [self._specs[name] for name in opponents], [YOU, *names]

    def known(self, recorded: str, rules: Rules) -> str | None:
        """The policy that a record names, if it is on offer here and can play by these rules."""
        spec = self._specs.get(recorded)
        return spec if spec and plays(spec, rules) else None

    def _describe(self, rules: Rules) -> Json:
        playable = [name for name in self._specs if self.known(name, rules)]
        suggested = [name for name in map(recorded_name, self._suggested) if name in playable]
        most = min(rules.max_players, len(rules.deck_cards) // rules.hole_cards)
        return {
            "game": rules.game,
            "title": rules.title,
            "about": f"{about_game(rules)} {about_stakes(rules)}",
            "sizes": list(range(rules.min_players, most + 1)),
            "size": rules.num_players,
            "opponents": playable,
            "seating": ((suggested or playable) * most)[: most - 1],
        }


@functools.lru_cache(maxsize=256)
def plays(spec: str, rules: Rules) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are given if it is seated.
            load_policy(spec, rules)
    except SevensError:
        return False
    return True


def recorded_name(spec: str) -> str:
    """A policy as a record can hold it. Not every path is UTF-8."""
    return spec.encode(errors="backslashreplace").decode()[:MAX_POLICY]


def policy_name(spec: str) -> str:
    """A policy's name at the table.

    >>> list(map(policy_name, ("low_builder", "runs/first/policy.safetensors", "bob.toml")))
    ['Low builder', 'first', 'bob']
    """
    if spec in BUILT_IN:
        return spec.replace("_", " ").capitalize()
    path = PurePath(recorded_name(spec))
    name = path.stem if path.suffix in (".safetensors", ".toml") else path.name
    return ((path.parent.name if name == "policy" else name) or spec)[:_LONGEST_NAME]


def _numbered(names: list[str]) -> list[str]:
    repeats = Counter([YOU, *names])
    return [f"{name} {n}" if repeats[name] > 1 else name for n, name in enumerate(names, 1)]
