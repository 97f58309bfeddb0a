"""`observation="features"` and `no_fold_steps`."""

import gymnasium
import numpy as np
import pytest

import sevens_env
from sevens_agents import load_policy
from sevens_agents.single_seat import SingleSeatEnv, SingleSeatVectorEnv
from sevens_env import Action, IllegalActionError, ObservationLayout, SevensError, features
from sevens_training import evaluate_policy
from tests.env.play import choose


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("game", sevens_env.GAMES)
def test_a_vector_environment_gives_the_features_of_its_raw_observations(game, mode):
    arguments = {"autoreset_mode": mode, "opponents": "random", "no_fold_steps": 100}
    envs = [SingleSeatVectorEnv(game, 4, observation=o, **arguments) for o in ("raw", "features")]
    (raw, infos), (encoded, _) = (env.reset(seed=1) for env in envs)
    rng, endings = np.random.default_rng(0), 0
    for _ in range(60):
        assert envs[1].observation_space.contains(encoded)
        assert np.array_equal(features(raw, infos["action_mask"], game), encoded)
        actions = choose(infos["action_mask"], rng)
        (raw, _, ended, _, infos), (encoded, *_, others) = (env.step(actions) for env in envs)
        endings += ended.sum()
        for table in np.flatnonzero(infos.get("_final_obs", [])):
            last = infos["final_obs"][table], infos["final_info"]["action_mask"][table]
            assert np.array_equal(features(*last, game), others["final_obs"][table])
    assert endings


def test_the_single_environment_takes_both_options_by_its_id():
    env = gymnasium.make("sevens_agents:sevens/Passing-v0", observation="features", no_fold_steps=5)
    observation, info = env.reset(seed=1)
    assert env.observation_space == ObservationLayout("passing", "features").vector_space()
    assert np.array_equal(
        observation, features(SingleSeatEnv().reset(seed=1)[0], info["action_mask"])
    )


class Raiser:
    """Raises when it may, and notes whether it could have folded."""

    could_fold = False

    def act(self, observation, action_mask, rng):
        self.could_fold |= action_mask[:, Action.FOLD].any()
        return np.where(action_mask[:, Action.RAISE], Action.RAISE, Action.CALL)


def test_folding_is_masked_for_so_many_steps_over_all_tables_and_resets():
    opponent = Raiser()
    envs = SingleSeatVectorEnv("stud", 8, opponents=opponent, no_fold_steps=8 * 20)
    may_fold = []
    for seed in range(3):
        _, infos = envs.reset(seed=seed)
        for _ in range(8):
            assert np.array_equal(envs.action_masks(), infos["action_mask"])
            may_fold.append(infos["action_mask"][:, Action.FOLD].any())
            infos = envs.step(np.where(envs.action_masks()[:, -1], Action.WAIT, Action.CALL))[-1]
        assert opponent.could_fold
    assert may_fold == [False] * 20 + [True] * 4


def test_a_masked_fold_is_an_illegal_action():
    env = SingleSeatEnv("stud", opponents=Raiser(), no_fold_steps=9, on_illegal="raise", seat=0)
    env.reset(options={"cards": ["As Ad Ac", "9s 9d 2c"]})
    with pytest.raises(IllegalActionError, match=r"may not play 52 \(fold\)"):
        env.step(Action.FOLD)


def test_the_parallel_environment_masks_every_seats_fold():
    env = sevens_env.parallel_env("stud", no_fold_steps=4, on_illegal="raise")
    observations, may_fold = env.reset(seed=1)[0], []
    for step in range(6):
        masks = {agent: seen["action_mask"] for agent, seen in observations.items()}
        (actor,) = (agent for agent, mask in masks.items() if not mask[Action.WAIT])
        may_fold.append(masks[actor][Action.FOLD])
        if step == 2:
            with pytest.raises(IllegalActionError):
                env.step({actor: Action.FOLD})
        observations = env.step({actor: Action.CALL})[0]
    assert may_fold == [0, 0, 0, 0, 1, 1]


@pytest.mark.parametrize("make", [SingleSeatEnv, SingleSeatVectorEnv, sevens_env.parallel_env])
@pytest.mark.parametrize(("name", "value"), [("no_fold_steps", -1), ("observation", "feature")])
def test_a_bad_value_is_refused(make, name, value):
    with pytest.raises(SevensError, match=f"{name} must be"):
        make(**{name: value})


@pytest.mark.parametrize("name", ["reader", "equity", "champion"])
def test_our_policies_refuse_features_by_name(name):
    step = sevens_env.BatchEnv("passing", 2, observation="features").reset()
    with pytest.raises(SevensError, match="observation='features', but observation='raw'"):
        load_policy(name).act(step.observation, step.action_mask, np.random.default_rng())


def test_a_model_of_features_that_is_given_raw_observations_is_told_so():
    class Linear:
        def act(self, observation, action_mask, rng):
            return observation @ np.zeros((ObservationLayout("stud", "features").size, 59))

    with pytest.raises(SevensError, match=r"Linear seems to need observation='features'.*matmul"):
        evaluate_policy(Linear(), "random", game="stud", hands=7)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_each_autoreset_mode_and_a_partial_reset_keep_the_count_of_masked_steps(mode):
    arguments = {"opponents": Raiser(), "on_illegal": "raise", "autoreset_mode": mode}
    envs = SingleSeatVectorEnv("stud", 8, no_fold_steps=8 * 40, **arguments)
    envs.reset(seed=1)
    may_fold, endings = [], 0
    for step in range(43):
        masks = envs.action_masks()
        may_fold.append(masks[:, Action.FOLD].any())
        ended = envs.step(masks.argmax(axis=1))[2]  # It folds whenever it may.
        endings += ended.sum()
        chosen = (np.arange(8) == step) | (ended & (mode == "Disabled"))
        if chosen.any():
            envs.reset(options={"reset_mask": chosen})
    assert endings > 8
    assert may_fold.index(True) == 40
