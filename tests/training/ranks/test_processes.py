"""Data-parallel training. tests/integration/test_data_parallel.py kills processes, and more."""

import functools
import threading

import numpy as np
import pytest
import torch

from sevens_env import SevensError
from sevens_training.learning.matchmaking import Matchmaker, Shard
from sevens_training.policy_iteration import soap
from sevens_training.policy_iteration.learner import ValueLearner
from sevens_training.ppo.learner import PPOLearner
from sevens_training.ranks.launcher import launch
from sevens_training.training import TrainConfig, runs, train
from sevens_training.workers import JobPool


def exchange_and_learn(config, group, stop, report):
    weights = [torch.zeros(2, 2, requires_grad=True), torch.zeros(3, requires_grad=True)]
    (weights[0].sum() * (1 + 2 * group.rank) + (weights[1].sum() if group.rank else 0)).backward()
    group.average_gradients(weights)
    gradients = [each.grad.tolist() for each in weights]

    learner = PPOLearner(config, Matchmaker(config), group=group)
    sizes, play = [], learner._play

    def counted_play(workers):
        rollouts = play(workers)
        sizes.append(len(rollouts[0].batch.choices))
        return rollouts

    learner._play = counted_play
    for _ in range(3):
        report(learner.update(JobPool())["steps"])
    state = {name: tensor.tolist() for name, tensor in learner.tensors().items()}

    # Only one of the two processors has bfloat16.
    soap.fastest_dtype = lambda _: torch.bfloat16 if group.rank else torch.float32
    config = TrainConfig(game="stud", method="policy_iteration", processes=2, tables=4, width=4)
    unlike = ValueLearner(config, Matchmaker(config), group=group)
    unlike.update(JobPool())
    replica = [each.tolist() for each in unlike.network.parameters()]
    return group.gather((gradients, sizes, state, learner.seconds, replica))


@pytest.mark.slow
def test_processes_with_unequal_batches_average_their_gradients_and_stay_equal():
    config = TrainConfig(
        method="ppo", game="stud", processes=2, batch_growth=1, tables=3, minibatch=4, width=4
    )
    job, steps = functools.partial(exchange_and_learn, config), []
    first, second = launch(job, 2, "cpu", 1, threading.Event(), steps.append)
    assert first[0] == second[0] == [[[2, 2], [2, 2]], [0.5, 0.5, 0.5]]
    assert np.abs(np.subtract(first[1], second[1])).max() > config.minibatch
    assert steps == np.add(first[1], second[1]).cumsum().tolist()
    assert first[2:] == second[2:]


@pytest.mark.parametrize(
    ("processes", "tables", "minibatch"),
    [(None, [256], 1024), (2, [256, 256], 1024), (3, [170, 171, 171], 683), (16, [32] * 16, 128)],
)
def test_an_update_grows_with_two_processes_and_more_split_it(processes, tables, minibatch):
    config = TrainConfig(
        method="ppo", processes=processes, tables=256, minibatch=1024, batch_growth=2
    )
    assert [config.tables_of(rank) for rank in range(config.num_processes)] == tables
    assert config.minibatch_per_process == minibatch


def test_small_shares_keep_the_share_of_tables_with_opponents():
    matchmaker = Matchmaker(TrainConfig(game="stud", opponent_share=0.4, learner_seat_share=0))
    rng = np.random.default_rng(0)
    seatings = [matchmaker.seat_tables(Shard(0, 2, rank), [], rng)[1] for rank in range(10)]
    assert (np.concatenate(seatings) >= 0).any(axis=1).sum() == 8


def test_under_torchrun_a_config_that_names_no_processes_trains_one_run(monkeypatch):
    monkeypatch.setenv("TORCHELASTIC_RUN_ID", "job")
    monkeypatch.setenv("WORLD_SIZE", "4")
    monkeypatch.setattr(runs, "join_torchrun", lambda device: "all four")
    monkeypatch.setattr(runs._Rank, "train", lambda rank, new, _: (rank.group, new.processes))
    assert train(TrainConfig()) == ("all four", 4)


def test_each_process_plays_other_deals():
    config = TrainConfig(game="stud", processes=2, tables=4, width=4)
    hidden_cards = []
    for rank in (0, 1):
        group = type("Group", (), {"rank": rank})
        learner = PPOLearner(config, Matchmaker(config), group=group)
        hidden_cards.append(learner._play(JobPool())[0].batch.hidden[:2])
    assert not torch.equal(*hidden_cards)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"processes": 4096, "batch_growth": 4096}, "processes=4,096 .* would need"),
        ({"processes": 2, "opponents": "raeder"}, "no policy 'raeder'"),
    ],
)
def test_a_run_that_cannot_start_is_refused_before_a_folder_is_made(tmp_path, settings, message):
    with pytest.raises(SevensError, match=message):
        train(TrainConfig(**settings), tmp_path / "run")
    assert not (tmp_path / "run").exists()
