"""The single-seat Gymnasium environment."""

import copy
import pickle
import subprocess
import sys
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import sevens_env
from sevens_agents.single_seat import SingleSeatEnv
from sevens_env import Action, IllegalActionError, SevensError

IDS = [f"sevens/{name}-v0" for name in ("Passing", "Stud8", "Spit", "MakesIt", "Stud")]
# Seat 0 has the lowest door card and seat 1 the next. When both fold, seat 2 has won their antes.
WALK = {"cards": ["9s 9d 2c", "Ts Td 3c", "Js Jd Ac"]}


class Folder:
    """Plays the first legal action, which is a fold wherever one is allowed."""

    def act(self, observation, action_mask, rng):
        return action_mask.argmax(axis=1)


class Recorder(Folder):
    def __init__(self):
        self.seats, self.ended = set(), []

    def locate(self, tables, seats):
        self.seats.update(seats.tolist())

    def end_episodes(self, tables):
        self.ended += tables.tolist()


def finish(env):
    """Play the last legal action until the episode ends, and return every step."""
    steps = []
    while not (steps and steps[-1][2]):
        steps.append(env.step(np.flatnonzero(env.action_masks())[-1]))
    return steps


@pytest.mark.filterwarnings("ignore:.*A passive action is played", "error:.*WARN")
@pytest.mark.parametrize("env_id", IDS)
def test_gymnasium_checker_passes(env_id):
    check_env(gymnasium.make(env_id, opponents="random"))


