"""Whatever a user gives the engine, the result is a clear error or a legal hand.

CI runs this folder with bounds checks on, where a stray index in a kernel raises `IndexError`.
"""

import contextlib
import copy
import dataclasses
import pickle
import random
from collections import Counter

import numpy as np
import pytest

import sevens_env
from sevens_env import GAMES, BatchEnv, Rules, SevensError, game_rules
from tests.env.play import choose, frozen, is_over, moments

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DECK = [sevens_env.card_name(card) for card in range(52)]
FIELDS = [field.name for field in dataclasses.fields(Rules)]
NUMBERS = [*range(-2, 11), 16, 52, 58, 59, 64, 127, 10**8, 2**31, 2**63, -(2**63), 10**5000]
JUNK = [None, True, False, 1.5, float("nan"), "", "suit", "23456789TJQKA", b"7", (), {}, [[]]]
JUNK += [[1, 2], [(7, 1)], [(1, 1)] * 7, np.int8(3), np.arange(3), np.array(2), object()]


def anything(rng):
    return rng.choice(rng.choice([NUMBERS, NUMBERS, JUNK]))


def arbitrary_rules(rng):
    """A game with some fields changed: to anything, or to what another game has there."""
    changes = {}
    for name in rng.sample(FIELDS, rng.randint(1, 3)):
        other = getattr(rng.choice([*GAMES.values()]), name)
        changes[name] = rng.choice([anything(rng), other, other])
    rules = rng.choice([*GAMES.values()])
    if rng.random() < 0.2:
        changes["streets"] = tuple((street, rng.randrange(3)) for street, _ in rules.streets)
    if rng.random() < 0.2:
        changes |= {"game": "mine", "low": rng.choice([*type(rules.low)])}
    return dataclasses.replace(rules, **changes)


def arbitrary_setup(rng, rules):
    """A legal set-up, up to the whole deck, and often with one part spoilt."""
    deck = [DECK[card] for card in rng.sample(rules.deck_cards, len(rules.deck_cards))]
    players, size = rules.num_players, min(rng.choice([1, 3, 6, 7]), rules.hand_size)
    setup = {
        "cards": [deck[seat::players][:size] for seat in range(players)],
        "shared": rng.choice([None, deck[-1]]),
        "dealer": rng.randrange(players),
        "stacks": [rng.choice([1, 2, 7, 30, 10**8]) for _ in range(players)],
    }
    hand = rng.choice(setup["cards"])
    spoilt = rng.choice([setup, setup["cards"], setup["stacks"], hand, None, None, None])
    if spoilt is not None:
        place = rng.choice([*setup]) if spoilt is setup else rng.randrange(len(spoilt))
        spoilt[place] = rng.choice([anything(rng), rng.choice(DECK)])
    return setup


def assert_legal(view, chips):
    cards = [card for seat in view.seats for card in seat.cards if card != view.shared]
    assert len(set(cards)) == len(cards)
    assert set(cards) <= set(DECK)
    assert all(seat.stack >= 0 and len(seat.cards) <= 8 for seat in view.seats)
    assert view.pot == sum(seat.staked for seat in view.seats)
    assert sum(seat.stack for seat in view.seats) + view.pot * (view.phase != "over") == chips


def assert_plays_legally(batch, step, num_steps=30):
    rng, chips = np.random.default_rng(0), batch.rules.num_players * batch.rules.stack
    for _ in range(num_steps):
        step = batch.step(choose(step.action_mask, rng))
        assert np.isfinite(step.observation).all()
        assert np.allclose(step.rewards.sum(axis=1), 0, atol=1e-6 * np.abs(step.rewards).max())
    assert np.isfinite(batch.hidden_state()).all()
    for table in range(batch.num_tables):
        assert_legal(batch.view(table), chips)


def test_arbitrary_rules():
    rng, outcomes = random.Random(1), Counter()
    for _ in range(400):
        rules = arbitrary_rules(rng)
        rules = rng.choice([rules, pickle.loads(pickle.dumps(rules))])
        try:
            batch = BatchEnv(rules, 3, seed=1, observation=rng.choice(["raw", "features"]))
        except SevensError:
            outcomes["refused"] += 1
            for use in (sevens_env.env, sevens_env.ObservationLayout):
                with pytest.raises(SevensError):
                    use(rules)
            continue
        outcomes["played"] += 1
        assert_plays_legally(batch, batch.reset(), 110 if rules.hole_cards == 7 else 40)
    assert min(outcomes["refused"], outcomes["played"]) > 80


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"max_players": 9, "num_players": 9}, "num_players .* from 2 to 8, not 9"),
        ({"max_players": 9}, "max_players cannot be changed in stud8, from 8 to 9"),
        ({"hole_cards": 4}, "hole_cards cannot be changed in stud8, from 2 to 4"),
        ({"hole_cards": 4, "game": "mine"}, "hole_cards cannot be changed"),
        ({"streets": GAMES["spit"].streets}, "streets cannot be changed"),
        ({"option_names": (), "ante": -1}, "ante .* not -1"),
        ({"split_unit": 0}, "split_unit .* not 0"),
    ],
)
def test_a_refusal_names_the_field(changes, message, monkeypatch):
    rules = dataclasses.replace(game_rules("stud8"), **changes)
    monkeypatch.setitem(GAMES, "stud8", rules)
    for game in (rules, "stud8"):
        with pytest.raises(SevensError, match=message):
            sevens_env.env(game)


