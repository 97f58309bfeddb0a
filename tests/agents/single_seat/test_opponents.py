"""Fields in the single-seat environments, and changing them."""

import gc
import pickle
import weakref

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from sevens_agents import Field
from sevens_agents.neural import TrainedPolicy, make_network
from sevens_agents.single_seat import SingleSeatEnv, SingleSeatVectorEnv, opponents
from sevens_env import SevensError, game_rules
from tests.agents.single_seat.test_vector import play, random_actions

THREE = game_rules("spit", num_players=3)


class Located:
    """Notes where it is asked to play."""

    def __init__(self):
        self.places = set()

    def locate(self, tables, seats):
        self.places |= {*zip(tables.tolist(), seats.tolist(), strict=True)}

    def end_episodes(self, tables):
        pass

    def act(self, observation, action_mask, rng):
        return random_actions(action_mask, rng)


def test_info_says_who_sits_where_in_the_shares_of_the_weights():
    one, other = Located(), Located()
    field = Field([one, other, one], [1, 2, 5], draw="table")
    envs = gymnasium.make_vec("sevens_agents:sevens/Spit-v0", 2000, opponents=field)
    _, info = envs.reset(seed=0)
    seated = info["opponents"]
    assert ((seated == -1) == (np.arange(6) == info["seat"][:, None])).all()
    assert all(len(set(row)) == 2 for row in seated.tolist())
    assert np.bincount(seated.max(axis=1)) / 2000 == pytest.approx(field.shares, abs=0.03)
    assert {seated[place] for place in one.places} == {0, 2}
    assert {seated[place] for place in other.places} == {1}


def test_an_order_starts_on_the_agents_left():
    env = SingleSeatEnv(THREE, opponents=Field(["caller", "random"], draw="order"))
    infos = [env.reset(seed=seed)[1] for seed in range(12)]
    found = {(info["seat"], *info["opponents"]) for info in infos}
    assert found == {(0, -1, 0, 1), (1, 1, -1, 0), (2, 0, 1, -1)}


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_new_opponents_come_with_each_tables_next_episode_and_the_old_are_let_go(mode):
    old, new, rng = Located(), Located(), np.random.default_rng(0)
    envs = SingleSeatVectorEnv(THREE, 32, opponents=old, autoreset_mode=mode)
    envs.reset(seed=0)
    envs.set_opponents(Field(["caller", new], [0, 1]))
    places, old = old.places, weakref.ref(old)
    has_ended, asked = np.zeros(32, bool), 0
    for _ in range(25):
        places.clear()
        *_, terminated, _, info = envs.step(random_actions(envs.action_masks(), rng))
        is_new = has_ended | terminated if mode == "SameStep" else has_ended
        assert (info["opponents"].max(axis=1) == is_new).all()
        assert not any(has_ended[table] for table, _ in places)
        assert all(is_new[table] for table, _ in new.places)
        if "final_info" in info:
            assert (info["final_info"]["opponents"].max(axis=1) == has_ended)[terminated].all()
        has_ended, asked = has_ended | terminated, asked + len(places)
    gc.collect()
    assert (has_ended.all(), asked > 0, len(new.places) > 0, old()) == (True, True, True, None)


def test_a_recurrent_opponent_keeps_its_memory_when_the_field_grows():
    network = make_network("recurrent", THREE, 8, 1)
    for weights in network.parameters():
        weights.data.mul_(0).add_(
            weights.new_tensor(np.random.default_rng(0).normal(size=weights.shape))
        )
    policy, steps = TrainedPolicy(network, THREE), []
    for grows in (False, True):
        envs = SingleSeatVectorEnv(THREE, 16, opponents=Field([policy, "caller"], [1, 0]))
        envs.reset(seed=0)
        for extra in ("reader", "random"):
            play(envs, 1)
            if grows:
                envs.set_opponents(Field([policy, extra], [1, 0]))
        steps += [play(pickle.loads(pickle.dumps(envs)), 3)]
    assert data_equivalence(*steps)


def test_only_what_is_new_or_has_changed_is_loaded(monkeypatch, tmp_path):
    load, loaded, style = opponents.load_policy, [], tmp_path / "style.toml"
    monkeypatch.setattr(opponents, "load_policy", lambda s, r: loaded.append(s) or load(s, r))
    style.write_text("bluffs = 0.1")
    envs = SingleSeatVectorEnv(THREE, 2, opponents=["reader", style] * 100)
    envs.call("set_opponents", {"caller": 1, style: 2, "reader": 3})
    assert loaded == ["reader", style, "caller"]
    style.write_text("bluffs = 0.25")
    envs.set_opponents(["reader", style])
    assert loaded[3:] == [style]


def test_bad_opponents_change_nothing():
    envs, twin = (SingleSeatVectorEnv(THREE, 8, threads=threads) for threads in (1, 2))
    envs.reset(seed=0), twin.reset(seed=0)
    for field, message in (
        ({"caller": -1}, "negative"),
        ({"caller": float("nan")}, "finite"),
        ([], "empty"),
        (Field(["caller"] * 3, draw="order"), "length must be 2, not 3"),
        (["caller", "nobody"], "no policy 'nobody'"),
    ):
        with pytest.raises(SevensError, match=message):
            envs.set_opponents(field)
    assert data_equivalence(play(envs), play(twin))
