import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from pettingzoo.utils import OrderEnforcingWrapper

import sevens_env
from sevens_env import Action, BatchEnv, SevensError, game_rules, parse_cards, sample_worlds
from sevens_env.hands.card_sets import cards_in
from sevens_env.worlds import draw_worlds
from sevens_env.worlds.passes import Seen, draw_passes
from tests.env.observation.twins import record_hand, twin_of
from tests.env.play import NEVER_FOLDS, STEADY, choose, frozen, is_over, moments

TABLES = [
    *map(game_rules, sevens_env.GAMES),
    game_rules("passing", num_players=6, stack=40, hands=3),
    game_rules("passing", passes=[(5, 1), (4, -1), (1, 1), (1, 2), (1, -3)]),
    game_rules("passing", passes=[(7, 2), (5, -2)]),
    game_rules("passing", passes=[]),
    game_rules("passing", num_players=2, reveal_rounds=2),
    game_rules("passing", num_players=4, reveal_rounds=4, check_raise=True),
    game_rules("stud8", num_players=8, wild_ranks="2"),
    game_rules("spit", num_players=7, wild_ranks="KQ"),
    game_rules("mini", deck="As 2c 7c Kc Kd", hand_size=2),
    game_rules("mini", deck="As Ah 2c 3d 7c Kd", passes=[(2, 1), (3, 1), (1, 1)], reveal_rounds=2),
    game_rules("mini", num_players=4, hand_size=2, passes=[(1, 1), (1, 2), (2, -1)]),
    game_rules("mini", hand_size=4, passes=[], reveal_rounds=3),
    game_rules("passing", num_players=3, hand_size=5, reveal_rounds=2),
    game_rules("passing", hand_size=6, reveal_rounds=5),
]


def without_actor(view):
    return replace(view, actor=None)


@pytest.mark.parametrize("rules", TABLES, ids=range(len(TABLES)))
@pytest.mark.parametrize("liking", [STEADY, NEVER_FOLDS], ids=["folds", "stays"])
def test_every_world_looks_like_the_real_hand_and_plays_out(rules, liking):
    env, rng = sevens_env.env(rules), np.random.default_rng(0)
    every, deck = 1 if rules.game == "mini" else 17, set(rules.deck_cards)
    for turn, _ in enumerate(moments(env, 3, liking)):
        if is_over(env) or (turn % every and env.view().phase != "declaring"):
            continue
        for seat in {env.view().actor, turn % rules.num_players}:
            agent = f"player_{seat}"
            worlds = sample_worlds(env, agent, 4, seed=turn)
            for table in range(4):
                assert without_actor(worlds.view(table, seat)) == without_actor(env.view(agent))
                held = [card for each in worlds.view(table).seats for card in each.cards]
                assert set(parse_cards(held)) <= deck  # Which refuses a card given twice.
            step = worlds.observe()
            if agent == env.agent_selection:
                assert (step.seat == seat).all()
                assert (step.observation == env.observe(agent)["observation"]).all()
                assert (step.action_mask == env.observe(agent)["action_mask"]).all()
        paid = np.zeros(4, bool)
        while not paid.all():
            step = worlds.step(choose(step.action_mask, rng))
            assert not step.rewards.sum(1).any()
            paid |= step.done


def test_cards_that_the_seat_cannot_see_do_not_change_the_worlds(game):
    rules, rng = game_rules(game), np.random.default_rng(1)
    hand, num_changed = record_hand(rules, 5, NEVER_FOLDS), 0
    for index in range(len(hand.stages) - 1):
        seat, found, tables = index % rules.num_players, [], []
        for each in hand.until(index), twin_of(hand.until(index), seat, rng):
            env = sevens_env.env(rules)
            env.reset(seed=each.seed, options=each.setup)
            for _, action in [move for stage in each.stages for move in stage.moves][:-1]:
                env.step(action)
            tables.append(env.view())
            found.append(sample_worlds(env, seat, 3, seed=7).save().data)
            found.append(sample_worlds(env.view(), seat, 3, seed=7).save().data)
        num_changed += tables[0] != tables[1]
        assert found[0] == found[1] == found[2] == found[3]
        assert found[0] != sample_worlds(env, seat, 3, seed=8).save().data
    # So few cards are hidden in `mini` that a twin can be dealt the same ones.
    assert num_changed >= len(hand.stages) - 1 - (game == "mini")


