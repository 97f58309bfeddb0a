"""Runs that are lengthened, moved, restarted or someone else's."""

import shutil
import signal
import sys
import time

import pytest
import torch
from numba.core.compiler_lock import global_compiler_lock

from sevens_agents import load_policy
from sevens_cli.main import main
from sevens_env import SevensError
from sevens_training.learning import learner
from sevens_training.learning.imports import require_imported
from sevens_training.learning.matchmaking import Matchmaker
from sevens_training.ppo.learner import PPOLearner
from sevens_training.run_folder import RunFolder
from sevens_training.training import TrainConfig, read_config, resume, train
from sevens_training.workers import JobPool
from tests.training.training.test_runs import MY_OPPONENT, at_update, interrupt, learned

TINY = {"method": "ppo", "game": "mini", "steps": 60, "tables": 8, "width": 4, "depth": 1}
CONFIG, STOP = TrainConfig(**TINY), at_update(1, interrupt)


@pytest.fixture(scope="module")
def whole_run(tmp_path_factory):
    return train(CONFIG, tmp_path_factory.mktemp("whole")).folder


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_finished_policy_is_kept_when_its_run_is_lengthened(whole_run, tmp_path):
    folder = RunFolder(shutil.copytree(whole_run, tmp_path / "run"))
    steps = resume(folder.path).steps
    assert not folder.kept_policies.exists()
    edit(folder.config_file, "steps = 60", "steps = 120")
    resume(folder.path)
    (kept,) = folder.kept_policies.iterdir()
    finished, kept_weights, now = (
        load_policy(each, "mini").network.head.weight for each in (whole_run, kept, folder.path)
    )
    assert int(kept.stem) == steps
    assert torch.equal(finished, kept_weights)
    assert not torch.equal(finished, now)


def test_a_lengthened_run_goes_on_renewing_its_past_selves(monkeypatch):
    monkeypatch.setattr(learner, "PAST_NETWORKS", 2)
    config = TrainConfig(**TINY, past_share=0.25)
    run, pools = PPOLearner(config, Matchmaker(config)), []
    for steps in (60, 200):
        run.config = config.model_copy(update={"steps": steps})
        while run.progress < 1:
            run.update(JobPool())
        pools.append(list(run.past))
    assert [len(pool) for pool in pools] == [2, 2]
    assert pools[1][0] is pools[0][1]
    assert pools[1][1] not in pools[0]


def test_a_run_is_saved_before_an_error_in_on_update_is_raised(whole_run, tmp_path):
    with pytest.raises(ZeroDivisionError):
        train(CONFIG, tmp_path, on_update=at_update(2, lambda: 1 / 0))
    assert len(learned(tmp_path)[2]) == 2
    assert learned(resume(tmp_path).folder) == learned(whole_run)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGHUP")
@pytest.mark.parametrize("before", [signal.SIG_DFL, signal.SIG_IGN], ids=["terminal", "nohup"])
def test_a_hang_up_saves_and_stops_unless_it_is_ignored(tmp_path, before):
    def hang_up_twice():
        assert signal.getsignal(signal.SIGHUP) != signal.SIG_DFL
        interrupt(signal.SIGHUP)
        assert signal.getsignal(signal.SIGHUP) != signal.SIG_DFL
        interrupt(signal.SIGHUP)

    usual = signal.signal(signal.SIGHUP, before)
    try:
        run = train(CONFIG, tmp_path, on_update=at_update(1, hang_up_twice))
    finally:
        assert signal.signal(signal.SIGHUP, usual) == before
    assert (run.finished, run.policy_file.exists()) == (before == signal.SIG_IGN, True)


def test_compiling_is_not_training_time(monkeypatch):
    clock, run = [0.0], PPOLearner(CONFIG, Matchmaker(CONFIG))
    play = run._play

    def compile_and_play(workers):
        with global_compiler_lock:
            clock[0] += 60
        clock[0] += 2
        return play(workers)

    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr("numba.core.event.timer", lambda: clock[0])
    monkeypatch.setattr(run, "_play", compile_and_play)
    assert run.update(JobPool())["time/seconds"] == 2


