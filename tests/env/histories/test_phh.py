import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from sevens_env import SevensError, game_rules
from sevens_env.histories import read_hands, replay, write_hands
from sevens_env.runtime.table import Table
from tests.env.histories.playing import PHH_SETTINGS, random_hands, with_folded_cards_unknown

SAMPLE = (Path(__file__).parents[2] / "formats" / "hand.phh").read_text()
REAL_HANDS = Path(__file__).parents[4] / "shared" / "data" / "phh"
SHOW, RESULT = "'p1 sm As2d3c4h7sJd9c'", "finishing_stacks = [101, 202, 297]"


@pytest.fixture
def read(tmp_path):
    """Read the sample, with some of its text replaced."""

    def read(*changes):
        text = SAMPLE
        for old, new in changes:
            assert old in text
            text = text.replace(old, new, 1)
        (tmp_path / "in.phh").write_text(text)
        (hand,) = read_hands(tmp_path / "in.phh")
        for name in ("out.phh", "out.jsonl"):
            write_hands(tmp_path / name, [hand], overwrite=True)
            assert read_hands(tmp_path / name) == [hand]
        return hand

    return read


@pytest.mark.skipif(not REAL_HANDS.is_dir(), reason="the real hands are not part of the project")
def test_real_hands_replay_to_their_finishing_stacks_and_are_written_alike(tmp_path):
    paths = sorted(REAL_HANDS.glob("*.phh"))
    assert paths
    for path in paths:
        original, hands = tomllib.loads(path.read_text()), read_hands(path)
        last = replay(hands[0])[-1].view
        assert [seat.stack for seat in last.seats] == original["finishing_stacks"]
        write_hands(tmp_path / path.name, hands)
        written = tomllib.loads((tmp_path / path.name).read_text())
        assert sorted(written["actions"]) == sorted(original["actions"])


@pytest.mark.filterwarnings("ignore:.*fifth bet")
@pytest.mark.parametrize("setting", PHH_SETTINGS)
def test_hands_come_back_as_they_were_written(setting, tmp_path):
    hands = random_hands(setting, 12)
    hands += map(with_folded_cards_unknown, hands.copy())
    write_hands(tmp_path / "hands.phhs", hands)
    assert read_hands(tmp_path / "hands.phhs") == hands


def test_unknown_cards_stay_unknown(read, tmp_path):
    hand = read()
    assert hand.cards[0] == ("As", "2d", "3c", "4h", "7s", "Jd", "9c")
    assert hand.cards[2] == ("??", "??", "??")
    assert "d dh p3 ??????" in (tmp_path / "out.phh").read_text()
    for seat in (None, 2):
        frames = replay(hand, seat)
        assert all(frame.view.seats[2].cards == (None,) * 3 for frame in frames)
        assert frames[0].view.actor == 2


def test_either_an_unknown_door_card_or_the_lowest_known_one_may_bring_in(read):
    old = "'p3 pb # nobody noted this door card', 'p1 cc', 'p2 cbr 5', 'p3 f'"
    hand = read((old, "'p1 pb', 'p2 cbr 5', 'p3 f'"), (RESULT, ""))
    assert hand.finishing_stacks == (100, 201, 299)


def test_an_unknown_board_may_open_a_later_round(read):
    hand = read(
        ("p1 Jd", "p1 ??"),
        ("'p2 cbr 10', 'p1 cc'", "'p1 cbr 10', 'p2 cc'"),
        (SHOW, "'p1 sm'"),
        (RESULT, ""),
    )
    assert hand.finishing_stacks == (79, 224, 297)


@pytest.mark.parametrize("muck", ["'p1 sm'", "'p1 sm ??????????????'", "'p1 sm ????3c4h7sJd??'"])
def test_an_unknown_hand_that_is_not_shown_wins_nothing(read, muck):
    hand = read((SHOW, muck), (RESULT, ""))
    assert (hand.mucked, hand.finishing_stacks) == ((0,), (79, 224, 297))


