"""`BatchEnv` plays as the AEC environment does, many tables at a time."""

import copy
import multiprocessing
import os
import pickle
import threading
import zlib

import numpy as np
import pytest

import sevens_env
from sevens_env import Action, BatchEnv, IllegalActionError, SevensError
from sevens_env.runtime.thread_pool import ThreadPool
from tests.env.play import NEVER_FOLDS, OFTEN_FOLDS, choose, frozen, is_over, play_on_batch


@pytest.mark.parametrize("options", [{}, {"hands": 3, "stack": 60, "reward_scale": 0.5}])
def test_each_table_plays_as_an_aec_environment_with_its_deal_seed(game, options):
    seeds, dealers, rng = [0, 2**64 - 1], [1, 0 if game == "mini" else 4], np.random.default_rng(0)
    batch, envs = BatchEnv(game, 2, **options), [sevens_env.env(game, **options) for _ in seeds]
    step, episodes = batch.reset(deal_seeds=seeds, dealers=dealers), np.zeros(2)
    for env, seed, dealer in zip(envs, seeds, dealers, strict=True):
        env.reset(seed=seed, options={"dealer": dealer})
    while episodes.min() < 2:
        for table, env in enumerate(envs):
            seen = {"observation": step.observation[table], "action_mask": step.action_mask[table]}
            assert env.agent_selection == f"player_{step.seat[table]}"
            assert frozen(env.last()[0]) == frozen(seen)
        step = batch.step(actions := choose(step.action_mask, rng))
        episodes += step.done
        for table, env in enumerate(envs):
            env.step(actions[table])
            assert step.rewards[table].tolist() == list(env.rewards.values())
            assert step.done[table] == is_over(env)
            if is_over(env):
                env.reset()


def test_a_match_pays_after_every_hand_and_is_done_after_the_last(game):
    batch, rng = BatchEnv(game, 1, seed=1, hands=3, stack=9999), np.random.default_rng(1)
    step, endings = batch.reset(), []
    while len(endings) < 6:
        step = batch.step(choose(step.action_mask, rng, OFTEN_FOLDS))
        has_dealt = batch.view(0).hand_number != len(endings) % 3
        assert has_dealt or not step.rewards.any()  # A split pot may pay nobody.
        endings += [step.done[0]] if has_dealt else []
    assert endings == [False, False, True] * 2


def test_duplicate_deals_stay_alike_however_they_are_played(game):
    def first_views(liking):
        batch, rng = BatchEnv(game, 1), np.random.default_rng(2)
        step, views = batch.reset(deal_seeds=[7]), []
        while len(views) < 3:
            step = batch.step(choose(step.action_mask, rng, liking))
            views += [batch.view(0)] if step.done[0] else []
        return views

    assert first_views(NEVER_FOLDS) == first_views(OFTEN_FOLDS)


def test_a_seed_gives_each_table_its_own_deal_and_a_plain_reset_goes_on():
    batch = BatchEnv("stud8", 50, seed=3)
    first, second = (batch.reset().observation.copy() for _ in range(2))
    assert len(np.unique(np.r_[first, second], axis=0)) == 100
    assert frozen(batch.reset(seed=3).observation) == frozen(first)
    assert frozen(batch.reset().observation) == frozen(second)


def test_results_do_not_depend_on_the_number_of_threads(game):
    batches = [BatchEnv(game, 5, seed=4, threads=threads) for threads in (1, 2, 8)]
    one, two, more_than_tables = (play_on_batch(each, each.reset(), 4) for each in batches)
    assert one == two == more_than_tables


def test_a_snapshot_a_pickle_and_a_copy_all_play_on_alike(game):
    batch = BatchEnv(game, 3, seed=5, hands=2, threads=2)
    play_on_batch(batch, batch.reset(), 5, num_steps=9)
    snapshot = batch.save()
    step = copy.deepcopy(batch.restore(snapshot))
    twins = pickle.loads(pickle.dumps(batch)), copy.deepcopy(batch)
    expected = play_on_batch(batch, step, 6)
    for twin in twins:
        assert play_on_batch(twin, step, 6) == expected
    for target in (batch, BatchEnv(game, 3, hands=2)):
        assert play_on_batch(target, target.restore(snapshot), 6) == expected


def test_the_hidden_state_is_the_aec_state_turned_to_the_seat_to_act(game):
    batch, env = BatchEnv(game, 1), sevens_env.env(game)
    step, layout, players = batch.reset(deal_seeds=[6]), batch.layout, env.rules.num_players
    env.reset(seed=6)
    for _ in range(7 if game == "mini" else 9):
        blocks = env.state()[layout.size :].reshape(layout.num_seats, -1)
        blocks[:players] = np.roll(blocks[:players], -step.seat[0], axis=0)
        assert frozen(batch.hidden_state()[0]) == frozen(blocks.ravel())
        assert batch.view(0, 1) == env.view("player_1")
        actions = choose(step.action_mask, np.random.default_rng(6), NEVER_FOLDS)
        step = batch.step(actions)
        env.step(actions[0])


@pytest.mark.parametrize("bad", [Action.LOW, Action.WAIT, -1, 59, 10**6, 2**70, 1.5, np.nan, None])
def test_one_refused_action_changes_no_table(game, bad):
    batch = BatchEnv(game, 4, seed=7, threads=2)
    step = batch.reset()
    before = frozen([step, batch.save().records])
    with pytest.raises(IllegalActionError):
        batch.step([*step.action_mask.argmax(axis=1)[:3].tolist(), bad])
    assert frozen([step, batch.save().records]) == before