def test_passes_are_drawn_as_often_as_they_come_from_random_play():
    """Against rejection sampling of where the cards sent first are, if one has come back."""
    rules = game_rules("passing", passes=[(3, 1), (4, 1), (3, -2)])
    rng, n = np.random.default_rng(0), 40_000
    seats = np.tile(np.arange(7), (n, 1))  # The sent cards are the first three of seat 1.
    moved = rng.permuted(seats, axis=1)[:, :3] < 4
    came_back = moved & (rng.permuted(seats, axis=1)[:, :3] < 3)
    went_right = ~moved & (rng.permuted(seats, axis=1)[:, :3] < 3)
    holders = np.where(moved, 2, np.where(went_right, 6, 1))
    fits = (came_back == [True, False, False]).all(1)
    expected = Counter(map(tuple, holders[fits, 1:].tolist()))

    own = [[0, 20, 21, 30, 31, 32, 33]] + [[]] * 6
    sent = [[0, 1, 2], [3, 4, 5, 6], [10, 11, 12]]
    seen = Seen(0, own, sent, [[10, 11, 12], [30, 31, 32, 33], [0, 20, 21]])
    *_, held = draw_passes(rules, seen, 8000, rng)
    places = np.stack([(held == card).any(2).argmax(1) for card in (1, 2)], axis=1)
    found = Counter(map(tuple, places.tolist()))
    assert set(found) == set(expected) == set(itertools.product((1, 2, 6), repeat=2))
    for pair, count in expected.items():
        assert found[pair] / 8000 == pytest.approx(count / fits.sum(), abs=0.02)


@pytest.mark.parametrize("deck", ["As Ah 2c 3d 7c Kd", "As Ah 2c 3d 7c Kd Kc"])
def test_small_worlds_are_drawn_as_often_as_they_come_from_random_play(deck):
    """Against every deal and pass that fits: seat 0 sends its lowest card twice, at three seats."""
    rules = game_rules("mini", deck=deck, num_players=3, hand_size=2, passes=[(1, 1), (1, 1)])
    env = sevens_env.env(rules)
    env.reset(seed=1, options={"cards": ["2c As", "3d Ah", "7c Kd"], "dealer": 2})
    for card in parse_cards("2c 3d 7c") + parse_cards("7c Ah Kd"):
        env.step(card)
    two, seven, king = parse_cards("2c 7c Kd")
    others, expected = set(rules.deck_cards) - set(parse_cards("2c As")), Counter()
    for one, other, *last in itertools.permutations(others, 4):  # Each passes its first card.
        for sent_by_one, sent_by_last in itertools.product((other, two), (last[1], one)):
            if (last[0], sent_by_last) == (seven, king):
                expected[frozenset({other, two, seven} - {sent_by_one})] += 1

    records = draw_worlds(rules, env.view("player_0"), 0, 4000, np.random.default_rng(0))
    hands = records["seats"]["hand"]["cards"][:, 1].tolist()
    found = Counter(frozenset(cards_in(hand)) for hand in hands)
    assert set(found) == set(expected)
    for hand, count in expected.items():
        assert found[hand] / 4000 == pytest.approx(count / expected.total(), abs=0.03)


def test_unseen_cards_are_equally_likely_in_a_rivals_hand(game):
    env = sevens_env.env(game)
    env.reset(seed=2)
    view = env.view("player_0")
    records = draw_worlds(env.rules, view, 0, 8000, np.random.default_rng(0))
    counts = np.bincount(records["seats"]["deal"][:, 1, 0], minlength=52)
    seen = parse_cards([card for seat in view.seats for card in seat.cards if card])
    assert not counts[seen].any()
    unseen = counts[np.setdiff1d(env.rules.deck_cards, seen)]
    assert unseen.sum() == 8000
    assert abs(unseen / unseen.mean() - 1).max() < 0.3


def test_rivals_that_declared_low_have_one_however_unlikely():
    hands = ["As 2h Kc Kd 3d Qs 4c", "Ah 2d Kh Ks 3c Qh 4d", "Ad 2c Qc Qd 3h Js 4s"]
    hands = [*hands, "9c 9d 9h 9s Tc Td Th"]
    env = sevens_env.env("spit", num_players=4)
    env.reset(seed=0, options={"cards": hands, "shared": "7s"})
    while env.view().phase != "declaring":
        env.step(Action.CALL)
    while env.agent_selection != "player_2":
        env.step(Action.HIGH if env.agent_selection == "player_3" else Action.LOW)
    worlds = sample_worlds(env, "player_3", 50, seed=1)
    hands = {worlds.view(table).seats[seat].cards for table in range(50) for seat in (0, 1)}
    assert len(hands) > 90
    assert all(sevens_env.evaluate([*cards, "7s"], "spit").low for cards in hands)