def test_a_mucked_winner_loses_and_only_its_owner_sees_it(read):
    hand = read(("p2 sm -", "p2 sm"), (RESULT, ""))
    assert hand.finishing_stacks == (124, 179, 297)
    last = replay(hand, seat=0)[-1]
    assert last.view.seats[1].cards == (None, None, "Kh", "9s", "9d", "Tc", None)
    assert "player_1 does not show" in last.sentences
    assert not any(word in " ".join(last.sentences) for word in ("Ks", "Kd", "Jh", "full house"))
    assert None not in replay(hand, seat=1)[-1].view.seats[1].cards


def test_the_last_hand_left_wins_unseen(read):
    hand = read(("p2 sm -", "p2 sm"), (SHOW, "'#'"), (RESULT, ""))
    assert hand.finishing_stacks == (124, 179, 297)
    assert replay(hand)[-1].sentences[-1] == "player_0 wins 45"


def test_a_hand_that_mucks_while_all_in_is_dealt_no_more(read):
    rest = SAMPLE[SAMPLE.index("'p1 cc',\n  '# F") : SAMPLE.index("]\nevent")]
    deals = "'d dh p2 9s', 'd dh p2 9d', 'd dh p2 Tc', 'd dh p2 Jh'"
    hand = read(("[100,", "[6,"), (rest, f"'p1 cc', 'p1 sm', {deals}"), (RESULT, ""))
    assert hand.finishing_stacks == (0, 209, 297)


@pytest.mark.parametrize(
    "change",
    [
        (SHOW, "'p1 sm As2d9cJd7s4h3c'"),
        ("p2 Tc", "p2 10c"),
        ("'d dh p2 Tc', 'p2 cbr 10'", "'D DH P2 TC', 'P2 CBR 10'"),
        ("variant = 'F7S/8'", "Variant = 'f7s/8'"),
        ("p2 cbr 10", "p2  cbr 10.00#a bet"),
        ("small_bet = 5", "small_bet = 5.0"),
        ("'d dh p2 KsKdKh'", "'d dh p2 Ks', 'd dh p2 KdKh'"),
        ("p3 ??????", "p3 A??s??"),
        (RESULT, ""),
    ],
)
def test_other_spellings_read_the_same(read, change):
    assert read(change) == read()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("p3 pb", "p2 pb", r"action 4 \('p2 pb'\): it is the turn of p1 or p3, not of p2"),
        ("p3 pb", "p3 f", "action 4 .*: p3 must post the bring-in"),
        ("p3 pb", "p3 cc", "action 4 .*: p3 must post the bring-in"),
        ("p1 cc", "p1 pb", "action 5 .*: no bring-in is due"),
        ("p1 cc", "p2 cc", "action 5 .*: it is the turn of p1, not of p2"),
        ("p2 cbr 5", "p2 cbr 7", "action 6 .*: p2 can only make it 5, not 7"),
        ("p2 cbr 5", "p2 cbr 5.5", "action 6 .*: p2 can only make it 5.00, not 5.50"),
        ("p2 cc", "p3 cc", "action 16 .*: p3 has folded"),
        ("p2 cc", "p4 cc", "action 16 .*: the players are p1 to p3"),
        ("p2 cc", "p2 sd", "action 16 .*: a stud action is one of"),
        ("p2 cc", "p2 sm", "action 16 .*: hands are shown or mucked only when"),
        ("p2 cc", "d db 5d", "action 16 .*: a board card is dealt only"),
        ("# Fourth street", "d dh p3 5d", "action 9 .*: p3 has folded"),
        ("'p3 f'", "'d dh p3 5d', 'p3 f'", "action 7 .*: p3 should have 3 cards now, not 4"),
        ("'d dh p2 9s', 'p2 cbr 5'", "'p2 cbr 5', 'd dh p2 9s'", "action 11 .*: p2 should have"),
        ("p2 9s", "p2 Ks", "action 11 .*: Ks is dealt twice"),
        ("p2 9s", "p2 9x", "action 11 .*: '9x' is not a card"),
        (SHOW, "'p1 sm As2d3c4h7sJs9c'", "action 27 .*: the cards shown are not those dealt"),
        (SHOW, "'p1 sm Ks2d3c4h7sJd9c'", "action 27 .*: Ks is dealt twice"),
        (SHOW, f"{SHOW}, 'p3 sm'", "action 28 .*: p3 has already given up"),
        (SHOW, f"{SHOW}, 'p1 cc'", "action 28 .*: the hand has no decisions left"),
        (SHOW, "'#'", "p1 has unknown cards at the showdown"),
        (f"'p1 cc',\n  'p2 sm -', {SHOW},", "", "the actions stop before the hand is over"),
        ("101, 202", "102, 201", r"the rules give \[101, 202, 297\]"),
        ("F7S/8", "NT", "variant must be one of 'F7S/8', 'F7S', not 'NT'"),
        ("[1, 1, 1]", "[0, 0, 3]", "antes must be the same"),
        ("big_bet = 10", "big_bet = '10'", "'big_bet' is '10'"),
        ("big_bet = 10", "big_bet = 0.5", "in units of 0.01: big_bet .* from 500"),
        ("big_bet = 10", "big_bet = 10\nBig_Bet = 20", "but for letter case"),
        ("101, 202", "202", "must list 3 players, not 2"),
        ("big_bet = 10", "", "'big_bet' is missing"),
        ("[100,", "[inf,", "'starting_stacks.0' is inf"),
        ("big_bet = 10", "big_bet 10", "not TOML.*line 6"),
        pytest.param("[1, 1, 1]", "[" * 5000, "nested too deeply", id="nested"),
        (RESULT, "_sevens = {version = 9}", "format version 9"),
    ],
)
def test_a_faulty_history_is_refused_with_the_place_and_the_reason(read, old, new, message):
    with pytest.raises(SevensError, match=message):
        read((old, new))


