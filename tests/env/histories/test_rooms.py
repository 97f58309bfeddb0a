"""Hands as card rooms write them: money, rake, the rooms' rules, and files of mixed games."""

import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
import tomli_w

import sevens_env
from sevens_cli.main import main
from sevens_env import Action, SevensError
from sevens_env.histories import read_hands, replay, write_hands
from sevens_env.rendering.picture import draw_table
from sevens_env.rendering.text import render_text

ONLINE = Path(__file__).parents[4] / "shared" / "data" / "online.phhs"
STAKES = {"variant": "F7S", "antes": [5, 5], "bring_in": 10, "small_bet": 25, "big_bet": 50}
CENTS = {"antes": [0.05] * 2, "bring_in": 0.1, "small_bet": 0.25, "big_bet": 0.5}
DEAL = "d dh p1 KsKd3c; d dh p2 Ah8h9s"
THREE = f"{DEAL}; d dh p3 2c2dQs"
OPEN_PAIR = f"{DEAL}; p1 pb; p2 cc; d dh p1 3d; d dh p2 Jc"
NO_PAIR = f"{DEAL}; p1 pb; p2 cc; d dh p1 4d; d dh p2 Jc"
# p1 has the high and p2 the low.
SPLIT = "d dh p1 KsKd9cKhQcJd9d; d dh p2 Ah2h3s4c7d8sTc"
TIE = "d dh p1 AsKd9cQh7c4d2d; d dh p2 AhKc9sQs7d4c2s"


def fields(actions, stacks=(1000, 1000), ends=None, **changes):
    hand = STAKES | {"antes": [5] * len(stacks), "starting_stacks": list(stacks)} | changes
    return hand | {"actions": actions.split("; ")} | ({"finishing_stacks": ends} if ends else {})


@pytest.fixture
def read(tmp_path):
    """Read a hand, which must also replay to its stacks and survive both formats."""

    def read(*args, **changes):
        (tmp_path / "in.phh").write_text(tomli_w.dumps(fields(*args, **changes)))
        (hand,) = read_hands(tmp_path / "in.phh")
        assert tuple(seat.stack for seat in replay(hand)[-1].view.seats) == hand.finishing_stacks
        for name in ("out.phh", "out.jsonl"):
            write_hands(tmp_path / name, [hand], overwrite=True)
            assert read_hands(tmp_path / name) == [hand]
        return hand

    return read


def told(hand):
    return [sentence for frame in replay(hand) for sentence in frame.sentences]


@pytest.mark.skipif(not ONLINE.exists(), reason="the real hands are not part of the project")
def test_online_hands_open_and_convert_with_the_stacks_that_they_state(tmp_path):
    stated = [hand["finishing_stacks"] for hand in tomllib.loads(ONLINE.read_text()).values()]
    hands = read_hands(ONLINE)
    assert [[seat.stack for seat in replay(hand)[-1].view.seats] for hand in hands] == stated
    write_hands(tmp_path / "out.jsonl", hands)
    write_hands(tmp_path / "out.phhs", read_hands(tmp_path / "out.jsonl"))
    written = tomllib.loads((tmp_path / "out.phhs").read_text())
    assert [hand["finishing_stacks"] for hand in written.values()] == stated
    assert read_hands(tmp_path / "out.phhs") == hands


def test_money_is_shown_and_written_in_the_files_own_unit(read, tmp_path):
    hand = read(f"{DEAL}; p1 pb; p2 cbr 0.25; p1 f", (10, 1234.5), [9.85, 1234.65], **CENTS)
    assert (hand.payoffs, hand.decimals, hand.room_rules) == ((-15, 15), 2, False)
    assert told(hand)[:3] == [
        "Seven-Card Stud: player_1 deals, and the ante is 0.05",
        "player_0 has 10.00 and is dealt [Ks Kd]",
        "player_1 has 1,234.50 and is dealt [Ah 8h]",
    ]
    assert told(hand)[4:] == [
        "player_0 brings in for 0.10",
        "player_1 completes to 0.25",
        "player_0 folds",
        "player_1 takes back 0.15 uncalled",
        "player_1 wins 0.30 uncontested",
    ]
    _, posted, _, last = (frame.view for frame in replay(hand))
    assert all(part in render_text(posted) for part in ("pot 0.20", " 9.85 ", "bet 0.10"))
    assert "net +0.15" in render_text(last)
    assert draw_table(last) != draw_table(replace(last, decimals=0))
    written = tomllib.loads((tmp_path / "out.phh").read_text())
    assert (written["bring_in"], written["finishing_stacks"]) == (0.1, [9.85, 1234.65])
    assert "p2 cbr 0.25" in written["actions"]


