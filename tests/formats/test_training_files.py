"""Policies, checkpoints and configs of every format version must always open whole."""

import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch

import sevens_env
from sevens_agents import load_policy
from sevens_agents.neural.tensor_file import read_tensor_file
from sevens_env import Action
from sevens_training.learning.config_files import read_config
from sevens_training.learning.matchmaking import Matchmaker
from sevens_training.policy_iteration.learner import ValueLearner
from sevens_training.ppo.learner import PPOLearner
from sevens_training.run_folder import RunFolder
from sevens_training.training import resume
from sevens_training.training.exploiter import exploit, resume_exploit

HERE = Path(__file__).parent
RUN = HERE / "run_v1"
"""A run that was stopped after two updates."""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cardwise_v1.safetensors", [21.1927, 32.7929, 4.3457]),
        ("plain_v1.safetensors", [15.001, 37.8426, 0.1147]),
    ],
)
def test_a_policy_of_version_1_plays_as_it_did(name, expected):
    """By phase, the chance that it gives the first legal action, summed over one hand."""
    policy, env, sums = load_policy(HERE / name), sevens_env.env(), [0.0] * 3
    env.reset(seed=1)
    while not env.terminations[env.agent_selection]:
        seen = env.last()[0]
        chances = policy.probabilities(seen["observation"][None], seen["action_mask"][None])[0]
        legal = seen["action_mask"].nonzero()[0]
        sums[int(legal[0] >= 52) + int(legal[0] >= 55)] += float(chances[legal[0]])
        env.step(legal[-1])
    assert sums == pytest.approx(expected, abs=1e-3)


def test_a_recurrent_policy_of_version_2_plays_as_it_did():
    """The chance that it gives a call, summed over a hand in which everyone calls."""
    policy, chances = load_policy(HERE / "recurrent_v2.safetensors", "stud8"), []
    env = sevens_env.BatchEnv("stud8", 1, seed=1)
    step = env.reset()
    while not step.done[0]:
        policy.locate(np.zeros(1, int), step.seat)
        chances.append(policy.probabilities(step.observation, step.action_mask)[0, Action.CALL])
        step = env.step([Action.CALL])
    assert (len(chances), sum(chances)) == (35, pytest.approx(16.3871, abs=1e-3))


def test_a_run_of_policy_iteration_is_read_whole_and_its_policy_plays_as_it_did(tmp_path):
    folder = RunFolder(HERE / "run_seatwise_v2")
    learner = ValueLearner(folder.config(), Matchmaker(folder.config()))
    folder.restore(learner)
    stored, _ = read_tensor_file(folder.checkpoint_file, "checkpoint", 1)
    torch.testing.assert_close(dict(learner.tensors()), stored, rtol=0, atol=0)
    step = sevens_env.BatchEnv("spit", 8, seed=1).reset()
    chances = load_policy(folder.path, "spit").probabilities(step.observation, step.action_mask)
    assert chances[:, Action.CALL].sum() == pytest.approx(4.000467, abs=2e-5)
    with warnings.catch_warnings(action="ignore"):  # Sevens has changed since.
        assert resume(shutil.copytree(folder.path, tmp_path / "run")).finished


def test_a_config_of_version_1():
    config = read_config(RUN / "config.toml")
    assert (config.game, config.rules, config.steps) == ("spit", {"ante": 2}, 1500)
    assert (config.opponents, config.past_share, config.width) == (("caller",), 0.25, 2)


def test_an_old_config_means_the_champion_of_its_release(tmp_path):
    text = 'opponents = ["reader", "champion"]\nstart_from = "champion"\n'
    for version, name in ((1, "champion-v1"), (2, "champion-v2"), (3, "champion")):
        (tmp_path / "config.toml").write_text(f"format_version = {version}\n{text}")
        config = read_config(tmp_path / "config.toml")
        assert (config.opponents, config.start_from) == (("reader", name), name)


def test_a_checkpoint_of_version_1_is_read_whole():
    config = read_config(RUN / "config.toml")
    learner = PPOLearner(config, Matchmaker(config))
    RunFolder(RUN).restore(learner)
    stored, _ = read_tensor_file(RUN / "checkpoint.safetensors", "checkpoint", 1)
    torch.testing.assert_close(dict(learner.tensors()), stored, rtol=0, atol=0)
    assert learner.updates == 2


