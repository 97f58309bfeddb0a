"""Each example's quick mode, the way back into `sevens evaluate`, and the audit that they run."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import platformdirs
import pytest

import sevens_env
from examples.audit import audit
from examples.ppo_self_play import advantages
from sevens_training import evaluate_policy
from tests.integration.isolation import loopback_only

ROOT = Path(__file__).parents[2]
EXAMPLES = [
    "rllib_ppo",
    "rllib_self_play",
    "sb3_maskable_ppo",
    "tianshou_ppo",
    "torchrl_multi_agent",
    "torchrl_ppo",
]


def run_python(*arguments, folder):
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    # RLlib makes a results folder in the home that it finds when it is imported.
    cache = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sevens")
    elsewhere = {"HOME": str(folder), "NUMBA_CACHE_DIR": cache}
    result = subprocess.run(
        loopback_only([sys.executable, *arguments]),
        cwd=folder,
        env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1"} | elsewhere,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def scores(printed, when):
    return dict(re.findall(rf"^{when}, against (\w+): (.*) tokens a hand", printed, re.M))


def train_briefly_and_score(name, folder):
    """Check that an example changes its policy, and saves the one that it scored."""
    script = ROOT / "examples" / f"{name}.py"
    printed = run_python(script, "--quick", folder=folder)
    before, after = scores(printed, "before"), scores(printed, "after")
    assert before.keys() == after.keys()
    assert before != after

    # The very command that the example's docstring gives.
    source = script.read_text(encoding="utf-8")
    (command,) = re.findall(r"^sevens (evaluate .*)", source, re.M)
    arguments = [*shlex.split(command), "--hands", "200", "--json"]
    result = json.loads(run_python("-m", "sevens_cli", *arguments, folder=folder))
    assert after["archetypes"].startswith(f"{result['tokens_per_hand']:+.2f} ")
    return printed


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_trains_on_true_payoffs_and_is_scored_by_the_command(name, tmp_path):
    printed = train_briefly_and_score(name, tmp_path)
    assert len(re.findall(r"^audited \d+ legal actions and \d+ payoffs", printed, re.M)) >= 2


class Folder:
    def act(self, observation, action_mask, rng):
        fold = sevens_env.Action.FOLD
        return np.where(action_mask[:, fold], fold, action_mask.argmax(axis=1))


@pytest.mark.exhaustive
def test_a_stock_learner_does_better_in_passing_than_folding_every_hand(tmp_path):
    script = ROOT / "examples" / "sb3_maskable_ppo.py"
    printed = run_python(script, "--steps", "327680", folder=tmp_path)
    mean, margin = map(float, scores(printed, "after")["archetypes"].split(" +/- "))
    folding = evaluate_policy(Folder(), "archetypes", game="passing", hands=2000)
    assert mean - margin > folding.ci95[1] + 2


def test_the_self_play_file_trains_and_is_scored_by_the_command(tmp_path):
    train_briefly_and_score("ppo_self_play", tmp_path)


def test_self_play_credits_every_decision_with_its_own_seats_payoff():
    """With λ = 1 the critic cancels, and a decision's return is its seat's payoff in that hand."""
    env, rng, rows = sevens_env.BatchEnv("passing", 4, seed=0), np.random.default_rng(0), []
    step = env.reset()
    for _ in range(400):
        seat = step.seat.copy()
        step = env.step((step.action_mask * rng.uniform(1, 2, (4, 59))).argmax(axis=1))
        rows.append((seat, step.rewards.copy(), step.done.copy()))
    seats, rewards, dones = map(np.array, zip(*rows, strict=True))
    values = rng.normal(size=seats.shape).astype(np.float32)
    estimates, is_usable = advantages(seats, values, rewards, dones, 1.0)

    assert (dones.sum(axis=0) >= 2).all()
    for (t, table), seat in np.ndenumerate(seats):
        if dones[t:, table].any():
            payoff = rewards[t + dones[t:, table].argmax(), table, seat]
            assert is_usable[t, table]
            assert estimates[t, table] + values[t, table] == pytest.approx(payoff, abs=1e-3)
        else:
            assert is_usable[t, table] == (seat in seats[t + 1 :, table])


def test_self_play_advantages_decay_over_a_seats_own_decisions():
    """Seats 0, 1, 0 play a hand that seat 1 wins, then 1, 0, 1 start another."""
    seats, values = np.c_[[0, 1, 0, 1, 0, 1]], np.c_[[1.0, 2, 4, 8, 16, 32]]
    rewards, dones = np.zeros((6, 1, 2)), np.c_[np.arange(6) == 2]
    rewards[2] = -10, 10
    estimates, is_usable = advantages(seats, values, rewards, dones, 0.5)
    assert estimates[:, 0].tolist() == [(4 - 1) + 0.5 * (-10 - 4), 10 - 2, -10 - 4, 32 - 8, 0, 0]
    assert is_usable[:, 0].tolist() == [True] * 4 + [False] * 2


@pytest.fixture(params=["raw", "features"])
def last_steps(request):
    """Both seats' only step of a hand that seat 0 brings in and seat 1 folds."""
    env = sevens_env.parallel_env("stud8", num_players=2, observation=request.param)
    env.reset(seed=0, options={"cards": ["9s 9d 2c", "Ts Td 3c"]})
    before = env.step({"player_0": sevens_env.Action.CALL})[0].values()
    action = [sevens_env.Action.WAIT, sevens_env.Action.FOLD]
    after, rewards, *_ = env.step(dict(zip(env.agents, action, strict=True)))
    return {
        "rules": env.rules,
        "reward_scale": 1,
        "observation": [seat["observation"] for seat in before],
        "action_mask": [seat["action_mask"] for seat in before],
        "action": action,
        "reward": list(rewards.values()),
        "next_observation": [seat["observation"] for seat in after.values()],
    }


@pytest.mark.parametrize(
    ("swapped", "complaint"),
    [
        (["action"], "illegal"),
        (["reward"], "not the hand's payoff"),
        (["reward", "next_observation"], "another seat's"),
    ],
)
def test_the_audit_catches_swapped_seats(last_steps, swapped, complaint):
    audit(**last_steps)
    with pytest.raises(AssertionError, match=complaint):
        audit(**last_steps | {key: last_steps[key][::-1] for key in swapped})


def test_the_audit_catches_a_lost_reward(last_steps):
    with pytest.raises(AssertionError, match="not the hand's payoff"):
        audit(**last_steps | {"reward": np.array(last_steps["reward"]) * [0, 1]})


@pytest.mark.parametrize("observation", ["raw", "features"])
def test_the_audit_accepts_every_step_of_random_play_in_passing(observation):
    options = {"observation": observation, "reward_scale": 0.02}
    envs = gymnasium.make_vec("sevens_agents:sevens/Passing-v0", 64, **options)
    (before, infos), steps = envs.reset(seed=0), []
    rng, is_live = np.random.default_rng(0), np.ones(64, bool)
    for _ in range(60):
        mask = infos["action_mask"]
        action = (mask * rng.uniform(1, 2, mask.shape)).argmax(axis=1)
        after, reward, terminated, _, infos = envs.step(action)
        steps.append([each[is_live] for each in (before, mask, action, reward, after)])
        before, is_live = after, ~terminated
    audit(envs.rules, 0.02, *map(np.concatenate, zip(*steps, strict=True)))
