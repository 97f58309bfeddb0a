"""`TableStates` agrees with a table's view, and checks what it hands to the engine."""

import pytest

from sevens_env import Action, Phase, SevensError, TableStates, game_rules
from sevens_env.compiled.bitsets import members_of
from sevens_env.engine.flow import passive_action
from sevens_env.runtime.table import Table


@pytest.fixture
def finished():
    """A hand in which one seat folded, and the others went high: its states and its view."""
    table, to_play = Table(game_rules("passing"), 0), [Action.RAISE, Action.FOLD]
    while not table.hand_is_over:
        is_due = to_play and to_play[0] in members_of(table.legal)
        table.play(table.actor, int(to_play.pop(0)) if is_due else passive_action(table.legal))
    return TableStates(table.rules, table._records), table.view()


def test_the_arrays_agree_with_the_view(finished):
    states, view = finished
    assert (states.phase, states.actor) == (Phase.OVER, -1)
    assert (states.round, states.dealer, states.pot) == (view.round, view.dealer, view.pot)
    for name in ("staked", "won_high", "won_low", "folded", "busted"):
        assert getattr(states, name).tolist() == [[getattr(seat, name) for seat in view.seats]]
    assert states.payoffs.tolist() == [[seat.net for seat in view.seats]]
    assert states.folded.sum() == 1
    assert (states.going_high == ~states.folded).all()
    assert not (states.going_low | states.has_picked).any()


@pytest.mark.parametrize(
    ("declaration", "high", "message"),
    [(Action.HIGH, -1, "high"), (Action.HIGH, 2**40, "high"), (56.5, None, "declaration")],
)
def test_a_hand_is_settled_again_only_with_sound_values(finished, declaration, high, message):
    states, _ = finished
    seat = states.going_high.argmax()
    assert states.redeclared(seat, Action.HIGH, 0).payoffs.sum() == 0
    with pytest.raises(SevensError, match=f"{message} must be a whole number"):
        states.redeclared(seat, declaration, high)


def test_joining_nothing_is_refused():
    with pytest.raises(SevensError, match="no tables to join"):
        TableStates.concatenate([])
