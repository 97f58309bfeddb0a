"""How a review puts the advice that it is given."""

import pytest

from sevens_agents.advice import Advice, Advisor, Choice, Decision
from sevens_cli.web.coach import Coach
from sevens_env import SevensError, env


@pytest.fixture
def review(monkeypatch):
    def reviewed(action, **tokens):
        def advise(*_):
            if not tokens:
                raise SevensError("no such hand")
            choices = (Choice(name, name, 0.5, value, (0, 0)) for name, value in tokens.items())
            return Advice(tuple(choices), 1, "")

        monkeypatch.setattr(Advisor, "__init__", lambda *_, **__: None)
        monkeypatch.setattr(Advisor, "advise", advise)
        (table := env("stud")).reset(seed=1)
        return Coach({"stud": "caller"}).review(Decision(table.view(), action), ())

    return reviewed


def test_a_cost_that_rounds_to_zero_is_no_mistake(review):
    assert review("call", fold=1.04, call=1)["best"] is None
    mistake = review("call", fold=1.06, call=1)
    assert (mistake["best"]["label"], mistake["cost"]) == ("Fold", "0.1")


def test_a_decision_that_cannot_be_valued_gets_a_row_that_says_why(review):
    assert review("call") == {"stage": "Betting round 1 of 5", "refusal": "no such hand"}
    assert "fold is not among the choices" in review("fold", call=1)["refusal"]
