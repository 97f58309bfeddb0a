"""A view's prices and legal actions are those that the engine plays."""

import copy
import random

import pytest

from sevens_env import GAMES, Action, SevensError, game_rules
from sevens_env.compiled.bitsets import members_of
from sevens_env.runtime.table import Table
from tests.env.histories.playing import choose
from tests.env.play import seats_for


@pytest.mark.parametrize("game", GAMES)
def test_every_legal_bet_costs_its_price(game):
    rules, rng, met = game_rules(game, **seats_for(game, 4)), random.Random(game), set()
    for seed in range(12):
        stacks = [rules.ante + rng.randint(1, 5 * rules.largest_bet) for _ in range(4)]
        table = Table(rules, seed, {"stacks": stacks})
        while not table.hand_is_over:
            seat, view = table.actor, table.view(table.actor)
            assert list(view.legal) == members_of(table.legal)
            for action in view.legal if view.phase == "betting" else ():
                (trial := copy.deepcopy(table)).play(seat, action)
                bet, after = view.price(action), trial.view().seats[seat]
                assert bet.cost == after.staked - view.seats[seat].staked
                assert bet.total == trial.record["seats"][seat]["bets"][view.round]
                assert bet.all_in == after.all_in
                met.add((action, bet.all_in))
            table.play(seat, choose(view.legal, rng, 0.1))
    assert met >= {(Action.CALL, True), (Action.RAISE, True), (Action.RAISE, False)}


def test_a_rival_sees_the_price_but_not_the_choices():
    table = Table(game_rules("stud"), 0)
    own, rival = table.view(table.actor), table.view((table.actor + 1) % 3)
    assert (own.price(Action.RAISE), rival.legal) == (rival.price(Action.RAISE), ())


@pytest.mark.parametrize(("game", "action"), [("passing", Action.CALL), ("stud", Action.LOW)])
def test_only_a_bet_has_a_price(game, action):
    with pytest.raises(SevensError, match="is no bet"):
        Table(game_rules(game), 0).view().price(action)
