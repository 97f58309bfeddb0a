"""Each game's default options, under the names that the environment takes."""

from types import SimpleNamespace

from tests.reference.cards import DECK, parse

_ALL = {"stack": 500, "hands": 1, "ante": 1, "wild_ranks": "", "check_raise": True}
_STUD = {
    **_ALL,
    "num_players": 7,
    "bring_in": 2,
    "small_bet": 5,
    "big_bet": 10,
    "max_raises": 4,
    "board_ties": "seat",
    "bring_in_ties": "suit",
}
DEFAULTS = {
    "passing": {
        **_ALL,
        "num_players": 7,
        "ante": 5,
        "wild_ranks": "789",
        "bet": 10,
        "bet_cap": 25,
        "passes": None,  # by the size of the table
        "composites": True,
        "check_raise": False,
        "reveal_rounds": 6,
        "deck": "full",
        "hand_size": 7,
        "piggy_survives_ties": False,
    },
    "stud8": {**_STUD, "low_odd_chip": "high_card"},
    "spit": {
        **_ALL,
        "num_players": 6,
        "small_bet": 1,
        "big_bet": 2,
        "max_raises": 3,
        "big_last_round": False,
        "piggy_survives_ties": False,
    },
    "makes_it": {**_STUD, "num_players": 6},
    "stud": _STUD,
}
GAMES = tuple(DEFAULTS)
# `mini` is `passing` with these options.
MINI = {
    "num_players": 2,
    "deck": "As Ah 2c 3d 7c 8h Kc Kd",
    "hand_size": 3,
    "passes": ((1, 1),),
    "reveal_rounds": 1,
    "bet_cap": 20,
}
PLAYERS = {
    "passing": range(2, 8),
    "stud8": range(2, 9),
    "spit": range(2, 8),
    "makes_it": range(2, 8),
    "stud": range(2, 9),
    "mini": [2],
}
# Where the passes of 3, 2, 1 and 1 cards go, in seats to the left.
ROUTES = {
    2: (1, 1, 1, 1),
    3: (1, 2, 1, 2),
    4: (1, 2, 3, 1),
    5: (1, 2, 3, 4),
    6: (1, 2, 3, -3),
    7: (1, 2, 3, -3),
}


def rules_for(game, **options):
    if game == "mini":
        return rules_for("passing", **MINI | options)
    unknown = options.keys() - DEFAULTS[game].keys()
    if unknown:
        raise TypeError(f"{game} has no option {sorted(unknown)}")
    rules = SimpleNamespace(game=game, **{**DEFAULTS[game], **options})
    if game == "passing" and rules.passes is None:
        rules.passes = tuple(zip((3, 2, 1, 1), ROUTES[rules.num_players], strict=True))
    deck = getattr(rules, "deck", "full")
    rules.cards = list(DECK) if deck == "full" else parse(deck)
    return rules