@pytest.mark.parametrize("bad", [53, [53], [[53, 53]], [True, True], ["53", "53"], None])
def test_actions_of_the_wrong_shape_or_type_are_refused(bad):
    batch = BatchEnv("stud", 2)
    batch.reset()
    with pytest.raises(IllegalActionError, match="one whole number for each of 2 tables"):
        batch.step(bad)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.uint64])
def test_actions_may_be_any_kind_of_integer_array(dtype):
    batch, twin = (BatchEnv("stud", 2, seed=8) for _ in range(2))
    batch.reset()
    twin.reset()
    strided = np.full(4, Action.CALL, dtype)[::2]
    strided.flags.writeable = False
    assert frozen(batch.step(strided)) == frozen(twin.step([Action.CALL] * 2))


def test_substituted_actions_are_flagged_for_one_step():
    batch, twin = BatchEnv("stud", 3, seed=9, on_illegal="substitute"), BatchEnv("stud", 3, seed=9)
    batch.reset()
    twin.reset()
    actions = np.array([Action.CALL, Action.FOLD, Action.CALL])
    with pytest.warns(UserWarning, match="table 1 may not play 52"):
        assert frozen(batch.step(actions)) == frozen(twin.step([Action.CALL] * 3))
    assert batch.illegal.tolist() == [False, True, False]
    assert actions[1] == Action.FOLD
    batch.step(actions)
    assert not batch.illegal.any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"num_tables": 0}, "num_tables .* not 0"),
        ({"num_tables": 2.0}, "num_tables .* not 2.0"),
        ({"num_tables": 10**12}, "GB of memory"),
        ({"threads": 0}, "threads .* 1 to 256, not 0"),
        ({"seed": -1}, "seed .* not -1"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(SevensError, match=message):
        BatchEnv(**arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda batch: batch.reset(seed="1"), "seed .* not '1'"),
        (lambda batch: batch.reset(seed=1, deal_seeds=[1, 2]), "not both"),
        (lambda batch: batch.reset(deal_seeds=[1]), "each of 2 tables"),
        (lambda batch: batch.reset(deal_seeds=[1, -1]), "deal_seeds .* not -1"),
        (lambda batch: batch.reset(deal_seeds=[1, 0.5]), "deal_seeds .* not 0.5"),
        (lambda batch: batch.reset(dealers=[0, 7]), "dealers .* 0 to 6, not 7"),
        (lambda batch: batch.view(2), "table .* 0 to 1, not 2"),
        (lambda batch: batch.view(0, -1), "seat .* 0 to 6, not -1"),
        (lambda batch: batch.restore("saved"), "snapshot from save"),
        (lambda batch: batch.restore(snapshot_of("stud", 3)), "of 3 tables"),
        (lambda batch: batch.restore(snapshot_of("stud8", 2)), "stud8"),
    ],
)
def test_a_bad_call_changes_nothing(call, message):
    batch = BatchEnv("stud", 2, seed=10)
    step = batch.reset()
    before = frozen([step, batch.save().records])
    with pytest.raises(SevensError, match=message):
        call(batch)
    assert frozen([step, batch.save().records]) == before


def snapshot_of(game, num_tables):
    batch = BatchEnv(game, num_tables)
    batch.reset()
    return batch.save()


def test_a_batch_must_be_reset_first():
    batch = BatchEnv("stud", 1)
    for call in (lambda: batch.step([53]), lambda: batch.view(0), batch.hidden_state, batch.save):
        with pytest.raises(SevensError, match=r"call reset\(\) first"):
            call()


def test_a_worker_thread_that_falls_behind_is_given_no_more_jobs():
    pool, go, calls = ThreadPool(2), threading.Event(), []
    for job in [lambda is_worker: is_worker and calls.append(go.wait())] * 100:
        pool.run(job)
    go.set()
    pool._workers.shutdown()
    assert 1 <= len(calls) <= 4


def test_no_worker_thread_gets_a_call_that_may_have_to_be_compiled():
    pool, calls = ThreadPool(2), []
    first, second = (lambda n, is_worker: is_worker and calls.append(n) for _ in range(2))
    for job, argument in [(first, 1), (second, 2), (second, None), (second, 3)]:
        pool.run(job, argument)
    pool._workers.shutdown()
    assert calls == [3]


def checksum_of_play(batch, step):
    total = 0
    for _ in range(60):
        step = batch.step(58 - step.action_mask[:, ::-1].argmax(axis=1))
        total = zlib.crc32(b"".join(array.tobytes() for array in step), total)
    return total


@pytest.mark.parametrize("game", ["passing", "stud8"])
def test_threads_that_share_out_many_tables_change_nothing(game):
    batches = [sevens_env.BatchEnv(game, 3001, seed=1, threads=count) for count in (1, 3)]
    alone, shared = (checksum_of_play(batch, batch.reset()) for batch in batches)
    assert alone == shared


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_batch_plays_on_with_workers_of_its_own():
    batch = sevens_env.BatchEnv("stud8", 300, seed=1, threads=2)
    step = batch.step(batch.reset().action_mask.argmax(axis=1))
    forking = multiprocessing.get_context("fork")
    there = forking.Value("q")
    child = forking.Process(target=lambda: setattr(there, "value", checksum_of_play(batch, step)))
    child.start()
    child.join(60)
    child.kill()
    assert there.value == checksum_of_play(batch, step)
