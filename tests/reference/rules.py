"""Each game's default options, under the names that the environment takes."""

from types import SimpleNamespace

_ALL = {"stack": 500, "hands": 1, "ante": 1, "wild_ranks": ""}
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
        "passes": ((3, 1), (2, 2), (1, 3), (1, -3)),
        "composites": True,
    },
    "stud8": {**_STUD, "low_odd_chip": "high_card"},
    "spit": {
        **_ALL,
        "num_players": 6,
        "small_bet": 1,
        "big_bet": 2,
        "max_raises": 3,
        "big_last_round": False,
    },
    "makes_it": {**_STUD, "num_players": 6},
    "stud": _STUD,
}
GAMES = tuple(DEFAULTS)
PLAYERS = {
    "passing": range(6, 8),
    "stud8": range(2, 9),
    "spit": range(2, 8),
    "makes_it": range(2, 8),
    "stud": range(2, 9),
}


def rules_for(game, **options):
    unknown = options.keys() - DEFAULTS[game].keys()
    if unknown:
        raise TypeError(f"{game} has no option {sorted(unknown)}")
    return SimpleNamespace(game=game, **{**DEFAULTS[game], **options})
