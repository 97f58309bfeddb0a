"""What the page says: the guide to each step."""

import pytest

from sevens_cli.web.guide import guide
from sevens_env import Action, env


@pytest.mark.parametrize("game", ["stud", "spit"])
def test_the_guide_speaks_only_of_the_choices_offered(game):
    table, met = env(game, num_players=3, stack=20), set()
    for seed in range(12):
        table.reset(seed=seed)
        while (view := table.view()).phase != "over":
            legal = table.observe(table.agent_selection)["action_mask"].nonzero()[0].tolist()
            text = guide(view)
            assert ("others pay" in text or "complete" in text) == (Action.RAISE in legal)
            assert ("fold" in text) == (Action.FOLD in legal)
            assert ("Piggy" in text) == (Action.BOTH in legal)
            assert ("You have no low" in text) == (legal == [Action.HIGH])
            met.add(tuple(legal))
            table.step(legal[-1] if seed % 2 or Action.CALL not in legal else Action.CALL)
    assert (Action.FOLD, Action.CALL) in met
    assert game == "stud" or (Action.HIGH,) in met


def test_the_first_step_is_told_by_the_rules_in_force():
    (table := env("mini", wild_ranks="2")).reset(seed=1)
    assert guide(table.view()).endswith("3-2-A: pairs spoil a low. All twos are wild.")
    (table := env("passing", passes=[])).reset(seed=1)
    assert "pass" not in guide(table.view())
