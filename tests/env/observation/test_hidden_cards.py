"""Change all that a seat may not know: in every phase and environment, it sees the same."""

import functools
from dataclasses import replace

import numpy as np
import pytest

import sevens_env
from sevens_agents import Tables
from sevens_env import Action, TableStates, action_name, game_rules
from sevens_env.engine.state import Phase
from sevens_env.observation import fields
from sevens_env.runtime.setup import apply_setup, fresh_tables
from sevens_env.runtime.snapshot import Snapshot
from sevens_env.runtime.table import Table
from sevens_env.views import table_view as views
from tests.env.observation.twins import environment, record_hand, twin_of
from tests.env.play import NEVER_FOLDS, OFTEN_FOLDS, STEADY, frozen, is_over

HOUSE_RULES = {
    "passing": [
        {"num_players": 2, "reveal_rounds": 1, "check_raise": True},
        {"num_players": 4, "reveal_rounds": 3},
        {"num_players": 5, "reveal_rounds": 5, "piggy_survives_ties": True},
    ],
    "mini": [
        {"deck": "As 2c 7c Kc Kd", "hand_size": 2},
        {"deck": "As Ah 2c 3d 7c Kd", "reveal_rounds": 2},
        {"num_players": 4, "hand_size": 2},
        {"num_players": 4, "deck": "full", "hand_size": 4, "passes": [(2, 1), (2, 1)]},
        {"num_players": 3, "deck": "full", "hand_size": 6, "reveal_rounds": 4},
    ],
    "spit": [{"num_players": 3, "piggy_survives_ties": True, "check_raise": False}],
}


def takes_view(stage, count):
    """Views are slow, so take one before a stage's last move, when most is hidden, and few more."""
    return not stage.moves or (len(stage.moves) - 1 - count) % 10 == 0


def aec_sights(hand, observer, encoding="raw"):
    """All that the observer is given during the hand's last stage."""
    env, agent = environment(sevens_env.env, hand.rules, encoding), f"player_{observer}"
    env.reset(seed=hand.seed, options=hand.setup)
    for stage in hand.stages:
        for count, (_, action) in enumerate(stage.moves or [(None, None)]):
            if stage is hand.stages[-1]:
                yield env.agent_selection, env.observe(agent), env.infos, env.rewards
                if takes_view(stage, count):
                    yield env.view(agent), env.agent_selection == agent and env.render()
            env.step(action)


def parallel_sights(hand, observer, encoding="raw"):
    env, agent = environment(sevens_env.parallel_env, hand.rules, encoding), f"player_{observer}"
    observations, *rest = env.reset(seed=hand.seed, options=hand.setup)
    for stage in hand.stages:
        plans = {name: stage.actions_of(seat) for seat, name in enumerate(env.possible_agents)}
        while (left := sum(map(len, plans.values()))) or not stage.moves:
            if stage is hand.stages[-1]:
                yield observations[agent], rest
                if left <= 1 or left == len(plans):
                    view = env.view(agent)
                    yield view, (view.actor or 0) == observer and env.render()
            if not stage.moves:
                return
            owing = [name for name in plans if not observations[name]["action_mask"][Action.WAIT]]
            observations, *rest = env.step({name: plans[name].pop(0) for name in owing})


def batch_sights(hand, observer, encoding="raw"):
    batch = sevens_env.BatchEnv(hand.rules, 1, observation=encoding)
    records = fresh_tables(hand.rules, [hand.seed])
    apply_setup(records[0], hand.rules, hand.setup)
    step = batch.restore(Snapshot.of(hand.rules, records))
    for stage in hand.stages:
        for count, (seat, action) in enumerate(stage.moves):
            if stage is hand.stages[-1]:
                yield step if seat == observer else step.seat
                if takes_view(stage, count):
                    yield batch.view(0, observer)
            step = batch.step([action])
    if not hand.stages[-1].moves:
        yield step.rewards, step.done


def end_sights(hand, observer, encoding="raw"):
    """The observer's turn after the first hand of a match, in every interface that has turns."""
    rules, agent = hand.rules.for_match(2), f"player_{observer}"
    env = environment(sevens_env.env, rules, encoding)
    batch = sevens_env.BatchEnv(rules, 1, observation=encoding)
    env.reset(seed=hand.seed, options=hand.setup)
    step = batch.reset(deal_seeds=[hand.seed], options=hand.setup)
    for _, action in (move for stage in hand.stages for move in stage.moves):
        env.step(action)
        step = batch.step([action])
    while env.agent_selection != agent:
        env.step(Action.WAIT)
        step = batch.step([Action.WAIT])
    assert (env.view(agent).phase, is_over(env), step.seat[0]) == ("over", False, observer)
    yield env.last(), env.view(agent), env.render(), step, batch.view(0, observer)


