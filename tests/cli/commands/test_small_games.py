"""`solve`, `exploit --exact`, `train --exact`, and the plot of all three."""

import json

import pytest

from sevens_cli.main import main
from sevens_training.training.curves import EXACT, draw_curves, read_curves

FIVE_CARDS = ["--game", "mini", "--rules", "deck=As 2c 7c Kc Kd", "hand_size=2"]


def printed(capsys, *args):
    main(args)
    return capsys.readouterr().out


def test_exploit_gives_the_exact_figure_and_says_when_it_sampled(capsys):
    found = json.loads(printed(capsys, "exploit", "random", "--exact", "--json", *FIVE_CARDS))
    assert found["tokens_per_hand"] == pytest.approx(10.888889, abs=1e-6)
    assert found["samples"] is None
    assert "sampled 32 times" in printed(capsys, "exploit", "reader", "--exact", *FIVE_CARDS)


@pytest.mark.usefixtures("empty_folder")
def test_a_solved_and_a_trained_policy_share_a_plot(capsys):
    solved = json.loads(printed(capsys, "solve", "--json", *FIVE_CARDS))
    again = json.loads(printed(capsys, "exploit", "runs/solved", "--exact", "--json", *FIVE_CARDS))
    assert again["tokens_per_hand"] == pytest.approx(solved["exploitability"], abs=0.002)
    settings = "--steps 3000 --eval-every 1500 --curve-hands 10 --eval-hands 0 --processes 1"
    main(["train", "--method=ppo", "--exact", *settings.split(), "--run-dir", "ppo", *FIVE_CARDS])
    capsys.readouterr()
    measured = json.loads(printed(capsys, "exploit", "ppo", "--exact", "--json", *FIVE_CARDS))
    figure, ((cfr,), (ppo,)) = read_curves(["runs/solved", "ppo"])
    assert figure == EXACT
    assert cfr.tokens[-1] == solved["exploitability"] < 0.01
    assert ppo.tokens[-1] == pytest.approx(measured["tokens_per_hand"])
    assert draw_curves(["runs/solved", "ppo"]).axes[0].get_yscale() == "log"


@pytest.mark.filterwarnings("default:scores are of single hands")
@pytest.mark.parametrize("command", ["solve --iterations 1", "exploit random --exact"])
@pytest.mark.usefixtures("empty_folder")
def test_an_exact_figure_is_not_passed_off_as_that_of_a_longer_match(command, capsys):
    main([*command.split(), "--json", *FIVE_CARDS, "hands=3"])
    out, err = capsys.readouterr()
    assert json.loads(out)["rules"]["hands"] == 1
    assert "not of hands=3" in err


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("exploit reader --game passing --exact", "has about"),
        ("exploit reader --game mini --exact --minutes 1", "trains nothing"),
        ("exploit reader --game mini --exact --device cuda", "trains nothing"),
        ("exploit reader --game mini --exact --threads 4", "trains nothing"),
        ("exploit reader --game mini --samples 5", "goes with --exact"),
        ("solve --game stud8", "has about"),
        ("solve --target 0", "target must be"),
        ("train --exact --eval-every 10 --processes 1", "has about"),
        ("train --game mini --exact", "needs eval_every"),
    ],
)
def test_what_cannot_be_done_is_refused_and_leaves_no_file(args, message, empty_folder):
    with pytest.raises(SystemExit, match=message):
        main(args.split())
    assert not [path for path in empty_folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("folder", ["file", "file/runs/solved"])
def test_a_folder_that_cannot_be_made_is_refused_before_solving(folder, empty_folder, monkeypatch):
    (empty_folder / "file").touch()
    monkeypatch.delattr("sevens_cli.commands.solve.solve")
    with pytest.raises(SystemExit, match="no folder that can be written"):
        main(["solve", "--run-dir", folder])
