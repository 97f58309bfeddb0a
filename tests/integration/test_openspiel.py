"""Our games under OpenSpiel's own checks and algorithms."""

import copy
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as policies
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import cfr, exploitability, ismcts, mcts
from open_spiel.python.algorithms.expected_game_score import policy_value

from sevens_agents.openspiel import from_openspiel
from sevens_env import GAMES, Action, game_rules
from sevens_env.openspiel import SevensState, load_game
from sevens_env.openspiel.position import SHARED
from sevens_env.runtime.table import Table
from sevens_training import evaluate_policy
from tests.env.observation.test_hidden_cards import twins_of
from tests.env.play import NEVER_FOLDS, STEADY, choose

FIVE_CARDS = game_rules("mini", deck="As 2c 7c Kc Kd", hand_size=2)
FOUR_CARDS = game_rules("mini", deck="As 2c 7c Kc", hand_size=2, bet_cap=10, passes=[])
TABLES = [
    *map(game_rules, GAMES),
    game_rules("stud8", num_players=8, wild_ranks="2"),
    game_rules("stud", num_players=8, stack=2),
    game_rules("stud", num_players=3, stack=13),
    game_rules("spit", num_players=3, stack=4),
    game_rules("passing", num_players=3, wild_ranks="", stack=27),
    game_rules("passing", num_players=5, passes=[(3, 1), (2, 2), (1, 3), (1, -3)]),
    game_rules("mini", num_players=4, hand_size=2, passes=[(2, -1), (1, 2)]),
    FOUR_CARDS,
]
every_table = pytest.mark.parametrize("rules", TABLES, ids=range(len(TABLES)))


def states(game, rng, liking=STEADY, chance=None):
    """Every state of a random hand, which is one object that moves on."""
    state, chance = game.new_initial_state(), chance or rng
    while not state.is_terminal():
        yield state
        if state.is_chance_node():
            outcomes, weights = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(chance.choice(outcomes, p=weights))
        else:
            state.apply_action(choose(np.array(state.legal_actions_mask()), rng, liking))
    yield state


def decisions(game, rng, liking=STEADY):
    return (state for state in states(game, rng, liking) if state.current_player() >= 0)


def knowledge(state, seat):
    return (
        state.information_state_string(seat),
        state.observation_string(seat),
        tuple(state.information_state_tensor(seat)),
        tuple(state.observation_tensor(seat)),
    )


@every_table
def test_random_sim_test_passes(rules):
    pyspiel.random_sim_test(load_game(rules), 2, serialize=True, verbose=False)


@pytest.mark.exhaustive
@every_table
def test_random_sim_test_passes_on_many_hands(rules):
    pyspiel.random_sim_test(load_game(rules), 30, serialize=True, verbose=False)


@every_table
def test_games_and_states_survive_copying_and_have_tensors_at_every_moment(rules):
    game = load_game(rules)
    assert pyspiel.load_game(str(game)).rules == pickle.loads(pickle.dumps(game)).rules == rules
    for state in states(game, np.random.default_rng(0), NEVER_FOLDS):
        assert len(state.information_state_tensor(1)) == game.information_state_tensor_size()
        assert state.information_state_string(1).startswith("p1 ")
        if state.is_chance_node():
            assert sum(chance for _, chance in state.chance_outcomes()) == pytest.approx(1)
    dealer, *dealt = [move.action for move in state.full_history() if move.player < 0]
    assert len(set(dealt)) == len(dealt) < game.max_chance_nodes_in_history()
    for each in copy.deepcopy(state), pickle.loads(pickle.dumps(state)):
        assert (each.history(), knowledge(each, dealer)) == (
            state.history(),
            knowledge(state, dealer),
        )


def test_a_game_loads_from_its_string():
    game = pyspiel.load_game("sevens_passing(num_players=3,wild_ranks=[2])")
    assert game.rules == game_rules("passing", num_players=3, wild_ranks="2")
    assert str(load_game(replace(game_rules("stud8"), check_raise=False, split_unit=5))) == (
        "sevens_stud8_variant()"
    )


def followed(game, rules, seed, setup, moves):
    """The state before each of a real hand's moves and after the last, each beside the engine."""
    table, state = Table(rules, seed, setup), game.new_initial_state()
    for move in moves:
        table.play(*move)
    deal, shared = table.record["seats"]["deal"].copy(), table.record["shared_deal"]
    if rules.reveal_rounds:
        deal = np.sort(deal[:, : rules.hand_size])
    table = Table(rules, seed, setup)
    state.apply_action(table.record["dealer"])
    for move in [*moves, None]:
        while state.is_chance_node():
            seat, place = state.position.due[len(state.position.drawn)]
            state.apply_action(shared if seat == SHARED else deal[seat, place])
        yield state, table
        if move:
            table.play(*move)
            state.apply_action(move[1])


