"""The check on a `Rules` value that was made by hand, replaced or unpickled.

Compiled code trusts the rules to fit its arrays, and only the deals of the built-in games are
known to. So any other value must be one of those games, changed in ways that touch no array.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from sevens_env.errors import SevensError, brief, one_of, whole_number
from sevens_env.hands.low import LowRule
from sevens_env.rules.options import MAX_CHIPS, Rules
from sevens_env.rules.structure import BetSize, Declaration

_FREE_CHOICES: dict[str, tuple[Any, ...]] = {
    "low": tuple(LowRule),
    "declaration": tuple(Declaration),
    "check_raise": (True, False),
    "piggy_survives_ties": (True, False),
    "big_last_round": (True, False),
    "odd_chips_by_card": (True, False),
    "board_ties": ("seat", "suit"),
    "bring_in_ties": ("seat", "suit"),
    "low_odd_chip": ("high_card", "low_card"),
}


def checked_rules(rules: Rules, games: Mapping[str, Rules]) -> Rules:
    """A plain copy of `rules`, provided that the engine can play them as one of `games`."""
    for name in ("game", "title"):
        if not isinstance(text := getattr(rules, name), str):
            raise SevensError(f"the rules' {name} must be text, not {brief(text)}")
    if rules.game in games:
        variant = _variant_of(games[rules.game], rules)
        # A name and the options are all that files and policies know of a game.
        is_other = (
            replace(games[rules.game].with_options(**variant.options), title=rules.title) != variant
        )
        return replace(variant, game=f"{rules.game}_variant") if is_other else variant
    faults = []
    for game in sorted(games.values(), key=lambda game: len(_differences(game, rules))):
        try:
            return _variant_of(game, rules)
        except SevensError as fault:
            faults.append(fault)
    raise faults[0]


def _variant_of(game: Rules, rules: Rules) -> Rules:
    game = game.with_options(**{name: getattr(rules, name) for name in game.option_names})
    variant = replace(
        game,
        game=rules.game,
        title=rules.title,
        streets=_with_bet_sizes(game, rules.streets),
        split_unit=whole_number("split_unit", rules.split_unit, 1, MAX_CHIPS),
        **{name: one_of(name, getattr(rules, name), each) for name, each in _FREE_CHOICES.items()},
    )
    for name in _differences(variant, rules):
        if name not in game.option_names and name not in _FREE_CHOICES and name != "split_unit":
            raise SevensError(
                f"{name} cannot be changed in {game.game}, from {brief(getattr(game, name))} to "
                f"{brief(getattr(rules, name))}: make rules with game_rules and its options"
            )
    return variant


def _with_bet_sizes(game: Rules, streets: Any) -> Any:
    """The game's own streets, with the bet sizes of `streets` if those fit them."""
    try:
        pairs = zip(game.streets, streets, strict=True)
        return tuple((street, BetSize(size)) for (street, _), (_, size) in pairs)
    except (TypeError, ValueError):
        return game.streets


def _differences(one: Rules, other: Rules) -> list[str]:
    names = (field.name for field in fields(Rules))
    return [name for name in names if not _is_same(getattr(one, name), getattr(other, name))]


def _is_same(ours: Any, given: Any) -> bool:
    """Like `==`, but never ambiguous, whatever is given."""
    if isinstance(ours, tuple):
        fits = isinstance(given, tuple | list) and len(given) == len(ours)
        return fits and all(map(_is_same, ours, given))
    return isinstance(given, str | int) and ours == given
