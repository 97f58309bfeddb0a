"""The public actions that the engine reports."""

import pytest

from sevens_env import Action, game_rules
from sevens_env.compiled.bitsets import has
from sevens_env.engine.state import LOG_SIZE, Phase
from sevens_env.runtime.table import Table


@pytest.mark.parametrize(("game", "players"), [("stud", 8), ("spit", 7)])
def test_the_longest_hands_fit_and_each_bet_has_its_round(game, players):
    """Only the last seat to act raises, so that every wager goes all the way round."""
    rules = game_rules(game, num_players=players, max_raises=15, stack=10_000)
    table, played = Table(rules, seed=1), []
    while table.record["phase"] == Phase.BETTING:
        is_last = table.record["to_act"] == 1 << table.actor
        action = Action.RAISE if is_last and has(table.legal, Action.RAISE) else Action.CALL
        played.append((table.record["round"], table.actor, action))
        table.play(table.actor, action)
    assert len(played) >= 600
    assert table.record["log_length"] <= LOG_SIZE - 2 * players
    assert list(table.view(0).actions) == played