def watcher_sights(hand, observer, encoding="raw"):
    """What a seated policy is given when the hand is over."""

    class Replays:
        def locate(self, tables, seats):
            self.seat = seats[0]

        def act(self, observation, action_mask, rng):
            return np.array([next(moves)])

        def end_hands(self, observation):
            seen.append(observation) if self.seat == observer else None

        def end_episodes(self, tables):
            pass

    moves, seen = (action for stage in hand.stages for _, action in stage.moves), []
    rules = hand.rules.for_match(1)
    records = fresh_tables(rules, [hand.seed])
    apply_setup(records[0], rules, hand.setup)
    Tables(rules, [Replays()]).resume(TableStates(rules, records), [[0] * rules.num_players])
    return seen


text_env = functools.cache(sevens_env.text_env)


def text_sights(hand, observer, encoding="raw"):
    """The text environment's prompts, which are also those of a `TextPolicy`, and its result."""
    env, agent = text_env(hand.rules), f"player_{observer}"
    env.reset(seed=hand.seed, options=hand.setup)
    *earlier, last = hand.stages
    env._table.reset(hand.seed, hand.setup)  # Prompts are slow, so skip to the last stage.
    for seat, action in (move for stage in earlier for move in stage.moves):
        env._table.play(seat, action)
    env._select_next(env._table)
    answers = [(seat, [action]) for seat, action in last.moves]
    if last.start.is_picking:
        answers = [(seat, last.actions_of(seat)) for seat in dict(last.moves)]
    # A seat of `spit` with no low is not asked to declare, so only the observer's turns are alike.
    skips_turns = hand.rules.game == "spit" and last.start.phase == "declaring"
    yield None if answers else env.observe(agent)
    for seat, actions in answers:
        if env.agent_selection == f"player_{seat}" and not is_over(env):
            if seat == observer or not skips_turns:
                yield env.observe(agent), env.infos[agent], env.rewards
            env.step(" ".join(map(action_name, actions)))


@functools.cache
def hands_of(game):
    rules = game_rules(game)
    any_size = game_rules(game, deck="full") if game == "mini" else rules
    full = game_rules(any_size, num_players=rules.max_players)
    small = game_rules(any_size, num_players=max(rules.min_players, 3))
    short_stacks = [rules.ante, *(rules.largest_bet * n for n in range(2, rules.num_players + 1))]
    return [
        record_hand(rules, 1, STEADY),
        record_hand(full, 2, NEVER_FOLDS),
        record_hand(rules, 3, STEADY, short_stacks),
        next(h for s in range(99) if is_uncontested(h := record_hand(small, s, OFTEN_FOLDS))),
        *(
            record_hand(game_rules(game, **options), 4, NEVER_FOLDS)
            for options in HOUSE_RULES.get(game, [])
        ),
    ]


def is_uncontested(hand):
    return sum(not seat.folded for seat in hand.stages[-1].start.seats) == 1


@functools.cache
def twins_of(game):
    rng, twins = np.random.default_rng(0), []
    for whole in hands_of(game):
        for index, stage in enumerate(whole.stages):
            seats = rng.permutation(whole.rules.num_players).tolist()
            for observer in seats[: 1 if stage.moves else 3]:
                hand = whole.until(index)
                twins.append((hand, twin_of(hand, observer, rng), observer))
    return twins


def first_leak(game, sights, encoding="raw"):
    for hand, twin, observer in twins_of(game):
        if sights in (end_sights, watcher_sights) and hand.stages[-1].moves:
            continue
        seen, seen_in_twin = (
            list(map(frozen, sights(each, observer, encoding))) for each in (hand, twin)
        )
        assert seen
        if seen != seen_in_twin:
            start = hand.stages[-1].start
            return f"seed {hand.seed}, seat {observer}, {start.phase}, round {start.round}"
    return None


@pytest.mark.parametrize("sights", [aec_sights, parallel_sights, batch_sights])
@pytest.mark.parametrize("encoding", ["raw", "features"])
def test_a_seat_sees_nothing_that_it_may_not_know(game, sights, encoding):
    assert first_leak(game, sights, encoding) is None


@pytest.mark.parametrize(
    ("sights", "encoding"),
    [(end_sights, "raw"), (end_sights, "features"), (watcher_sights, "raw")],
)
def test_the_end_of_a_hand_shows_no_cards_that_folded_or_won_unseen(game, sights, encoding):
    ends = [hand.stages[-1].start for hand, *_ in twins_of(game) if not hand.stages[-1].moves]
    assert {sum(not seat.folded for seat in end.seats) == 1 for end in ends} == {True, False}
    assert first_leak(game, sights, encoding) is None


def test_a_leak_planted_in_the_end_of_a_hand_is_caught(monkeypatch):
    honest = Table.observe
    monkeypatch.setattr(Table, "observe", lambda table, _: honest(table, 0))
    assert first_leak("passing", end_sights)


@pytest.mark.parametrize(
    "game",
    [
        pytest.param(game, marks=() if game == "mini" else pytest.mark.exhaustive)
        for game in sevens_env.GAMES
    ],
)
def test_a_prompt_tells_nothing_that_its_seat_may_not_know(game):
    assert first_leak(game, text_sights) is None


