"""The one-against-a-field matrix, from Python and from the command line."""

import io
import itertools
import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.image import imread

from sevens_agents import load_policy
from sevens_cli.main import main
from sevens_env import Action, SevensError, game_rules
from sevens_training import evaluate_policy
from sevens_training.evaluation import scores as evaluation
from sevens_training.evaluation.pictures import heat_map_png
from sevens_training.evaluation.tournament import Tournament, play_tournament, with_kept_policies

NAMES = ("random", "caller", "reader")
QUICK = ["--game", "stud", "--hands", "70"]


@pytest.fixture
def sevens(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setenv("COLUMNS", "200")

    def run(*words):
        main(["tournament", *words])
        return capsys.readouterr().out

    return run


def uniform_tournament(names, mean):
    played = play_tournament(NAMES[:2], game="stud", hands=14)
    result = replace(played.results[NAMES[:2]], tokens_per_hand=mean, ci95=(mean - 1, mean + 1))
    results = dict.fromkeys(itertools.permutations(names, 2), result)
    return Tournament(played.rules, names, results, {names[0]: played.ratings[NAMES[0]]})


def test_each_cell_is_the_evaluation_of_its_pairing():
    progress = []
    played = play_tournament(NAMES, game="stud", hands=70, seed=3, on_progress=progress.append)
    assert played.results == {
        (lone, field): evaluate_policy(lone, field, game="stud", hands=70, seed=3)
        for lone, field in itertools.permutations(NAMES, 2)
    }
    assert progress == pytest.approx([done / 6 for done in range(1, 7)])


HEADS_UP = game_rules("stud8", num_players=2)


class Slips:
    """`reader`, except that it gives up so often when it faces a bet."""

    def __init__(self, share):
        self.share, self.reader = share, load_policy("reader", HEADS_UP)

    def act(self, observation, mask, rng):
        gives_up = mask[:, Action.FOLD] & (rng.random(len(mask)) < self.share)
        return np.where(gives_up, Action.FOLD, self.reader.act(observation, mask, rng))


def test_ratings_recover_the_order_of_policies_of_known_strength(monkeypatch):
    for percent in (0, 20, 50, 100):
        monkeypatch.setitem(globals(), f"slips_{percent}", Slips(percent / 100))
    names = [f"{__name__}:slips_{percent}" for percent in (50, 0, 100, 20)]
    played = play_tournament(names, game=HEADS_UP, hands=4000)
    assert [name.split("_")[-1] for name in played.ratings] == ["0", "20", "50", "100"]
    for better, worse in itertools.pairwise(played.ratings.values()):
        assert better.low > worse.high
    signs = [[(name == a) - (name == b) for name in names] for a, b in played.results]
    fitted = np.linalg.lstsq(
        signs, [r.tokens_per_hand for r in played.results.values()], rcond=None
    )[0]
    assert [played.ratings[name].value for name in names] == pytest.approx(fitted)


def test_a_run_can_stand_for_all_its_kept_policies(empty_folder):
    kept = [f"run/policies/{steps:012d}.safetensors" for steps in (900, 1000)]
    (empty_folder / "run/policies").mkdir(parents=True)
    (empty_folder / "reader").mkdir()
    for name in (*kept, "run/policy.safetensors"):
        (empty_folder / name).touch()
    assert with_kept_policies(["reader", "run"], of_runs=False) == ["reader", "run"]
    assert with_kept_policies(["reader", "run"], of_runs=True) == ["reader", *kept, "run"]
    assert with_kept_policies(["run/policies"], of_runs=False) == kept
    with pytest.raises(SevensError, match="has no kept policies"):
        with_kept_policies(["./reader"], of_runs=True)


def test_the_table_and_the_json_agree(sevens):
    flags = [*QUICK, "--num-players", "5", "--rules", "ante=2"]
    printed = json.loads(sevens(*NAMES, *flags, "--json"))
    assert (printed["rules"]["ante"], printed["rules"]["num_players"]) == (2, 5)
    means = {
        (cell["policy"], cell["against"]): f"{cell['tokens_per_hand']:+.2f}"
        for cell in printed["results"]
    }
    rows = [line.split() for line in sevens(*NAMES, *flags).splitlines()]
    for each in printed["ratings"]:
        low, high = (f"{end:+.2f}" for end in each["ci95"])
        assert [each["policy"], f"{each['rating']:+.2f}", low, "to", high] in rows
    for number, lone in enumerate(NAMES, 1):
        assert [str(number), lone, *(means.get((lone, name), "-") for name in NAMES)] in rows


@pytest.mark.parametrize("mean", [1.5, -123456.0])
def test_a_large_table_fits_80_columns_and_keeps_names_as_text(sevens, monkeypatch, mean):
    names = ("[bold]a[/bold]", *(f"runs/{'long' * 9}/{number}" for number in range(11)))
    played = uniform_tournament(names, mean)
    monkeypatch.setattr("sevens_cli.commands.tournament.play_tournament", lambda *_, **__: played)
    printed = sevens(*names)
    assert max(map(len, printed.splitlines())) <= 80
    assert printed.count(f"{mean:+.2f}") == printed.count("±1.00") == 12 * 11
    assert names[0] in printed


def test_the_heat_map_is_written(sevens, tmp_path):
    sevens(*NAMES[:2], *QUICK, "--heat-map", "map.png")
    assert imread(tmp_path / "map.png").shape[2] == 4


def test_the_heat_map_is_red_for_losses_and_takes_names_that_are_bad_mathtext():
    png = heat_map_png(uniform_tournament((r"$\nonsense{$", "a_$b^$"), -2.0))
    red, _, blue, _ = imread(io.BytesIO(png)).mean(axis=(0, 1))
    assert red > blue + 0.02


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("random", "2 to 100 policies, not 1"),
        (" ".join(map(str, range(101))), "2 to 100 policies, not 101"),
        ("random caller random", "'random' is entered twice"),
        ("random caller nobody", "no policy 'nobody'"),
        ("random caller --hands 0", "hands must be"),
        ("random caller --seed -1", "seed must be"),
        ("random caller --num-players 9", "num_players"),
        ("random caller --heat-map map.jpg", "a .png file, not 'map.jpg'"),
        ("random caller --heat-map absent/map.png", "a folder that can be written"),
    ],
)
def test_bad_input_is_refused_before_any_play(sevens, monkeypatch, words, message):
    monkeypatch.setattr(evaluation, "Tables", lambda *_: pytest.fail("hands were played"))
    with pytest.raises(SystemExit, match=message):
        sevens(*words.split())


def test_one_name_is_not_a_list_of_letters():
    with pytest.raises(SevensError, match="not 1"):
        play_tournament("reader")
