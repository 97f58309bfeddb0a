"""Hands to test with."""

import random
from dataclasses import replace

from sevens_env import Action, game_rules
from sevens_env.compiled.bitsets import members_of
from sevens_env.runtime.table import Table
from sevens_env.views.events import deal_events
from sevens_env.words.narration import narrate
from sevens_env.words.sentences import Voice

SETTINGS = {
    "passing": ("passing", {}),
    "house passing": ("passing", {"num_players": 6, "passes": [(2, -1)], "wild_ranks": "2"}),
    "no passes": ("passing", {"passes": [], "composites": False, "ante": 0}),
    "mini": ("mini", {}),
    "small hands": ("mini", {"deck": "As 2c 7c Kc Kd", "hand_size": 2}),
    "five cards": ("passing", {"hand_size": 5, "reveal_rounds": 3}),
    "stud8": ("stud8", {"num_players": 4}),
    "house stud8": ("stud8", {"max_raises": 1, "board_ties": "suit", "low_odd_chip": "low_card"}),
    "stud8 for eight": ("stud8", {"num_players": 8}),
    "stud match": ("stud", {"num_players": 3, "hands": 4, "bring_in_ties": "seat"}),
    "spit": ("spit", {"big_last_round": True}),
    "makes_it match": ("makes_it", {"hands": 3, "stack": 150}),
}
PHH_SETTINGS = [name for name in SETTINGS if "stud" in name]


def choose(legal, rng, fold_weight):
    weights = {Action.FOLD: fold_weight, Action.RAISE: 0.4}
    return rng.choices(legal, [weights.get(action, 1) for action in legal])[0]


def play_episode(table, rng, fold_weight):
    while not table.collect_payoffs()[1]:
        table.play(table.actor, choose(list(members_of(table.legal)), rng, fold_weight))
    return table.hand_records()


def random_hands(setting, episodes):
    """Every other episode has short stacks, and in every third nobody folds."""
    game, options = SETTINGS[setting]
    rules, rng, hands = game_rules(game, **options), random.Random(setting), []
    for seed in range(episodes):
        stacks = [rng.randint(1, 5 * rules.largest_bet) for _ in range(rules.num_players)]
        table = Table(rules, seed, {"stacks": stacks} if seed % 2 else None)
        hands += play_episode(table, rng, (0, 0.1, 0.6)[seed % 3])
    return hands


def explained(view):
    """The sentences for the end of a finished hand."""
    return list(map(str, narrate(deal_events(view)[-1:], view, Voice(explain=True))))


def with_folded_cards_unknown(hand):
    folded = {seat for seat, action in hand.actions if action == Action.FOLD}
    cards = [("??",) * len(own) if seat in folded else own for seat, own in enumerate(hand.cards)]
    return replace(hand, cards=tuple(cards))
