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
from tests.integration.isolation import loopback_only

ROOT = Path(__file__).parents[2]
EXAMPLES = ["rllib_self_play", "sb3_maskable_ppo", "tianshou_ppo", "torchrl_multi_agent"]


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


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_trains_on_true_payoffs_and_is_scored_by_the_command(name, tmp_path):
    script = ROOT / "examples" / f"{name}.py"
    printed = run_python(script, "--quick", folder=tmp_path)
    assert len(re.findall(r"^audited \d+ legal actions and \d+ payoffs", printed, re.M)) >= 2
    before, after = (
        dict(re.findall(rf"^{when}, against (\w+): (.*) tokens a hand", printed, re.M))
        for when in ("before", "after")
    )
    assert before.keys() == after.keys() == {"random", "archetypes"}
    assert before != after

    # The very command that the example's docstring gives.
    source = script.read_text(encoding="utf-8")
    (command,) = re.findall(r"^sevens (evaluate .*)", source, re.M)
    arguments = [*shlex.split(command), "--hands", "200", "--json"]
    result = json.loads(run_python("-m", "sevens_cli", *arguments, folder=tmp_path))
    assert after["archetypes"].startswith(f"{result['tokens_per_hand']:+.2f} ")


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
