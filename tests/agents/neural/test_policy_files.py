import copy
import os
import pickle
import sys

import numpy as np
import pytest
import safetensors.torch
import torch

import sevens_env
from sevens_agents import load_policy
from sevens_agents.neural import Network, TrainedPolicy, make_network
from sevens_agents.neural.tensor_file import read_tensor_file, write_tensor_file
from sevens_env import GAMES, SevensError, game_rules


def untrained(game, architecture="cardwise"):
    torch.manual_seed(0)
    network = make_network(architecture, game_rules(game), width=16, depth=2)
    torch.nn.init.normal_(network.head.weight)
    return TrainedPolicy(network, game_rules(game))


def situations(game, tables=40):
    """Observations and masks from every phase."""
    batch, rng = sevens_env.BatchEnv(game, tables, seed=0), np.random.default_rng(0)
    step, seen = batch.reset(), []
    for _ in range(160):
        seen.append((step.observation.copy(), step.action_mask.copy()))
        step = batch.step((step.action_mask * (1 + rng.random((tables, 59)))).argmax(axis=1))
    return [np.concatenate(arrays) for arrays in zip(*seen, strict=True)]


@pytest.fixture
def path(tmp_path):
    untrained("passing").save(tmp_path / "policy.safetensors")
    return tmp_path / "policy.safetensors"


@pytest.mark.parametrize("architecture", ["cardwise", "plain"])
@pytest.mark.parametrize("game", GAMES)
def test_a_saved_policy_plays_the_same_and_only_legally(game, architecture, tmp_path):
    policy, (observations, masks) = untrained(game, architecture), situations(game)
    policy.save(tmp_path / "policy.safetensors")
    loaded = load_policy(tmp_path, game)
    chances = loaded.probabilities(observations, masks)
    assert (chances == policy.probabilities(observations, masks)).all()
    assert (chances * masks).sum(axis=1) == pytest.approx(1, abs=1e-5)
    actions = loaded.act(observations, masks, np.random.default_rng(0))
    assert masks[np.arange(len(masks)), actions].all()


def test_the_cardwise_network_treats_suits_alike():
    hand = ["2c", "6c", "Th", "3d", "8s", "Ad", "As"]
    swapped = [card.translate(str.maketrans("cdhs", "hcsd")) for card in hand]
    chances = []
    for cards in (hand, swapped):
        env = sevens_env.env()
        env.reset(seed=0, options={"cards": [cards], "dealer": 6})
        seen = env.last()[0]
        rows = seen["observation"][None], seen["action_mask"][None]
        chances.append(untrained("passing").probabilities(*rows)[0, sevens_env.parse_cards(cards)])
    assert chances[0] == pytest.approx(chances[1], abs=1e-6)
    assert chances[0].std() > 0.01


def test_a_policy_for_another_game_is_refused(path):
    with pytest.raises(SevensError, match="a policy for passing, not spit"):
        load_policy(path, "spit")


def test_other_rule_options_only_warn(path):
    with pytest.warns(UserWarning, match=r"trained with ante=5 \(now 7\)$"):
        load_policy(path, game_rules("passing", ante=7))


def test_observations_of_another_game_are_refused():
    with pytest.raises(SevensError, match=r"shape \(rows, 397\)"):
        untrained("passing").act(*situations("spit", tables=1), np.random.default_rng(0))


def test_an_observation_that_no_table_gives_is_refused():
    with pytest.raises(SevensError, match="observation 0 holds more than 7 cards"):
        untrained("passing").act(np.ones((1, 397)), np.ones((1, 59)), np.random.default_rng(0))


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:],
        lambda whole: whole.replace(b'bet_cap\\": 25', b'bet_cap\\": 20'),
        lambda whole: safetensors.torch.save({"weight": torch.zeros(3)}),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(SevensError, match=r"policy.safetensors is (damaged|not a Sevens policy)"):
        load_policy(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 4}, "format version 4.*upgrade"),
        ({"observation_version": 9}, "observations of version 9"),
        ({"width": 17}, "damaged"),
        ({"width": 10**9}, "damaged"),
    ],
)
def test_a_file_that_this_version_cannot_play_is_refused(path, change, message):
    weights, facts = read_tensor_file(path, "policy", 3)
    write_tensor_file(path, "policy", 3, weights, facts | change)
    with pytest.raises(SevensError, match=message):
        load_policy(path)