@every_table
def test_a_hand_goes_as_it_does_in_the_engine(rules):
    game, rng, num_shared = load_game(rules), np.random.default_rng(0), 0
    for seed, liking in enumerate([NEVER_FOLDS, STEADY, STEADY]):
        table = Table(rules, seed)
        while not table.hand_is_over:
            mask = table.observe(table.actor)[0]["action_mask"]
            table.play(table.actor, int(choose(mask, rng, liking)))
        for state, real in followed(game, rules, seed, None, table.history):
            seat = max(real.actor, 0)
            seen = real.observe(seat)[0]
            assert state.observation_tensor(seat) == seen["observation"].tolist()
            if not real.hand_is_over:
                assert state.current_player() == seat
                assert state.legal_actions_mask() == seen["action_mask"].tolist()
        assert state.is_terminal()
        assert state.returns() == table.payoffs()
        num_shared += table.view().shared is not None
    assert bool(num_shared) == (rules.game == "spit" or rules.num_players == 8)


def test_every_deal_of_a_short_deck_is_one_history_and_equally_likely():
    paths = [(load_game("mini").new_initial_state(), 1.0)]
    while paths[0][0].is_chance_node():
        paths = [(s.child(card), p * q) for s, p in paths for card, q in s.chance_outcomes()]
    deals = {tuple(map(state.information_state_string, (0, 1))) for state, _ in paths}
    assert len(deals) == len(paths) == 2 * 56 * 10
    assert [chance for _, chance in paths] == pytest.approx([1 / len(paths)] * len(paths))


def first_leak(name, every):
    """Among pairs of hands that differ in all that one seat may not know."""
    for hand, twin, seat in twins_of(name)[::every]:
        if hand.setup["stacks"] is not None:
            continue
        game, seen = load_game(hand.rules), []
        for each in hand, twin:
            moves = [move for stage in each.stages for move in stage.moves]
            count = len(each.stages[-1].moves)
            path = followed(game, each.rules, each.seed, each.setup, moves)
            last_stage = range(len(moves) - count, len(moves) + (not count))
            seen.append([knowledge(s, seat) for at, (s, _) in enumerate(path) if at in last_stage])
        assert seen[0]
        if seen[0] != seen[1]:
            return hand.stages[-1].start.phase
    return None


@pytest.mark.parametrize("name", GAMES)
def test_a_seat_is_told_nothing_that_it_may_not_know(name):
    assert first_leak(name, 3 if name == "passing" else 1) is None


def test_a_planted_leak_of_rivals_picks_is_caught(monkeypatch):
    honest = SevensState.knowledge

    def with_all_picks(state, seat):
        return honest(state, seat)._replace(picks=[card for _, card in state.position.picks])

    monkeypatch.setattr(SevensState, "knowledge", with_all_picks)
    assert first_leak("mini", 1)


@pytest.mark.parametrize(
    "rules",
    [
        game_rules("mini", passes=[(2, 1), (1, 1)], check_raise=True),
        game_rules("mini", num_players=3, hand_size=2, stack=18, passes=[]),
        game_rules("spit", num_players=3, stack=3),
        game_rules("spit", num_players=2, max_raises=1),
        game_rules("stud8", num_players=3, max_raises=2),
    ],
    ids=range(5),
)
def test_an_information_state_recalls_all_that_the_seat_saw_and_did(rules):
    """One deal is played in many ways, so that different pasts have the chance to look alike."""
    game, rng, pasts, strings = load_game(rules), np.random.default_rng(0), {}, {}
    for _ in range(200):
        seen = [()] * rules.num_players
        for state in states(game, rng, chance=np.random.default_rng(1)):
            if (seat := state.current_player()) < 0:
                continue
            moves = [(move.player, move.action) for move in state.full_history()]
            known = [m for m in moves if m[0] == seat or Action.FOLD <= m[1] <= Action.RAISE]
            string, tensor = knowledge(state, seat)[::2]
            assert pasts.setdefault(string, (seen[seat], known)) == (seen[seat], known)
            assert strings.setdefault(hash(tensor), string) == string
            seen[seat] += (string,)
    assert len(strings) == len(pasts) > 20


@every_table
def test_a_resampled_state_is_another_hand_that_looks_the_same(rules):
    game, rng, changed = load_game(rules), np.random.default_rng(0), []
    for turn, state in enumerate(decisions(game, rng, NEVER_FOLDS)):
        if rules.num_players > 4 and turn % 7 and Action.HIGH not in state.legal_actions():
            continue
        for seat in {state.current_player(), turn % rules.num_players}:
            other = state.resample_from_infostate(seat, rng.random)
            assert knowledge(other, seat) == knowledge(state, seat)
            assert other.current_player() == state.current_player()
            assert other.move_number() == state.move_number()
            changed.append(other.history() != state.history())
    assert any(changed)


@pytest.mark.parametrize("name", ["mini", "stud8", "spit"])
def test_resampling_does_not_depend_on_what_is_hidden(name):
    rng = np.random.default_rng(0)
    for state in decisions(load_game(name, num_players=2), rng, NEVER_FOLDS):
        seat = state.current_player()
        twin = state.resample_from_infostate(seat, rng.random)
        one, other = (each.resample_from_infostate(seat, lambda: 0.5) for each in (state, twin))
        assert one.history() == other.history()


