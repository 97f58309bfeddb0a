"""The example that scores a model behind an OpenAI-compatible address, against a stand-in."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

from examples.chat_completions import Server
from sevens_agents import TextPolicy
from sevens_env import SevensError
from sevens_training import evaluate_policy
from tests.integration.processes import run, start
from tests.integration.stand_in import reply_to, stand_in

SCRIPT = Path(__file__).parents[2] / "examples/chat_completions.py"
MODEL = "[bold]\x1b[2J\u00e9"
PROMPT = "Choose check or bet 10."


@pytest.mark.filterwarnings("ignore:a TextPolicy gave two")
def test_an_evaluation_outlives_faults_and_a_kill_with_the_same_score(tmp_path):
    policy = TextPolicy(lambda prompts: map(reply_to, prompts))
    expected = evaluate_policy(policy, "reader", game="mini", hands=20, duplicate=True)
    assert expected.unusable_answers > expected.passive_moves > 0

    with stand_in(500, "drop", "garbage", 429, *[None] * 40, "hang") as server:
        command = [sys.executable, SCRIPT, "--url", server.url, "--model", MODEL, "--pause", "0"]
        command += ["--game", "mini", "--against", "reader", "--hands", "20", "--parallel", "4"]
        command += ["--key-variable", "KEY", "--transcript", tmp_path / "replies.jsonl"]
        killed = start(command, KEY="xyzzy")
        try:
            assert server.has_hung.wait(600)
        finally:
            killed.kill()
            killed.communicate()
        assert 40 <= len(server.answered) < expected.answers
        printed, _ = run(command, KEY="xyzzy")

    assert json.loads(printed).items() >= json.loads(json.dumps(asdict(expected))).items()
    assert len(server.answered) <= expected.answers + 4
    assert set(server.requests) == {("/v1/chat/completions", "Bearer xyzzy", MODEL)}
    assert printed.rstrip().isprintable()
    assert "xyzzy" not in (tmp_path / "replies.jsonl").read_text("ascii")


@pytest.mark.parametrize("fault", ["hang", "trickle"])
def test_a_request_that_hangs_is_made_again(fault):
    with stand_in(fault) as server:
        ask = Server(server.url, "model", timeout=0.3, pause=0, tries=20)
        assert ask([PROMPT]) == [reply_to(PROMPT)]


@pytest.mark.parametrize(("fault", "tries"), [(503, 3), ("garbage", 3), (401, 1), (307, 1)])
def test_a_failing_server_stops_the_evaluation(fault, tries):
    with stand_in(*[fault] * 3) as server, pytest.raises(SevensError, match="no reply") as caught:
        evaluate_policy(
            TextPolicy(Server(server.url, "model", tries=3, pause=0), batch_size=1),
            game="mini",
            hands=2,
        )
    assert server.requests == [("/v1/chat/completions", None, "model")] * tries
    assert str(caught.value).isprintable()
