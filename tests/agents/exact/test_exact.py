"""Exact exploitability and the solver, against an independent solver's figures."""

import functools
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

from sevens_agents import ARCHETYPES, Tables, load_policy
from sevens_agents.exact import exact_exploitability, solve
from sevens_env import Action, ObservationLayout, SevensError, game_rules
from sevens_env.tree import game_tree
from sevens_training import evaluate_policy

FIVE_CARDS = game_rules("mini", deck="As 2c 7c Kc Kd", hand_size=2)
FOUR_CARDS = FIVE_CARDS.with_options(deck="As 2c 7c Kc")


@functools.cache
def solved():
    return solve(FIVE_CARDS, target=0.002)


def test_random_has_the_known_figures_on_five_cards():
    result = exact_exploitability("random", FIVE_CARDS)
    assert result.by_seat == pytest.approx((10.388889, 11.388889), abs=1e-6)
    assert result.tokens_per_hand == pytest.approx(10.888889, abs=1e-6)
    assert result.samples is None


@pytest.mark.slow
def test_random_and_the_champion_have_the_known_figures_in_mini():
    result = exact_exploitability("random")
    assert result.by_seat == pytest.approx((10.013073, 11.229266), abs=1e-6)
    assert result.endings == 1_769_040
    champion = exact_exploitability("champion")
    assert 0 < champion.tokens_per_hand < 0.002
    assert champion.by_seat[0] == pytest.approx(-0.06, abs=0.01)


def test_a_policy_with_only_act_is_sampled_and_says_so():
    sampled = SimpleNamespace(act=load_policy("random", FIVE_CARDS).act)
    result = exact_exploitability(sampled, FIVE_CARDS, samples=60)  # 2 and 3 divide it.
    assert result.samples == 60
    assert result.tokens_per_hand == pytest.approx(10.888889, abs=1e-6)


class LikesItsFirstPick:
    """Passes at random. It then bets and goes high if that was its lower card, or else does not."""

    def __init__(self):
        self.passed_lower, self.layout = {}, ObservationLayout(FOUR_CARDS)

    def locate(self, tables, seats):
        self.places = list(zip(tables.tolist(), seats.tolist(), strict=True))

    def end_episodes(self, tables):
        ended = set(tables.tolist())
        self.passed_lower = {k: v for k, v in self.passed_lower.items() if k[0] not in ended}

    def act(self, observation, action_mask, rng):
        first, last = action_mask.argmax(1), 58 - action_mask[:, ::-1].argmax(1)
        draws = (rng.random(len(first)) < 0.5).tolist()
        is_lower = np.array(list(map(self.passed_lower.setdefault, self.places, draws)))
        return np.where(is_lower, first, last)


def test_a_policy_with_memory_is_led_through_its_own_choices():
    layout = ObservationLayout(FOUR_CARDS)

    def same_from_what_it_sees(observation, action_mask):
        seen, first = layout.split(observation), action_mask.argmax(1)
        last = 58 - action_mask[:, ::-1].argmax(1)
        sent, received = (
            np.rint(seen[name][:, 0] * 52).astype(int) - 1 for name in ("sent", "received")
        )
        kept = (seen["hand"] * (np.arange(52) != received[:, None])).argmax(1)
        lower = np.where(sent < 0, 0.5, sent < kept)[:, None]
        return lower * np.eye(59)[first] + (1 - lower) * np.eye(59)[last]

    twin = SimpleNamespace(act=print, probabilities=same_from_what_it_sees)
    remembering = exact_exploitability(LikesItsFirstPick(), FOUR_CARDS, samples=40)
    assert remembering.by_seat == pytest.approx(exact_exploitability(twin, FOUR_CARDS).by_seat)


def test_a_policy_with_memory_is_asked_until_a_sample_reaches_each_decision():
    """It passes at random, and then shows its lower card, calls and goes low."""

    def probabilities(observation, action_mask):
        wanted = action_mask * np.isin(np.arange(59), [*range(52), Action.CALL, Action.LOW])
        has_passed = ObservationLayout(FIVE_CARDS).split(observation)["sent"][:, :1] > 0
        wanted = np.where(has_passed, np.eye(59)[wanted.argmax(axis=1)], wanted)
        return wanted / wanted.sum(axis=1, keepdims=True)

    def act(observation, action_mask, rng):
        totals = probabilities(observation, action_mask).cumsum(axis=1)
        return (totals > rng.random((len(totals), 1))).argmax(axis=1)

    sampled = SimpleNamespace(act=act, locate=lambda *_: None, end_episodes=lambda _: None)
    found = exact_exploitability(sampled, FIVE_CARDS, samples=2)
    exact = exact_exploitability(SimpleNamespace(act=act, probabilities=probabilities), FIVE_CARDS)
    assert found.by_seat == pytest.approx(exact.by_seat)


