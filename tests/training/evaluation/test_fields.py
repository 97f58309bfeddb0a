"""Scores against a `Field`: who was met, and what was won."""

import json
import pickle
from dataclasses import asdict

import numpy as np
import pytest

from sevens_agents import Field, Tables, load_policy
from sevens_env import SevensError, game_rules
from sevens_training import evaluate_policy, play_table, play_tournament
from sevens_training.evaluation import scores

THREE = game_rules("spit", num_players=3)


@pytest.fixture
def played(monkeypatch):
    """Every `Tables` that an evaluation makes."""

    def watched(*arguments, threads):
        made.append(Tables(*arguments, threads=threads))
        made[-1].threads = threads
        return made[-1]

    made = []
    monkeypatch.setattr(scores, "Tables", watched)
    return made


def test_whole_tables_give_each_opponents_own_score():
    field = Field({"caller": 3, "spoiler": 0, "random": 1}, draw="table")
    result = evaluate_policy("reader", field, game=THREE, hands=1500)
    assert [each.name for each in result.opponents] == ["caller", "random"]
    assert [each.share for each in result.opponents] == pytest.approx([0.75, 0.25], abs=0.05)
    for each in result.opponents:
        alone = evaluate_policy("reader", each.name, game=THREE, hands=3000, seed=1)
        assert each.ci95[0] < alone.tokens_per_hand < each.ci95[1]
        (only,) = alone.opponents
        assert only.ci95 == pytest.approx(alone.ci95)


def test_the_payoffs_by_deal_and_by_opponent_are_those_of_the_tables(played):
    result = evaluate_policy("reader", ["caller", "random", "caller"], game=THREE, hands=1800)
    seating = np.concatenate([tables.seating for tables in played])
    won = np.concatenate([tables.payoffs for tables in played])[seating == 0]
    assert (len(played), len(played[0].policies)) == (2, 3)
    assert result.by_deal == pytest.approx(won.reshape(600, 3).mean(axis=1))
    for place, each in enumerate(result.opponents, 1):
        seats = (seating == place).sum(axis=1)
        assert each.share == pytest.approx(seats.mean() / 2)
        assert each.tokens_per_hand == pytest.approx(np.average(won, weights=seats))
    assert (pickle.loads(pickle.dumps(result)).by_deal == result.by_deal).all()
    assert len(json.dumps(asdict(result))) < 1000


@pytest.mark.parametrize("duplicate", [True, False])
def test_an_order_goes_round_with_the_policy(played, duplicate):
    field = Field(["caller", "random"], draw="order")
    evaluate_policy("reader", field, game=THREE, hands=3, duplicate=duplicate)
    assert played[0].seating.tolist() == [[0, 1, 2], [2, 0, 1], [1, 2, 0]]
    with pytest.raises(SevensError, match="length must be 5, not 2"):
        evaluate_policy("reader", field, game="spit")
    assert len(played) == 1


def test_spare_cores_play_a_jobs_tables_to_the_same_result(played):
    one, two = (evaluate_policy("reader", game=THREE, hands=300, processes=n) for n in (1, 2))
    assert ([tables.threads for tables in played], asdict(one)) == ([1, 2], asdict(two))


def test_a_tournament_takes_objects_and_gives_its_matrix():
    caller, reader = (load_policy(name, THREE) for name in ("caller", "reader"))
    named = play_tournament({"a": caller, "b": reader}, hands=60)
    listed = play_tournament([caller, reader], hands=60)
    assert (named.policies, len(set(listed.policies))) == (("a", "b"), 2)
    a, b = (evaluate_policy(*pair, hands=60) for pair in ((caller, reader), (reader, caller)))
    expected = [[0, a.tokens_per_hand], [b.tokens_per_hand, 0]]
    assert named.matrix.tolist() == listed.matrix.tolist() == expected


@pytest.mark.parametrize("play", [play_table, play_tournament])
def test_weights_are_refused_where_nobody_is_drawn(play):
    for field in ({"caller": 1, "reader": 2}, Field({"caller": 1, "reader": 2})):
        with pytest.raises(SevensError, match="no weights"):
            play(field)


def test_a_tournament_does_not_score_one_archetype_under_the_name_of_all_five():
    with pytest.raises(SevensError, match="'mix' is a field"):
        play_tournament({"mix": "archetypes", "other": "caller"}, game=THREE, hands=3)
