import numpy as np
import pytest

from sevens_agents import Style
from sevens_env import SevensError, game_rules
from sevens_training import compare_groups, compare_policies, evaluate_policy
from sevens_training.evaluation.comparison import difference_of_groups
from sevens_training.evaluation.intervals import mean_of, student_t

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
@pytest.mark.slow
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


@pytest.mark.parametrize(
    ("runs", "seed_spreads"),
    [((3, 3), (1, 1)), ((3, 6), (2, 0.5)), ((2, 2), (1, 1)), ((4, 1), (1, 0)), ((3, 3), (0, 0))],
)
def test_the_interval_of_two_groups_covers_the_training_seed(runs, seed_spreads):
    """A score is the sum of the run's strength, its group's luck in the deal, and its own."""
    rng, covered, by_deals_alone = np.random.default_rng(0), [], []
    for _ in range(600):
        first, second = (
            mean + rng.normal(0, spread, (n, 1)) + rng.normal(0, 1, 50) + rng.normal(0, 1, (n, 50))
            for mean, n, spread in zip((3, 1), runs, seed_spreads, strict=True)
        )
        _, low, high = difference_of_groups(first, second)
        covered.append(low < 2 < high)
        _, low, high = mean_of(first.mean(axis=0) - second.mean(axis=0))
        by_deals_alone.append(low < 2 < high)
    assert 0.92 < np.mean(covered) < 0.99
    assert (np.mean(by_deals_alone) < 0.7) == any(seed_spreads)


def test_students_t_is_right_between_whole_degrees_of_freedom():
    points = [student_t(freedom) for freedom in (1.5, 2.5, 4.5, 7.3)]
    assert points == pytest.approx([6.017, 3.575, 2.659, 2.345], rel=0.03)


def test_groups_are_scored_on_the_same_deals_and_their_spread_widens_the_interval():
    options = {"against": {"caller": 1, "reader": 2}, "hands": 400, **HEADS_UP}
    result = compare_groups(["reader", "random"], ["spoiler"], **options)
    names = "reader", "random", "spoiler"
    scores = {name: evaluate_policy(name, **options) for name in names}
    assert result.first | result.second == scores
    reader, random, spoiler = (score.tokens_per_hand for score in scores.values())
    assert result.difference == pytest.approx((reader + random) / 2 - spoiler)
    assert result.ci95[1] - result.difference > 4 * abs(reader - random)
    with pytest.raises(SevensError, match="'reader' is entered twice"):
        compare_groups(["reader", "reader"], ["spoiler"])
