"""The example environment for `verifiers`, against a stand-in server. `make verifiers` runs it."""

import importlib.util
import json
import os
import sys
from pathlib import Path

import numpy as np
import platformdirs
import pytest

from sevens_agents import TextPolicy
from sevens_agents.single_seat import SingleSeatEnv
from tests.integration.isolation import loopback_only
from tests.integration.processes import run
from tests.integration.stand_in import reply_to, stand_in

ROOT = Path(__file__).parents[2]
HANDS = 4

pytestmark = pytest.mark.skipif(
    not importlib.util.find_spec("verifiers"), reason="run by `make verifiers`"
)


def played_directly():
    """The prompts and the mean figures of the same hands, played by a `TextPolicy`."""
    asked, table, chips = [], SingleSeatEnv("mini"), 0
    policy = TextPolicy(lambda prompts: asked.extend(prompts) or map(reply_to, prompts), "mini")
    for seed in range(HANDS):
        (observation, info), is_over = table.reset(seed=seed), False
        while not is_over:
            (action,) = policy.act([observation], [info["action_mask"]], np.random.default_rng(0))
            observation, reward, is_over, _, info = table.step(action)
            chips += reward
    totals = {"tokens": chips, **vars(policy.answer_counts)}
    totals["reward"] = chips / 10 - totals["unusable_answers"]
    return asked, {name: total / HANDS for name, total in totals.items()}


def play_through_the_library():
    """It runs in a process that has no network but loopback, so the server must be there too."""
    import verifiers_env

    with stand_in("hang", 500, "drop", "garbage") as server:
        verifiers_env.main(server.url, "model", "mini", HANDS, timeout=1)
    print(json.dumps(server.answered))
    with stand_in(None, *[401] * 9) as server, pytest.raises(SystemExit) as caught:
        verifiers_env.main(server.url, "model", "mini", 1)
    print(caught.value)


@pytest.mark.filterwarnings("ignore:a TextPolicy gave two")
def test_episodes_outlive_faults_and_are_rewarded_as_a_text_policy_would_be(tmp_path):
    script = f"import sys; sys.path[:0] = {[str(ROOT), str(ROOT / 'examples')]}; "
    script += f"import {__name__} as test; test.play_through_the_library()"
    cache = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sevens")
    command = loopback_only([sys.executable, "-c", script])
    printed, _ = run(command, cwd=tmp_path, HOME=tmp_path, NUMBA_CACHE_DIR=cache)
    means, prompts, failure = printed.splitlines()

    asked, expected = played_directly()
    assert expected["unusable_answers"] > 0
    assert json.loads(means) == pytest.approx(expected)
    assert set(json.loads(prompts)) == set(asked)
    assert failure.startswith("1 of 1 hands failed")
    assert failure.isprintable()
