"""Kept policies, scores during a run, and the picture of them."""

import json

import numpy as np
import pytest
import torch

from sevens_agents import load_policy
from sevens_cli.main import main
from sevens_env import SevensError
from sevens_training import evaluate_policy, metrics_log
from sevens_training.run_folder import RunFolder
from sevens_training.training import TrainConfig, resume, train
from sevens_training.training.curves import draw_curves
from sevens_training.training.runs import CURVE_SEED
from tests.training.training.test_runs import at_update, interrupt, learned

CONFIG = TrainConfig(method="ppo", game="stud", steps=3000, tables=32, width=8)


def test_keeping_and_scoring_change_nothing_and_go_on_after_a_resume(tmp_path):
    watched = CONFIG.model_copy(update={"keep_every": 1000, "eval_every": 1000, "curve_hands": 70})
    plain = train(CONFIG, tmp_path / "plain").folder
    folder = RunFolder(train(watched, tmp_path / "run", on_update=at_update(2, interrupt)).folder)
    resume(folder.path)
    assert learned(folder.path)[:2] == learned(plain)[:2]

    steps = [figures["steps"] for figures in folder.metrics()]
    due = [min(each for each in steps if each >= mark) for mark in (1000, 2000, 3000)]
    scored = [figures for figures in folder.metrics() if "eval/tokens_per_hand" in figures]
    kept = sorted(folder.kept_policies.iterdir())
    assert [int(path.stem) for path in kept] == [figures["steps"] for figures in scored] == due
    for path, figures in zip(kept, scored, strict=True):
        result = evaluate_policy(path, game="stud", hands=70, seed=CURVE_SEED)
        assert figures["eval/tokens_per_hand"] == result.tokens_per_hand
    first, last, final = (load_policy(each, "stud").network for each in (*kept[::2], plain))
    assert torch.equal(last.head.weight, final.head.weight)
    assert not torch.equal(first.head.weight, final.head.weight)


def logged_run(path, tokens, figure="play/tokens_against_others", **settings):
    """A run folder with one update for each million decisions, of two seconds each."""
    folder = RunFolder.create(path, TrainConfig(**settings))
    lines = (
        json.dumps({"steps": update * 10**6, "time/seconds": 2.0 * update, figure: value})
        for update, value in enumerate(tokens, start=1)
    )
    folder.metrics_file.write_text("\n".join(lines) + '\n{"steps": 9')
    return path


def test_seeds_share_a_band_and_other_settings_get_their_own_line(empty_folder):
    runs = [
        logged_run("a", [0, 2, 4], seed=1),
        logged_run("b", [2, 6], seed=2),
        logged_run("wide", [1, 1, 1], width=7),
    ]
    figure = draw_curves([*runs, "./a"])
    by_decisions, by_time, below = figure.axes
    assert by_decisions.lines[0].get_xydata().tolist() == [[1, 1], [2, 4]]
    assert by_time.lines[1].get_xydata().tolist() == [[2, 1], [4, 1], [6, 1]]
    corners = np.unique(by_decisions.collections[0].get_paths()[0].vertices, axis=0)
    assert corners.tolist() == [[1, 0], [1, 2], [2, 2], [2, 6]]
    labels = [text.get_text() for text in below.get_legend().get_texts()]
    assert labels == ["a, b (mean and range of 2)", "wide"]


def test_the_log_of_any_learner_is_drawn(empty_folder):
    for name in ("mine", "other"):
        with metrics_log(name) as log:
            for steps in np.array([1, 2]) * 10**6:
                log({"steps": steps, "eval/tokens_per_hand": torch.tensor(steps / 5e5)})
    (empty_folder / "other/config.toml").write_text("my_own_setting = 1")
    by_decisions, by_time, _ = draw_curves(["mine", "other"]).axes
    assert [line.get_xydata().tolist() for line in by_decisions.lines[:2]] == [[[1, 2], [2, 4]]] * 2
    assert 0 < by_time.lines[0].get_xdata()[0] < by_time.lines[0].get_xdata()[1]


def test_a_runs_name_stays_text(empty_folder):
    name = r"_$\frac{$ <b>"
    main(["plot", logged_run(name, [1, 2], "eval/tokens_per_hand"), "--out", "curves.SVG"])
    picture = (empty_folder / "curves.SVG").read_text()
    assert r"_$\frac{$ &lt;b&gt;" in picture
    assert "alone among the archetypes" in picture


def test_what_cannot_be_drawn_is_named(empty_folder):
    with pytest.raises(SevensError, match=r"alone has no winnings.*--eval-every"):
        draw_curves([logged_run("alone", [1], "ppo/kl")])
    with pytest.raises(SevensError, match="nowhere is not a run folder"):
        draw_curves(["nowhere"])
    with pytest.raises(SystemExit, match="--out must name a"):
        main(["plot", "alone", "--out", "alone/config.toml"])
