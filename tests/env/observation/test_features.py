"""The "features" encoding: what its fields say, its bounds, and that it never changes."""

import hashlib

import numpy as np
import pytest

import sevens_env
from sevens_env import Action, BatchEnv, ObservationLayout, SevensError, features, game_rules
from sevens_env.observation.features import Encoder
from tests.env.play import NEVER_FOLDS, choose, moments, seats_for

CHECKSUMS = {
    "passing": "ee26039d78008f0d",
    "stud8": "bfb9ca1a1d233c09",
    "spit": "4063d7d4894b0ed7",
    "makes_it": "1707f32bdf7ec9dd",
    "stud": "e52e610203234379",
    "mini": "4c680b5abbf8a21c",
}


def uneven_matches(game):
    """Rules whose stacks drift apart: short ones, and the deepest at the smallest stakes."""
    rules = game_rules(game)
    short = {
        "num_players": 6 if game == "passing" else 2,
        "hands": 9,
        "stack": 8 * rules.largest_bet,
    }
    deep = seats_for(game, rules.max_players) | {"hands": 9, "stack": 10**8, "wild_ranks": "27A"}
    deep |= {"passes": [(2, 3)]} if game == "mini" else {}
    return [rules, game_rules(game, **short), game_rules(game, **deep)]


def steps(rules, num_tables, num_steps, **arguments):
    batch, rng = BatchEnv(rules, num_tables, **arguments), np.random.RandomState(0)
    step = batch.reset(deal_seeds=range(num_tables))
    for _ in range(num_steps):
        yield step
        step = batch.step(choose(step.action_mask, rng))


@pytest.mark.slow
def test_a_batch_gives_the_features_of_its_raw_observations(game):
    for rules in uneven_matches(game):
        both = steps(rules, 8, 250), steps(rules, 8, 250, observation="features")
        for raw, encoded in zip(*both, strict=True):
            assert np.array_equal(features(*raw[:2], rules), encoded.observation)


@pytest.mark.slow
def test_the_pettingzoo_environments_give_the_features_of_their_raw_observations(game):
    raw, encoded = (sevens_env.env(game, observation=name) for name in ("raw", "features"))
    for _ in zip(moments(raw, 1), moments(encoded, 1), strict=True):
        for agent in raw.agents[:2]:
            seen = encoded.observe(agent)
            assert encoded.observation_space(agent).contains(seen)
            assert np.array_equal(features(*raw.observe(agent).values(), game), seen["observation"])
    assert np.array_equal(raw.state(), encoded.state())

    envs = [sevens_env.parallel_env(game, observation=name) for name in ("raw", "features")]
    (raw, encoded), rng = [env.reset(seed=1)[0] for env in envs], np.random.default_rng(0)
    while envs[0].agents:
        actions = {agent: choose(raw[agent]["action_mask"], rng) for agent in raw}
        raw, encoded = (env.step(actions)[0] for env in envs)
        for agent, seen in encoded.items():
            assert np.array_equal(features(*raw[agent].values(), game), seen["observation"])


@pytest.mark.parametrize("num_steps", [100, pytest.param(1400, marks=pytest.mark.exhaustive)])
@pytest.mark.slow
def test_values_stay_inside_a_tight_box_that_no_option_changes(game, num_steps):
    """The exhaustive case is over a million steps of each game."""
    layout = ObservationLayout(game, "features")
    space, greatest = layout.vector_space(), np.zeros(layout.size, np.float32)
    for rules in uneven_matches(game):
        assert ObservationLayout(rules, "features").vector_space() == space
        for step in steps(rules, 256, num_steps, observation="features"):
            assert (step.observation >= space.low).all()
            assert (step.observation <= space.high).all()
            greatest = np.maximum(greatest, step.observation.max(axis=0))
    assert (space.high == 1).all()
    squeezed = [name for name, most in layout.split(greatest).items() if 0 < most.max() < 0.2]
    assert squeezed == []


def cards_where(values):
    return {sevens_env.card_name(card) for card in np.flatnonzero(values)}


def test_the_card_blocks_agree_with_the_view(game):
    env, layout = sevens_env.env(game, observation="features"), ObservationLayout(game, "features")
    for _ in moments(env, 2, NEVER_FOLDS):
        seat = min(2, env.rules.num_players - 1)
        view = env.view(f"player_{seat}")
        fields = layout.split(env.observe(f"player_{seat}")["observation"])
        if view.phase == "over":
            break
        boards = [
            {card for card, up in zip(each.cards, each.face_up, strict=True) if up}
            for each in view.seats
        ]
        played = boards.pop(seat) | set(view.seats[seat].picked) | {view.shared} - {None}
        assert cards_where(fields["card_played"]) == played
        assert cards_where(fields["card_held"]) == set(view.seats[seat].cards) - played
        assert cards_where(fields["card_rival_shows"]) == set().union(*boards)