def test_the_solver_finds_the_known_value_and_its_policy_is_that_strategy():
    solution = solved()
    assert solution.exploitability < 0.002
    assert solution.values[0] == pytest.approx(0, abs=0.001)
    measured = exact_exploitability(solution.policy, FIVE_CARDS).tokens_per_hand
    assert measured == pytest.approx(solution.exploitability, abs=1e-5)


def test_picks_in_either_order_share_a_row_of_the_table():
    rules = game_rules("mini", deck="As 2c 7c Kc", hand_size=2, passes=[(2, 1)], bet_cap=10)
    solution = solve(rules, target=0.01)
    assert exact_exploitability(solution.policy, rules).tokens_per_hand < 0.01


def test_the_solvers_figure_is_its_policys_where_an_observation_forgets_who_went_all_in():
    rules = FIVE_CARDS.with_options(stack=7)
    solution = solve(rules, iterations=100)
    measured = exact_exploitability(solution.policy, rules).tokens_per_hand
    assert measured == pytest.approx(solution.exploitability, abs=1e-5)


def test_the_memory_that_is_asked_for_at_once_covers_the_solver(monkeypatch):
    """Nothing is hidden here, so there are many information sets for each ending."""
    rules, asked = FOUR_CARDS.with_options(passes=[(1, 1)] * 3), []
    monkeypatch.setattr("sevens_env.tree.require_memory", lambda size, _: asked.append(size))
    solve(FOUR_CARDS, iterations=1)  # Loads the kernels, and puts another tree in the cache.
    asked.clear()
    tracemalloc.start()
    try:
        solve(rules, iterations=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < asked[0]


@pytest.mark.parametrize("players", [2, 3])
def test_the_tree_predicts_what_is_won_at_real_tables_with_any_dealer(players):
    options = {"deck": "As 2c 3d 7c Kc Kd", "num_players": players, "bet_cap": 10, "passes": []}
    rules = FIVE_CARDS.with_options(**options)
    solution = solve(rules, iterations=3)
    tables = Tables(rules, [solution.policy], 0)
    tables.deal(np.zeros((6000, players), int))
    places = (tables.states.dealer[:, None] + 1 + np.arange(players)) % players
    won = np.take_along_axis(tables.payoffs, places, axis=1)
    assert (abs(won.mean(0) - solution.values) < 3.5 * won.std(0) / 6000**0.5).all()


def test_a_solved_strategy_saves_loads_and_is_refused_under_other_rules(tmp_path):
    solved().policy.save(path := tmp_path / "solved.safetensors")
    assert exact_exploitability(path, FIVE_CARDS).tokens_per_hand < 0.004
    with pytest.raises(SevensError, match="solved for deck="):
        load_policy(path, "mini")
    short = FIVE_CARDS.with_options(stack=12)  # All-ins that the solved hand never has.
    assert evaluate_policy(path, "random", game=short, hands=2000).ci95[0] > 0


def test_a_policy_is_measured_under_its_own_rules_by_default(tmp_path):
    solved().policy.save(path := tmp_path / "solved.safetensors")
    for policy in (solved().policy, path, load_policy("reader", FOUR_CARDS)):
        own = exact_exploitability(policy, load_policy(policy).rules, samples=1)
        assert exact_exploitability(policy, samples=1) == own


@pytest.mark.parametrize("game", ["passing", "stud8", game_rules("mini", deck="full")])
def test_a_tree_that_is_too_large_is_refused_with_its_size(game):
    with pytest.raises(SevensError, match=r"has about \d(\.\d)?e\+\d+ endings"):
        game_tree(game)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"deck": "As 2c 7c Kc", "hand_size": 2},
        {"deck": "full", "hand_size": 4, "num_players": 7, "reveal_rounds": 3},
        {"num_players": 4, "hand_size": 2, "passes": [(1, 1), (2, -1), (1, 2)]},
        {"deck": "full", "hand_size": 6, "passes": [(6, 1)], "reveal_rounds": 5},
    ],
)
@pytest.mark.slow
def test_the_scripted_players_beat_random_with_other_decks_and_hands(options):
    rules = game_rules("mini", **options)
    for policy in (*ARCHETYPES, "equity"):
        result = evaluate_policy(policy, "random", game=rules, hands=1500)
        assert result.tokens_per_hand > 0, policy