def test_amounts_may_carry_the_noise_of_float_arithmetic(read):
    actions = f"{DEAL}; p1 pb; p2 cbr .25; p1 f"
    assert read(actions, (0.1 + 0.2 + 1, 1.1 * 3), **CENTS).stacks == (130, 330)
    with pytest.raises(SevensError, match=r"at most 4 decimals, not 1\.00001"):
        read(actions, (1.00001, 2), **CENTS)


def test_whole_stakes_may_be_raked_in_cents(read):
    hand = read(f"{DEAL}; p1 cbr 25; p2 cbr 50; p1 f", ends=[970, 1028.5])
    assert "1.50 was raked" in told(hand)


def test_rake_is_told(read):
    hand = read(f"{DEAL}; p1 cbr 25; p2 cbr 50; p1 f", ends=[970, 1028])
    assert (hand.payoffs, hand.rake, hand.room_rules) == ((-30, 28), 2, True)
    assert told(hand)[-2:] == ["2 was raked", "The room pays player_1 83 in all"]


@pytest.mark.parametrize(
    ("actions", "stacks", "payoffs"),
    [
        (f"{OPEN_PAIR}; p1 cbr 50; p2 f", (1000, 1000), (15, -15)),
        (f"{OPEN_PAIR}; p1 cc; p2 cbr 50; p1 cbr 100; p2 f", (1000, 1000), (65, -65)),
        (f"{OPEN_PAIR}; p1 cbr 25; p2 cbr 75; p1 cbr 125; p2 f", (1000, 1000), (90, -90)),
        (f"{OPEN_PAIR}; p1 cbr 40; p2 f", (55, 1000), (15, -15)),
        (f"{NO_PAIR.replace('4d', '??')}; p1 cbr 50; p2 f", (1000, 1000), (15, -15)),
        (f"{NO_PAIR}; p2 f", (1000, 1000), (15, -15)),
        (f"{NO_PAIR}; p2 cc; p1 f", (1000, 1000), (-15, 15)),
        (
            "d dh p1 KsKd3c; d dh p2 Ah8h3s; p1 pb; p2 cc; d dh p1 Jd; d dh p2 Jc; p2 cbr 25; p1 f",
            (1000, 1000),
            (-15, 15),
        ),
    ],
    ids=["big", "by rival", "big raise", "all-in", "unknown", "fold", "late fold", "equal boards"],
)
def test_a_rooms_rule_is_accepted_only_in_a_record_that_claims_it(read, actions, stacks, payoffs):
    hand = read(actions, stacks)
    assert (hand.payoffs, hand.room_rules) == (payoffs, True)
    with pytest.raises(SevensError, match=r"action \d"):
        replay(replace(hand, room_rules=False))


def run_out(*streets):
    """p2 and p3 get the rest of their cards with no more betting."""
    return "; ".join(f"d dh p2 {street[:2]}; d dh p3 {street[2:]}" for street in streets)


def test_a_room_may_raise_a_whole_bet_on_top_of_a_short_all_in(read):
    rest = run_out("JcQd", "4c5d", "6sTd", "7c3h")
    hand = read(f"{THREE}; p1 cbr 25; p2 cbr 30; p3 cbr 55; p1 f; {rest}", (1000, 35, 1000))
    assert (hand.raises, hand.payoffs) == (((2, 55),), (-30, -35, 65))


def test_the_next_best_board_may_open_for_one_that_is_all_in(read):
    fourth = "d dh p1 4d; d dh p2 Jc; d dh p3 Qd; p2 cbr 25; p1 f"
    rest = run_out("4c5d", "6sTd", "7c3h")
    hand = read(f"{THREE}; p1 pb; p2 cc; p3 cc; {fourth}; {rest}", (1000, 1000, 15))
    assert (hand.room_rules, hand.payoffs) == (True, (-15, -15, 30))


def raising_war(wagers):
    return "; ".join(f"p{1 + wager % 2} cbr {25 * (wager + 1)}" for wager in range(wagers))


def test_there_is_no_cap_heads_up(read):
    with pytest.warns(UserWarning, match="1 of 1 hands have a fifth bet .* max_raises=3"):
        assert read(f"{DEAL}; {raising_war(70)}; p1 f", (9000, 9000)).payoffs == (-1730, 1730)
    with pytest.raises(SevensError, match="more than 126"):
        read(f"{DEAL}; {raising_war(800)}; p1 f", (90_000, 90_000))


@pytest.mark.filterwarnings("error::UserWarning")
def test_four_wagers_are_exported_without_a_note(read):
    assert not read(f"{DEAL}; {raising_war(4)}; p1 f").room_rules


