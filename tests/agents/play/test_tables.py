"""The kit that learners use: what it collects, what a play-out is worth, and what it refuses."""

from types import SimpleNamespace

import numpy as np
import pytest

from sevens_agents import OPEN_SEAT, Bootstrap, Decisions, Tables, has_memory, load_policy
from sevens_agents.policy import declared
from sevens_env import GAMES, Action, BatchEnv, Phase, SevensError, game_rules


def seated(game="passing", rival="reader", tables=24, **options):
    rules = game_rules(game, **options)
    seating = np.zeros((tables, rules.num_players), int)
    seating[:, 1] = OPEN_SEAT
    return Tables(rules, [load_policy(rival, rules), load_policy("caller", rules)], 1), seating


@pytest.mark.parametrize("game", GAMES)
def test_open_seats_see_and_win_what_they_do_in_a_batch_env(game):
    rules, seeds = game_rules(game, hands=2), np.arange(1, dtype=np.uint64)
    tables, batch = Tables(rules, [], 0), BatchEnv(rules, 1)
    decisions = tables.deal([[OPEN_SEAT] * rules.num_players], seeds=seeds)
    step, won = batch.reset(deal_seeds=seeds), 0
    while len(decisions):
        assert not step.done[0]
        assert (decisions.observation == step.observation).all()
        assert (decisions.action_mask == step.action_mask).all()
        assert (decisions.states.hidden_state() == batch.hidden_state()).all()
        actions = tables.sample(decisions, decisions.action_mask)
        decisions, step = tables.step(decisions, actions), batch.step(actions)
        won = won + step.rewards
    assert step.done[0]
    assert (tables.payoffs == won).all()


@pytest.mark.parametrize("open_seats_last", [False, True])
@pytest.mark.parametrize("game", ["passing", "spit"])
def test_playing_out_the_action_that_was_taken_gives_the_real_payoff(game, open_seats_last):
    """Common random numbers make every copy play as its table did."""
    tables, seating = seated(game)
    streams, found, taken = np.arange(1, 25, dtype=np.uint64), [], []
    decisions = tables.deal(seating, streams=streams, open_seats_last=open_seats_last)
    while len(decisions):
        found.append(decisions)
        taken.append(tables.act(decisions, 0))
        decisions = tables.step(decisions, taken[-1])
    decisions, before = Decisions.concatenate(found), tables.states.records.tobytes()
    values = tables.play_out(decisions, np.arange(len(decisions)), np.concatenate(taken), 0)
    assert len(np.unique(values)) > 3
    assert (values == tables.payoffs[decisions.table, 1]).all()
    assert tables.states.records.tobytes() == before


def first_legal(value, trace_decay):
    """Never folds, and expects `value` from everything."""

    def estimate(decisions):
        mask = decisions.action_mask * (np.arange(59) != Action.FOLD)
        actions, ones = mask.argmax(1)[:, None], np.ones((len(mask), 1), np.float32)
        return Bootstrap(actions, ones, value * ones, np.full(len(mask), trace_decay, np.float32))

    return estimate


@pytest.mark.parametrize("open_seats_last", [False, True])
def test_a_bootstrap_runs_from_the_learners_value_to_the_whole_play_out(open_seats_last):
    tables, seating = seated()
    plain = first_legal(0, 0)
    player = SimpleNamespace(
        act=lambda _, mask, __: plain(SimpleNamespace(action_mask=mask))[0][:, 0]
    )
    tables = Tables("passing", [tables.policies[0], player], 1)
    streams = np.arange(1, 25, dtype=np.uint64)
    decisions = tables.deal(seating, streams=streams, open_seats_last=open_seats_last)
    pairs = decisions.action_mask.nonzero()
    assert (tables.play_out(decisions, *pairs, first_legal(7, 0)) == 7).all()
    whole = tables.play_out(decisions, *pairs, 1)
    assert len(np.unique(whole)) > 3
    assert (tables.play_out(decisions, *pairs, first_legal(7, 1)) == whole).all()


def test_tables_with_slow_rivals_all_reach_their_end():
    tables, seating = seated()
    tables = Tables("passing", [SimpleNamespace(act=tables.policies[0].act)], 1)
    seating[:8] = OPEN_SEAT
    decisions = tables.deal(seating)
    while len(decisions):
        assert (seating[decisions.table, decisions.seat] == OPEN_SEAT).all()
        decisions = tables.step(decisions, tables.act(decisions, 0))
    assert (tables.states.phase == Phase.OVER).all()
    assert (tables.payoffs == tables.states.payoffs).all()


