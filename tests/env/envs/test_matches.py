"""The options `fresh_stacks` and `observe_ends`, in every environment."""

import copy

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test

import sevens_env
from sevens_env import Action, BatchEnv, ObservationLayout, Phase, SevensError, game_rules
from sevens_env.histories import read_hands, write_hands
from tests.env.play import frozen

HANDS = 4


def action_for(seen):
    """Varied, and the same in every environment, since it follows from what is seen."""
    legal = np.flatnonzero(seen["action_mask"])
    return int(legal[int(seen["observation"].sum(dtype=np.float64) * 1000) % len(legal)])


def aec_turns(rules, seed=3):
    """The seat, observation and the step's rewards at each turn; and the environment."""
    env, turns = sevens_env.env(rules), []
    env.reset(seed=seed)
    while not any(env.terminations.values()):
        seat, seen = env.possible_agents.index(env.agent_selection), env.last()[0]
        env.step(action_for(seen))
        turns.append((seat, seen, [*env.rewards.values()]))
    return turns, env


def is_end(seen):
    return bool(seen["action_mask"][Action.WAIT])


def test_every_seat_has_one_turn_after_each_hand_and_the_play_is_the_same(game):
    rules = game_rules(game).for_match(HANDS)
    turns, env = aec_turns(rules)
    plain, unobserved = aec_turns(rules.with_options(observe_ends=False))
    assert frozen([turn for turn in turns if not is_end(turn[1])]) == frozen(plain)
    ends = [turn for turn in turns if is_end(turn[1])]
    seats = np.reshape([seat for seat, *_ in ends], (HANDS, rules.num_players))
    dealers = np.array([hand.dealer for hand in env.hand_records()])[:, None]
    assert (seats == (dealers + 1 + np.arange(rules.num_players)) % rules.num_players).all()
    for _, seen, rewards in ends:
        assert seen["action_mask"].sum() == 1
        assert ObservationLayout(rules).split(seen["observation"])["phase"][Phase.OVER] == 1
        assert not any(rewards), "they came with the hand's last action"
    for seat, seen, _ in ends[-rules.num_players :]:
        assert frozen(seen) == frozen(unobserved.observe(f"player_{seat}"))


def test_the_batch_agrees_with_the_aec_environment(game):
    rules = game_rules(game).for_match(HANDS)
    turns, batch = aec_turns(rules)[0], BatchEnv(rules, 1)
    step = batch.reset(deal_seeds=[3])
    for count, (seat, seen, rewards) in enumerate(turns, start=1):
        assert frozen([step.seat[0], step.observation[0]]) == frozen([seat, seen["observation"]])
        step = batch.step([action_for(seen)])
        assert (step.rewards[0].tolist(), step.done[0]) == (rewards, count == len(turns))


def test_all_seats_observe_an_end_in_one_parallel_step(game):
    rules = game_rules(game).for_match(HANDS)
    turns, env = aec_turns(rules)[0], sevens_env.parallel_env(rules)
    (seen, _), ends, totals = env.reset(seed=3), [], np.zeros(rules.num_players)
    while env.agents:
        if all(map(is_end, seen.values())):
            ends += map(frozen, seen.values())
        seen, rewards, *_ = env.step({agent: action_for(each) for agent, each in seen.items()})
        totals += [*rewards.values()]
    assert sorted(ends, key=repr) == sorted((frozen(s) for _, s, _ in turns if is_end(s)), key=repr)
    assert totals.tolist() == np.sum([rewards for *_, rewards in turns], axis=0).tolist()


@pytest.mark.parametrize("opponents", ["archetypes", "equity"])
def test_a_single_seat_observes_each_end_with_its_reward(opponents):
    options = {"hands": HANDS, "fresh_stacks": True, "observe_ends": True, "opponents": opponents}
    env = gymnasium.make("sevens_agents:sevens/Passing-v0", **options).unwrapped
    (seen, info), is_over, ends = env.reset(seed=1), False, []
    while not is_over:
        action = action_for({"observation": seen, "action_mask": info["action_mask"]})
        seen, reward, is_over, _, info = env.step(action)
        if info["action_mask"][Action.WAIT] and not is_over:
            ends.append((view := env.view()).hand_number)
            assert reward == view.seats[info["seat"]].net
        else:
            assert reward == 0
    assert ends == list(range(HANDS))


def test_the_text_environment_tells_each_result():
    env, results = sevens_env.text_env(game_rules("mini").for_match(3)), 0
    env.reset(seed=1)
    for _ in env.agent_iter():
        prompt, _, is_over, *_ = env.last()
        results += prompt.startswith("# The result") and not is_over
        env.step(None if is_over else "")
    assert results == 3 * 2


def test_fresh_stacks_keep_a_match_going_when_a_seat_is_broke():
    rules = game_rules("passing", stack=10, hands=6)
    assert len(aec_turns(rules)[1].hand_records()) < 6
    hands = aec_turns(rules.with_options(fresh_stacks=True))[1].hand_records()
    assert [hand.stacks for hand in hands] == [(10,) * 7] * 6
    assert any(0 in hand.finishing_stacks for hand in hands[:-1])


def test_copies_and_snapshots_keep_the_turns_that_are_due():
    batch = BatchEnv(game_rules("mini").for_match(2), 1, seed=0)
    step = batch.reset()
    while not step.action_mask[0, Action.WAIT]:
        step = batch.step(step.action_mask.argmax(axis=1))
    due = frozen(step[:3])
    for other in (batch.branch([0]), copy.deepcopy(batch)):
        assert frozen(other.observe()[:3]) == due
    assert frozen(batch.restore(batch.save())[:3]) == due


@pytest.mark.parametrize("suffix", [".jsonl", ".phhs"])
def test_the_hands_of_a_match_are_stored_and_read(suffix, tmp_path):
    hands = aec_turns(game_rules("stud8", max_raises=3).for_match(HANDS))[1].hand_records()
    write_hands(path := tmp_path / f"hands{suffix}", hands)
    assert [hand.payoffs for hand in read_hands(path)] == [hand.payoffs for hand in hands]


@pytest.mark.filterwarnings("ignore")
def test_pettingzoo_accepts_a_match():
    rules = game_rules("mini").for_match(3)
    api_test(sevens_env.env(rules), num_cycles=60)
    parallel_api_test(sevens_env.parallel_env(rules), num_cycles=60)


@pytest.mark.parametrize("name", ["fresh_stacks", "observe_ends"])
def test_an_option_is_true_or_false(name):
    with pytest.raises(SevensError, match=name):
        sevens_env.env(**{name: "yes"})