def test_a_run_resumes_after_its_opponent_has_moved(whole_run, empty_folder, recwarn):
    shutil.copytree(whole_run, "runs/rival")
    config = TrainConfig(**TINY, opponents=["runs/rival", "caller"], start_from="runs/rival")
    expected = learned(train(config, "whole").folder)
    train(config, "runs/mine", on_update=STOP)
    shutil.move("runs", "together")
    apart = shutil.copytree("together/mine", empty_folder / "far/away")
    assert learned(resume("together/mine").folder) == expected

    with pytest.raises(SevensError, match=r"no policy .*runs.rival"):
        resume(apart)
    edit(apart / "config.toml", str(empty_folder / "runs/rival"), str(empty_folder / "whole"))
    with pytest.raises(SevensError, match="opponents was"):
        resume(apart)
    edit(apart / "config.toml", str(empty_folder / "whole"), "together/rival")
    assert learned(resume(apart).folder) == expected
    assert not recwarn


def test_a_stored_name_stays_built_in_beside_a_folder_of_that_name(empty_folder):
    train(TrainConfig(**TINY, opponents="champion"), "champion", on_update=STOP)
    assert resume("champion").finished
    assert RunFolder("champion").config().opponents == ("champion",)


def test_only_a_typed_name_is_imported(empty_folder, capsys):
    def run(command):
        sys.modules.pop("their_rival", None)
        main(f"{command} --threads 1".split())

    (empty_folder / "their_rival.py").write_text(MY_OPPONENT)
    stopped = train(TrainConfig(**TINY, opponents="their_rival:First"), "run", on_update=STOP)
    with pytest.raises(KeyboardInterrupt, match=r"train --resume run --import their_rival$"):
        stopped.require_finished()
    (empty_folder / "first.toml").write_text('start_from = "their_rival.py:First"')
    for flags in ("--resume run", "--config run/config.toml", "--config first.toml"):
        with pytest.raises(SystemExit, match=r"not imported.*--import their_rival$"):
            run(f"train {flags}")
    for config in (read_config("first.toml"), RunFolder("run").config().model_copy()):
        with pytest.raises(SevensError, match="not imported"):
            train(config)
    assert "their_rival" not in sys.modules
    run("train --resume run --import their_rival --eval-hands 0")
    run("train --config run/config.toml --opponents their_rival:First --eval-hands 0")
    assert capsys.readouterr().out.count("Learned from") == 2
    del sys.modules["their_rival"]


@pytest.mark.parametrize(
    "name",
    [
        "os:getcwd",
        "shutil:os.getpid",
        "torch:_no_such_module.x",
        "numpy:show_config",
        "sevens_env:game_rules",
    ],
)
def test_a_file_cannot_call_a_librarys_functions(tmp_path, name):
    (tmp_path / "config.toml").write_text(f'opponents = "{name}"')
    with pytest.raises(SevensError, match="is not a policy, a style or a function that makes one"):
        resume(tmp_path)


def a_maker():
    return "a policy"


def test_a_file_can_name_the_users_own_function():
    require_imported([f"{__name__}:a_maker"])
    with pytest.raises(SevensError, match="is not a policy"):
        require_imported([f"{__name__}:train"])


def test_a_restart_by_torchrun_goes_on_with_its_run(whole_run, empty_folder, monkeypatch):
    variables = {"TORCHELASTIC_RUN_ID": "job", "TORCHELASTIC_MAX_RESTARTS": "3", "WORLD_SIZE": "1"}
    for name, value in (variables | {"RANK": "0", "LOCAL_RANK": "0"}).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SevensError, match="give --run-dir"):
        train(CONFIG)
    train(CONFIG, "run", on_update=STOP)
    updates = []
    run = train(CONFIG, "run", on_update=lambda _, figures: updates.append(figures["update"]))
    assert (updates[0], learned(run.folder)) == (2, learned(whole_run))
    with pytest.raises(SevensError, match="is not empty"):
        train(TrainConfig(**TINY, seed=1), "run")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf_8_is_refused_before_any_work(whole_run, empty_folder):
    with pytest.raises(SevensError, match="not UTF-8"):
        train(CONFIG, "caf\udce9")
    assert not list(empty_folder.iterdir())
    shutil.copytree(whole_run, "caf\udce9")
    for use in (resume, load_policy, lambda name: TrainConfig(opponents=name)):
        with pytest.raises(SevensError, match="not UTF-8"):
            use("caf\udce9")
