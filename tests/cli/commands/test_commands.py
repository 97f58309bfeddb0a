"""The `sevens` command, as people type it."""

import json
import sys

import pytest
import torch

from sevens_cli.main import COMMANDS, main
from sevens_env import GAMES
from sevens_training.learning.config_files import read_config


@pytest.fixture
def sevens(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    threads = torch.get_num_threads()

    def run(line):
        main(line.split())
        return capsys.readouterr().out

    yield run
    torch.set_num_threads(threads)


@pytest.mark.parametrize("cards", ["As 2h 3d 7c 8h Qs Kc", "AS,2H, 3♦ 7♣,8h qs K♣"])
def test_hand_explains_both_sides(sevens, cards):
    output = sevens(f"hand {cards}")
    assert "High: straight, A-K-Q-J-T" in output
    assert "Low: no pair, 6-4-3-2-A" in output
    assert "wild 7c" in output


def test_hand_shows_composites_and_follows_the_game(sevens):
    assert "composite 5d + Kc" in sevens("hand Kc 5d 2h 10s Ad 3d 4c")
    assert "composite" not in sevens("hand Kc 5d 2h 10s Ad 3d 4c --rules composites=false")
    assert "Low: none qualifies" in sevens("hand 4c 5d 6h 7s 8c Kd Ks Qh --game spit")
    assert "Low" not in sevens("hand 5c 2d 2h Ks Kd 9c Jh --game makes_it")


def test_evaluate_prints_json_for_programs_and_a_table_for_people(sevens):
    line = "evaluate --policy reader --against random --hands 100 --num-players 6 --rules ante=10"
    result = json.loads(sevens(f"{line} --json"))
    assert (result["hands"], result["rules"]["ante"]) == (102, 10)
    assert result["ci95"][0] < result["tokens_per_hand"] < result["ci95"][1]
    assert f"{result['tokens_per_hand']:+.2f}" in sevens(line)


def test_evaluate_finds_a_module_in_the_working_folder(sevens, tmp_path):
    (tmp_path / "my_bot.py").write_text(
        "class Bot:\n    def act(self, observation, mask, rng):\n        return mask.argmax(1)\n"
    )
    result = json.loads(sevens(line := "evaluate --policy my_bot:Bot --hands 70 --json"))
    assert (result["raise_rate"], result["deals"]) == (0, 70)
    assert json.loads(sevens(f"{line} --duplicate"))["deals"] == 10


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_train_reports_on_each_archetype_and_leaves_a_policy(sevens, game):
    flags = "--steps 1 --tables 8 --width 8 --processes 1 --eval-hands 14 --run-dir [red]"
    output = sevens(f"train --game {game} {flags}")
    assert all(name in output for name in ("low_builder", "reader", "archetypes", "[red]"))
    assert "[red]: " in sevens(f"evaluate --game {game} --policy [red] --hands 14")


def test_flags_override_a_config_file(sevens, tmp_path):
    (tmp_path / "my.toml").write_text("minutes = 9\ntables = 4\nwidth = 8\n[rules]\nante = 2\n")
    sevens("train --config my.toml --width 4 --rules wild_ranks=2 --steps 1 --eval-hands 0")
    config = read_config(tmp_path / "runs/passing-1/config.toml")
    assert (config.tables, config.width, config.rules) == (4, 4, {"ante": 2, "wild_ranks": "2"})
    assert (config.steps, config.minutes) == (1, None)


def test_a_path_may_start_at_home(sevens, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    sevens("train --steps 1 --tables 4 --width 4 --eval-hands 0 --run-dir=~/run")
    assert (tmp_path / "home/run/policy.safetensors").exists()


def test_exploit_reports_its_budget_curve_and_winnings(sevens):
    line = "exploit champion --game spit --steps 1 --hands 60 --from-weights --processes 1"
    found = json.loads(sevens(f"{line} --json"))
    assert found["curve"][-1]["steps"] == found["budget"]["steps"] > 0
    assert f"wins {found['tokens_per_hand']:+.2f} tokens" in sevens(line)


def test_exploit_resumes_with_the_policy_and_the_settings_of_its_run(sevens):
    line = "exploit caller --game spit --steps 1 --seed 3 --processes 1 --run-dir run"
    first = sevens(f"{line} --hands 60 --json")
    assert sevens("exploit --resume run --hands 60 --json") == first


def test_no_duplicate_deals_every_hand_afresh(sevens):
    flags = "--game spit --hands 12 --json"
    assert json.loads(sevens(f"evaluate --policy reader {flags}"))["deals"] == 2
    assert json.loads(sevens(f"evaluate --policy reader {flags} --no-duplicate"))["deals"] == 12
    pairings = json.loads(sevens(f"tournament reader caller {flags} --no-duplicate"))["results"]
    assert [pairing["deals"] for pairing in pairings] == [12, 12]


def test_a_score_is_of_single_hands_and_says_so(sevens):
    line = "evaluate --policy reader --game spit --hands 12 --json"
    assert sevens(f"{line} --rules hands=5") == sevens(line)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("deal", "no command 'deal': choose from train"),
        ("hand As As 3d 7c 8h Qs Kc", "As is given twice"),
        ("hand As 1h 3d 7c 8h Qs Kc", "'1h' is not a card"),
        ("hand As Kd", "5 to 7 cards, not 2"),
        ("evaluate --policy raeder", "no policy 'raeder'"),
        ("evaluate --policy reader --game holdem", "one of 'passing'.*not 'holdem'"),
        ("evaluate --policy reader --hands 0", "hands must be a whole number.*not 0"),
        ("evaluate --policy reader --rules ante", "NAME=VALUE"),
        ("evaluate --policy reader --rules blind=1", "no option 'blind'"),
        ("evaluate --policy reader --workers -1", "workers must be"),
        ("evaluate --policy reader --ray-address local", "no cluster's address"),
        ("evaluate --policy .", "policy.safetensors"),
        ("train --opponent-share 2", "opponent_share should be less than or equal to 1, not 2"),
        ("train --num-players 8", "from 2 to 7, not 8"),
        ("train --config missing.toml", "No such file.*missing.toml"),
        ("train --tables 1000000000", "GB of memory"),
        ("train --resume old --game passing", "give no others"),
        ("train --steps 5 --minutes 1", "not both"),
        ("exploit reader --steps 5 --minutes 1", "not both"),
        ("evaluate --policy reader --rules ante=1 --rules=bet=5", "--rules is given twice"),
        ("evaluate --policy reader --rules passes={[3,1]}", "passes must be a list"),
        ("evaluate --policy reader --rules passes={(3,1),(2,2)}", "passes must be a list"),
        ("evaluate --policy reader --rules bet=30", "not 25, which it is unless you set bet_cap"),
        ("evaluate --policy ~runs/passing-1", "no policy '~runs/passing-1'"),
        ("evaluate --policy model.zip", "as module:attribute"),
        ("evaluate --policy reader --num-players 6 --rules num_players=7", "given twice"),
        ("play --num-players 6 --rules num-players=6", "given twice"),
        ("train --num-players 6 --rules num_players=7", "given both"),
        ("train --rules wild-ranks=2 wild_ranks=3", "wild_ranks is given twice"),
        ("train --hidden-critic --no-hidden-critic", "--hidden-critic is given twice"),
        ("train --method ppo --temperature 0.1", "a setting of policy_iteration"),
        ("evaluate --policy reader --duplicate --no-duplicate", "given twice"),
        ("compare reader archetypes", "is a field"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(sevens, tmp_path, line, message):
    with pytest.raises(SystemExit, match=message):
        sevens(line)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(sevens, capsys, command):
    assert command in sevens("--help")
    with pytest.raises(SystemExit, match=r"^0$"):
        sevens(f"{command} --help")
    printed = capsys.readouterr().out
    assert f"sevens {command}" in printed
    assert "--import MODULE" in printed
