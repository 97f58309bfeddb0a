import errno
import os
import re
from dataclasses import replace
from pathlib import Path

import pytest

from sevens_cli.main import main
from sevens_env import SevensError, game_rules
from sevens_env.histories import files, read_hands, replay, write_hands
from sevens_env.histories.hand_log import HandLog
from sevens_env.runtime.table import Table

FORMATS = Path(__file__).parents[2] / "formats"
JSONL, PHH = FORMATS / "hands_v1.jsonl", FORMATS / "hand.phh"


@pytest.mark.parametrize("sample", [JSONL, PHH], ids=["jsonl", "phh"])
def test_a_file_as_windows_saves_it_reads_the_same(sample, tmp_path):
    text = f"# Friday's game, with Zoë\n\n{sample.read_text()}  \n\n".replace("\n", "\r\n")
    path = tmp_path / sample.name.upper()
    path.write_bytes(text.encode("utf-8-sig"))
    assert read_hands(path) == read_hands(sample)
    path.write_bytes(text.encode("utf-16"))
    with pytest.raises(SevensError, match=r"save .* as UTF-8"):
        read_hands(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version":1', '"version":9,"seed":1', "line 1: .* format version 9"),
        ('"version":1,', "", "line 1: the field 'version' is missing"),
        ('"version":1', '"version":1,"seed":1', "no such field as 'seed'"),
        ('"game":"passing"', '"game":"holdem"', "game must be one of"),
        ('"options":{', '"options":{"game":1,', "has no option 'game'"),
        ('"hand_number":0', '"hand_number":true', "'hand_number' is True"),
        ('"call"', '"\\u001b[2J"', r"line 1: action \d+: '\\x1b\[2J' is neither a card"),
        ("}\n", "\n", "line 1: each line must be one hand in JSON: EOF .* at column"),
        ("}\n", "}\n[1]\n", "line 2: Input should be an object"),
    ],
)
def test_a_faulty_line_is_named(old, new, message, tmp_path):
    (tmp_path / "bad.jsonl").write_text(JSONL.read_text().replace(old, new, 1))
    with pytest.warns(UserWarning, match=message):
        assert read_hands(tmp_path / "bad.jsonl")[-5:] == read_hands(JSONL)[1:]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("h.jsonl", '"dealer":', '"dealer":-9'),
        ("h.jsonl", '"actions"', "\n#"),
        ("h.phhs", "bring_in = ", "bring_in = 99"),
        ("h.phhs", "variant", "variety"),
        ("h.phhs", "actions = [", "actions = "),
    ],
)
def test_a_faulty_hand_keeps_its_number_and_the_others_open(name, old, new, tmp_path, capsys):
    hands, path = [*read_hands(PHH), *read_hands(JSONL)[4:]], tmp_path / name
    write_hands(path, hands)
    first, rest = path.read_text().split(old, 1)
    path.write_text(first + old + rest.replace(old, new, 1))
    with pytest.warns(UserWarning, match=r"1 of 3 hands:\s+hand 2, at (line 2|heading '2')"):
        assert read_hands(path) == hands[::2]
    assert files.read_hand(path, 3) == hands[2]
    with pytest.raises(SystemExit, match="hand 2 cannot be opened"):
        main(["replay", str(path), "--hand", "2"])
    main(["replay", str(path)])
    out, err = capsys.readouterr()
    assert (re.findall(r"Hand (\d) of 3", out), "hand 2, at" in err) == (["1", "3"], True)


def test_a_file_with_very_many_faults_is_given_up(monkeypatch):
    monkeypatch.setattr(files, "MAX_FAULTS", 5)
    with pytest.raises(SevensError, match="more than 5 hands are faulty, such as line 6"):
        files.opened(files.parse_entries(b"x\n" * 1000, ".jsonl"))


