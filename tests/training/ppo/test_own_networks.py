"""A user's own network, recurrent or not: it learns, it plays everywhere, and faults are named."""

import io
import json
import sys

import numpy as np
import pytest
import torch
from torch import nn

import sevens_env
from sevens_agents import load_field, load_policy
from sevens_agents.interactive.human_seat import HumanSeat
from sevens_agents.neural import Network, RecurrentNetwork
from sevens_agents.neural.networks import PlainNetwork
from sevens_agents.single_seat import SingleSeatEnv
from sevens_cli.main import main
from sevens_env import NUM_ACTIONS, SevensError
from sevens_training.learning.matchmaking import Matchmaker
from sevens_training.ppo.learner import PPOLearner
from sevens_training.ppo.minibatches import sequence_minibatches
from sevens_training.ppo.rollout import Batch
from sevens_training.training import TrainConfig, exploiter, resume, runs, train
from sevens_training.workers import JobPool
from tests.training.ppo import recall
from tests.training.training.test_runs import at_update, interrupt, learned

UNSIZED = {"method": "ppo", "game": "stud8", "steps": 600, "tables": 8}
SMALL = UNSIZED | {"width": 8}
RECURRENT = TrainConfig(network="recurrent", shards=2, past_share=0.25, magnet=0.1, **SMALL)
MY_MODULE = """
import torch
from sevens_agents.neural import Network

class Mine(Network):
    def __init__(self, layout, width, depth):
        super().__init__(layout, width, depth)
        self.state_size = 3
        self.scale = torch.full((layout.size,), 0.5)  # Not saved.
        self.register_buffer("attention_mask", torch.full((2, 2), -torch.inf).triu(1))
        self.drop = torch.nn.Dropout(0.5)
        self.layer = torch.nn.Linear(layout.size + 3, 59 + 3)
        self.frozen = torch.nn.Parameter(torch.ones(1), requires_grad=False)

    def forward(self, observation, state):
        outputs = self.layer(torch.cat([self.drop(observation * self.scale), state], 1))
        return outputs[:, :59] * self.frozen, outputs, outputs[:, 59:].tanh()
"""


class RawRecurrent(RecurrentNetwork):
    observation, summary_size = "raw", 16


@pytest.mark.parametrize(
    ("new_network", "lowest", "highest"),
    [
        (lambda: RawRecurrent(recall.LAYOUT, 16, 1), 0.9, 1),
        (lambda: PlainNetwork(recall.LAYOUT, 16, 1), -0.15, 0.15),
    ],
    ids=["recurrent", "plain"],
)
@pytest.mark.slow
def test_only_the_recurrent_network_recalls_a_cue(new_network, lowest, highest):
    settings = {"learning_rate": 0.02, "gae_lambda": 0.75, "entropy": 0.025, "hidden_critic": False}
    config = TrainConfig(method="ppo", steps=60_000, tables=256, minibatch=512, **settings)
    learner = PPOLearner(config, recall.RecallMatchmaker(new_network))
    while learner.progress < 1:
        learner.update(JobPool())
    assert lowest <= learner._play(JobPool())[0].payoffs.mean() <= highest


def test_learning_through_time_sees_the_probabilities_that_were_played():
    learner = PPOLearner(RECURRENT, Matchmaker(RECURRENT))
    nn.init.normal_(learner.network.head.weight)
    learner.past = [learner.average]
    batch = Batch.join([rollout.batch for rollout in learner._play(JobPool())])
    parts = list(sequence_minibatches(batch.sequences.numpy(), 3, np.random.default_rng(0)))
    assert sorted(np.concatenate([part.rows for part in parts])) == [*range(len(batch.choices))]
    for rows, sizes in parts:
        part = Batch._make(column[rows] for column in batch)
        unrolled, forgetful = (
            outputs[0].gather(1, part.choices[:, None])[:, 0]
            for outputs in (
                learner.network.log_probabilities_of(part.inputs, sizes=sizes),
                learner.network.log_probabilities_of(part.inputs),
            )
        )
        torch.testing.assert_close(unrolled, part.log_probabilities, atol=1e-4, rtol=0)
        assert not torch.allclose(forgetful, part.log_probabilities, atol=1e-2)


def test_a_process_with_few_sequences_still_takes_every_step():
    parts = sequence_minibatches(np.array([7, 7]), 3, np.random.default_rng(0))
    assert [(rows.tolist(), sizes) for rows, sizes in parts] == [([0, 1], [1, 1])] * 3