@pytest.mark.parametrize(
    ("actions", "changes", "message"),
    [
        (f"{OPEN_PAIR}; p1 cbr 50; p2 f", {"variant": "F7S/8"}, "only make it 25, not 50"),
        (f"{OPEN_PAIR}; p1 cbr 40; p2 f", {}, "only make it 25 or 50, not 40"),
        (f"{OPEN_PAIR}; p1 cbr 50; p2 cbr 75", {}, "only make it 100, not 75"),
        (f"{NO_PAIR}; p2 cbr 50; p1 f", {}, "only make it 25, not 50"),
        (f"{DEAL}; p1 pb; p2 cbr 35; p1 f", {}, "only make it 25, not 35"),
        (f"{NO_PAIR}; p1 cbr 25; p2 f", {}, "it is the turn of p2, not of p1"),
        (f"{DEAL}; p1 pb; p2 cbr 0,25", {}, "an amount is a number"),
        (
            f"{THREE}; p1 cbr 25; p2 cbr 50; p3 cbr 75; p1 cbr 100; p2 cbr 125; p3 cbr 150",
            {"stacks": [1000] * 3},
            "p3 may not raise",
        ),
    ],
)
def test_what_no_room_allows_is_refused(read, actions, changes, message):
    with pytest.raises(SevensError, match=message):
        read(actions, **changes)


def all_in(cards):
    """The bring-in takes all three stacks, for a pot of 225. p3 mucks."""
    (_, _, _, first), (_, _, _, second) = (deal.split() for deal in cards.split("; "))
    start = f"d dh p1 {first[:6]}; d dh p2 {second[:6]}; d dh p3 ??????; p3 pb; p1 cc; p2 cc"
    return f"{start}; d dh p1 {first[6:]}; d dh p2 {second[6:]}; d dh p3 ????????; p3 sm"


WHOLE_CHIPS = {"antes": [25] * 3, "bring_in": 50, "small_bet": 100, "big_bet": 200}
SMALL_ANTES = WHOLE_CHIPS | {"antes": [5] * 3, "bring_in": 70}


@pytest.mark.parametrize(
    ("variant", "cards", "ends"),
    [
        ("F7S/8", SPLIT, [125, 100, 0]),
        ("F7S/8", SPLIT, [108, 107, 0]),
        ("F7S", TIE, [100, 125, 0]),
        ("F7S", TIE, [125, 100, 0]),
    ],
)
def test_pots_may_be_split_in_whole_chips_or_after_rake(read, variant, cards, ends):
    hand = read(all_in(cards), [75] * 3, ends, variant=variant, **WHOLE_CHIPS)
    assert list(hand.finishing_stacks) == ends
    assert f"The room pays player_1 {ends[1]} in all" in told(hand)


@pytest.mark.parametrize(
    ("variant", "ends"),
    [
        ("F7S", [0, 225, 0]),
        ("F7S", [200, 25, 0]),
        ("F7S", [226, 0, 0]),
        ("F7S", [150, 0, 0]),
        ("F7S/8", [225, 0, 0]),
        ("F7S/8", [113, 0, 0]),
        ("F7S/8", [150, 75, 0]),
        ("F7S/8", [125, 125, 0]),
        ("F7S/8", [100, 100, 25]),
    ],
)
def test_a_wrong_winner_or_share_is_refused(read, variant, ends):
    with pytest.raises(SevensError, match="neither rake nor odd chips"):
        read(all_in(SPLIT), [75] * 3, ends, variant=variant, **WHOLE_CHIPS)


def test_the_chips_that_were_paid_may_be_larger_than_the_ante(read):
    hand = read(all_in(SPLIT), [75] * 3, [125, 100, 0], variant="F7S/8", **SMALL_ANTES)
    assert hand.finishing_stacks == (125, 100, 0)


def test_a_file_of_mixed_games_opens_its_stud_hands(tmp_path, capsys):
    stud, path = fields(f"{DEAL}; p1 pb; p2 f"), tmp_path / "mixed.phhs"
    others = {"2": stud | {"variant": "FR"}, "3": {"variant": "FT"}, "5": {"variant": "FR"}}
    path.write_text(tomli_w.dumps({"1": stud, **others, "6": stud}))
    note = "skipped 3 of 5 hands, as Sevens plays only F7S/8 and F7S: Razz ('FR') in '2', '5'; hold"
    with pytest.warns(UserWarning, match="skipped"):
        assert len(read_hands(path)) == 2
    main(["replay", str(path)])
    out, err = capsys.readouterr()
    assert note in err
    assert "Hand 2 of 2" in out
    path.write_text(tomli_w.dumps(others))
    with pytest.raises(SevensError, match=r"no stud hands.*Razz"):
        read_hands(path)


def test_the_environments_allow_none_of_it():
    env = sevens_env.env("stud", num_players=2)
    env.reset(options={"cards": ["Ks Kd 3c 3d", "Ah 8h 9s Jc"], "dealer": 1})
    env.step(Action.CALL)
    env.step(Action.CALL)
    assert not env.last()[0]["action_mask"][Action.FOLD]
    for _ in range(5):
        env.step(Action.RAISE)
    assert env.view().level == 5 * env.rules.small_bet
    assert not env.last()[0]["action_mask"][Action.RAISE]


