"""`sevens compare`, `sevens table` and `--rules-file`."""

import csv
import json
import sys

import pytest
from matplotlib.image import imread

from sevens_cli.main import main
from sevens_training.learning.config_files import read_config

TABLE = ["table", "reader", "caller", "spoiler", "--hands", "3", "--evenings", "4"]
NAMES = ["=SUM(A1)", "[bold]Zoë\xa0B[/bold], $x^$", "a\x1b[2J\nb"]


@pytest.fixture
def sevens(capsys, empty_folder, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setenv("COLUMNS", "120")
    (empty_folder / "house.toml").write_text('game = "spit"\nnum_players = 3\nwild_ranks = "2"\n')

    def run(*words):
        main(words)
        return capsys.readouterr().out

    return run


def test_compare_gives_a_verdict_and_json(sevens):
    line = ["compare", "reader", "random", "--against", "caller", "--hands", "700"]
    result = json.loads(sevens(*line, "--json"))
    assert 0 < result["ci95"][0] < result["difference"] < result["ci95"][1]
    assert f"A - B is {result['difference']:+.2f}" in (printed := sevens(*line))
    assert "reader is better" in printed
    assert "still open" in sevens("compare", "reader", "spoiler", "--hands", "350", "--seed", "1")
    assert "cannot tell how many" in sevens("compare", "reader", "reader", "--hands", "70")


def test_the_table_the_json_the_csv_and_the_picture_agree_and_names_stay_text(sevens, empty_folder):
    files = "--csv", "out.csv", "--picture", "out.png"
    printed = sevens(*TABLE, "--names", *NAMES, *files)
    seats = json.loads(sevens(*TABLE, "--names", *NAMES, "--json"))["seats"]
    with (empty_folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(seat["policy"], seat["name"]) for seat in seats] == list(
        zip(TABLE[1:4], NAMES, strict=True)
    )
    assert [row["name"] for row in rows] == ["'=SUM(A1)", NAMES[1], r"a\x1b[2J\nb"]
    assert NAMES[1] in printed
    assert "\x1b" not in printed
    for seat, row in zip(seats, rows, strict=True):
        assert float(row["tokens_per_hand_high"]) == pytest.approx(seat["ci95"][1], abs=1e-6)
        assert float(row["wins_from_1"]) == pytest.approx(seat["wins_from"][1], abs=1e-6)
        assert f"{seat['tokens_per_hand']:+z.2f}" in printed
    assert imread(empty_folder / "out.png").std() > 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--names a b", "--names is for 2 seats, and 3 policies are seated"),
        ("--num-players 7", "--num-players is for 7 seats"),
        ("--rules num_players=5", "--num-players is for 5 seats"),
        ("--rules passes=[[3,4]]", "from -2 to 2, not 4"),
        ("--csv out.txt", "--csv must name a .csv file"),
        ("--picture absent/out.png", "a folder that can be written"),
        ("--rules-file absent.toml", "absent.toml"),
        ("--rules-file house.toml --game stud", "house.toml: its game is 'spit'"),
    ],
)
def test_bad_flags_are_refused(sevens, flags, message):
    with pytest.raises(SystemExit, match=message):
        sevens(*TABLE, *flags.split())


@pytest.mark.parametrize(
    "line",
    [
        "evaluate --policy reader --hands 3",
        "compare reader caller --hands 3",
        "tournament reader caller --hands 3",
        "table reader caller spoiler --hands 1 --evenings 1",
        "exploit caller --steps 1 --hands 3 --processes 1",
    ],
)
def test_a_command_takes_a_rules_file_and_flags_override_it(sevens, line):
    flags = "--rules-file house.toml --rules wild_ranks=3 --json"
    result = json.loads(sevens(*line.split(), *flags.split()))
    rules = result["rules"]
    assert (result["game"], rules["num_players"], rules["wild_ranks"]) == ("spit", 3, "3")


def test_the_other_commands_take_a_rules_file(sevens, empty_folder, monkeypatch):
    assert "wild 2c" in sevens("hand", "2c Kd Ks Qh 9c 7d 4s 3h", "--rules-file", "house.toml")
    monkeypatch.setattr("builtins.input", lambda _: "quit")
    assert "player_3" not in sevens("play", "--rules-file", "house.toml")
    line = "train --rules-file house.toml --steps 1 --tables 2 --processes 1 --eval-hands 0"
    sevens(*line.split(), "--num-players", "4", "--run-dir", "run")
    config = read_config(empty_folder / "run/config.toml")
    assert (config.game, config.rules, config.num_players) == ("spit", {"wild_ranks": "2"}, (4,))
    with pytest.raises(SystemExit, match="about passing, not spit"):
        sevens("findings", "--rules-file", "house.toml")
