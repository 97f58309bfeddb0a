"""The scripted players as policies: legal everywhere, strict about input, and purposeful."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

import sevens_env
from sevens_agents.archetypes import ARCHETYPES, SCRIPTED, scripted_policy
from sevens_env import GAMES, Action, BatchEnv, SevensError, card_name, game_rules

HOUSE_RULES = [
    game_rules("passing", num_players=6, passes=[(7, -1), (5, 2)], wild_ranks="2", stack=40),
    game_rules("passing", passes=[], wild_ranks="", composites=False, bet=3, hands=3),
    game_rules("stud8", num_players=8, stack=12),
    game_rules("spit", num_players=2, ante=0, wild_ranks="23456789TJQKA"),
    game_rules("makes_it", num_players=2, small_bet=1000, big_bet=1000),
    game_rules("stud", num_players=8, max_raises=0),
]


def act(name, observation, mask, game="passing"):
    return scripted_policy(name, game).act(observation, mask, np.random.default_rng(0))


@pytest.fixture(scope="module")
def midgame():
    """Rows from every phase of the passing game."""
    batch, rng = BatchEnv("passing", 2, seed=1), np.random.default_rng(1)
    policy, step, rows = scripted_policy("caller", "passing"), batch.reset(), []
    while not step.done.any():
        rows.append((step.observation.copy(), step.action_mask.copy()))
        step = batch.step(policy.act(*step[:2], rng))
    return tuple(np.concatenate(part) for part in zip(*rows, strict=True))


@pytest.mark.parametrize("rules", [*GAMES.values(), *HOUSE_RULES], ids=lambda rules: rules.game)
def test_every_action_is_legal(rules):
    policies = [scripted_policy(name, rules) for name in SCRIPTED]
    batch, rng, tables = BatchEnv(rules, 32, seed=2), np.random.default_rng(2), np.arange(32)
    step, episodes = batch.reset(), 0
    while episodes < 64:
        actions = np.array([policy.act(*step[:2], rng) for policy in policies])
        assert step.action_mask[tables, actions].all()
        step = batch.step(actions[(tables + step.seat) % len(policies), tables])
        episodes += step.done.sum()


@pytest.mark.parametrize("name", SCRIPTED)
def test_waits_when_nothing_else_is_legal(name, midgame):
    mask = np.zeros_like(midgame[1])
    mask[:, Action.WAIT] = 1
    assert (act(name, midgame[0], mask) == Action.WAIT).all()


@pytest.mark.parametrize("name", ["reader", "random"])
def test_any_numeric_array_gives_the_same_actions(name, midgame):
    observation, mask = midgame
    frozen = observation.copy()
    frozen.flags.writeable = False
    for given in [
        (observation.astype(np.float64), mask.astype(bool)),
        (np.asfortranarray(observation), mask.astype(np.int64).repeat(2, axis=1)[:, ::2]),
        (frozen, mask.astype(np.float32)),
    ]:
        assert (act(name, *given) == act(name, observation, mask)).all()
    assert act(name, observation[:0], mask[:0]).shape == (0,)


@pytest.mark.parametrize("value", [1e30, -3, 1e-30])
def test_a_nonsense_observation_still_gets_a_legal_action(value, midgame):
    observation, mask = midgame
    actions = act("reader", np.full_like(observation, value), mask)
    assert mask[np.arange(len(mask)), actions].all()


@pytest.mark.parametrize("name", ["reader", "random"])
def test_bad_arrays_are_refused(name, midgame):
    observation, mask = midgame
    for given, message in [
        ((observation[0], mask[0]), r"observation in passing must be numbers of shape \(rows"),
        ((observation[:, 1:], mask), "observation in passing"),
        ((observation, mask[:, 1:]), r"action_mask .* \(rows, 59\)"),
        ((observation[:2].astype(str), mask[:2]), "must be numbers"),
        ((observation[:3], mask[:2]), "each of 3 observations, not 2"),
        ((observation, 0 * mask), r"row 0 of action_mask allows only \[\]"),
    ]:
        with pytest.raises(SevensError, match=message):
            act(name, *given)


def test_an_unknown_name_is_refused():
    with pytest.raises(SevensError, match="low_builder"):
        scripted_policy("shark", "passing")


@pytest.mark.slow
def test_a_small_pickle_plays_alike_in_a_new_process_without_torch(midgame):
    policy = scripted_policy("reader", "passing")
    assert len(pickle.dumps(policy)) < 2000
    script = (
        "import pickle, sys, numpy; policy, rows = pickle.load(sys.stdin.buffer);"
        "print(policy.act(*rows, numpy.random.default_rng(0)).tolist(), 'torch' in sys.modules)"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script], input=pickle.dumps((policy, midgame))
    )
    assert output.decode().strip() == f"{act('reader', *midgame).tolist()} False"


def test_random_is_uniform_over_the_legal_actions(midgame):
    observation, mask = (part[:1].repeat(7000, axis=0) for part in midgame)
    counts = np.bincount(act("random", observation, mask), minlength=mask.shape[1])
    assert np.abs(counts - 1000.0 * mask[0]).max() < 100


def first_picks(name, hand, picks, **options):
    env = sevens_env.env("passing", **options)
    env.reset(seed=0, options={"cards": [hand.split()], "dealer": 6})
    chosen = []
    for _ in range(picks):
        seen = env.observe("player_0")
        [card] = act(name, seen["observation"][None], seen["action_mask"][None], env.rules)
        env.step(card)
        chosen.append(card_name(card))
    return chosen


def test_one_hand_is_built_low_or_high_by_style():
    hand = "7c 2h 3h 4h Qh Qd Jd"
    assert set(first_picks("low_builder", hand, 3)) == {"Qh", "Qd", "Jd"}
    assert {"Qh", "Qd", "7c"}.isdisjoint(first_picks("five_chaser", hand, 3))


@pytest.mark.parametrize("name", ARCHETYPES)
def test_a_composite_is_kept_as_a_wild(name):
    assert first_picks(name, "7c 8c Kh Kd Th 2s Jh", 1) == ["Jh"]


def test_the_piggy_hunter_hides_a_wild_and_the_five_chaser_leads_with_it():
    hand = "7c Ah Ad 2h 3h 4h Qh"
    assert "7c" not in first_picks("piggy_hunter", hand, 6, passes=[])
    assert first_picks("five_chaser", hand, 3, passes=[])[0] == "7c"