@pytest.mark.parametrize("options", [{}, {"num_players": 6, "passes": [(6, 1), (5, -1), (1, 2)]}])
def test_the_features_say_what_the_passes_revealed(options):
    env = sevens_env.env(observation="features", **options)
    layout, seats = ObservationLayout("passing", "features"), env.rules.num_players
    for _ in moments(env, 3, NEVER_FOLDS):
        view, fields = env.view("player_0"), layout.split(env.observe("player_0")["observation"])
        if view.phase == "over":
            break
        own, sent_to, came_from = view.seats[0], {}, {}
        for sent, received, (_, left) in zip(
            own.sent, own.received, env.rules.passes, strict=False
        ):
            sent_to |= dict.fromkeys(sent, left % seats)
            came_from |= dict.fromkeys(received, -left % seats)
        for name, expected in (("card_sent_to", sent_to), ("card_received_from", came_from)):
            found = {card: fields[name][sevens_env.parse_card(card), 0] * 6 for card in expected}
            assert cards_where(fields[name]) == set(expected)
            assert found == pytest.approx(expected)
        face_up = {c for s in view.seats for c, up in zip(s.cards, s.face_up, strict=True) if up}
        assert cards_where(fields["card_unshown"]) == {*sent_to, *came_from} - face_up
        for seat in range(1, seats):
            unseen = {card for card in sent_to if sent_to[card] == seat} - face_up - {*own.cards}
            wilds = sum(card[0] in "789" for card in unseen)
            lows = sum(card[0] in "A23456" for card in unseen)
            expected = np.minimum([wilds, lows, len(unseen) - wilds - lows], 3) / 3
            assert fields["seat_sent"][seat] == pytest.approx(expected)
    assert sent_to


def test_boards_are_compared_with_my_hand_and_with_my_board():
    env = sevens_env.env("stud", num_players=3, observation="features")
    env.reset(options={"cards": ["Qs Qd 2c", "3d 4d Kh", "5d 6d 9h"], "dealer": 2})
    fields = ObservationLayout("stud", "features").split(env.observe("player_0")["observation"])
    # One wild makes kings, which beat my queens, and nines, which do not.
    assert fields["seat_high_vs_hand"][1:3].tolist() == [[0, 1, 1, 1], [0, 0, 1, 1]]
    assert fields["seat_high_vs_board"][:3].tolist() == [[0.5] * 4, [1] * 4, [1] * 4]
    assert fields["rivals_sum"][0] == pytest.approx(2 / 3)
    assert not fields["aggressor"].any()
    for action in (Action.CALL, Action.RAISE, Action.FOLD):
        env.step(action)
    fields = ObservationLayout("stud", "features").split(env.observe("player_0")["observation"])
    assert fields["seat_wagers"][:3, 0].tolist() == [0, 0.5, 0]
    assert np.array_equal(fields["aggressor"], fields["rivals_max"])
    assert fields["seat_live"][:, 0].tolist() == [1, 1, 0, 0, 0, 0, 0, 0]


def test_version_1_never_changes(game):
    digest = hashlib.sha256()
    for rules in uneven_matches(game):
        for step in steps(rules, 4, 250, observation="features"):
            # Rounded, since the last bit of a float is no part of the version.
            digest.update(np.rint(step.observation * 1009.3).astype("<i2").tobytes())
    assert ObservationLayout.features_version == 1
    assert digest.hexdigest()[:16] == CHECKSUMS[game]


@pytest.mark.parametrize("make", [sevens_env.env, sevens_env.parallel_env, BatchEnv])
def test_a_wrong_encoding_name_is_refused(make):
    with pytest.raises(SevensError, match="observation must be one of 'raw', 'features', not 'fe'"):
        make(observation="fe")


def test_the_other_encoding_is_refused_by_name(game):
    raw, encoded = (BatchEnv(game, 2, observation=name).reset() for name in ("raw", "features"))
    with pytest.raises(SevensError, match=r"observation='features', but observation='raw'"):
        features(*encoded[:2], game)
    with pytest.raises(SevensError, match=r"observation='raw', but observation='features'"):
        ObservationLayout(game, "features").split(raw.observation)


@pytest.mark.parametrize(("value", "message"), [(np.nan, "a NaN"), (1, "more cards")])
def test_what_no_table_gives_is_refused(value, message):
    step = BatchEnv("passing", 2).reset()
    step.observation[1] = value
    with pytest.raises(SevensError, match=f"row 1 of observation holds {message}"):
        features(*step[:2])


def test_any_finite_values_give_features_inside_the_box(game):
    rng, step = np.random.default_rng(0), BatchEnv(game, 500, seed=1).reset()
    noise = rng.choice([0, 1, -3, 1e30, 0.37, 0.9], step.observation[:, 52:].shape)
    step.observation[:, 52:] = noise
    masks = rng.integers(2, size=step.action_mask.shape).astype(np.int8)
    values = Encoder(game_rules(game), "features").encode(step.observation, masks)
    assert ((values >= 0) & (values <= 1)).all()