def test_harmless_changes_are_kept():
    rules = dataclasses.replace(game_rules("stud8"), game="mine", ante=3, check_raise=False)
    assert sevens_env.env(rules).rules == rules


def test_arbitrary_setups(game):
    rng, outcomes = random.Random(2), Counter()
    most = 2 if game == "mini" else GAMES[game].max_players
    for players in (GAMES[game].min_players, most):
        env = sevens_env.env(game, num_players=players)
        for seed in range(40):
            setup = arbitrary_setup(rng, env.rules)
            try:
                env.reset(options=setup)
            except SevensError:
                outcomes["refused"] += 1
                continue
            outcomes["played"] += 1
            for _ in moments(env, seed, options=setup):
                pass
            assert is_over(env)
            assert sum(env.rewards.values()) == 0
            stacks = [500] * players if setup["stacks"] is None else setup["stacks"]
            assert_legal(env.view(), sum(map(int, stacks)))
    assert min(outcomes["refused"], outcomes["played"]) > 10


@pytest.mark.parametrize("on_illegal", ["raise", "substitute"])
def test_arbitrary_actions(game, on_illegal):
    rng, outcomes = random.Random(3), Counter()
    batch = BatchEnv(game, 2, seed=3, on_illegal=on_illegal)
    aec = sevens_env.env(game, on_illegal=on_illegal)
    parallel = sevens_env.parallel_env(game, on_illegal=on_illegal)
    batch.reset()
    for _ in range(400):
        action = rng.choice([anything(rng), rng.randrange(59), rng.randrange(52, 59)])
        for env in (aec, parallel):
            if not env.agents:
                env.reset(seed=rng.randrange(1000))
        everyone = dict.fromkeys(parallel.agents, action)
        for env, given in ((aec, action), (parallel, everyone), (batch, [action] * 2)):
            try:
                env.step(rng.choice([given, given, action]))
                outcomes["played"] += 1
            except SevensError:
                outcomes["refused"] += 1
    for view in (aec.view(), parallel.view(), batch.view(0), batch.view(1)):
        assert_legal(view, 500 * batch.rules.num_players)
    assert min(outcomes["refused"], outcomes["played"]) > 10


def test_no_edited_snapshot_is_restored(game):
    rng, batch = random.Random(4), BatchEnv(game, 2, seed=4)
    step = copy.deepcopy(batch.reset())
    snapshot = batch.save()
    edited = [copy.deepcopy(snapshot) for _ in range(100)]
    edited[0].records["actor"] = 99
    for each in edited[1:]:
        each.data[rng.randrange(len(each.data))] ^= rng.randrange(1, 256)
    for name in ("rules", "data", "checksum"):
        values = [*JUNK, bytearray(), snapshot.data * 2, game_rules(game, ante=2)]
        edited += [dataclasses.replace(snapshot, **{name: value}) for value in values]
    for each in edited:
        with pytest.raises(SevensError, match="changed after save"):
            batch.restore(each)
    for whole in (snapshot, copy.deepcopy(snapshot), pickle.loads(pickle.dumps(snapshot))):
        assert frozen(batch.restore(whole)) == frozen(step)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("observation", ["raw", "features"])
def test_nothing_that_a_user_can_write_to_steers_a_batch(game, observation):
    batch, twin = (BatchEnv(game, 3, seed=5, observation=observation) for _ in range(2))
    step, expected = batch.reset(), twin.reset()
    for name, value in (("num_tables", 1), ("rules", game_rules("stud", num_players=2))):
        with pytest.raises(AttributeError):
            setattr(batch, name, value)
    batch.layout.size = batch.layout.hidden_size = 1
    for array in step:
        array[...] = 99
        array.shape = array.shape[::-1]
        with contextlib.suppress(ValueError):
            array.resize(1, refcheck=False)
        array.flags.writeable = False
    rng = np.random.default_rng(5)
    for _ in range(20):
        actions = choose(expected.action_mask, rng)
        step, expected = batch.step(actions), twin.step(actions)
        assert [array.tobytes() for array in step] == [array.tobytes() for array in expected]
    assert frozen(batch.hidden_state()) == frozen(twin.hidden_state())


def test_a_table_plays_legally_whatever_is_written_to_its_attributes(game):
    env, rng = sevens_env.env(game, on_illegal="substitute"), random.Random(6)
    with pytest.raises(AttributeError):
        env.rules = game_rules("stud8")
    env.reset(seed=6)
    for _ in range(300):
        env.agent_selection = rng.choice(env.agents)
        env.terminations = dict.fromkeys(env.agents, False)
        with contextlib.suppress(SevensError):
            env.step(rng.randrange(59))
    assert env.view().phase == "over"
    assert_legal(env.view(), 500 * env.rules.num_players)
