"""Every command that writes a file: none replaces one unasked, and a failed write loses none."""

import contextlib
import re
import sys
from pathlib import Path

import pytest

from sevens_cli.commands import findings, serve
from sevens_cli.main import COMMANDS, main
from sevens_env import game_rules
from sevens_env.histories import write_hands
from sevens_training import metrics_log
from tests.agents.advice.test_advice import a_record

resource = pytest.importorskip("resource")

MINI = "--game mini"
TABLE = f"table random caller {MINI} --hands 1 --evenings 2"
FILES = {
    f"{TABLE} --csv": "out.csv",
    f"{TABLE} --picture": "out.png",
    f"tournament random caller {MINI} --hands 2 --heat-map": "out.png",
    "plot run --out": "out.svg",
    "replay hand.jsonl --export": "out.jsonl",
    "replay hand.jsonl --gif": "out.gif",
    f"play {MINI} --against caller --hands 1 --seed 1 --save": "out.jsonl",
    "serve --port 0 --save": "out.jsonl",
    "findings --policy random --out": "out/images/findings-pass.png",
}
"""Each line ends with its flag, and the value is the first part of the file's path."""
RUN_FOLDERS = [
    "adapt --run-dir",
    f"solve {MINI} --run-dir",
    f"train {MINI} --run-dir",
    "exploit caller --run-dir",
]
READ_OR_RESUMED = {"--rules-file", "--config", "--resume"}
THEIRS = b"Somebody's work"


@pytest.fixture(autouse=True)
def _inputs(empty_folder, monkeypatch):
    hand, pictures = a_record(game_rules("mini")), {"images/findings-pass.png": b"." * 99}

    def serve_one_hand(room, *_):
        log.add(hand)
        raise KeyboardInterrupt

    def remembered(lobby, seed, given):
        nonlocal log
        log = given

    log = None
    write_hands("hand.jsonl", [hand])
    with metrics_log("run") as note:
        note({"steps": 1, "play/tokens_against_others": 0})
    answers = iter(["As", "Ah", "2c", "3d", "7c", "8h", "Kc", "Kd", "call", "check", "high"] * 20)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr("builtins.input", lambda _: next(answers))
    monkeypatch.setattr(findings, "page_files", lambda *_: pictures)
    monkeypatch.setattr(serve, "Room", remembered)
    monkeypatch.setattr(serve, "Lobby", lambda *_: None)  # It would load every opponent.
    monkeypatch.setattr(serve, "create_app", serve_one_hand)


@contextlib.contextmanager
def full_disk():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_every_flag_that_takes_a_path_is_listed_here(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    found = set()
    for command in COMMANDS:
        with pytest.raises(SystemExit):
            main([command, "--help"])
        flags = re.findall(r"(--[\w-]+) \S*(?:PATH|FILE|FOLDER)", capsys.readouterr().out)
        found |= {(command, flag) for flag in flags if flag not in READ_OR_RESUMED}
    assert found == {(line.split()[0], line.split()[-1]) for line in (*FILES, *RUN_FOLDERS)}


@pytest.mark.parametrize(("line", "name"), FILES.items())
@pytest.mark.slow
def test_a_file_is_replaced_only_when_asked_and_only_by_a_whole_one(capsys, line, name):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(THEIRS)
    words, before = [*line.split(), path.parts[0]], set(Path().rglob("*"))
    with pytest.raises(SystemExit, match=r"exists.*--overwrite"):
        main(words)
    assert (path.read_bytes(), capsys.readouterr().out) == (THEIRS, "")
    with pytest.raises(SystemExit, match="too large"), full_disk():
        main([*words, "--overwrite"])
    assert (path.read_bytes(), set(Path().rglob("*"))) == (THEIRS, before)
    with contextlib.suppress(SystemExit):  # Only Ctrl-C ends `serve`.
        main([*words, "--overwrite"])
    assert len(path.read_bytes()) > 20


@pytest.mark.parametrize("line", RUN_FOLDERS)
def test_a_run_never_starts_in_a_folder_that_holds_something(line):
    (path := Path("out/policy.safetensors")).parent.mkdir()
    path.write_bytes(THEIRS)
    with pytest.raises(SystemExit, match="not empty"):
        main([*line.split(), "out"])
    assert (path.read_bytes(), list(path.parent.iterdir())) == (THEIRS, [path])
