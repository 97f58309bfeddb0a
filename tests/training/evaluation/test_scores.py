import math

import numpy as np
import pytest

from sevens_agents import load_policy
from sevens_env import GAMES, Action, IllegalActionError, SevensError, game_rules
from sevens_training import evaluate_policy
from sevens_training.evaluation.intervals import Moments


class Prefers:
    """Plays the first of its actions that is legal, or else the lowest legal one."""

    has_memory = False

    def __init__(self, *actions):
        self.scores = np.ones(59)
        self.scores[list(actions)] = np.arange(len(actions), 0, -1) + 1

    def act(self, observation, action_mask, rng):
        return (action_mask * self.scores).argmax(axis=1)


class Tosses:
    has_memory = False

    def act(self, observation, action_mask, rng):
        return (action_mask * rng.random(action_mask.shape)).argmax(axis=1)


PASSIVE = Prefers(Action.CALL, Action.HIGH)


@pytest.mark.parametrize("game", GAMES)
def test_duplicate_deals_cancel_all_luck_between_equal_players(game):
    result = evaluate_policy(PASSIVE, PASSIVE, game=game, hands=200)
    assert (result.tokens_per_hand, result.ci95, result.variance_ratio) == (0, (0, 0), 0)


@pytest.mark.parametrize("policy", ["random", "champion-v1", Tosses()])
@pytest.mark.slow
def test_common_random_numbers_cancel_the_luck_of_equal_players_own_choices(policy):
    result = evaluate_policy(policy, policy, hands=70)
    assert (result.tokens_per_hand, result.ci95) == (0, (0, 0))
    assert evaluate_policy(policy, policy, hands=70, duplicate=False).tokens_per_hand != 0


def test_a_player_that_always_folds_to_a_bet_loses_its_ante():
    result = evaluate_policy(Prefers(Action.FOLD, Action.CALL), Prefers(Action.RAISE), hands=100)
    assert (result.hands, result.deals) == (105, 15)
    assert (result.tokens_per_hand, result.fold_rate, result.raise_rate) == (-5, 1, 0)
    assert result.piggy_rate is None


def test_a_piggy_among_high_hands_busts_unless_its_high_is_the_only_best():
    result = evaluate_policy(Prefers(Action.CALL, Action.BOTH), PASSIVE, hands=700)
    assert (result.piggy_rate, result.low_rate, result.high_rate) == (1, 0, 0)
    assert result.tokens_per_hand == pytest.approx(35 * (1 - result.piggy_bust_rate) - 5)
    assert 6 / 7 <= result.piggy_bust_rate < 0.9


def test_the_seed_decides_the_result():
    first, again, other = (
        evaluate_policy("reader", game="spit", hands=300, seed=seed) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_one_deal_gives_the_widest_interval():
    assert evaluate_policy("caller", game="stud", hands=1).ci95 == (-500, 3000)


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (6, 2.571), (11, 2.228), (101, 1.984)])
def test_intervals_use_students_t(count, t):
    samples = np.arange(count) ** 2
    error = samples.std(ddof=1) / math.sqrt(count)
    moments = Moments.of(samples[:1]) + Moments.of(samples[1:])
    assert moments.margin == pytest.approx(t * error, rel=0.01)


@pytest.mark.exhaustive
@pytest.mark.parametrize("game", ["passing", "stud8"])
def test_about_95_of_100_intervals_hold_the_true_mean(game):
    truth = evaluate_policy("reader", "five_chaser", game=game, hands=1_000_000, seed=10**6)
    intervals = [
        evaluate_policy("reader", "five_chaser", game=game, hands=1400, seed=seed).ci95
        for seed in range(200)
    ]
    held = sum(low <= truth.tokens_per_hand <= high for low, high in intervals)
    print(f"{game}: {held} of 200; variance ratio {truth.variance_ratio:.2f}")
    assert 182 <= held <= 197  # Where 99% of such counts fall.


def test_a_policy_with_memory_learns_its_places_and_when_episodes_end():
    places, endings = {}, {}

    class Remembers(Prefers):
        def locate(self, tables, seats):
            assert not set(tables.tolist()) & set(endings.get(self, ()))
            places.update(zip(tables.tolist(), seats.tolist(), strict=True))

        def end_episodes(self, tables):
            endings.setdefault(self, []).extend(tables.tolist())

    evaluate_policy(Remembers(Action.CALL), "random", hands=14, duplicate=True)
    assert places == {table: table % 7 for table in range(14)}
    assert [sorted(ended) for ended in endings.values()] == [list(range(14))] * 7


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda rows: np.full(rows, 58), r"a policy at table \d+ may not play 58 \(wait\)"),
        (lambda rows: np.full(rows, -1), "-1 is not an action"),
        (lambda rows: np.full(rows, 53.0), "must return a whole number"),
        (lambda rows: None, "must return a whole number"),
    ],
)
def test_a_policy_that_breaks_the_rules_is_refused(answer, message):
    class Cheat:
        def act(self, observation, action_mask, rng):
            return answer(len(observation))

    with pytest.raises(IllegalActionError, match=message):
        evaluate_policy(Cheat(), game=game_rules("stud", num_players=2), hands=20)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("raeder", r"no policy 'raeder': give a built-in \(low_builder"),
        ("no_such_module:policy", "cannot load.*No module named"),
        ("math:pi", "math:pi is not a policy"),
        (3, "3 is not a policy"),
    ],
)
def test_an_unknown_policy_is_refused(name, message):
    with pytest.raises(SevensError, match=message):
        load_policy(name)


@pytest.mark.parametrize("attribute", ["PASSIVE", "Prefers"])
def test_a_policy_or_its_class_can_be_named_by_module_and_attribute(attribute):
    assert isinstance(load_policy(f"{__name__}:{attribute}"), Prefers)


def test_a_policy_that_names_its_game_is_refused_in_another():
    class ForSpit(Prefers):
        game = "spit"

    assert load_policy(ForSpit(), "spit").game == "spit"
    with pytest.raises(SevensError, match="is for spit, not makes_it"):
        load_policy(ForSpit(), "makes_it")