def test_only_stud_without_wilds_is_written_as_phh(tmp_path):
    wild = Table(game_rules("stud", num_players=2, wild_ranks="2"), 1, {"stacks": [1, 1]})
    for hands in (random_hands("spit", 1), wild.hand_records()):
        with pytest.raises(SevensError, match="PHH has no variant"):
            write_hands(tmp_path / "hand.phh", hands)
    with pytest.raises(SevensError, match="holds one hand, not 2"):
        write_hands(tmp_path / "hand.phh", random_hands("stud8", 2))
    assert not list(tmp_path.iterdir())


def test_other_games_have_no_unknown_cards():
    with pytest.raises(SevensError, match="only stud8 and stud"):
        replay(replace(random_hands("spit", 1)[0], shared="??"))


def test_a_known_hand_that_wins_unseen_stays_unseen(read, tmp_path):
    hand = read((f"'p2 sm -', {SHOW}", "'p1 sm'"), (RESULT, ""))
    assert hand.finishing_stacks == (79, 224, 297)
    assert "Ks" not in str(replay(hand, seat=2))
    assert "p2 sm" not in (tmp_path / "out.phh").read_text()


def test_a_bring_in_for_the_whole_stack_may_be_written_as_a_completion(read):
    changes = ("300]", "3]"), ("'p3 f', ", ""), (RESULT, "")
    rest = SAMPLE[SAMPLE.index("'p1 cc',\n  '# F") : SAMPLE.index("]\nevent")]
    deals = ", ".join(f"'d dh p2 {card}', 'd dh p3 ??'" for card in ("9s", "9d", "Tc", "Jh"))
    changes += ((rest, f"'p1 f', {deals}, 'p3 sm'"),)
    assert read(("p3 pb", "p3 cbr 2"), *changes) == read(*changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([("p2 sm -", "p2 sm Ks??Kh9s9dTc??")], "p2 must show every card"),
        ([("p2 sm -", "p2 sm ????"), (SHOW, "'p1 sm ????'")], "nobody can tell who wins"),
        ([("p1 4h", "p1 ??"), (SHOW, "'p1 sm As2d9cJd7s4h3c'")], "shown in dealing order"),
    ],
)
def test_a_show_that_leaves_something_to_guess_is_refused(read, changes, message):
    with pytest.raises(SevensError, match=message):
        read(*changes)
