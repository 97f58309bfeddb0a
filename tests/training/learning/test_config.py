import subprocess
import sys

import pytest

from sevens_env import SevensError
from sevens_training.learning.config import TrainConfig
from sevens_training.learning.config_files import read_config

TEXT = """# A house game
game = "passing"
num_players = 6
steps = 2e6
opponents = ['C:\\runs\\"best"']

[rules]
passes = [[2, 1], [1, -1]]
"""


def saved(tmp_path, contents):
    path = tmp_path / "run.toml"
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\n\n").strip(),
        TEXT.replace("pass", "Pass").replace("rules", "RULES").replace("num_p", "Num-P"),
    ],
)
def test_a_config_reads_the_same_however_it_was_saved(tmp_path, text):
    config = read_config(saved(tmp_path, text))
    (rules,) = config.table_rules()
    assert (rules.num_players, rules.passes, config.steps) == (6, ((2, 1), (1, -1)), 2_000_000)
    assert config.opponents == ('C:\\runs\\"best"',)
    assert read_config(saved(tmp_path, config.to_toml())) == config


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("stepz = 3", "no setting 'stepz': choose from game, "),
        ("bet_cap = 20", r"put it under \[rules\]"),
        ("num_players = 6\n[rules]\nnum-players = 7", "give it once"),
        ("steps = " + "9" * 5000, "a number or a key of more than"),
        ("steps = -3", "steps should be greater than or equal to 1, not -3"),
        ("steps = true", "steps .*not True"),
        ("entropy = nan", "entropy should be a finite number"),
        ("game = 'holdem'", "game must be one of 'passing'.*not 'holdem'"),
        ("num_players = [6, 9]", "from 2 to 7, not 9"),
        ("[rules]\nblind = 2", "no option 'blind'"),
        ("opponent_share = 0.8\npast_share = 0.3", "add up to more than 1"),
        ("format_version = 4", "format version 4"),
        ("method = 'ppo'\nno_fold_steps = 5", "no_fold_steps is a setting of policy_iteration"),
        ("temperature = 0.5\nclip = 0.1", "clip is a setting of ppo"),
        ("method = 'policy_iteration'\nclip = 0.2", "clip is a setting of ppo"),
        ("method = 'dqn'", "method must be one of"),
        ("steps = 5\nminutes = 1", "not both"),
        ("rules = 3", "rules must be a table"),
        ("tables = 2\nprocesses = 5", "too small for processes=5"),
        ("steps = 1\nSteps = 2", "steps is given twice"),
        ("a." * 1500 + "a = 1", "dots in its keys|dotted key"),
        ("steps = ", "not TOML.*line 1|not TOML.*end of document"),
        ("steps = 3".encode("utf-16"), "not UTF-8"),
        ("#" * (100_001), "the limit is 100,000 bytes"),
    ],
    ids=range(24),
)
def test_a_bad_config_is_refused_with_its_name_and_fault(tmp_path, contents, message):
    with pytest.raises(SevensError, match=f"run.toml.*({message})"):
        read_config(saved(tmp_path, contents))


@pytest.mark.parametrize("method", ["ppo", "policy_iteration"])
def test_only_the_settings_that_act_are_stored(tmp_path, method):
    config = TrainConfig(method=method, minutes=2)
    stored = config.model_dump()
    assert ("clip" in stored, "temperature" in stored) == (method == "ppo", method != "ppo")
    assert "steps" not in stored
    assert TrainConfig(**stored) == read_config(saved(tmp_path, config.to_toml())) == config


def test_a_config_made_in_python_is_checked_too():
    with pytest.raises(ValueError, match="no option 'passes'"):
        TrainConfig(game="spit", rules={"passes": []})


@pytest.mark.slow
def test_the_command_refuses_a_config_before_it_loads_pytorch(tmp_path):
    path = saved(tmp_path, "a." * 1500 + "a = 1")
    command = [sys.executable, "-X", "importtime", "-m", "sevens_cli", "train", "--config", path]
    errors = subprocess.run(command, capture_output=True, text=True).stderr
    assert "run.toml has" in errors
    assert " torch\n" not in errors