def test_worlds_take_over_the_settings_of_a_wrapped_or_parallel_environment():
    env = OrderEnforcingWrapper(sevens_env.env("stud", observation="features", reward_scale=0.5))
    env.reset(seed=1)
    worlds = sample_worlds(env, env.agent_selection, 2)
    assert (worlds.observe().observation == env.last()[0]["observation"]).all()
    assert worlds.reward_scale == 0.5

    env, rng = sevens_env.parallel_env("passing"), np.random.default_rng(0)
    seen, _ = env.reset(seed=1)
    seen, *_ = env.step({agent: choose(seen[agent]["action_mask"], rng) for agent in seen})
    for agent, each in seen.items():
        assert (sample_worlds(env, agent, 2).observe().observation == each["observation"]).all()


def test_sampling_refuses_what_does_not_exist():
    env = sevens_env.env("stud", num_players=2)
    with pytest.raises(SevensError, match="call reset"):
        sample_worlds(env, "player_0", 1)
    env.reset(seed=1)
    before, view = env.view(), env.view("player_0")
    for arguments, message in [
        ((env, "player_2", 1), "agent must be one of 'player_0', 'player_1', not 'player_2'"),
        ((env, -1, 1), "seat must be a whole number from 0 to 1, not -1"),
        ((env, 0, 0), "the number of worlds must be"),
        ((env, 0, 10**13), "GB of memory"),
        ((BatchEnv(num_tables=1), 0, 1), r"batch.view\(table, seat\)"),
        ((view, 1, 1), "the view of seat 0, not of seat 1"),
        ((replace(view, pot=99), 0, 1), "no legal hand leads to this view"),
    ]:
        with pytest.raises(SevensError, match=message):
            sample_worlds(*arguments)
    assert env.view() == before
    env.step(Action.CALL)
    while not is_over(env):
        env.step(Action.CALL)
    with pytest.raises(SevensError, match="the hand is over"):
        sample_worlds(env, 0, 1)


def test_observe_repeats_the_last_step_and_plays_nothing():
    batch, rng = BatchEnv("stud", 8, seed=1, num_players=2), np.random.default_rng(0)
    step = batch.reset()
    while not step.done.any():
        step = batch.step(choose(step.action_mask, rng))
    before, saved = frozen(step), batch.save()
    step.observation[...] = 9
    assert frozen(batch.observe()) == before
    assert batch.save() == saved


def test_a_branch_plays_on_as_its_source_would_and_shares_nothing(game):
    batch = BatchEnv(game, 6, seed=1, observation="features", reward_scale=0.1)
    step, rng, which = batch.reset(), np.random.default_rng(0), [0, 0, 0, 5]
    copies = batch.branch(which)
    assert frozen(copies.observe()) == frozen([each[which] for each in step])
    for _ in range(200):
        actions = choose(step.action_mask, rng)
        copied = frozen(copies.step(actions[which]))
        step = batch.step(actions)
        assert copied == frozen([each[which] for each in step])


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ([0, 6], "there is no table 6: this batch has tables 0 to 5"),
        (np.array([-1]), "there is no table -1"),
        (range(10**13), "GB of memory"),
        *[(each, "a list of table numbers") for each in ([], 3, "0", [0.5], [[0]], [True], None)],
    ],
    ids=lambda value: repr(value)[:20],
)
def test_branching_a_table_that_does_not_exist_is_refused(tables, message):
    batch = BatchEnv("stud", 6)
    batch.reset()
    with pytest.raises(SevensError, match=message):
        batch.branch(tables)


def test_a_batch_takes_the_set_ups_of_a_single_table():
    setups = [{"cards": ["As 2h", [None, "Kc"]], "shared": "4d", "dealer": 2}, None]
    setups.append({"stacks": [9, 8, 7]})
    batch, env = BatchEnv("spit", 3, num_players=3), sevens_env.env("spit", num_players=3)
    for options, expected in [(setups, setups), (setups[0], setups[:1] * 3)]:
        batch.reset(deal_seeds=[4, 5, 6], options=options)
        for table, setup in enumerate(expected):
            env.reset(seed=4 + table, options=setup)
            assert batch.view(table) == env.view()

    saved = batch.save()
    for arguments, message in [
        ({"options": setups[:2]}, "one for each of 3 tables"),
        ({"options": [None, {"cards": ["As As"]}, None]}, "table 1: As is given twice"),
        ({"options": setups, "dealers": [0, 0, 0]}, "not both"),
    ]:
        with pytest.raises(SevensError, match=message):
            batch.reset(**arguments)
    assert batch.save() == saved