@pytest.mark.parametrize("name", ["h.phh", "h.phhs", "h.jsonl", "h.txt"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("PokerStars Hand #1:  7 Card Stud Limit ($0.04/$0.08 USD)\nTable 'A' 8-max", "utf-8-sig"),
        ("Full Tilt Poker Game #2: Table B - $1/$2 Ante $0.20 - Limit Stud H/L", "utf-16"),
        ("#Game No : 3\n***** Hand History for Game 3 *****", "utf-8"),
        ("A room that nobody knows\nSeat 1: Zoë ($5 in chips)", "cp1252"),
    ],
)
def test_a_rooms_own_history_is_told_to_be_converted(name, text, encoding, tmp_path):
    (tmp_path / name).write_text(text, encoding)
    with pytest.raises(SevensError, match=f"room's own .* begins '{text[:10]}.*convert it to PHH"):
        read_hands(tmp_path / name)


def test_a_faulty_phh_hand_that_quotes_a_room_is_told_its_own_fault():
    text = 'event = "PokerStars Hand #1"\nvariant = "F7S"'
    with pytest.raises(SevensError, match="'antes' is missing"):
        files.opened(files.parse_entries(text.encode(), ".phh"))


def test_names_and_policies_stay_text(tmp_path, capsys):
    names, policies = ("\x1b[2J[red]", 'a"\nb', ""), ("", "caller", "no_such_module:rival")
    hand = replace(read_hands(PHH)[0], names=names, policies=policies)
    for path in (tmp_path / "h.jsonl", tmp_path / "h.phh"):
        write_hands(path, [hand])
        assert read_hands(path) == [hand]
    main(["replay", str(path)])
    assert capsys.readouterr().out.splitlines()[1:4] == [
        r"player_0 is \x1b[2J[red]",
        r'player_1 is a"\nb (caller)',
        "player_2 is no_such_module:rival",
    ]
    for wrong, message in ((("a",), "must list 3 seats"), (("a" * 201,) * 3, "at most 200")):
        with pytest.raises(SevensError, match=message):
            replay(replace(hand, names=wrong))


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("large.phh", files.MAX_FILE_BYTES + 1, "at most 32 MB"),
        ("empty.jsonl", 0, "the file is empty"),
        ("empty.phh", 0, "the file is empty"),
        ("empty.phhs", 0, "the file is empty"),
        ("hands.txt", 1, "ending must be one of '.jsonl', '.phh', '.phhs', not '.txt'"),
    ],
)
def test_a_file_that_is_no_history_is_refused(name, size, message, tmp_path):
    with (tmp_path / name).open("wb") as file:
        file.truncate(size)
    with pytest.raises(SevensError, match=message):
        read_hands(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("key.phh", "a." * 50_000 + "a=1", "dotted key"),
        ("table.phhs", "[" + "a." * 50_000 + "a]", "dotted key"),
        ("nested.phh", "a=" + "{a=" * 30_000, "nested too deeply"),
        ("number.phh", "a=" + "9" * 100_000, "a number or a key of more"),
        ("list.phh", "a=[" + "1," * 1_000_000 + "]", "at most 200 KB"),
        ("tables.phhs", "[[a]]\n" * 1_000_000, "at most 200 KB"),
        ("stack.phh", PHH.read_text().replace("[100,", "[1e308,"), "'starting_stacks.0' is"),
        ("bet.phh", PHH.read_text().replace("cbr 5", "cbr " + "9" * 9999), "an amount is"),
        ("seats.phh", PHH.read_text().replace("[100,", "[" + "9," * 9999), "num_players"),
        ("line.jsonl", '{"version":1,"stacks":[' + '"",' * 1_000_000 + '""]}', "at most 200 KB"),
        ("nested.jsonl", "[" * 100_000, "one hand in JSON"),
        ("number.jsonl", '{"version":' + "9" * 100_000 + "}", "one hand in JSON"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_that_would_be_costly_to_parse_is_refused_briefly(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(SevensError, match=message) as refusal:
        read_hands(tmp_path / name)
    assert len(str(refusal.value)) < 1000  # The path, and two quotes of 200 characters.


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    hands = read_hands(PHH)
    write_hands("~/a.jsonl", hands)
    with HandLog(Path("~/b.jsonl")) as log:
        log.add(hands[0])
    main(["replay", "~/b.jsonl", "--export=~/c.phh"])
    assert read_hands("~/a.jsonl") == read_hands(tmp_path / "c.phh") == hands


def test_nothing_is_written_that_could_not_be_read(tmp_path, monkeypatch):
    (hand,), path = read_hands(PHH), tmp_path / "kept.jsonl"
    path.write_text("kept")
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2000)
    for hands, message in (
        ([hand] * 10, "at most"),
        ([], "one or more"),
        (hand, "a list"),
        ([hand, replace(hand, payoffs=(0, 0, 0))], "hand 2: the payoffs"),
        ([replace(hand, rules=replace(hand.rules, title="Ours"))], "these rules differ"),
    ):
        with pytest.raises(SevensError, match=message):
            write_hands(path, hands, overwrite=True)
    assert path.read_text() == "kept"


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "kept.jsonl"
    path.write_text("kept")
    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(OSError, match=r"No space left.*kept\.jsonl"):
        write_hands(path, read_hands(PHH), overwrite=True)
    assert path.read_text() == "kept"


@pytest.mark.parametrize("name", ["least.jsonl", "least.phh"])
def test_the_quick_size_check_refuses_no_file_that_would_fit(name, tmp_path):
    shortest = Table(game_rules("stud", num_players=2), 1, {"stacks": [1, 1]}).hand_records()
    for hands in (shortest, read_hands(JSONL)[1:2]):
        write_hands(tmp_path / name, hands, overwrite=True)
        assert files._least_bytes(hands[0]) < (tmp_path / name).stat().st_size


def test_a_list_of_hands_is_not_a_hand():
    with pytest.raises(SevensError, match="one HandRecord"):
        replay(read_hands(PHH))


def test_the_command_shows_a_seats_view_or_all_cards(capsys):
    main(["replay", str(PHH), "--seat", "2", "--tables"])
    before_showdown, _, showdown = capsys.readouterr().out.partition("Round 5")
    assert "player_1 completes to 5" in before_showdown
    assert "Ks" not in before_showdown
    assert "player_1 wins 23 with full house KKK99" in showdown
    assert "player_0 wins 22 for low with 7432A" in showdown
    main(["replay", str(PHH)])
    assert "player_1 has 200 and is dealt [Ks Kd]" in capsys.readouterr().out


def test_the_command_chooses_a_hand(capsys):
    main(["replay", str(JSONL), "--hand", "2"])
    out = capsys.readouterr().out
    assert out.startswith("Hand 2 of 6\nSeven-Card Stud Hi-Lo")
    assert out.count("Hand ") == 1


def test_the_command_converts_and_overwrites_only_when_asked(tmp_path):
    path = tmp_path / "out.phh"
    main(["replay", str(JSONL), "--hand", "2", "--export", str(path)])
    with pytest.raises(SystemExit, match=r"exists.*--overwrite"):
        main(["replay", str(PHH), "--export", str(path)])
    assert read_hands(path) == read_hands(JSONL)[1:2]
    main(["replay", str(PHH), "--export", str(path), "--overwrite"])
    assert read_hands(path) == read_hands(PHH)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--hand", "0"], "--hand must be a whole number from 1 to 1"),
        (["--seat", "3"], "--seat must be a whole number from 0 to 2"),
        (["--seat", "0", "--export", "out.phh"], "cannot go with --seat"),
    ],
)
def test_the_command_refuses_bad_flags_before_it_prints(flags, message, capsys):
    with pytest.raises(SystemExit, match=message):
        main(["replay", str(PHH), *flags])
    assert capsys.readouterr().out == ""


def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path):
    path, link = tmp_path / "private.jsonl", tmp_path / "link.jsonl"
    path.touch(0o600)
    link.symlink_to(path)
    write_hands(link, read_hands(PHH), overwrite=True)
    assert (read_hands(path), path.stat().st_mode & 0o777) == (read_hands(PHH), 0o600)
