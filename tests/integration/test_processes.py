"""The environments in other processes: spawned workers, a cold cache, a read-only install."""

import multiprocessing
import os
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import gymnasium
import pytest

import sevens_env
from tests.env.play import play_on, play_on_batch, play_on_parallel
from tests.integration.processes import finish, start

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's permissions")

NOTICE = "Compiling Sevens"
PLAY_A_HAND = """
import pathlib, sevens_env
package = pathlib.Path(sevens_env.__file__).parent
assert package.parent == pathlib.Path.cwd()
try:
    (package / "probe").touch()
    raise SystemExit("the install is writable, so this test shows nothing")
except PermissionError:
    pass
batch = sevens_env.BatchEnv("stud8", 1, seed=1)
step = batch.reset()
while not step.done[0]:
    step = batch.step(step.action_mask.argmax(axis=1))
print(step.rewards.tolist())
"""


def play_on_alone(env, seed):
    env.action_space.seed(seed)
    steps = [env.step(env.action_space.sample(env.action_masks().astype("int8")))]
    while not steps[-1][2]:
        steps.append(env.step(env.action_space.sample(steps[-1][4]["action_mask"])))
    return [(observation.tolist(), reward) for observation, reward, *_ in steps]


def test_environments_pickled_mid_hand_play_on_in_spawned_workers():
    jobs = []
    for game in sevens_env.GAMES:
        aec = sevens_env.env(game, hands=2)
        aec.reset(seed=1)
        aec.step(aec.last()[0]["action_mask"].argmax())
        parallel = sevens_env.parallel_env(game, hands=2)
        observations, _ = parallel.reset(seed=1)
        batch = sevens_env.BatchEnv(game, 4, seed=1, threads=2)
        step = batch.step(batch.reset().action_mask.argmax(axis=1))
        jobs += [(play_on, aec), (play_on_parallel, parallel, observations)]
        alone = gymnasium.make("sevens_agents:sevens/Passing-v0", game=game, hands=2)
        alone.reset(seed=1)
        jobs += [(play_on_batch, batch, step), (play_on_alone, alone)]
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as workers:
        there = [future.result() for future in [workers.submit(*job, seed=2) for job in jobs]]
    assert there == [play(*arguments, seed=2) for play, *arguments in jobs]


@pytest.fixture(scope="module")
def read_only_install(tmp_path_factory):
    """A folder with a copy of the package. Nothing in it can be written."""
    folder, source = tmp_path_factory.mktemp("site"), Path(sevens_env.__file__).parent
    shutil.copytree(source, folder / "sevens_env", ignore=shutil.ignore_patterns("__pycache__"))
    paths = [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    yield folder
    for path in paths:
        path.chmod(0o755)


def play_a_hand(install, **variables):
    # Root writes anywhere until it gives up the capability to.
    drop = ["setpriv", "--inh-caps=-dac_override", "--bounding-set=-dac_override"]
    command = [*(drop if os.geteuid() == 0 else []), sys.executable, "-c", PLAY_A_HAND]
    return start(command, cwd=install, **variables)


@pytest.fixture(scope="module")
def expected():
    batch = sevens_env.BatchEnv("stud8", 1, seed=1)
    step = batch.reset()
    while not step.done[0]:
        step = batch.step(step.action_mask.argmax(axis=1))
    return f"{step.rewards.tolist()}\n"


@linux_only
def test_processes_that_start_together_on_a_cold_cache_agree_and_leave_it_warm(
    read_only_install, expected, tmp_path
):
    processes = [play_a_hand(read_only_install, NUMBA_CACHE_DIR=tmp_path) for _ in range(3)]
    results = [finish(process) for process in processes]
    assert {out for out, _ in results} == {expected}
    assert max(err.count(NOTICE) for _, err in results) == 1
    assert finish(play_a_hand(read_only_install, NUMBA_CACHE_DIR=tmp_path)) == (expected, "")


@linux_only
def test_a_read_only_install_works_even_with_no_folder_to_cache_in(read_only_install, expected):
    homes = {"HOME": read_only_install, "XDG_CACHE_HOME": None, "NUMBA_CACHE_DIR": None}
    out, err = finish(play_a_hand(read_only_install, **homes))
    assert out == expected
    assert NOTICE in err