@pytest.mark.exhaustive
def test_nash_conv_of_random_play_is_that_of_an_independent_solver():
    game = load_game(FIVE_CARDS)
    value = exploitability.nash_conv(game, policies.UniformRandomPolicy(game)) / 2
    assert value == pytest.approx(10.888889, abs=1e-6)


@pytest.mark.parametrize(
    ("rules", "iterations", "bound"),
    [(FOUR_CARDS, 15, 0.2), pytest.param(FIVE_CARDS, 50, 0.2, marks=pytest.mark.exhaustive)],
    ids=["four cards", "five cards"],
)
def test_cfr_converges_and_its_policy_wins_at_our_tables(rules, iterations, bound):
    game = load_game(rules)
    solver = cfr.CFRPlusSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    average = solver.average_policy()
    print("exploitability", value := exploitability.nash_conv(game, average) / 2)
    assert value < bound

    uniform, deal = policies.UniformRandomPolicy(game), game.new_initial_state().child(1)
    expected = policy_value(deal, [average, uniform])[0] + policy_value(deal, [uniform, average])[1]
    score = evaluate_policy(from_openspiel(average, game), "random", game=rules, hands=4000)
    print("against random", expected / 2, score.ci95)
    assert 0 < score.ci95[0] < expected / 2 < score.ci95[1]


def ismcts_winnings(hands, simulations):
    """In heads-up `stud8`, against uniformly random play."""
    game, rng = load_game("stud8", num_players=2), np.random.RandomState(0)
    evaluator = mcts.RandomRolloutEvaluator(1, rng)
    bot = ismcts.ISMCTSBot(game, evaluator, 50, simulations, random_state=rng)
    bot.set_resampler(lambda state, seat: state.resample_from_infostate(seat, rng.random))
    for hand in range(hands):
        state = game.new_initial_state()
        while not state.is_terminal():
            is_bots = state.current_player() == hand % 2
            state.apply_action(bot.step(state) if is_bots else rng.choice(state.legal_actions()))
        yield state.returns()[hand % 2]


def test_ismcts_searches_with_its_own_sampler():
    game = load_game("stud8", num_players=2)
    state = next(decisions(game, np.random.default_rng(0)))
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(), 50, 20)
    assert bot.step(state) in state.legal_actions()


@pytest.mark.exhaustive
def test_ismcts_beats_random_play():
    won = np.array(list(ismcts_winnings(200, 40)))
    margin = 1.96 * won.std(ddof=1) / len(won) ** 0.5
    print(f"ISMCTS wins {won.mean():.2f} ± {margin:.2f}")
    assert won.mean() - margin > 0


class AveragePolicies(policies.Policy):
    """The average policies of NFSP agents, as in OpenSpiel's examples."""

    def __init__(self, game, agents, mode):
        super().__init__(game, list(range(len(agents))))
        self.agents, self.mode = agents, mode

    def action_probabilities(self, state, player_id=None):
        seat, legal = state.current_player(), state.legal_actions()
        seen = {
            "current_player": seat,
            "info_state": {seat: state.information_state_tensor(seat)},
            "legal_actions": {seat: legal},
        }
        with self.agents[seat].temp_mode_as(self.mode):
            step = rl_environment.TimeStep(seen, None, None, None)
            chances = self.agents[seat].step(step, is_evaluation=True).probs
        return {action: chances[action] for action in legal}


def test_nfsp_learns_and_plays_at_our_tables():
    from open_spiel.python.pytorch import nfsp

    game = load_game("mini")
    env = rl_environment.Environment(game, seed=0)
    sizes = game.information_state_tensor_size(), game.num_distinct_actions()
    settings = {"batch_size": 32, "min_buffer_size_to_learn": 32, "replay_buffer_capacity": 1000}
    agents = [nfsp.NFSP(seat, *sizes, [32], 1000, 0.5, **settings) for seat in range(2)]
    for _ in range(150):
        step = env.reset()
        while not step.last():
            step = env.step([agents[step.observations["current_player"]].step(step).action])
        for agent in agents:
            agent.step(step)
    assert np.isfinite([agent.loss for agent in agents]).all()

    average = AveragePolicies(game, agents, nfsp.MODE.AVERAGE_POLICY)
    ours = from_openspiel(average, game)
    assert np.isfinite(evaluate_policy(ours, "random", game="mini", hands=100).ci95).all()


@pytest.mark.slow
def test_without_openspiel_only_its_own_modules_fail_and_they_name_the_extra():
    program = """
import importlib, sys
sys.modules["pyspiel"] = sys.modules["open_spiel"] = None
for package in ("sevens_env", "sevens_agents"):
    importlib.import_module(package)
    try:
        importlib.import_module(package + ".openspiel")
    except ImportError as error:
        print(error)
"""
    run = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert run.stdout.count("its `openspiel` extra") == 2
