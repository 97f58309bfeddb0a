"""Sevens installed as a user would: outside the checkout, in a project with its own `agents/`."""

import json
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.integration.processes import run, served

ROOT = Path(__file__).parents[2]
PACKAGES = ["sevens_env", "sevens_agents", "sevens_training", "sevens_cli"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A new repository of the working tree, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("repository")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        run(["git", *command], cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run([sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", folder, repository])
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_holds_the_four_packages_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == set(PACKAGES)
    assert "sevens_env/py.typed" in names
    assert "sevens_agents/champions/passing.safetensors" in names


def install(requirement, folder):
    """A new virtual environment with Sevens in it. It borrows the dependencies of this one."""
    venv.create(folder, clear=True, symlinks=True)
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    # Unlike a site folder, a folder on the path has no say: the editable install stays out.
    Path(paths["purelib"], "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    scripts = Path(paths["scripts"])
    run([scripts / "python", "-m", "pip", "install", *OFFLINE, "--ignore-installed", requirement])
    return scripts


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.exhaustive)])
def test_train_and_evaluate_run_in_a_project_with_its_own_agents_and_training(
    source, wheel, repository, home, tmp_path
):
    requirement = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    scripts, project = install(requirement, home / "venv"), tmp_path / "project"
    for name in ("agents", "training", "cli"):
        (project / name).mkdir(parents=True)
        (project / name / "__init__.py").write_text("raise SystemExit('not for Sevens to import')")
    in_project = {"cwd": project, "PYTHONPATH": project}

    script = f"for name in {PACKAGES}: print(__import__(name).__file__)"
    files, _ = run([scripts / "python", "-c", script], **in_project)
    assert [Path(file).is_relative_to(home) for file in files.splitlines()] == [True] * 4

    train = "train --game stud8 --steps 5000 --run-dir run --eval-hands 200"
    run([scripts / "sevens", *train.split()], **in_project)
    evaluate = "evaluate --game stud8 --policy run --against archetypes --hands 200 --json"
    result = json.loads(run([scripts / "sevens", *evaluate.split()], **in_project)[0])
    low, high = result["ci95"]
    assert low < result["tokens_per_hand"] < high

    (project / "mine.py").write_text("class Bot:\n    act = lambda _, o, mask, r: mask.argmax(1)")
    own = "evaluate --game stud8 --policy mine:Bot --against champion --hands 70 --json"
    printed, _ = run([scripts / "sevens", *own.split()], **in_project | {"PYTHONPATH": None})
    assert json.loads(printed)["raise_rate"] == 0

    if source == "wheel":
        with served([scripts / "sevens"], "--game", "stud8", **in_project) as address:
            check_the_table(address)


def check_the_table(address):
    def ask(path, **body):
        data = json.dumps(body).encode() if body else None
        with build_opener(ProxyHandler({})).open(address + path, data) as reply:
            return reply.read()

    static = ROOT / "cli/sevens_cli/web/static"
    assert ask("") == (static / "index.html").read_bytes()
    for file in static.rglob("*.*"):
        assert ask(f"static/{file.relative_to(static).as_posix()}") == file.read_bytes()
    turn = json.loads(ask("api/table"))["turn"]
    seated = ask("api/sit", turn=turn, game="stud8", opponents=["low_builder", "five_chaser"])
    assert json.loads(seated)["table"]["hand"] == 1
