import pytest

from sevens_agents import Style
from sevens_env import game_rules
from sevens_training import compare_policies, evaluate_policy

HEADS_UP = {"game": game_rules("spit", num_players=2)}


def test_the_difference_is_that_of_the_two_scores_and_pairing_narrows_it():
    result = compare_policies("reader", Style.of("reader", bluffs=0.2), hands=700, seed=3)
    assert result.first == evaluate_policy("reader", hands=700, seed=3)
    first, second = result.first.tokens_per_hand, result.second.tokens_per_hand
    assert result.difference == pytest.approx(first - second)
    assert 0 < result.ci95[1] - result.difference < (result.first.ci95[1] - first) / 2


def test_a_policy_and_itself_do_not_differ():
    result = compare_policies("reader", "reader", hands=70)
    assert (result.difference, result.ci95, result.hands_to_settle) == (0, (0, 0), None)


@pytest.mark.parametrize("duplicate", [True, False])
def test_the_interval_covers_a_known_difference(duplicate):
    """`caller` scores exactly nothing against itself, and a long match pins down `random`."""
    truth = -evaluate_policy("random", "caller", hands=60_000, seed=999, **HEADS_UP).tokens_per_hand
    results = [
        compare_policies(
            "caller", "random", "caller", hands=120, seed=2 * n, duplicate=duplicate, **HEADS_UP
        )
        for n in range(250)
    ]
    assert 0.91 < sum(r.ci95[0] < truth < r.ci95[1] for r in results) / len(results) < 0.99


def test_policies_that_rarely_differ_are_not_taken_to_be_equal():
    bolder = Style.of("reader", bluffs=0.035)
    results = [
        compare_policies("reader", bolder, "reader", hands=200, seed=n, **HEADS_UP)
        for n in range(40)
    ]
    assert any(result.difference == 0 for result in results)
    pooled = sum(result.difference for result in results) / len(results)
    assert sum(result.ci95[0] < pooled < result.ci95[1] for result in results) >= 37


def test_an_open_question_says_how_many_hands_would_settle_it():
    open_ = compare_policies("reader", "spoiler", hands=200, seed=1, **HEADS_UP)
    low, high = open_.ci95
    assert low < 0 < high
    margin_then = (high - low) / 2 * (200 / open_.hands_to_settle) ** 0.5
    assert margin_then == pytest.approx(0.7 * abs(open_.difference), rel=0.01)
    settled = compare_policies("reader", "random", hands=2000, **HEADS_UP)
    assert (settled.ci95[0] > 0, settled.hands_to_settle) == (True, None)
