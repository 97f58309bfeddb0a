"""`sevens play`, through a real terminal and through scripted input."""

import errno
import os
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from sevens_cli.main import main
from sevens_env import GAMES
from sevens_env.histories import read_hands, replay
from sevens_env.histories.hand_log import DATA_FOLDER

ESCAPES = re.compile(r"\x1b\[[\d;?]*\w|\r")
LETTERS = str.maketrans("♣♦♥♠", "cdhs")
CARD = re.compile("[2-9TJQKA][♣♦♥♠]")
PLAY = ["play", "--seed", "3", "--against"]


def passive_answer(screen):
    question = re.findall(r"^(?:Type \d|You may|Press Enter).*", screen, re.MULTILINE)[-1]
    if question.startswith("Type"):
        row = re.findall(r"^. you .*", screen, re.MULTILINE)[-1]
        return " ".join(CARD.findall(row)[: int(question.split()[1])])
    return "" if "Enter" in question else re.search("check|call|bring|high|bet", question)[0]


@pytest.fixture
def play(monkeypatch, capsys, empty_folder):
    """Play with these first answers, and then passively. Gives all that was printed."""

    def run(*flags, answers=(), against="caller"):
        screen, script = [], iter(answers)

        def answer(_):
            screen.append(capsys.readouterr().out)
            return next(script, None) or passive_answer("".join(screen))

        monkeypatch.setenv("COLUMNS", "80")
        monkeypatch.setattr("builtins.input", answer)
        main([*PLAY, against, *flags])
        return "".join(screen) + capsys.readouterr().out

    return run


@pytest.mark.parametrize("game", [*GAMES, "passing --rules hand_size=4 reveal_rounds=2"])
def test_a_player_sees_only_what_the_seat_knows_and_the_hands_are_saved(play, game):
    screen = play("--game", *game.split(), "--hands", "2", "--save", "h.jsonl", against="random")
    hands = read_hands("h.jsonl")
    assert hands[1].dealer == (hands[0].dealer + 1) % hands[0].rules.num_players
    assert f"You net {sum(hand.payoffs[0] for hand in hands):+} from 2 finished" in screen
    for hand, told in zip(hands, re.split(r"Hand \d of 2", screen)[1:], strict=True):
        views = [frame.view for frame in replay(hand, 0)]
        known = {card for view in views for seat in view.seats for card in seat.cards}
        printed = CARD.findall(re.sub(r"\bas\s+..", "", told))
        assert {card.translate(LETTERS) for card in printed} == known - {None} | (
            {hand.shared} - {None}
        )


def test_typos_ask_again_and_change_nothing(play):
    typos = ["zz", "3h 3h", "3h As", "3h 4c 4h 6d", "[/red]\x1b[2J", ",", "fold"]
    screen = play("--hands", "1", "--save", "a.jsonl", answers=[*typos, "help", "3H4c", "[4♥]"])
    assert screen.count("Try again") == len(typos)
    assert "\x1b" not in screen
    play("--hands", "1", "--save", "b.jsonl")
    assert read_hands("a.jsonl") == read_hands("b.jsonl")


def test_seven_cards_may_be_typed_for_the_ordering(play):
    flags = "--rules", "passes=()", "--hands", "1"
    screen = play(*flags, answers=["9h,8d 7s 6d 4h 4c 3h"])
    assert "will turn 9♥* 8♦* 7♠* 6♦ 4♥ 4♣ and keep 3♥ hidden" in screen


@pytest.mark.parametrize("path", ["old.jsonl", "nowhere/h.jsonl", "h.txt"])
def test_a_bad_path_is_refused_before_play(play, path, empty_folder, capsys):
    (empty_folder / "old.jsonl").write_text("mine")
    with pytest.raises(SystemExit, match=path):
        play("--save", path, answers=["quit"])
    assert not capsys.readouterr().out
    assert [file.read_text() for file in empty_folder.iterdir()] == ["mine"]


def test_leaving_at_once_leaves_no_file(play, empty_folder):
    assert "Nothing was saved" in play("--save", "h.jsonl", answers=["quit"])
    assert not list(empty_folder.iterdir())


