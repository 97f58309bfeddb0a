"""The equity baseline: legal everywhere, true to the rules in what it imagines, and strong."""

import pickle

import numpy as np
import pytest

import sevens_env
from sevens_agents import load_policy
from sevens_agents.equity.sampling import SCRATCH, _trace_sent_cards
from sevens_agents.equity.showdowns import own_share
from sevens_env import (
    GAMES,
    Action,
    BatchEnv,
    ObservationLayout,
    SevensError,
    card_name,
    game_rules,
    parse_card,
)
from sevens_env.engine.showdown import settle
from sevens_env.engine.state import TABLE
from sevens_env.hands.card_sets import DECK, card_set
from sevens_env.hands.values import NO_LOW
from sevens_env.rules.records import engine_rules
from sevens_training import evaluate_policy

HOUSE_RULES = [
    game_rules("passing", num_players=6, passes=[(7, -1), (5, 2)], wild_ranks="2", stack=40),
    game_rules("passing", passes=[], wild_ranks="", composites=False, bet=3, hands=3),
    game_rules("passing", wild_ranks="23456789TJQKA"),
    game_rules("stud8", num_players=8, stack=12),
    game_rules("spit", num_players=2, ante=0, wild_ranks="23456789TJQKA"),
    game_rules("makes_it", num_players=2, small_bet=1000, big_bet=1000),
    game_rules("stud", num_players=8, max_raises=0),
]


def act(observation, mask, game="passing", seed=0):
    return load_policy("equity", game).act(observation, mask, np.random.default_rng(seed))


def choice(env, seed=0):
    seen = env.observe(env.agent_selection)
    return act(seen["observation"][None], seen["action_mask"][None], env.rules, seed)[0]


def dealt(game, hands, **options):
    env = sevens_env.env(game=game, **options)
    env.reset(seed=0, options={"cards": [hand.split() for hand in hands], "dealer": 1})
    return env


@pytest.fixture(scope="module")
def midgame():
    """Rows from every phase of the passing game."""
    batch, rng = BatchEnv("passing", 2, seed=1), np.random.default_rng(1)
    policy, step, rows = load_policy("caller"), batch.reset(), []
    while not step.done.any():
        rows.append((step.observation.copy(), step.action_mask.copy()))
        step = batch.step(policy.act(*step[:2], rng))
    return tuple(np.concatenate(part) for part in zip(*rows, strict=True))


@pytest.mark.parametrize("rules", [*GAMES.values(), *HOUSE_RULES], ids=lambda rules: rules.game)
@pytest.mark.slow
def test_every_action_is_legal(rules):
    policy, batch = load_policy("equity", rules), BatchEnv(rules, 8, seed=2)
    step, episodes, rng = batch.reset(), 0, np.random.default_rng(2)
    while episodes < 16:
        actions = policy.act(*step[:2], rng)
        assert step.action_mask[np.arange(8), actions].all()
        actions[:4][step.action_mask[:4, Action.CALL] == 1] = Action.CALL  # To reach every street.
        step = batch.step(actions)
        episodes += step.done.sum()


@pytest.mark.parametrize("game", ["passing", "stud8", "spit", "stud"])
def test_its_share_of_a_pot_is_what_the_engine_pays(game):
    rules, rng, stake = engine_rules(game_rules(game))[0], np.random.default_rng(3), 840
    for _ in range(300):
        table, players = np.zeros(1, TABLE)[0], int(rng.integers(1, 5))
        table["live"], table["pot"] = (1 << players) - 1, players * stake
        for index, seat in enumerate(table["seats"][:players]):
            has_low = game == "passing" or (game != "stud" and rng.random() < 0.6)
            side = rng.choice([Action.LOW, Action.HIGH, Action.BOTH]) if has_low else Action.HIGH
            seat["hand"]["high"] = rng.integers(1, 4)
            seat["hand"]["low"] = rng.integers(1, 4) if has_low else NO_LOW
            seat["staked"] = stake
            table["going_high"] |= int(side != Action.LOW) << index
            table["going_low"] |= int(side != Action.HIGH) << index
        share = own_share(table, rules)
        settle(table, rules)
        assert share * table["pot"] == pytest.approx(table["seats"][0]["stack"])