@pytest.mark.parametrize("leak", ["cards", "picked", "declared"])
def test_a_leak_planted_in_a_prompt_is_caught(leak, monkeypatch):
    honest = sevens_env.text_env.observe

    def observe(env, agent):
        return f"{honest(env, agent)} {[getattr(seat, leak) for seat in env.view().seats]}"

    monkeypatch.setattr(sevens_env.text_env, "observe", observe)
    assert first_leak("mini", text_sights)


def test_the_hands_reach_every_phase_and_round(game):
    rules = game_rules(game)
    starts = [stage.start for hand in hands_of(game) for stage in hand.stages]
    phases = {"betting", "over"} | {
        "passing": {"passing", "ordering", "declaring"},
        "mini": {"passing", "ordering", "declaring"},
        "spit": {"declaring"},
    }.get(game, set())
    assert {view.phase for view in starts} == phases
    rounds = {view.round for view in starts if view.phase == "betting"}
    assert rounds >= set(range(len(rules.streets)))
    assert any(seat.all_in for view in starts for seat in view.seats)
    assert any(view.shared for view in starts) == (game in ("spit", "stud", "stud8"))


def others(table, observer):
    seats = table.record["seats"][: table.rules.num_players]
    return [(index, seat) for index, seat in enumerate(seats) if index != observer]


def leak_down_cards(table, observer):
    return [seat["cards"][0] for _, seat in others(table, observer)]


def leak_own_last_card(table, observer):
    return [table.record["seats"][observer]["deal"][6]]


def leak_the_spit(table, observer):
    return [table.record["shared_deal"]]


def leak_picks(table, observer):
    return [seat["picked"] for _, seat in others(table, observer)]


def leak_where_a_sent_card_went(table, observer):
    card = table.record["seats"][observer]["sent"][0]
    return [card >= 0 and card in seat["sent"] for _, seat in others(table, observer)]


def leak_the_order_of_received_picks(table, observer):
    received = table.record["seats"][observer]["received"][:3]
    return [action for _, action in table.history if action in received][:3]


def leak_reveal_order(table, observer):
    betting = table.record["phase"] == Phase.BETTING
    place = table.rules.hand_size - 2
    return [betting and seat["cards"][place] for _, seat in others(table, observer)]


def leak_the_rest_of_the_deck(table, observer):
    return [table.record["undealt"]]


def leak_blind_declarations(table, observer):
    return [table.record["going_low"]]


def leak_folded_hands(table, observer):
    folded = [seat for i, seat in others(table, observer) if not table.record["live"] >> i & 1]
    return [table.hand_is_over and seat["hand"]["cards"] for seat in folded]


def leak_an_uncontested_winner(table, observer):
    winners = [seat for i, seat in others(table, observer) if table.record["live"] == 1 << i]
    return [seat["hand"]["cards"] for seat in winners]


@pytest.mark.parametrize(
    ("game", "leak"),
    [
        ("stud8", leak_down_cards),
        ("stud", leak_own_last_card),
        ("spit", leak_the_spit),
        ("passing", leak_picks),
        ("passing", leak_where_a_sent_card_went),
        ("passing", leak_the_order_of_received_picks),
        ("passing", leak_reveal_order),
        ("passing", leak_blind_declarations),
        ("mini", leak_picks),
        ("mini", leak_the_rest_of_the_deck),
        ("mini", leak_where_a_sent_card_went),
        ("mini", leak_reveal_order),
        ("mini", leak_blind_declarations),
        ("mini", leak_an_uncontested_winner),
        ("makes_it", leak_folded_hands),
        ("stud8", leak_an_uncontested_winner),
    ],
)
@pytest.mark.parametrize("encoding", ["raw", "features"])
def test_a_leak_planted_in_the_observation_is_caught(game, leak, encoding, monkeypatch):
    honest = Table.observe

    def observe(table, seat):
        observation, legal = honest(table, seat)
        observation["observation"][fields.POT] += hash(tuple(map(int, leak(table, seat)))) % 9973
        return observation, legal

    monkeypatch.setattr(Table, "observe", observe)
    assert first_leak(game, aec_sights, encoding)


@pytest.mark.parametrize("sights", [aec_sights, parallel_sights, batch_sights])
def test_a_leak_planted_in_the_view_is_caught(sights, monkeypatch):
    monkeypatch.setattr(views, "visible_hands", lambda viewer: ~0)
    assert first_leak("stud8", sights)


def test_blind_declarations_planted_in_the_public_actions_are_caught(monkeypatch):
    honest = Table.view

    def view(table, seat=None):
        played = tuple(move for move in table.history if move[1] >= Action.FOLD)
        return replace(honest(table, seat), actions=played)

    twins_of("passing")
    monkeypatch.setattr(Table, "view", view)
    assert "declaring" in first_leak("passing", aec_sights)


def test_a_lone_winners_hand_planted_in_the_pots_is_caught(monkeypatch):
    honest = Table.view

    def view(table, seat=None):
        seen, hands = honest(table, seat), table.record["seats"]["hand"]
        pots = [replace(pot, busted=hands["high"][pot.players[0]]) for pot in seen.pots]
        return replace(seen, pots=tuple(pots))

    twins_of("stud8")
    monkeypatch.setattr(Table, "view", view)
    assert "over" in first_leak("stud8", aec_sights)