def test_loading_runs_no_code_from_the_file(path, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    path.write_bytes(pickle.dumps(Trap()))
    with pytest.raises(SevensError, match="not a Sevens policy"):
        load_policy(path)
    assert not (tmp_path / "sprung").exists()


def test_a_table_size_that_it_never_trained_at_only_warns(path):
    with pytest.warns(UserWarning, match=r"num_players=7 \(now 6\)"):
        load_policy(path, game_rules("passing", num_players=6))


@pytest.mark.parametrize(
    ("change", "size", "message"),
    [
        ({"format": "pt"}, None, "not a Sevens policy: its format is pt"),
        ({}, 400_000_000, "is damaged"),
        ({}, 2**30 + 1, "too large"),
        ({"depth": "1000000"}, None, "depth: Input should be less"),
    ],
)
def test_a_wrong_file_is_refused_by_its_header_alone(path, monkeypatch, change, size, message):
    _, facts = read_tensor_file(path, "policy", 3)
    safetensors.torch.save_file({}, path, facts | change)
    os.truncate(path, size or path.stat().st_size)
    monkeypatch.setitem(sys.modules, "sevens_agents.neural.policy", None)  # It imports PyTorch.
    with pytest.raises(SevensError, match=message):
        load_policy(path)


def test_a_header_that_describes_a_far_larger_network_is_refused(path):
    weights, facts = read_tensor_file(path, "policy", 3)
    write_tensor_file(path, "policy", 3, weights, facts | {"width": 4096, "depth": 8})
    with pytest.raises(SevensError, match="is damaged"):
        load_policy(path)


def test_a_network_that_no_file_could_hold_is_not_saved(tmp_path):
    with pytest.raises(SevensError, match="depth up to 8"):
        TrainedPolicy(make_network("plain", "stud", 1, 9), "stud").save(tmp_path / "deep")
    assert not list(tmp_path.iterdir())


def test_a_network_plays_only_its_own_game():
    with pytest.raises(SevensError, match="made for spit, not passing"):
        TrainedPolicy(make_network("cardwise", "spit", 1, 1), "passing")


class WithCommonNames(Network):
    """A user's attributes must not meet those of the base class, or of older files."""

    def __init__(self, layout, width, depth):
        super().__init__(layout, width, depth)
        self.width, self.logit_scale = 2 * width, torch.nn.Parameter(torch.full((), 2.0))
        self.encode = torch.nn.Linear(layout.size, self.width)
        self.module = torch.nn.Linear(self.width, 59)

    def forward(self, observation):
        observation /= 10
        hidden = self.encode(observation)
        return self.module(hidden) * self.logit_scale, hidden


@pytest.mark.parametrize("version", [2, 3])
def test_a_users_network_is_read_back_whatever_its_attributes_are_called(tmp_path, version):
    policy, seen = (
        TrainedPolicy(make_network(WithCommonNames, "stud", 4, 1), "stud"),
        situations("stud", 1),
    )
    policy.network.sharpen(3)
    policy.save(path := tmp_path / "policy.safetensors")
    if version == 2:
        weights, facts = read_tensor_file(path, "policy", 3)
        old = {"logit_scale": weights.pop("sharpness")} | {
            f"module.{n}": w for n, w in weights.items()
        }
        write_tensor_file(path, "policy", 2, old, facts | {"format_version": 2})
    assert (load_policy(path, "stud").probabilities(*seen) == policy.probabilities(*seen)).all()


def test_a_users_summary_size_must_be_that_of_its_hidden_layer():
    class Sized(WithCommonNames):
        summary_size = 8

    assert make_network(Sized, "stud", 4, 1).summary_size == 8
    with pytest.raises(SevensError, match="which is 10: rename your attribute"):
        make_network(Sized, "stud", 5, 1)


def test_a_network_needs_no_hook_that_pytorch_2_1_lacks(monkeypatch):
    monkeypatch.delattr(torch.nn.Module, "register_load_state_dict_pre_hook", raising=False)
    assert make_network("recurrent", "stud", 4, 1).summary_size == 4


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_of_a_recurrent_policy_goes_on_with_a_memory_of_its_own(clone):
    policy, seen = untrained("stud", "recurrent"), [each[:1] for each in situations("stud", 1)]

    def decide(player):
        player.locate(np.array([0]), np.array([0]))
        return player.probabilities(*seen).tolist()

    first, twin = decide(policy), clone(policy)
    assert decide(twin) == decide(policy) != first
    twin.end_episodes(np.array([0]))
    assert decide(twin) == first != decide(policy)


def test_a_forward_that_changes_its_input_leaves_the_learners_inputs_alone():
    network, seen = make_network(WithCommonNames, "stud", 4, 1), situations("stud", 1)
    inputs, _ = network.inputs_of(*seen, GAMES["stud"])
    network.log_probabilities_of(inputs, sizes=[100, 60])[0].sum().backward()
    assert (inputs.context.numpy() == seen[0]).all()
