"""How hints and reviews put the advice that they are given, and whom they ask."""

import sys
from dataclasses import replace

import pytest

from sevens_agents.advice import Advice, Advisor, Choice, decisions_of
from sevens_agents.advice.default_adviser import default_adviser
from sevens_cli.web.coach import Coach
from sevens_cli.web.lobby import policy_name
from sevens_env import SevensError, game_rules
from tests.cli.web.traffic import as_text


@pytest.fixture
def table(player, monkeypatch):
    """A finished hand of stud, and a way to set what any advisor says: tokens, doubt, chance."""
    person = player("stud", num_players=3)
    person.finish_hand()
    person.asked, person.hand = [], person.room.played[0]

    def coach(**figures):
        def advise(*_):
            if not figures:
                raise SevensError("no such hand")
            choices = (
                Choice(name, name, chance, tokens, (tokens - doubt, tokens + doubt))
                for name, (tokens, doubt, chance) in figures.items()
            )
            return Advice(tuple(choices), 1, "")

        monkeypatch.setattr(Advisor, "__init__", lambda _, *a, **__: person.asked.append(a[:2]))
        monkeypatch.setattr(Advisor, "advise", advise)
        return Coach({"stud": "random"}, person.room.lobby)

    person.coach, person.first = coach, decisions_of(person.hand, 0)[0]
    return person


@pytest.mark.parametrize(
    ("best", "doubt", "expected"),
    [
        (1.04, 0, ("ideal", "0.0")),
        (1.1, 1, ("close", "0.1")),
        (4, 1, ("slip", "3.0")),
        (111, 1, ("blunder", "110.0")),
    ],
)
def test_a_cost_is_graded_by_its_size_and_its_doubt(table, best, doubt, expected):
    row = table.coach(fold=(best, 0, 0), call=(1, doubt, 1)).review(table.hand, table.first)
    assert (row["grade"], row["cost"]) == expected


def test_a_decision_that_cannot_be_valued_gets_a_row_that_says_why(table):
    assert table.coach().review(table.hand, table.first)["refusal"] == "no such hand"
    row = table.coach(fold=(1, 0, 1)).review(table.hand, table.first)
    assert "call is not among the choices" in row["refusal"]


def test_a_hint_says_why_the_advice_is_not_the_advisers_habit(table):
    def hint(**figures):
        said = table.coach(**figures).hint(table.first.view, ["caller"] * 2)
        return as_text(said["advice"]) + " " + as_text(said["remarks"])

    better = "Call. It is about 7.0 tokens better than the next choice."
    assert hint(call=(2, 1, 1), fold=(-5, 0, 0)) == better
    assert hint(call=(2, 1, 0), fold=(-5, 0, 1)).startswith(
        f"{better} Random usually chooses “Fold”, but that did worse"
    )
    assert hint(call=(2, 8, 1), fold=(-5, 0, 0)) == "Call. “Fold” may be as good."


@pytest.mark.usefixtures("empty_folder")
def test_a_recorded_opponent_is_loaded_only_if_it_is_on_offer(table, tmp_path):
    (tmp_path / "planted.py").write_text("")
    (tmp_path / "style.toml").write_text('like = "caller"')
    for name in ("planted:Policy", "style.toml"):
        hand = replace(table.hand, policies=("", name, "caller"))
        row = table.coach(call=(0, 0, 1)).review(hand, table.first)
        assert table.asked.pop() == ("random", ("random", "caller"))
        assert "Random stands in for Caller 1:" in row["assumes"]
    assert "planted" not in sys.modules
    table.coach(call=(0, 0, 1)).review(hand, decisions_of(hand, 1)[0])
    assert table.asked.pop() == ("random", ("caller", "random"))


def test_another_policy_advises_where_the_champion_cannot_play(player):
    rules = game_rules("mini", deck="As 2c 7c Kc Kd Qh")
    person = player("mini", deck=rules.deck)
    view = person.room.evening(person.state["turn"]).person.view()
    name, why = default_adviser(rules)
    for asked, cause in (({}, why), ({"mini": "champion"}, "champion cannot play by these rules.")):
        hint = Coach(asked, person.room.lobby).hint(view, ["caller"])
        assert hint["assumes"].endswith(f"as {policy_name(name)} would play it. {cause}")
    assert len(hint["choices"]) == 3