@pytest.mark.filterwarnings("error")
def test_an_impossible_shared_card_is_refused_without_a_warning(read):
    with pytest.raises(SevensError, match="only when the deck runs short"):
        read(f"{DEAL}; p1 pb; p2 cc; d db 2c")
    with pytest.raises(SevensError, match="no shared card is dealt"):
        replay(replace(read(f"{NO_PAIR}; p2 f"), shared="2c"))


# p2 wins a pot of 820, in which p1 put 410. With RAISED, p1 folds to a raise of 400 more.
BIG = {"antes": [10, 10], "bring_in": 100, "small_bet": 400, "big_bet": 800}
RAISED = f"{DEAL}; p1 cbr 400; p2 cbr 800; p1 f"


@pytest.mark.parametrize(
    ("ends", "winnings", "net"),
    [
        (None, [0, 779], 369),
        (None, [0, 1179], 369),
        (None, [-410, 369], 369),
        (None, [0, 820], 410),
        (None, [0, 1220], 410),
        (None, [0, 410], 410),
        (None, [0, 0], 410),
        ([590, 1369], [0, 779], 369),
        ([590, 1328], [], 328),
        ([590, 1210], [0, 620], 210),
    ],
)
def test_winnings_are_after_the_rake(read, ends, winnings, net):
    assert read(RAISED, ends=ends, winnings=winnings, **BIG).payoffs == (-410, net)


def test_winnings_may_be_in_cents_and_are_exported(read, tmp_path):
    assert read(RAISED, winnings=[0, 779.5], **BIG).payoffs == (-41_000, 36_950)
    written = tomllib.loads((tmp_path / "out.phh").read_text())
    assert (written["winnings"], written["finishing_stacks"]) == ([0, 779.5], [590, 1369.5])


@pytest.mark.parametrize(
    ("ends", "winnings", "message"),
    [
        ([590, 1210], [], "a rake of 24% is above 10% of the pot, so winnings must confirm it"),
        ([590, 1327], [0, 0], "winnings must confirm it"),
        ([590, 1210], [0, 820], r"by finishing_stacks the players collect \[0, 620\]"),
        ([590, 1410], [0, 779], r"by finishing_stacks the players collect \[0, 820\]"),
        (None, [820, 0], r"winnings is \[820, 0\], but the rules give \[0, 820\]"),
        (None, [0, 400], "neither rake nor odd chips"),
        (None, [0, 1221], "neither rake nor odd chips"),
        (None, [779], "winnings must list 2 players"),
        (None, [0, "779"], "'winnings.1' is '779'"),
    ],
)
def test_a_result_that_is_unlikely_or_contradicted_is_refused(read, ends, winnings, message):
    with pytest.raises(SevensError, match=message):
        read(RAISED, ends=ends, winnings=winnings, **BIG)


def test_a_large_rake_in_our_phh_of_version_1_still_opens(read):
    ours = {"version": 1, "dealer": 1, "hand_number": 0, "options": {}}
    assert read(RAISED, ends=[590, 1210], _sevens=ours, **BIG).rake == 200


def test_a_completion_that_nobody_can_call_in_full(read):
    stakes = {"antes": [2, 2], "bring_in": 2, "small_bet": 4, "big_bet": 8}
    hand = read("d dh p1 Ah8h9s; d dh p2 KsKd3c; p2 cbr 4; p1 f", (4, 10), **stakes)
    assert (hand.payoffs, hand.room_rules) == ((-2, 2), True)


def test_a_short_ante_needs_trimming_or_the_result_only_if_it_wins(read):
    assert read(TIE, (3, 100), ante_trimming_status=True).payoffs == (0, 0)
    assert read(SPLIT, (100, 3)).payoffs == (3, -3)
    assert read(SPLIT, (3, 100), [6, 97]).payoffs == (3, -3)
    with pytest.raises(SevensError, match="ante_trimming_status must be true"):
        read(SPLIT, (3, 100))
    with pytest.raises(SevensError, match=r"the rules give \[6, 97\]"):
        read(SPLIT, (3, 100), [8, 95])


def test_a_short_bring_in_is_called_in_full_unless_the_result_says_otherwise(read):
    rest = "; ".join(f"d dh p1 {c[:2]}; d dh p2 {c[2:]}" for c in ("4c5d", "6sTd", "7c3h"))
    fourth = "d dh p1 4d; d dh p2 Jc; d dh p3 5c; p3 f"
    hand = f"{THREE}; p1 pb; p2 cc; p3 cc; {fourth}; {rest}"
    assert read(hand, (9, 100, 100)).finishing_stacks == (27, 97, 85)
    assert read(hand, (9, 100, 100), [27, 91, 91]).raises == ((0, 4),)
