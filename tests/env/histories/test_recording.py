import copy
import random
import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pytest

import sevens_env
from sevens_env import Action, SevensError, game_rules
from sevens_env.histories import HandRecord, read_hands, replay, write_hands
from sevens_env.rules.options import MAX_CHIPS
from sevens_env.runtime.table import Table
from tests.env.histories.playing import SETTINGS, choose, play_episode, random_hands


def legal(observation):
    return np.flatnonzero(observation["action_mask"]).tolist()


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.slow
def test_any_hand_comes_back_from_a_file_and_replays_to_its_result(setting, tmp_path):
    hands = random_hands(setting, 12)
    write_hands(tmp_path / "hands.jsonl", hands)
    assert read_hands(tmp_path / "hands.jsonl") == hands
    for hand in hands[:3]:
        last = replay(hand)[-1].view
        assert tuple(seat.stack for seat in last.seats) == hand.finishing_stacks
        assert (last.phase, last.hand_number) == ("over", hand.hand_number)


def test_the_sample_has_a_community_card():
    assert any(hand.shared for hand in random_hands("stud8 for eight", 12))


@pytest.mark.parametrize("game", sevens_env.GAMES)
def test_aec_records_are_the_hands_that_were_paid(game):
    env, rng, paid = sevens_env.env(game, hands=3, stack=5000), random.Random(1), []
    env.reset(seed=1)
    assert env.hand_records() == []
    while not any(env.terminations.values()):
        hand_number = env.view().hand_number
        env.step(choose(legal(env.last()[0]), rng, 0.2))
        if env.view().hand_number != hand_number or env.view().phase == "over":
            paid.append(tuple(env.rewards.values()))
            assert [hand.payoffs for hand in env.hand_records()] == paid
    first, second, _ = env.hand_records()
    assert second.stacks == first.finishing_stacks
    assert copy.deepcopy(env).hand_records() == env.hand_records()
    env.reset()
    assert env.hand_records() == []


@pytest.mark.parametrize("game", sevens_env.GAMES)
def test_parallel_records_replay_to_the_rewards(game):
    env, rng = sevens_env.parallel_env(game), random.Random(2)
    observations, _ = env.reset(seed=2)
    while env.agents:
        actions = {agent: choose(legal(seen), rng, 0.1) for agent, seen in observations.items()}
        observations, rewards, *_ = env.step(actions)
    (hand,) = env.hand_records()
    assert hand.payoffs == tuple(rewards.values())
    assert replay(hand)[-1].view == env.view()


def test_a_hand_with_no_decisions_is_recorded():
    env = sevens_env.env("stud8", num_players=2)
    env.reset(seed=1, options={"stacks": [1, 1]})
    (hand,) = env.hand_records()
    assert hand.actions == ()
    assert [frame.view for frame in replay(hand)] == [env.view()]


def test_a_stack_may_outgrow_the_largest_starting_stack():
    table = Table(game_rules("stud", num_players=2, hands=2, stack=MAX_CHIPS), seed=1)
    _, second = play_episode(table, random.Random(1), 0)
    assert max(second.stacks) > MAX_CHIPS
    assert replay(second)[-1].view == table.view()


def test_there_are_no_records_before_a_reset():
    with pytest.raises(SevensError, match="reset"):
        sevens_env.env().hand_records()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"payoffs": (2, -2)}, r"recorded as \[2, -2\], but the rules give \[1, -1\]"),
        ({"actions": ((1, Action.CALL),)}, "action 1: it is the turn of player_0"),
        ({"actions": ((0, Action.FOLD),)}, "action 1: player_0 may not fold now; legal: call, r"),
        ({"actions": ((0, Action.WAIT),)}, "action 1: player_0 may not"),
        ({"actions": ((0, 99),)}, "action 1: 99 is not an action"),
        ({"actions": ((-1, Action.CALL),)}, "action 1: the seat must be"),
        ({"actions": ((0, Action.CALL),)}, "stop before the hand is over"),
        ({"actions": ((0, 54), (1, 52), (0, 53))}, "action 3: the hand has no decisions left"),
        ({"actions": ((0, 54), (1, 53), (1, 53))}, "action 3: player_0 should have been dealt 4"),
        ({"cards": (("Ah", "Kh", "2c", "3c"), ("Qs", "Qd", "9s"))}, "is dealt 3 cards, not 4"),
        ({"cards": (("Ah", "Kh", "2c"), ("Ah", "Qd", "9s"))}, "Ah is given twice"),
        ({"shared": "3d"}, "no shared card is dealt"),
        ({"mucked": (0,)}, "mucked must list"),
        ({"stacks": (500,)}, "stacks must list 2 seats"),
        ({"stacks": (500, 2**40)}, "the sum of the stacks"),
        ({"raises": ((0, 10),)}, "action 1: player_0 can only make it 5, not 10"),
        ({"raises": ((1, 5),), "room_rules": True}, "raises must list only"),
        ({"payoffs": (0, -1)}, "the rules give"),
        ({"payoffs": (1,), "room_rules": True}, "the rules give"),
        ({"decimals": 99}, "'decimals' is 99"),
        ({"dealer": 2}, "dealer must be"),
        ({"hand_number": 1}, "hand_number must be"),
    ],
)
def test_a_false_record_is_refused(change, message):
    table = Table(game_rules("stud", num_players=2), 1, {"cards": ["Ah Kh 2c", "Qs Qd 9s"]})
    table.play(0, Action.RAISE)
    table.play(1, Action.FOLD)
    with pytest.raises(SevensError, match=message):
        replay(replace(table.hand_records()[0], **change))


NESTED = ("cards", "actions")
ODD_VALUES = [None, -1, 9999, 2**70, 0.5, float("nan"), "x", "", (), [None], [[-1]], {}, object()]


@pytest.mark.parametrize("name", [field.name for field in fields(HandRecord)])
def test_an_odd_value_in_any_field_gives_an_error_or_the_same_hand(name, tmp_path):
    hand = replace(random_hands("stud8", 3)[2], room_rules=True)
    old, result, refused = getattr(hand, name), replay(hand)[-1], 0
    values = list(ODD_VALUES)
    if isinstance(old, tuple):
        values += [(odd, *old[1:]) for odd in ODD_VALUES if (name, odd) != ("stacks", 9999)]
        values += [((odd, *old[0][1:]), *old[1:]) for odd in ODD_VALUES if name in NESTED]
    for value in values:
        changed = replace(hand, **{name: value})
        try:
            assert replay(changed)[-1].sentences == result.sentences, value
        except SevensError:
            refused += 1
            with pytest.raises(SevensError):
                write_hands(tmp_path / "hand.jsonl", [changed])
    assert refused >= len(values) - 3


def test_a_record_may_be_built_from_lists_and_numpys_numbers(tmp_path):
    hand = random_hands("stud8", 1)[0]
    arrays = {name: np.array(getattr(hand, name)) for name in ("stacks", "actions", "payoffs")}
    write_hands(tmp_path / "hand.jsonl", [replace(hand, dealer=np.int8(hand.dealer), **arrays)])
    assert read_hands(tmp_path / "hand.jsonl") == [hand]


def test_histories_are_imported_only_on_demand():
    code = "import sys, sevens_env; sys.exit('sevens_env.histories' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