def test_the_id_works_with_no_import_and_loads_no_learning_library():
    code = """if True:
        import sys, gymnasium
        gymnasium.make("sevens_agents:sevens/Stud-v0", opponents="random")
        assert not {"torch", "stable_baselines3"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_seat_that_never_acts_waits_once_and_is_paid():
    env = SingleSeatEnv("spit", num_players=3, opponents=Folder(), seat=2, reward_scale=0.5)
    _, info = env.reset(seed=0, options=WALK)
    assert np.flatnonzero(info["action_mask"]).tolist() == [Action.WAIT]
    _, reward, terminated, _, info = env.step(Action.WAIT)
    assert (reward, terminated, info["illegal"]) == (1.0, True, 0)


def test_an_illegal_action_in_place_of_that_wait_loses_nothing():
    strict, lenient = (
        SingleSeatEnv("spit", num_players=3, opponents=Folder(), seat=2, on_illegal=rule)
        for rule in ("raise", "substitute")
    )
    strict.reset(seed=0, options=WALK)
    with pytest.raises(IllegalActionError, match=r"legal: 58 \(wait\)"):
        strict.step(Action.CALL)
    assert strict.step(Action.WAIT)[1] == 2
    lenient.reset(seed=0, options=WALK)
    with pytest.warns(UserWarning, match="passive action"):
        _, reward, _, _, info = lenient.step(Action.CALL)
    assert (reward, info["illegal"]) == (2, 1)


def test_in_a_match_winnings_from_before_the_first_turn_are_paid():
    env = SingleSeatEnv("spit", num_players=3, opponents=Folder(), seat=2, hands=20)
    env.reset(seed=0, options=WALK)
    assert env.view().hand_number > 0
    total = sum(step[1] for step in finish(env))
    assert total == env.view().seats[2].stack - 500


def test_a_hand_in_which_nobody_acts_is_paid():
    env = SingleSeatEnv("stud", num_players=2, opponents="random", seat=0)
    cards = ["As Ad Ac Ah Ks Kd Kc", "2s 3d 4c 7h 8s 9d Jc"]
    env.reset(seed=0, options={"stacks": [1, 1], "cards": cards})
    assert env.step(Action.WAIT)[1:3] == (1, True)


def test_deals_follow_the_seed_as_in_the_aec_environment():
    env, aec = SingleSeatEnv("stud", opponents="random", seat=4), sevens_env.env("stud")
    for seed, is_finished in [(5, True), (None, False), (None, True), (None, True)]:
        env.reset(seed=seed)
        aec.reset(seed=seed)
        assert env.view().seats[4].cards[:3] == aec.view().seats[4].cards
        assert env.view().dealer == aec.view().dealer
        if is_finished:
            finish(env)


def test_seats_and_opponents_are_drawn_evenly_and_apart():
    field = [Recorder(), Recorder()]
    env = SingleSeatEnv("passing", opponents=field)
    env.reset(seed=0)
    seats, splits = Counter(), Counter()
    for _ in range(140):
        for policy in field:
            policy.seats.clear()
        _, info = env.reset()
        for _ in range(3):
            env.step(env.action_masks().argmax())
        assert sorted([info["seat"], *field[0].seats, *field[1].seats]) == list(range(7))
        seats[info["seat"]] += 1
        splits[len(field[0].seats)] += 1
    assert all(8 <= seats[seat] <= 35 for seat in range(7))
    assert np.mean(list(splits.elements())) == pytest.approx(3, abs=0.35)
    assert len(splits) >= 5


def test_a_policy_with_memory_hears_once_of_each_episode_that_ends_or_is_abandoned():
    opponent = Recorder()
    env = SingleSeatEnv("passing", opponents=opponent)
    env.reset(seed=0)
    assert opponent.ended == []
    env.reset()
    assert opponent.ended == [0]
    finish(env)
    env.reset()
    assert opponent.ended == [0, 0]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_hand_plays_on_alike(duplicate):
    env = gymnasium.make("sevens/Passing-v0", opponents="random")
    env.reset(seed=3)
    env.step(env.action_masks().argmax())
    twin = duplicate(env)
    assert data_equivalence((finish(env), env.reset()), (finish(twin), twin.reset()), exact=True)


def test_hidden_cards_change_nothing_that_the_seat_is_given():
    seen = []
    for hidden in ("As Ad", "7h 8c"):
        env = SingleSeatEnv("stud", num_players=2, opponents=Folder(), seat=0, render_mode="ansi")
        start = env.reset(seed=1, options={"cards": ["Ks Kd Qc", f"{hidden} 2c"]})
        seen.append((start, env.render(), env.step(Action.FOLD), env.render()))
    assert data_equivalence(*seen, exact=True)
    assert "[Ks][Kd]" in seen[0][1]
    assert "[Ks][Kd]" in seen[0][3]


def test_human_mode_shows_every_step(monkeypatch):
    shown = []
    monkeypatch.setattr("sevens_env.rendering.window.Window.show", lambda *args: shown.append(args))
    env = SingleSeatEnv("stud", opponents="random", render_mode="human")
    env.reset(seed=0)
    steps = finish(env)
    assert len(shown) == 1 + len(steps)


def test_refused_input_changes_nothing():
    env = SingleSeatEnv("stud8", opponents="random", on_illegal="raise")
    env.reset(seed=2)
    twin = copy.deepcopy(env)
    for action in (-1, 59, 1.5, np.nan, None, True, [53], Action.WAIT, 0):
        with pytest.raises(IllegalActionError):
            env.step(action)
    for arguments in ({"seed": -1}, {"seed": 1.5}, {"seed": 1, "options": {"dealer": 9}}):
        with pytest.raises(SevensError):
            env.reset(**arguments)
    assert data_equivalence((finish(env), env.reset()), (finish(twin), twin.reset()), exact=True)


@pytest.mark.parametrize(
    "bad",
    [
        {"seat": 7},
        {"opponents": []},
        {"opponents": "nobody"},
        {"on_illegal": "ignore"},
        {"reward_scale": 0},
        {"render_mode": "film"},
        {"num_players": 1},
    ],
    ids=str,
)
def test_bad_arguments_are_refused(bad):
    with pytest.raises(SevensError):
        SingleSeatEnv(**{"opponents": "random"} | bad)


def test_a_step_needs_an_episode():
    env = SingleSeatEnv("stud", opponents="random")
    with pytest.raises(SevensError, match="reset"):
        env.step(Action.CALL)
    env.reset(seed=0)
    finish(env)
    with pytest.raises(SevensError, match="reset"):
        env.step(Action.WAIT)


@pytest.mark.parametrize("action", [-1, Action.WAIT, Action.LOW])
def test_an_opponent_that_plays_illegally_is_never_excused(action):
    class Cheat:
        def act(self, observation, action_mask, rng):
            return np.full(len(observation), action)

    env = SingleSeatEnv("spit", num_players=3, opponents=Cheat(), seat=2)
    with pytest.raises(IllegalActionError, match="an opponent"):
        env.reset(seed=0, options=WALK)
    with pytest.raises(SevensError, match="reset"):
        env.step(Action.CALL)
