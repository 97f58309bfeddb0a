"""Small tables, fewer reveals and a Piggy that survives ties, beyond what the referee checks."""

import json

import pytest

import sevens_env
from sevens_env import Action, SevensError, game_rules, read_rules
from sevens_env.histories import read_hands, replay, write_hands
from sevens_training import evaluate_policy
from sevens_training.training import TrainConfig
from tests.env.histories.playing import explained
from tests.env.play import NEVER_FOLDS, is_over, moments

FIVE_ACES_AND_SIX_FOUR = "Ac Ad 7d 8d 9d 2c 3c"
FIVE_KINGS = "Kd Kh Ks 7h 9h Jc Td"
SIX_FOUR = "Ah 2d 3h 4d 6h Jd Jh"
EVERYTHING = {
    "num_players": 3,
    "reveal_rounds": 2,
    "check_raise": True,
    "piggy_survives_ties": True,
}


def showdown(seats, **options):
    """Each seat is (cards, declaration), and nobody bets: the pot is 10 for each."""
    env = sevens_env.env("passing", num_players=len(seats), passes=[], ante=10, **options)
    env.reset(seed=0, options={"cards": [cards for cards, _ in seats], "dealer": 2})
    while not is_over(env):
        view, mask = env.view(), env.last()[0]["action_mask"]
        choices = {"betting": Action.CALL, "declaring": seats[view.actor][1]}
        env.step(choices.get(view.phase, mask.argmax()))
    return [seat.won_high + seat.won_low for seat in env.view().seats], env


@pytest.mark.parametrize(("survives", "paid"), [(False, [0, 15, 15]), (True, [23, 0, 7])])
def test_a_piggy_that_ties_low_busts_or_shares_it(survives, paid):
    seats = [
        (FIVE_ACES_AND_SIX_FOUR, Action.BOTH),
        (FIVE_KINGS, Action.HIGH),
        (SIX_FOUR, Action.LOW),
    ]
    won, env = showdown(seats, piggy_survives_ties=survives)
    assert won == paid
    assert env.view().seats[0].busted != survives


def test_a_piggy_that_loses_a_side_still_busts_and_the_tie_is_not_blamed():
    seats = [
        (SIX_FOUR, Action.BOTH),
        (FIVE_KINGS, Action.HIGH),
        (FIVE_ACES_AND_SIX_FOUR, Action.LOW),
    ]
    won, env = showdown(seats, piggy_survives_ties=True)
    said = explained(env.view())
    assert won == [0, 15, 15]
    assert "  player_0 went both ways and busts: it loses high to player_1" in said


def test_cards_that_are_never_turned_stay_hidden_and_play():
    env = sevens_env.env("passing", reveal_rounds=2)
    for _ in moments(env, 1, NEVER_FOLDS):
        if env.view().phase == "declaring":
            assert env.view("player_0").seats[1].cards[2:] == (None,) * 5
    assert [len(set(seat.cards) - {None}) for seat in env.view("player_0").seats] == [7] * 7


def test_default_passes_follow_the_seats_and_a_users_own_do_not():
    five = game_rules("passing", num_players=5)
    assert five.passes == ((3, 1), (2, 2), (1, 3), (1, 4))
    assert game_rules(five, num_players=7) == game_rules("passing")
    full = game_rules("passing").passes
    assert TrainConfig(num_players=5, rules={"passes": full}).table_rules()[0].passes == full
    own = game_rules("passing", passes=[(2, -3)])
    assert game_rules(own, num_players=4).passes == ((2, -3),)
    with pytest.raises(SevensError, match="unless you set passes too"):
        game_rules(own, num_players=3)
    assert own.at_table_size(3).passes == ((2, -1),)


@pytest.mark.parametrize("options", [{}, EVERYTHING])
def test_a_record_holds_every_option(options, tmp_path):
    env = sevens_env.env("passing", **options)
    for _ in moments(env, 1, NEVER_FOLDS):
        pass
    write_hands(path := tmp_path / "hand.jsonl", env.hand_records())
    (hand,) = read_hands(path)
    assert hand.rules == game_rules("passing", **options)
    assert list(replay(hand))[-1].view == env.view()
    assert json.loads(path.read_text())["options"].keys() == hand.rules.options.keys()


@pytest.mark.filterwarnings("ignore:.*was trained with")
@pytest.mark.parametrize("policy", ["reader", "equity", "champion", "champion-v1"])
def test_our_policies_beat_random_play_under_house_rules(policy):
    result = evaluate_policy(policy, "random", game=game_rules("passing", **EVERYTHING), hands=600)
    assert result.ci95[0] > 0


def test_the_archetypes_go_piggy_more_when_a_tie_does_not_bust():
    usual, kind = (
        evaluate_policy("reader", game=game_rules(piggy_survives_ties=each), hands=1400)
        for each in (False, True)
    )
    assert kind.piggy_rate > 3 * usual.piggy_rate


def test_a_rules_file_as_people_save_it(tmp_path):
    text = 'Game = "Spit"\r\nCheck-Raise = false  # house rule\r\nwild_ranks = "2"\r\n'
    (path := tmp_path / "ours.toml").write_bytes(text.encode("utf-8-sig"))
    assert read_rules(path) == game_rules("spit", check_raise=False, wild_ranks="2")
    with pytest.raises(SevensError, match="its game is 'spit', and stud was asked for"):
        read_rules(path, "stud")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("reveal_round = 3", "no option 'reveal_round': it takes .*reveal_rounds"),
        ("reveal_rounds = 7", "reveal_rounds .*must be a whole number from 1 to 6, not 7"),
        ('check_raise = "yes"', "check_raise must be one of true, false, not 'yes'"),
        ("bet = 30", "unless you set bet_cap too, in this file"),
        ("game = 7", "game must be one of 'passing'"),
        ('game = "stud"\npiggy_survives_ties = true', "stud has no option 'piggy_survives_ties'"),
        ("format_version = 2", "format_version 2, and this Sevens reads 1"),
        ("ante = 1\nANTE = 2", "ante is given twice"),
        ("#" * 100_001, "the limit is 100,000 bytes"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_rules_file_is_refused_by_name(text, message, tmp_path):
    (path := tmp_path / "ours.toml").write_text(text)
    with pytest.raises(SevensError, match=f"ours.toml.*{message}"):
        read_rules(path)