def test_a_run_of_version_1_goes_on(tmp_path):
    with pytest.warns(UserWarning, match="an earlier Sevens"):
        run = resume(shutil.copytree(RUN, tmp_path / "run"))
    updates = RunFolder(run.folder).metrics()
    assert run.finished
    assert updates[:2] == RunFolder(RUN).metrics()
    assert [line["update"] for line in updates[:4]] == [1, 2, 3, 4]
    assert (run.config.processes, run.config.balance_tables) == (None, False)


def test_a_run_of_version_2_is_read_whole():
    """It had two processes, and was stopped part of the way."""
    folder = RunFolder(HERE / "run_v2")
    config = folder.config()
    assert (config.processes, config.batch_growth, config.keep_every) == (2, 2, 100_000)
    assert (config.eval_every, config.curve_hands) == (100, 50)
    learner = PPOLearner(config, Matchmaker(config))
    folder.restore(learner)
    stored, _ = read_tensor_file(folder.checkpoint_file, "checkpoint", 1)
    torch.testing.assert_close(dict(learner.tensors()), stored, rtol=0, atol=0)
    assert learner.steps == folder.metrics()[-1]["steps"] > 0
    with pytest.warns(UserWarning, match="Sevens .from 0.1.0"):
        folder.check_fingerprints({"Sevens": "another"})


def test_a_recurrent_run_of_version_2_goes_on_from_the_same_weights(tmp_path):
    folder = RunFolder(shutil.copytree(HERE / "run_recurrent_v2", tmp_path / "run"))
    learner = PPOLearner(folder.config(), Matchmaker(folder.config()))
    folder.restore(learner)
    stored, _ = read_tensor_file(folder.checkpoint_file, "checkpoint", 1)
    renamed = {
        name.replace(".module.", ".").replace("logit_scale", "sharpness"): each
        for name, each in stored.items()
    }
    assert "past.0.memory.weight_hh" in renamed
    torch.testing.assert_close(dict(learner.tensors()), renamed, rtol=0, atol=0)
    with warnings.catch_warnings(action="ignore"):  # Sevens has changed since.
        assert resume(folder.path).finished


def test_a_policy_of_version_3_plays_as_the_one_that_it_was_saved_from():
    step, chances = sevens_env.BatchEnv("stud8", 4, seed=1).reset(), []
    for version in (2, 3):
        policy = load_policy(HERE / f"recurrent_v{version}.safetensors", "stud8")
        policy.locate(np.arange(4), step.seat)
        chances.append(policy.probabilities(step.observation, step.action_mask).tolist())
    assert chances[0] == chances[1]


def test_a_config_of_version_2_loses_only_the_settings_that_had_no_effect(tmp_path):
    text = (HERE / "run_v2/config.toml").read_text()
    (tmp_path / "timed.toml").write_text(f"minutes = 3.0\ntemperature = 0.5\n{text}")
    untimed = read_config(HERE / "run_v2/config.toml").model_dump(exclude={"steps"})
    assert read_config(tmp_path / "timed.toml").model_dump() == untimed | {"minutes": 3}


def test_an_exploiters_scoring_of_version_1(tmp_path):
    settings = {"game": "mini", "steps": 1, "hands": 6, "duplicate": False}
    expected = exploit("caller", run_dir=tmp_path, **settings).result
    shutil.copy(HERE / "scoring_v1.json", tmp_path / "scoring.json")
    assert resume_exploit(tmp_path).result == expected


def test_a_config_of_version_3():
    config = read_config(HERE / "config_v3.toml")
    assert (config.method, config.temperature, config.minutes) == ("policy_iteration", 0.5, 2)
    assert (config.game, config.rules, config.processes) == ("spit", {"ante": 2}, 2)


def test_a_run_with_a_checkpoint_of_version_2_is_read_whole_and_goes_on(tmp_path):
    """Its config and policy are of version 3. It was stopped after two updates."""
    folder = RunFolder(shutil.copytree(HERE / "run_v3", tmp_path / "run"))
    learner = PPOLearner(folder.config(), Matchmaker(folder.config()))
    folder.restore(learner)
    stored, _ = read_tensor_file(folder.checkpoint_file, "checkpoint", 2)
    torch.testing.assert_close(dict(learner.tensors()), stored, rtol=0, atol=0)
    saved = load_policy(folder.path, learner.matchmaker.rules).network.state_dict()
    torch.testing.assert_close(saved, learner.average.state_dict(), rtol=0, atol=0)
    assert (learner.updates, len(learner.past)) == (2, 2)
    with warnings.catch_warnings(action="ignore"):  # Sevens has changed since.
        assert resume(folder.path).finished
    assert folder.metrics()[:2] == RunFolder(HERE / "run_v3").metrics()
