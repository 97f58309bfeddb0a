"""Datasets hold what a policy saw and did, with true probabilities and payoffs."""

import numpy as np
import pytest
import torch

from sevens_agents import Field, load_policy
from sevens_agents.datasets import Dataset, collect_dataset
from sevens_agents.neural import TrainedPolicy, make_network
from sevens_env import Action, ObservationLayout, SevensError, game_rules
from sevens_training import evaluate_policy
from sevens_training.training import TrainConfig, train

MINI = game_rules("mini")


def lowest(mask):
    return mask.argmax(axis=1)


def highest(mask):
    return mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1)


def chance_of(data, actions):
    return data.probabilities[np.arange(len(actions)), actions]


def first_rows(data):
    """Whether each row is its seat's first of an episode."""
    return np.diff(data.episode * 8 + data.seat, prepend=-1) != 0


class OnlyActs:
    def act(self, observation, action_mask, rng):
        is_low = rng.random(len(action_mask)) < 0.25
        return np.where(is_low, lowest(action_mask), highest(action_mask))


class Stubborn:
    """Tosses a coin at a seat's first decision, and keeps to the lowest or the highest action."""

    def __init__(self):
        self.coins = {}

    def locate(self, tables, seats):
        self.places = list(zip(tables.tolist(), seats.tolist(), strict=True))

    def end_episodes(self, tables):
        ended = set(tables.tolist())
        self.coins = {place: coin for place, coin in self.coins.items() if place[0] not in ended}

    def act(self, observation, action_mask, rng):
        is_low = [self.coins.setdefault(place, rng.random() < 0.5) for place in self.places]
        return np.where(is_low, lowest(action_mask), highest(action_mask))


def test_declared_probabilities_are_recorded_and_played():
    champion = load_policy("champion", MINI)
    data = collect_dataset(champion, None, episodes=600)
    exact = champion.probabilities(data.observation, data.action_mask)
    np.testing.assert_allclose(data.probabilities, exact, atol=1e-6)
    assert not data.samples.any()
    assert (chance_of(data, data.action) > 0).all()
    expected = np.square(exact).sum(axis=1).mean()
    assert chance_of(data, data.action).mean() == pytest.approx(expected, abs=0.02)


def test_a_policy_with_only_act_is_sampled():
    data = collect_dataset(OnlyActs(), game=MINI, episodes=300, samples=16)
    has_choice = data.action_mask.sum(axis=1) > 1
    assert (data.samples == 16).all()
    assert (chance_of(data, lowest(data.action_mask))[has_choice] == 0.25).all()
    is_low = data.action == lowest(data.action_mask)
    assert is_low[has_choice].mean() == pytest.approx(0.25, abs=0.05)


def test_a_sampled_policy_with_memory_is_conditioned_on_its_own_choices():
    policy = Stubborn()
    data = collect_dataset(policy, None, game=MINI, episodes=300, samples=8)
    first, chances = first_rows(data), chance_of(data, data.action)
    assert (data.samples[first] == 8).all()
    assert chance_of(data, lowest(data.action_mask))[first].mean() == pytest.approx(0.5, abs=0.04)
    assert (chances[~first] == 1).all()
    np.testing.assert_allclose(data.samples[np.flatnonzero(first) + 1], 8 * chances[first])
    assert policy.coins == {}


def test_a_recurrent_network_sees_each_decision_once():
    torch.manual_seed(0)
    policy = TrainedPolicy(make_network("recurrent", MINI, 8, 1), MINI)
    policy.network.sharpen(300)
    data = collect_dataset(policy, policy, episodes=260)
    for episode in (0, 259):
        policy.end_episodes(place := np.zeros(1, np.int64))
        for row in np.flatnonzero(data.episode == episode):
            policy.locate(place, place)
            again = policy.probabilities(data.observation[[row]], data.action_mask[[row]])
            np.testing.assert_allclose(data.probabilities[[row]], again, atol=1e-4)