def test_hands_are_saved_by_default_with_who_played(play):
    last_line = play("--game", "mini", "--hands", "2").splitlines()[-1]
    hands = read_hands(last_line.removeprefix("Saved 2 finished hands to "))
    assert [hand.policies for hand in hands] == [("", "caller")] * 2


def test_small_hands_have_hints_and_no_composites(play):
    screen = play("--game", "mini", "--hands", "1", "--hints", "random", answers=["hint"])
    assert len(re.findall(r"\d+% .[♣♦♥♠]", screen)) == 3
    assert "Type 1 card to turn up." in screen
    assert "composite" not in screen


def test_a_file_is_replaced_when_that_is_asked(play, empty_folder):
    (empty_folder / "old.jsonl").write_text("mine")
    play("--game", "mini", "--hands", "1", "--save", "old.jsonl", "--overwrite")
    assert len(read_hands("old.jsonl")) == 1


def test_a_full_disk_stops_play_and_the_count_is_true(play, monkeypatch, capsys):
    def fill_up(descriptor):
        if len(Path("h.jsonl").read_bytes().splitlines()) > 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(SystemExit, match="No space left"):
        play("--game", "mini", "--save", "h.jsonl")
    assert "Saved 2 of 3 finished hands to h.jsonl" in capsys.readouterr().out
    assert len(read_hands("h.jsonl")) == 2


def test_hints(play, empty_folder):
    from tests.agents.neural.test_policy_files import untrained

    untrained("passing").save(empty_folder / "tiny.safetensors")
    flags = "--hints", "tiny.safetensors", "--rules", "passes=()"
    screen = play(*flags, answers=["hint", "quit"])
    chances = [int(number) for number in re.findall(r"(\d+)% .[♣♦♥♠]", screen)]
    assert len(chances) == 7
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) == pytest.approx(100, abs=4)
    whole_pass = r"\d+%( .[♣♦♥♠]\*?){3}\s*\n"
    assert len(re.findall(whole_pass, play("--hints", "random", answers=["hint", "quit"]))) == 7
    assert "No hint: there is no policy" in play("--hints", "absent", answers=["hint", "quit"])


@pytest.mark.parametrize(
    ("leaving", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGHUP", 130), ("ctrl-d", 0)]
)
@pytest.mark.slow
def test_leaving_a_real_terminal_keeps_the_finished_hands(tmp_path, leaving, status):
    ours, theirs = pytest.importorskip("pty").openpty()
    environment = os.environ | {"COLUMNS": "80", "TERM": "xterm", "PYTHONUTF8": "1"}
    environment[DATA_FOLDER] = str(tmp_path)
    environment.pop("NO_COLOR", None)
    command = [sys.executable, "-m", "sevens_cli", *PLAY, "caller"]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    raw = bytearray()

    def read_until(ending):
        start = len(raw)
        while not re.search(ending, raw[start:]):
            assert select.select([ours], [], [], 120)[0], raw.decode()
            raw.extend(os.read(ours, 65536))
        return ESCAPES.sub("", raw.decode())

    try:
        while "Hand 2" not in (screen := read_until(rb"> $")):
            os.write(ours, f"{passive_answer(screen)}\n".encode())
        if leaving != "ctrl-d":
            # Python's `input` misses a signal that comes between its prompt and its read.
            while psutil.Process(process.pid).status() != psutil.STATUS_SLEEPING:
                time.sleep(0.01)
            process.send_signal(signal.Signals[leaving])
        else:
            os.write(ours, b"\x04")
        screen = read_until(rb"Saved 1 finished hand.*\n")
        assert process.wait(60) == status
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert "\x1b[1;31m3♥".encode() in raw
    assert "The pot is 35" in screen
    (path,) = (tmp_path / "hands").iterdir()
    assert max(len(line) for line in screen.splitlines() if str(path) not in line) <= 80
    assert screen.count(str(path)) == 2
    assert len(read_hands(path)) == 1


def test_an_ordering_so_far_is_shown_in_the_order_chosen(play):
    assert "picked 9♥* 3♥" in play("--rules", "passes=()", answers=["9h 3h", "quit"])
