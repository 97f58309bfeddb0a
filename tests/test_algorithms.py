"""The examples of whole algorithms: magnetic mirror descent, and PSRO."""

import ast
import importlib
import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

from examples import mirror_descent, psro
from sevens_agents import OPEN_SEAT, Field, Tables, load_policy
from sevens_agents.exact import exact_exploitability
from sevens_agents.exact.exploitability import _strategy_of
from sevens_agents.exact.sequence_form import sequence_form
from sevens_agents.neural import TrainedPolicy, make_network
from sevens_env import game_rules
from sevens_training import evaluate_policy
from sevens_training.training.curves import read_curves

TENTH_OF_RANDOM = 1.062


def new_policy(rules, seed):
    torch.manual_seed(seed)
    policy = TrainedPolicy(make_network("seatwise", rules, 8, 1), rules)
    policy.network.sharpen(20)
    return policy


@pytest.mark.parametrize("example", [mirror_descent, psro])
def test_an_example_imports_only_public_names(example):
    tree = ast.parse(Path(example.__file__).read_text("utf-8"))
    imports = [n for n in ast.walk(tree) if isinstance(n, ast.ImportFrom) and "sevens" in n.module]
    reference = "".join(p.read_text("utf-8") for p in Path(__file__).parents[1].glob("docs/api/*"))
    assert imports
    for node in imports:
        assert f"::: {node.module}\n" in reference
        assert {each.name for each in node.names} <= {*importlib.import_module(node.module).__all__}


@pytest.mark.parametrize("game", ["mini", "passing"])
def test_mirror_descent_saves_the_policy_that_its_curve_scores(game, tmp_path):
    small = {"updates": 2, "tables": 8, "width": 8, "scores": 2, "score_hands": 14, "exact": False}
    mirror_descent.train(replace(mirror_descent.PRESETS[game], run_dir=tmp_path, **small))
    _, [[curve]] = read_curves([tmp_path])
    assert len(curve.tokens) == 2
    assert curve.tokens[-1] == evaluate_policy(tmp_path, hands=14, seed=2**40).tokens_per_hand


def test_a_backed_up_label_is_that_of_a_play_out():
    rules = game_rules("mini")
    compiled = new_policy(rules, 0).network.compiled_copy()
    player = partial(mirror_descent.estimate, compiled, False)
    tables = Tables(rules, [load_policy("reader", rules)], 0)
    decisions, chips, _ = mirror_descent.label(tables, np.array([[OPEN_SEAT, 0]] * 50), player, 0)
    labelled = (~np.isnan(chips)).nonzero()
    again = tables.play_out(decisions, labelled[0], player(decisions).actions[labelled], player)
    assert np.bincount(labelled[0], minlength=len(decisions)).min() >= 1
    np.testing.assert_allclose(chips[labelled], again, atol=1e-3)


@pytest.mark.parametrize("game", ["mini", pytest.param("passing", marks=pytest.mark.exhaustive)])
def test_psro_saves_the_mixture_that_its_curve_scores(game, tmp_path):
    small = {"iterations": 2, "steps": 1, "width": 8, "pairing_hands": 14, "score_hands": 14}
    psro.psro(replace(psro.PRESETS[game], run_dir=tmp_path, scores=1, exact=False, **small))
    _, [[curve]] = read_curves([tmp_path])
    score = evaluate_policy(psro.Mixture.load(tmp_path), hands=14, seed=2**40)
    assert curve.tokens.tolist() == [score.tokens_per_hand]
    saved = json.loads((tmp_path / "mixture.json").read_text("utf-8"))
    last = evaluate_policy(
        tmp_path / "response-2", tmp_path / "response-1", hands=14, seed=len(saved["weights"]) - 1
    )
    assert saved["payoffs"][-1][-2] == last.tokens_per_hand


def test_the_meta_strategy_solves_a_lopsided_rock_paper_scissors():
    payoffs = np.array([[0, -1, 2, 1], [1, 0, -1, 1], [-2, 1, 0, 1], [-1, -1, -1, 0]])
    assert psro.meta_strategy(payoffs, 0.01) == pytest.approx([0.25, 0.5, 0.25, 0], abs=0.02)


def test_a_mixture_keeps_one_member_for_a_hand():
    class Always:
        def __init__(self, action):
            self.act = lambda observation, mask, rng: np.full(len(mask), action)

    mixture, rng = (
        psro.Mixture(Field([Always(0), Always(1)], [1, 3]), "mini"),
        np.random.default_rng(0),
    )
    tables, blank = np.arange(1000), np.zeros((1000, 59))
    mixture.locate(tables, tables % 2)
    first = mixture.act(blank, blank, rng)
    mixture.end_episodes(tables[:500])
    second = mixture.act(blank, blank, rng)
    assert first.mean() == pytest.approx(0.75, abs=0.05)
    assert (first == second)[500:].all()
    assert (first == second)[:500].mean() == pytest.approx(0.625, abs=0.07)


def test_the_measured_behaviour_is_the_mixture_of_the_members_reach():
    rules = game_rules("mini", deck="As 2c 7c Kc Kd", hand_size=2)
    members, form = Field([new_policy(rules, n) for n in range(2)], [1, 2]), sequence_form(rules)

    def reach(policy):
        return form.reach(_strategy_of(policy, form, None, np.random.default_rng(0)))

    mixed = np.array(members.shares) @ [reach(each) for each in members]
    np.testing.assert_allclose(reach(psro.Behaviour(members, rules)), mixed, atol=1e-5)


@pytest.mark.exhaustive
def test_mirror_descent_converges_in_mini(tmp_path):
    mirror_descent.train(replace(mirror_descent.PRESETS["mini"], run_dir=tmp_path, scores=1))
    name, [[curve]] = read_curves([tmp_path])
    assert name == "eval/exploitability"
    assert curve.tokens[-1] == exact_exploitability(tmp_path).tokens_per_hand < TENTH_OF_RANDOM


@pytest.mark.exhaustive
def test_mirror_descent_beats_the_archetypes_in_passing(tmp_path):
    mirror_descent.train(replace(mirror_descent.PRESETS["passing"], run_dir=tmp_path, scores=1))
    assert evaluate_policy(tmp_path).tokens_per_hand > 5


@pytest.mark.exhaustive
def test_psro_converges_in_mini(tmp_path):
    psro.psro(replace(psro.PRESETS["mini"], run_dir=tmp_path, scores=1))
    name, [[curve]] = read_curves([tmp_path])
    assert name == "eval/exploitability"
    assert curve.tokens[-1] < TENTH_OF_RANDOM