@pytest.fixture(scope="module")
def recurrent_run(tmp_path_factory):
    return train(RECURRENT, tmp_path_factory.mktemp("recurrent")).folder


@pytest.mark.slow
def test_a_recurrent_run_resumes_bit_for_bit(recurrent_run, tmp_path):
    assert not train(RECURRENT, tmp_path, on_update=at_update(1, interrupt)).finished
    resume(tmp_path)
    assert learned(tmp_path) == learned(recurrent_run)


def test_a_recurrent_policy_keeps_seats_apart_and_forgets_ended_episodes(recurrent_run):
    policy, step = load_policy(recurrent_run, "stud8"), sevens_env.BatchEnv("stud8", 1).reset()

    def chances(table, seat):
        policy.locate(np.array([table]), np.array([seat]))
        return policy.probabilities(step.observation, step.action_mask).tolist()

    first = chances(0, 0)
    assert chances(0, 1) == chances(5, 0) == first
    second = chances(0, 0)
    policy.end_episodes(np.array([0, 99]))
    assert chances(5, 0) == second != first == chances(0, 0)
    with pytest.raises(SevensError, match="call locate"):
        policy.act(step.observation, step.action_mask, np.random.default_rng(0))


@pytest.mark.slow
def test_environments_that_share_a_recurrent_policy_share_none_of_its_states(recurrent_run):
    def seen_beside_another_table(share):
        policy = load_policy(recurrent_run, "stud8")
        with torch.no_grad():  # So that the state decides the play.
            for layer in (policy.network.head, policy.network.memory):
                for weights in layer.parameters():
                    weights.normal_(std=3, generator=torch.Generator().manual_seed(0))
        other = SingleSeatEnv("stud8", opponents=policy if share else "caller")
        env, seen = SingleSeatEnv("stud8", opponents=policy), []
        for seed in range(10):
            env.reset(seed=seed)
            is_over = False
            while not is_over:
                other.reset(seed=100 + len(seen))
                observation, _, is_over, _, _ = env.step(sevens_env.Action.CALL)
                seen.append(observation.tolist())
        return seen

    assert seen_beside_another_table(share=True) == seen_beside_another_table(share=False)


def test_hints_are_what_a_recurrent_policy_would_do_in_that_seat(recurrent_run):
    rules, place = sevens_env.game_rules("stud8"), np.zeros(1, int)
    person = HumanSeat(rules, load_field("caller", rules), seed=1)
    adviser, policy = load_policy(recurrent_run, rules), load_policy(recurrent_run, rules)
    for _ in range(2):
        person.deal()
        while not person.hand_is_over:
            policy.locate(place, place)
            expected = policy.probabilities(*person._states().observe())[0]
            for _ in range(2):
                assert person.hint(adviser) == pytest.approx(
                    {(a,): expected[a] for a in person.view().legal}, abs=1e-6
                )
            person.play([sevens_env.Action.CALL])
        assert [seat for seat, _ in person.hands[-1].actions].count(0) > 1
        policy.end_episodes(place)


def forget_module(name):
    sys.modules.pop(name).Mine.__qualname__ = "Forgotten"


@pytest.mark.slow
def test_a_users_network_works_in_every_command_and_no_file_imports_it(
    empty_folder, capsys, monkeypatch
):
    (empty_folder / "my_net.py").write_text(MY_MODULE)
    quick = "--game stud8 --steps 300 --tables 8 --threads 1 --eval-hands 0"
    main(f"train --network my_net:Mine --run-dir run {quick}".split())
    commands = [
        "evaluate --game stud8 --policy run --against run --hands 16 --json",
        "tournament run caller --game stud8 --hands 16",
        "exploit run --game stud8 --from-weights --steps 1 --hands 16 --threads 1",
        "play --game stud8 --against run --hints run --seed 1",
        f"train --opponents run {quick}",
        f"train --start-from run {quick}",
        "train --config run/config.toml --eval-hands 0 --threads 1",
        "train --resume run --eval-hands 0 --threads 1",
    ]
    monkeypatch.setitem(exploiter._FROM_LOGITS, "tables", 8)
    monkeypatch.setattr(sys, "stdin", io.StringIO("hint\nquit\n"))
    capsys.readouterr()
    for command in commands:
        forget_module("my_net")
        with pytest.raises(SystemExit, match=r"my_net:Mine is not imported.*--import my_net"):
            main(command.split())
        assert "my_net" not in sys.modules
        main([*command.split(), "--import", "my_net"])
    forget_module("my_net")
    printed = capsys.readouterr().out
    assert json.loads(printed.splitlines()[0])["hands"] >= 16
    assert "What run would choose" in printed