def test_collect_gives_every_decision_of_the_open_seat():
    tables, seating = seated()
    decisions = tables.collect(seating, policy=1)
    picks = np.bincount(decisions.table[decisions.states.phase < Phase.BETTING])
    assert (decisions.seat == 1).all()
    assert picks.tolist() == [7 + 6] * 24


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t, d: t.step(d, np.full(24, Action.LOW)), "may not|legal"),
        (lambda t, d: t.step(d[[0, 0]], d.action_mask.argmax(1)[[0, 0]]), "given twice"),
        (lambda t, d: t.step(d, [0]), "each of 24 tables"),
        (lambda t, d: t.act(d, 2), "policy must be whole numbers from 0 to 1"),
        (lambda t, d: t.sample(d, np.zeros((24, 59))), "probabilities"),
        (lambda t, d: t.sample(d, np.ones(24)), "probabilities"),
        (lambda t, d: t.sample(d, np.tile([-1, 2], (24, 1))), "not negative"),
        (lambda t, d: t.sample(d, np.tile([1, np.inf], (24, 1))), "finite"),
        (lambda t, d: t.act(seated()[0].deal(t.seating), 0), "another deal"),
        (lambda t, d: seated()[0].step(d[:0], np.zeros(0, int)), r"call deal\(\)"),
        (lambda t, d: t.play_out(d, [0], np.zeros((1, 0), int), 0), "in pairs"),
        (lambda t, d: Decisions.concatenate([]), "no batches"),
        (lambda t, d: Tables("stud", [SimpleNamespace(act=print, game="spit")]), "is for spit"),
        (lambda t, d: t.deal([[0, 0]]), r"shape \(tables, 7\)"),
        (lambda t, d: t.deal([[2] * 7]), "seating must be whole numbers from -1 to 1"),
        (lambda t, d: t.deal([[0] * 7], stacks=0), "stacks must be whole numbers from 1"),
        (lambda t, d: t.deal([[0] * 7], dealers=[7]), "dealers must be"),
        (lambda t, d: t.deal([[0] * 7], seeds=[1, 2]), "1 uint64 numbers"),
        (lambda t, d: t.play_out(d, [24], [0], 0), "rows must be"),
        (lambda t, d: t.play_out(d, [0], [Action.FOLD], 0), "may not play"),
        (lambda t, d: t.play_out(d, [0, 1], [0], 0), "in pairs"),
        (lambda t, d: d.states.observe(7), "seats must be"),
        (lambda t, d: d.states.redeclared(0, Action.LOW), "finished hand"),
        (lambda t, d: Tables("passing", ["reader"]), "load_policy"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, message):
    tables, seating = seated()
    decisions = tables.deal(seating)
    before = tables.states.records.tobytes()
    with pytest.raises(SevensError, match=message):
        call(tables, decisions)
    assert tables.states.records.tobytes() == before
    assert len(tables.step(decisions, decisions.action_mask.argmax(1))) == 24


def test_a_decision_is_answered_once_and_in_its_own_deal():
    tables, seating = seated()
    abandoned, first = tables.deal(seating), tables.deal(seating)
    second = tables.step(first, tables.act(first, 0))
    for stale in (abandoned, first):
        with pytest.raises(SevensError, match="already answered, or comes from another deal"):
            tables.step(stale, second.action_mask.argmax(1))
    third = tables.step(second[:9], second.action_mask.argmax(1)[:9])
    mixed = Decisions.concatenate([second[9:], third])
    assert len(tables.step(mixed, tables.act(mixed, 0))) == 24


def test_empty_batches_pass_through():
    tables, seating = seated()
    none = tables.deal(seating[:0])
    assert len(tables.step(none, tables.act(none, 0))) == 0
    assert len(tables.sample(none, none.action_mask)) == len(tables.play_out(none, [], [], 0)) == 0


def test_a_changed_seating_is_checked_and_takes_effect():
    tables, seating = seated()
    decisions = tables.deal(seating)
    tables.seating[0, 0] = 99
    with pytest.raises(SevensError, match="seating must be whole numbers from -1 to 1"):
        tables.step(decisions, tables.act(decisions, 0))
    tables.seating = np.ones_like(seating)
    assert not len(tables.step(decisions, tables.act(decisions, 0)))
    assert tables.action_counts[1].any()


class Switchable:
    def __init__(self, action):
        self.action = action

    def act(self, observation, action_mask, rng):
        return np.where(action_mask[:, self.action], self.action, action_mask.argmax(axis=1))


def test_tables_at_which_a_policy_failed_must_be_dealt_again():
    rival, seating = Switchable(Action.CALL), seated("stud")[1]
    tables = Tables("stud", [rival], 1)
    decisions = tables.deal(seating)
    actions, rival.action = tables.act(decisions, 0), 99
    with pytest.raises(IndexError):
        tables.step(decisions[:1], actions[:1])
    rival.action = Action.CALL
    with pytest.raises(SevensError, match=r"call deal\(\) first"):
        tables.step(decisions[1:], actions[1:])
    assert len(tables.collect(seating, 0))
    assert (tables.states.phase == Phase.OVER).all()


def test_play_outs_meet_a_policy_as_it_is_now():
    rival, seating = Switchable(Action.CALL), seated("stud")[1]
    tables = Tables("stud", [rival, load_policy("caller", "stud")], 1)
    decisions = tables.deal(seating)
    pairs = np.arange(len(decisions)), tables.act(decisions, 1)
    called = tables.play_out(decisions, *pairs, 1)
    rival.action = Action.RAISE
    assert (tables.play_out(decisions, *pairs, 1) != called).all()


def test_declarations_do_not_outlive_the_act_that_they_describe():
    reader = load_policy("reader")

    class Subclass(type(reader)):
        def act(self, observation, action_mask, rng):
            return action_mask.argmax(axis=1)

    class Wrapper:
        act = Subclass.act

        def __getattr__(self, name):
            return getattr(reader, name)

    patched = load_policy("reader")
    patched.act = reader.act
    assert not has_memory(reader)
    assert not has_memory(SimpleNamespace(act=reader.act, has_memory=False))
    for policy in (Subclass("reader", reader.rules), Wrapper(), patched):
        assert has_memory(policy)
        assert declared(policy, "with_rules") is None