def test_a_sent_card_is_likelier_with_its_receiver_the_later_it_was_sent():
    layout, rules = ObservationLayout("passing"), engine_rules(game_rules("passing"))[0]
    row, scratch = np.zeros(layout.size, np.float32), np.zeros(1, SCRATCH)[0]
    sent = np.array([parse_card(name) for name in ("2c", "3c", "4c", "5c", "6c", "Tc", "Jc")])
    layout.split(row)["sent"][:7] = (sent + 1) / 52
    chances = []
    for seats_left, cards in ((1, sent[:3]), (2, sent[3:5]), (3, sent[5:6]), (4, sent[6:])):
        traced, others = _trace_sent_cards(row, seats_left, 0, DECK, rules, scratch)
        assert scratch["sent"][:traced].sum() == card_set(cards)
        assert others == DECK & ~card_set({*cards, sent[-1]})
        chances.append(scratch["kept"][0])
    assert chances[0] < chances[1] < chances[2] < chances[3] == 1


@pytest.mark.parametrize(
    ("hand", "spares"), [("Ac Ad 7c 8d Kh Qs Jh", "Kh Qs Jh"), ("Ac 2h 4d 9s Kh Qd Jh", "Kh Qd Jh")]
)
def test_passes_the_cards_that_its_build_does_not_need(hand, spares):
    env, passed = dealt("passing", ["", "", hand]), set()
    for _ in range(3):
        card = choice(env)
        passed.add(card_name(card))
        env.step(card)
    assert passed == set(spares.split())


@pytest.mark.parametrize(
    ("hand", "side"),
    [
        ("Kc Kd Kh Ks Th Ts Jh", Action.HIGH),
        ("Ac 2h 3d 4h 6s Kh Qd", Action.LOW),
        ("Ac Ad 7c 7d 7h 2c 3c", Action.BOTH),
    ],
)
def test_declares_the_way_that_wins_most(hand, side):
    # Its one rival shows three pairs: at best a full house, and at best a pair for low.
    env = dealt("passing", [hand, "Tc Td Js Jc Qs Qh 5h"], passes=[], composites=False)
    rival_order = [parse_card(name) for name in ("Tc", "Td", "Js", "Jc", "Qs", "Qh")]
    while True:
        seat, mask = int(env.agent_selection[-1]), env.last()[0]["action_mask"]
        if mask[Action.HIGH] and seat == 0:
            break
        wishes = {0: [Action.RAISE], 1: rival_order}.get(seat, [Action.FOLD])
        env.step(next(each for each in (*wishes, Action.CALL, *range(59)) if mask[each]))
    assert choice(env) == side


@pytest.mark.parametrize(
    ("hand", "action"), [("As Ah Ad", Action.RAISE), ("2s 7h 9d", Action.FOLD)]
)
def test_raises_a_great_hand_and_folds_a_poor_one(hand, action):
    env = dealt("stud", ["Kc Kd 2c", "Qc Qd Kh", hand], num_players=3)
    env.step(Action.CALL)
    env.step(Action.RAISE)
    assert np.mean([choice(env, seed) == action for seed in range(40)]) > 0.7


def test_the_generator_alone_decides_and_a_pickle_plays_alike(midgame):
    copy = pickle.loads(pickle.dumps(load_policy("equity")))
    observation, mask = midgame
    actions = copy.act(observation.astype(float), mask.astype(bool), np.random.default_rng(0))
    assert (actions == act(*midgame)).all()
    assert (actions != act(*midgame, seed=1)).any()


def test_waits_when_nothing_else_is_legal(midgame):
    mask = np.zeros_like(midgame[1])
    mask[:, Action.WAIT] = 1
    assert (act(midgame[0], mask) == Action.WAIT).all()


def test_refuses_rows_that_no_table_gives(midgame):
    observation, mask = midgame
    for rows, masks, message in (
        (observation[0], mask[0], "must be numbers of shape"),
        (observation[:, 1:], mask, "must be numbers of shape"),
        (observation, mask[1:], "a mask is needed for each"),
        (observation, 0 * mask, "cannot come from a table"),
        (observation + 1, mask, "cannot come from a table"),
    ):
        with pytest.raises(SevensError, match=message):
            act(rows, masks)


@pytest.mark.exhaustive
@pytest.mark.parametrize("game", GAMES)
def test_beats_the_mixed_field(game):
    assert evaluate_policy("equity", game=game, hands=50_000, seed=1).ci95[0] > 0
