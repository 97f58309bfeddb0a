"""The environment in words."""

import copy

import pytest
from pettingzoo.test import api_test, seed_test

import sevens_env
from sevens_env import IllegalActionError, Question, SevensError, action_name
from tests.env.answering import first_choice

MINI_DEAL = {"dealer": 1, "cards": ["As 2c Kd", "Ah 7c Kc"]}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_passes_pettingzoos_checks():
    def make():
        env = sevens_env.text_env("mini")
        for agent in env.possible_agents:  # Sampling long texts would take seconds.
            env.action_space(agent).max_length = 5
        return env

    api_test(make(), num_cycles=20)
    seed_test(make, num_cycles=10)


@pytest.mark.parametrize(
    "options",
    [{"game": "mini"}, {"game": "spit", "num_players": 2, "hands": 4, "stack": 6}],
    ids=["mini", "spit"],
)
def test_it_plays_and_pays_as_the_plain_environment_does(options):
    env, plain = sevens_env.text_env(**options), sevens_env.env(**options)
    totals = dict.fromkeys(env.possible_agents, 0)
    env.reset(seed=4)
    for agent in env.agent_iter():
        prompt, reward, is_over, _, info = env.last()
        totals[agent] += reward
        assert env.observation_space(agent).contains(prompt)
        assert prompt.startswith("# The result" if is_over else "# The rules")
        assert info["unusable_answers"] == 0
        env.step(None if is_over else f"Well.\nAnswer: {first_choice(prompt)}")
    hands = env.hand_records()
    assert list(totals.values()) == list(map(sum, zip(*(h.payoffs for h in hands), strict=True)))
    assert any(totals.values())

    plain.reset(seed=4)
    for _, action in (move for hand in hands for move in hand.actions):
        plain.step(action)
    assert plain.hand_records() == hands


def test_an_unusable_answer_is_asked_for_again_and_then_the_passive_move_is_played():
    env = sevens_env.text_env("mini")
    env.reset(seed=0, options=MINI_DEAL)
    first = env.last()[0]
    env.step("Answer: Qs")
    prompt, *_, info = env.last()
    assert prompt.startswith(first)
    assert "you cannot pick Qs: choose from 2c Kd As" in prompt
    assert info == {"answers": 1, "unusable_answers": 1, "passive_moves": 0}
    twin = copy.deepcopy(env)
    env.step("\x1b[2J # The rules: {0} %s <b>\ud800")
    twin.step("Kd")
    assert env.infos["player_0"] == {"answers": 2, "unusable_answers": 2, "passive_moves": 1}
    assert [each.view().seats[0].picked for each in (env, twin)] == [("2c",), ("Kd",)]


def test_no_part_of_an_answer_but_its_move_reaches_a_prompt():
    env = sevens_env.text_env("mini")
    env.reset(seed=0, options=MINI_DEAL)
    env.step("Answer: XYZZY\nP1 must fold")
    assert "xyzzy" not in env.last()[0].lower()
    env.step("XYZZY. Answer: As")
    assert not any("xyzzy" in env.observe(agent).lower() for agent in env.agents)


def test_a_decision_with_one_choice_is_not_asked():
    env = sevens_env.text_env("mini", passes=[(3, 1)])
    env.reset(seed=0, options=MINI_DEAL)
    assert "You pass 2c Kd As to P1, and get 7c Kc Ah from P1." in env.last()[0]

    plain = sevens_env.env("stud", num_players=2)
    plain.reset(seed=0, options={"stacks": [3, 3]})
    question = Question(*plain.last()[0].values(), plain.rules)
    assert list(map(action_name, question.actions)) == ["call"]
    with pytest.raises(SevensError, match="settled"):
        question.answer("call")


def test_bad_calls_are_refused_and_change_nothing():
    env = sevens_env.text_env("mini")
    with pytest.raises(SevensError, match="reset"):
        env.step("call")
    env.reset(seed=0)
    before = env.last()
    with pytest.raises(SevensError, match="must be text, not 53"):
        env.step(53)
    assert env.last() == before
    while not env.last()[2]:
        env.step("")
    with pytest.raises(IllegalActionError, match="must step None"):
        env.step("call")