@pytest.mark.parametrize("hands", [1, 3])
def test_rows_are_in_order_and_have_their_own_seats_payoff(hands):
    data = collect_dataset("random", None, game=MINI.with_options(hands=hands), episodes=300)
    first = first_rows(data)
    assert data.episode[first].tolist() == np.arange(300).repeat(2).tolist()
    assert (data.action[first] < Action.FOLD).all()
    assert (np.diff(data.payoff)[~first[1:]] == 0).all()
    assert not data.payoff[first].reshape(-1, 2).sum(axis=1).any()
    folds = data.action == Action.FOLD
    staked = ObservationLayout(MINI).split(data.observation)["seat_staked"][folds, 0].ravel()
    assert np.allclose(data.payoff[folds], -100 * staked) == (hands == 1)


def test_it_holds_only_what_the_policy_was_shown_and_saves_without_pickle(tmp_path):
    shown = set()

    class Watcher:
        def act(self, observation, action_mask, rng):
            shown.update(row.tobytes() for row in observation)
            return highest(action_mask)

    data = collect_dataset(Watcher(), game="passing", episodes=7, samples=1)
    assert {row.tobytes() for row in data.observation} == shown
    assert (data.seat == data.episode).all()
    np.savez(tmp_path / "data.npz", **data._asdict())
    loaded = Dataset(**np.load(tmp_path / "data.npz", allow_pickle=False))
    again = collect_dataset(Watcher(), game="passing", episodes=7, samples=1)
    assert all(map(np.array_equal, loaded, again))
    other = collect_dataset(Watcher(), game="passing", episodes=7, samples=1, seed=1)
    assert not np.array_equal(data.observation[0], other.observation[0])


def test_an_episode_without_a_decision_has_no_rows():
    class Folder:
        def act(self, observation, action_mask, rng):
            return lowest(action_mask)

    rules = game_rules("spit", num_players=2)
    found = [collect_dataset("caller", Folder(), game=rules, episodes=1, seed=n) for n in range(6)]
    assert {data.observation.shape for data in found} == {
        (rows, ObservationLayout(rules).size) for rows in (0, 1)
    }


def test_a_field_is_drawn_by_its_weights():
    data = collect_dataset("caller", Field({OnlyActs(): 0, "caller": 1}), game=MINI, episodes=50)
    assert ObservationLayout(MINI).split(data.observation)["seat_wagers"].max() == 0


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"episodes": 0}, "episodes"),
        ({"episodes": 10**11}, "memory"),
        ({"samples": 257}, "samples"),
        ({"against": []}, "empty"),
    ],
)
def test_bad_input_is_refused(given, cause):
    with pytest.raises(SevensError, match=cause):
        collect_dataset("random", game=MINI, **given)


@pytest.mark.parametrize("base", [OnlyActs, Stubborn])
def test_an_illegal_answer_names_the_policy(base):
    class Folder(base):
        def act(self, observation, action_mask, rng):
            return np.full(len(action_mask), Action.FOLD)

    with pytest.raises(SevensError, match=r"Folder\.act must return a legal action"):
        collect_dataset(Folder(), game=MINI, episodes=2)


def test_a_clone_is_saved_scored_and_trained_on(tmp_path):
    torch.manual_seed(0)
    data = collect_dataset("champion", None, game=MINI, episodes=200)
    network = make_network("cardwise", MINI, 32, 1)
    inputs, actions = network.inputs_of(data.observation, data.action_mask, MINI)
    targets = torch.from_numpy(np.take_along_axis(data.probabilities, actions, 1)) * inputs.legal
    optimizer = torch.optim.Adam(network.parameters(), 0.02)
    for _ in range(40):
        optimizer.zero_grad()
        (-(targets * network.log_probabilities_of(inputs)[0]).sum(1).mean()).backward()
        optimizer.step()
    TrainedPolicy(network, MINI).save(clone := tmp_path / "clone.safetensors")
    config = TrainConfig(start_from=clone, steps=1, tables=16, processes=1)
    run = train(config, tmp_path / "run", device="cpu")
    for policy in (clone, run.folder):  # A new network would score about 0.
        assert evaluate_policy(policy, "random", hands=1000).ci95[0] > 2
    chances = load_policy(run.folder).probabilities(data.observation, data.action_mask)
    assert not np.allclose(
        chances, load_policy(clone).probabilities(data.observation, data.action_mask)
    )
