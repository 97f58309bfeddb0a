"""The games, as data. Each names the fields that users may set as options."""

from dataclasses import replace

from sevens_env.errors import one_of
from sevens_env.hands.low import LowRule
from sevens_env.rules.checks import checked_rules
from sevens_env.rules.options import MATCH_OPTIONS, STANDARD, Rules
from sevens_env.rules.passes import default_passes
from sevens_env.rules.structure import BetSize, Declaration, Opening, Street

_TABLE_OPTIONS = ("num_players", "stack", *MATCH_OPTIONS, "ante", "wild_ranks", "check_raise")
_LIMIT_OPTIONS = ("small_bet", "big_bet", "max_raises")

PASSING = Rules(
    game="passing",
    title="7s, 8s, and 9s",
    option_names=(
        *_TABLE_OPTIONS,
        "bet",
        "bet_cap",
        "passes",
        "composites",
        "reveal_rounds",
        "piggy_survives_ties",
        "deck",
        "hand_size",
    ),
    min_players=2,
    max_players=7,
    num_players=7,
    hole_cards=7,
    passes=default_passes(7),
    reveal_rounds=6,
    streets=((Street.REVEAL, BetSize.SMALL),) * 6,
    wild_ranks="789",
    composites=True,
    low=LowRule.ACE_TO_SIX,
    ante=5,
    opening=Opening.ROTATING,
    bet=10,
    bet_cap=25,
    check_raise=False,
    declaration=Declaration.BLIND,
    split_unit=5,
)

MINI = replace(PASSING, game="mini", title="Mini 7s, 8s, and 9s").with_options(
    num_players=2,
    deck="As Ah 2c 3d 7c 8h Kc Kd",
    hand_size=3,
    passes=((1, 1),),
    reveal_rounds=1,
    bet_cap=20,
)

STUD = Rules(
    game="stud",
    title="Seven-Card Stud",
    option_names=(*_TABLE_OPTIONS, *_LIMIT_OPTIONS, "bring_in", "board_ties", "bring_in_ties"),
    min_players=2,
    max_players=8,
    num_players=7,
    hole_cards=2,
    streets=(
        (Street.UP, BetSize.SMALL),
        (Street.UP, BetSize.SMALL),
        (Street.UP, BetSize.BIG),
        (Street.UP, BetSize.BIG),
        (Street.DOWN, BetSize.BIG),
    ),
    ante=1,
    opening=Opening.BRING_IN,
    bring_in=2,
    bring_in_ties="suit",
    small_bet=5,
    big_bet=10,
    max_raises=4,
    odd_chips_by_card=True,
)

STUD8 = replace(
    STUD,
    game="stud8",
    title="Seven-Card Stud Hi-Lo, eight or better",
    option_names=(*STUD.option_names, "low_odd_chip"),
    low=LowRule.EIGHT_OR_BETTER,
)

MAKES_IT = replace(
    STUD,
    game="makes_it",
    title="Seven and What Makes It",
    max_players=7,
    num_players=6,
    wild_ranks="7",
    groups=True,
    odd_chips_by_card=False,
)

SPIT = Rules(
    game="spit",
    title="Stud High-Low with a Spit",
    option_names=(*_TABLE_OPTIONS, *_LIMIT_OPTIONS, "big_last_round", "piggy_survives_ties"),
    min_players=2,
    max_players=7,
    num_players=6,
    hand_size=8,
    hole_cards=2,
    streets=(
        (Street.UP, BetSize.SMALL),
        (Street.SHARED, BetSize.BIG_IF_PAIRED),
        (Street.UP, BetSize.BIG_IF_PAIRED),
        (Street.UP, BetSize.BIG_IF_PAIRED),
        (Street.UP, BetSize.BIG_IF_PAIRED),
        (Street.DOWN, BetSize.BIG_IF_PAIRED),
    ),
    low=LowRule.LONDON_EIGHT,
    ante=1,
    opening=Opening.FOLD_OR_WAGER,
    small_bet=1,
    big_bet=2,
    max_raises=3,
    declaration=Declaration.IN_TURN,
)

GAMES = {rules.game: rules for rules in (PASSING, STUD8, SPIT, MAKES_IT, STUD, MINI)}
STANDARD.update(GAMES)


def game_rules(game: str | Rules = "passing", **options: object) -> Rules:
    """A game's rules with some options changed. Whatever takes a game's name takes these too.

    >>> game_rules("passing", wild_ranks="2", bet_cap=20).options["bet_cap"]
    20
    """
    rules = game if isinstance(game, Rules) else GAMES[one_of("game", game, GAMES)]
    if not any(rules is each for each in STANDARD.values()):
        rules = checked_rules(rules, STANDARD)
    return rules.with_options(**options)
