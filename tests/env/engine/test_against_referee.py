"""Random play: the same seat to act, legal actions and payoffs as the referee, at every step."""

import random
from collections import Counter
from itertools import cycle

import pytest

from tests.env.engine.audit import Episode
from tests.env.engine.scenarios import (
    random_cards,
    random_options,
    random_player,
    random_small_game,
    random_stacks,
)
from tests.reference.rules import GAMES, PLAYERS, rules_for

pytestmark = pytest.mark.parametrize(
    "effort",
    [pytest.param(1, id="quick"), pytest.param(10, id="long", marks=pytest.mark.exhaustive)],
)

# What a run must have met, or its agreement would prove little.
EVERY_GAME = {
    "walkover",
    "showdown",
    "side pot",
    "high tie",
    "high odd chip",
    "capped",
    "no chips to raise",
    "nobody to raise",
    "short full wager",
}
SPLIT = {"split pot", "low tie", "low odd chip"}
DECLARED = {"piggy win", "piggy bust", "all bust"}
STUD = {"not reopened", "tied boards", "short forced wager"}
MUST_OCCUR = {
    "passing": EVERY_GAME | SPLIT | DECLARED | {"not reopened", "no check-raise"},
    "stud8": EVERY_GAME | SPLIT | STUD,
    "spit": EVERY_GAME | SPLIT | DECLARED | {"tied boards", "opening fold"},
    "makes_it": EVERY_GAME | STUD,
    "stud": EVERY_GAME | STUD,
}
EPISODES_PER_TABLE = 5


def audited(game, episodes, options_from):
    """The events of many episodes, which go through every player count in turn."""
    events, player_counts = Counter(), cycle(PLAYERS[game])
    for seed in range(episodes):
        rng = random.Random(f"{game} {seed}")
        if seed % EPISODES_PER_TABLE == 0:
            players = next(player_counts)
            options = {"num_players": players, **options_from(rng, players)}
        rules = rules_for(game, **options)
        setup = {
            "dealer": rng.randrange(rules.num_players),
            "stacks": random_stacks(rng, rules),
            "cards": random_cards(rng, rules),
        }
        episode = Episode(game, options, seed, setup)
        try:
            episode.play(random_player(rng))
            events += episode.audit()
            dealt = players * getattr(rules, "hand_size", 0)
            events += Counter({"whole deck dealt": dealt == len(rules.cards)})
        except Exception as error:
            error.add_note(f"{game} with {options}, seed {seed}, set-up {setup}")
            raise
    return events


@pytest.mark.parametrize("game", GAMES)
def test_single_hands_under_the_default_rules(game, effort):
    events = audited(game, 200 * effort, lambda rng, players: {})
    assert MUST_OCCUR[game] - events.keys() == set()


@pytest.mark.parametrize("game", GAMES)
def test_single_hands_under_house_rules(game, effort):
    events = audited(game, 200 * effort, lambda rng, n: random_options(rng, game, n))
    # The spit's default bets are too small to be posted or raised short.
    expected = MUST_OCCUR[game] | (STUD if game == "spit" else set())
    expected |= {"check-raise", "no check-raise"} | (
        {"tied piggy"} if expected & DECLARED else set()
    )
    assert expected - events.keys() == set()


@pytest.mark.parametrize("game", GAMES)
def test_matches(game, effort):
    events = audited(game, 35 * effort, lambda rng, n: random_options(rng, game, n) | {"hands": 4})
    assert events["later hand"] >= 20
    assert events["match cut short"] >= 5


@pytest.mark.parametrize("game", ["stud", "stud8"])
def test_a_full_table_that_runs_out_of_cards(game, effort):
    episodes = 60 * effort
    events = audited(game, episodes, lambda rng, _: random_options(rng, game) | {"num_players": 8})
    assert 10 <= events["community card"] <= events["showdown"] - 10


def test_mini(effort):
    events = audited("mini", 200 * effort, lambda rng, _: {"hands": rng.choice([1, 1, 1, 3])})
    expected = DECLARED | {"walkover", "split pot", "high tie", "low tie", "capped", "later hand"}
    assert expected - events.keys() == set()


@pytest.mark.parametrize("hand_size", range(2, 8))
def test_short_decks_and_small_hands(hand_size, effort):
    events = audited("passing", 90 * effort, lambda rng, n: random_small_game(rng, n, hand_size))
    expected = DECLARED | {"side pot", "split pot", "high tie", "low tie", "whole deck dealt"}
    assert expected - events.keys() == set()
