"""The rules under which policies are scored."""

import warnings

from sevens_env import Rules, game_rules


def single_hands(game: str | Rules) -> Rules:
    """The rules without matches, since a score is of hands that start with fresh stacks."""
    rules = game_rules(game)
    if rules.hands > 1:
        warnings.warn(f"scores are of single hands, not of hands={rules.hands}", stacklevel=3)
    return rules.with_options(hands=1)