class Faulty(Network):
    fault = staticmethod(lambda logits, hidden: (logits, hidden))

    def __init__(self, layout, width, depth):
        super().__init__(layout, width, depth)
        self.layer = nn.Linear(layout.size, NUM_ACTIONS)

    def forward(self, observation):
        return self.fault(self.layer(observation), observation)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda logits, hidden: (logits[:, :7], hidden), r"logits .*\(rows, 59\).*\(3, 7\)"),
        (lambda logits, hidden: (logits, hidden[:, 0]), r"hidden .*returned shape \(3,\)"),
        (lambda logits, hidden: logits, r"2 tensors, \(logits, hidden\), and returned one"),
        (lambda logits, hidden: logits @ hidden, "RuntimeError: mat1 and mat2"),
    ],
)
def test_a_wrong_output_is_refused_before_a_folder_is_made(tmp_path, monkeypatch, fault, message):
    monkeypatch.setattr(Faulty, "fault", staticmethod(fault))
    with pytest.raises(SevensError, match=f"Faulty.*{message}"):
        train(TrainConfig(network=Faulty, **UNSIZED), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda logits, hidden: (logits * torch.nan, hidden), "NaN or an infinity in logits"),
        (lambda logits, hidden: (logits, hidden / 0), "NaN or an infinity in hidden"),
        (lambda logits, hidden: ((0 * logits).sqrt(), hidden), "update 2 put a NaN"),
    ],
)
@pytest.mark.slow
def test_a_nan_is_named_and_the_last_checkpoint_survives(tmp_path, monkeypatch, fault, message):
    config = TrainConfig(network=Faulty, **UNSIZED)
    with monkeypatch.context() as patch:
        patch.setattr(runs, "CHECKPOINT_SECONDS", 0)
        go_wrong = at_update(1, lambda: patch.setattr(Faulty, "fault", staticmethod(fault)))
        with pytest.raises(SevensError, match=message):
            train(config, tmp_path / "run", on_update=go_wrong)
    assert (tmp_path / "run/checkpoint.safetensors").exists()
    resume(tmp_path / "run")
    assert learned(tmp_path / "run") == learned(train(config, tmp_path / "whole").folder)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("torch.nn:Linear", "torch.nn has no subclass of sevens_agents.neural.Network"),
        ("this:Net", "not imported"),
        ("lstm", "cardwise, seatwise, rulewise, plain, recurrent or module:Class, not 'lstm'"),
    ],
)
def test_a_name_that_is_no_imported_network_is_refused(tmp_path, name, message):
    with pytest.raises(ValueError, match=message):
        train(TrainConfig(network=name, **SMALL), tmp_path)
    assert "this" not in sys.modules


def test_a_class_is_not_swapped_for_a_later_one_of_the_same_name():
    first, second = (type("Twin", (Faulty,), {"__module__": __name__}) for _ in range(2))
    assert TrainConfig(network=second).network == f"{__name__}:Twin"
    with pytest.raises(ValueError, match="Twin now means another class"):
        TrainConfig(network=first)


def test_files_of_a_class_that_has_changed_are_refused(tmp_path, monkeypatch):
    train(TrainConfig(network=Faulty, **UNSIZED), tmp_path)
    build = Faulty.__init__

    def with_another_layer(self, *arguments):
        build(self, *arguments)
        self.extra = nn.Linear(1, 1)

    monkeypatch.setattr(Faulty, "__init__", with_another_layer)
    for use in (resume, lambda run: load_policy(run, "stud8")):
        with pytest.raises(SevensError, match=r"does not fit .*Faulty as it is now"):
            use(tmp_path)


def test_a_buffer_that_changes_in_training_is_saved_as_it_ended():
    learner = PPOLearner(config := TrainConfig(network=Counting, **SMALL), Matchmaker(config))
    learner.update(JobPool())
    assert learner.policy().network.rows == learner.network.rows > 3


class Counting(Faulty):
    def __init__(self, layout, width, depth):
        super().__init__(layout, width, depth)
        self.register_buffer("rows", torch.zeros(()))

    def forward(self, observation):
        self.rows += len(observation)
        return super().forward(observation)
