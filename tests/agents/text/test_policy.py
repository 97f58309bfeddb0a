"""`TextPolicy` wherever a policy goes, and its transcript."""

import json
import random
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import sevens_env
from sevens_agents import TextPolicy
from sevens_agents.exact import exact_exploitability
from sevens_env import Action, AnswerCounts, BatchEnv, SevensError, card_name, game_rules
from sevens_training import evaluate_policy
from tests.env.answering import first_choice

SAMPLE = Path(__file__).parents[2] / "formats/transcript_v1.jsonl"
pytestmark = pytest.mark.filterwarnings("ignore:a TextPolicy gave two")


class Model:
    """Answers at random, and not always usably. It is killed in the batch after its last."""

    def __init__(self, seed=0, last_batch=None):
        self.batches, self.random, self.last_batch = [], random.Random(seed), last_batch

    def __call__(self, prompts):
        if len(self.batches) == self.last_batch:
            raise KeyboardInterrupt
        self.batches.append(prompts)
        return list(map(self.reply, prompts))

    def reply(self, prompt):
        if "\nChoose 1 " in prompt or "\nChoose 3 " in prompt:
            _, count, *_, cards = prompt.rpartition("\nChoose")[2].split(" ", 2)
            held = cards.split(" from ")[1].partition(".")[0].split()
            return " ".join(self.random.sample(held, int(count)))
        return self.random.choice(["raise", "call", "high", "low", "\ud800\n[/red]", None])

    def __deepcopy__(self, memo):
        raise AssertionError("a model is too large to copy")


def eager(prompts):
    return map(first_choice, prompts)


def score(model, transcript=None, name="model", **options):
    policy = TextPolicy(model, batch_size=4, transcript=transcript, model=name)
    return evaluate_policy(policy, "reader", **{"game": "mini", "hands": 10} | options)


def test_it_gives_the_text_environments_prompts():
    rules, asked, observed = game_rules("passing", num_players=2, reveal_rounds=2), [], []
    env, plain = sevens_env.text_env(rules), sevens_env.env(rules)
    env.reset(seed=1)
    plain.reset(seed=1)
    while not env.last()[2]:
        observed.append(env.last()[0])
        env.step(first_choice(observed[-1]))
    policy = TextPolicy(lambda prompts: asked.extend(prompts) or eager(prompts), rules)
    while not plain.last()[2]:
        seen = [each[None] for each in plain.last()[0].values()]
        plain.step(policy.act(*seen, np.random.default_rng(0))[0])
    assert asked == observed
    assert policy.answer_counts == AnswerCounts(len(asked))


def test_seats_with_the_same_cards_each_pass_their_own_answer():
    tables, model, answers = BatchEnv("passing", 12), Model(), []
    step = tables.reset(seed=0, options={"dealer": 6, "cards": ["2c 3c 4c 5c 6c 7c 8c"]})
    policy = TextPolicy(lambda prompts: answers.extend(model(prompts)) or answers)
    for _ in range(3):
        step = tables.step(policy.act(*step[:2], np.random.default_rng(0)))
    assert len(model.batches) == 1
    picked = [set(tables.view(table, 0).seats[0].picked) for table in range(12)]
    assert picked == [set(answer.split()) for answer in answers]


def test_it_takes_over_in_the_middle_of_a_pass_and_at_another_table_size():
    tables, asked = BatchEnv("passing", 1, num_players=3), []
    first = tables.reset(seed=0).action_mask.argmax(1)
    policy = TextPolicy(lambda prompts: asked.extend(prompts) or eager(prompts))
    policy.act(*tables.step(first)[:2], np.random.default_rng(0))
    assert f"already chosen {card_name(first[0])}.\nChoose 2 more cards" in asked[0]
    assert "for 3 players" in asked[0]


def test_unusable_answers_are_asked_for_once_more_and_counted():
    asked = []
    with pytest.warns(UserWarning, match="passive move"):
        result = score(lambda prompts: asked.append(prompts) or ["no idea"] * len(prompts))
    prompts = [prompt for batch in asked for prompt in batch]
    assert max(map(len, asked)) == 4
    assert result.answers == result.unusable_answers == 2 * result.passive_moves == len(prompts)
    assert sum("could not be used" in prompt for prompt in prompts) == result.passive_moves
    assert (result.fold_rate, result.raise_rate, result.high_rate) == (0, 0, 1)


def test_only_the_scored_seat_is_counted():
    assert evaluate_policy("caller", TextPolicy(eager), game="mini", hands=2).answers is None
    model = Model()
    result = evaluate_policy(TextPolicy(model), TextPolicy(eager), game="mini", hands=4)
    assert result.answers == sum(map(len, model.batches))


def test_it_meets_a_deal_twice_only_when_asked_to():
    assert score(eager, hands=4).deals == 4
    model = Model()
    result = score(model, hands=4, duplicate=True)
    assert (result.deals, result.answers) == (2, sum(map(len, model.batches)))


def test_each_evaluation_counts_its_own_answers_even_if_the_policy_declares_no_memory():
    policy = TextPolicy(eager, "mini")
    policy.has_memory = False
    assert evaluate_policy(policy, hands=2) == evaluate_policy(policy, hands=2)


def test_it_plays_as_an_opponent():
    env = gymnasium.make("sevens_agents:sevens/Mini-v0", opponents=TextPolicy(eager), seat=0)
    _, info = env.reset(seed=0, options={"dealer": 0})
    while env.unwrapped.view().is_picking:
        *_, info = env.step(info["action_mask"].argmax())
    assert env.unwrapped.view().actions[0].action == Action.RAISE


@pytest.mark.exhaustive
def test_its_exact_exploitability_is_that_of_the_same_play_in_numbers():
    class Passive:
        has_memory = False

        def act(self, observation, action_mask, rng):
            liking = np.ones(action_mask.shape[1])
            liking[[Action.CALL, Action.HIGH]] = 2
            return (action_mask * liking).argmax(1)

    rules = game_rules("mini", deck="As 2c 7c Kc Kd", hand_size=2)
    mute = TextPolicy(lambda prompts: [""] * len(prompts))
    found = (exact_exploitability(each, rules, samples=1) for each in (mute, Passive()))
    assert next(found) == next(found)


@pytest.mark.parametrize("given", ["call", ["call"], None, [{"text": "call"}] * 2])
def test_a_function_that_does_not_give_a_reply_for_each_prompt_is_refused(given):
    with pytest.raises(SevensError, match="a list of 2 strings"):
        score(lambda prompts: given, hands=2)


def test_an_observation_of_other_rules_is_refused():
    step = BatchEnv("mini", 1).reset(seed=0)
    with pytest.raises(SevensError, match="own rules"):
        TextPolicy(eager).act(*step[:2], np.random.default_rng(0))


def test_a_killed_evaluation_resumes_with_the_same_score(tmp_path):
    whole, model, path = Model(), Model(last_batch=5), tmp_path / "replies.jsonl"
    expected = score(whole)
    with pytest.raises(KeyboardInterrupt):
        score(model, path)
    with path.open("a") as file:
        file.write('{"prompt": "# The ru')
    model.last_batch = None
    assert score(model, path) == expected
    assert model.batches == whole.batches
    assert score(Model(last_batch=0), path) == expected

    header, *lines = path.read_text("ascii").splitlines()
    assert json.loads(header)["model"] == "model"
    prompts = [json.loads(line)["prompt"] for line in lines if line.endswith("}")]
    assert prompts == [prompt for batch in whole.batches for prompt in batch]


def test_the_same_object_resumes_too(tmp_path):
    model = Model(last_batch=1)
    policy = TextPolicy(model, "mini", transcript=tmp_path / "replies.jsonl", model="model")
    with pytest.raises(KeyboardInterrupt):
        evaluate_policy(policy, hands=2)
    model.last_batch = None
    assert evaluate_policy(policy, hands=2) == evaluate_policy(TextPolicy(Model(), "mini"), hands=2)


def test_another_evaluation_takes_no_reply_from_a_transcript(tmp_path):
    score(Model(), tmp_path / "replies.jsonl")
    assert score(Model(1), tmp_path / "replies.jsonl", seed=1) == score(Model(1), seed=1)


@pytest.mark.parametrize(
    ("contents", "name", "error"),
    [
        (SAMPLE, "[b]\x1b", r"replies of 'sample', not of '\[b\]\\x1b'"),
        (SAMPLE, None, "needs model="),
        (b'{"format": "sevens-transcript", "format_version": 2}', "sample", "format_version 2"),
        (b'{"hand": 1}\n', "sample", "not a transcript"),
        (b"\xff" * 50_000, "sample", "not a transcript"),
    ],
    ids=["model", "no model", "version", "other lines", "binary"],
)
def test_a_file_that_is_not_this_models_is_refused_and_left_alone(tmp_path, contents, name, error):
    contents = contents.read_bytes() if contents is SAMPLE else contents
    (path := tmp_path / "replies.jsonl").write_bytes(contents)
    with pytest.raises(SevensError, match=error):
        TextPolicy(eager, transcript=path, model=name)
    assert path.read_bytes() == contents


@pytest.mark.parametrize("as_on_windows", [False, True])
def test_a_stored_transcript_still_resumes(tmp_path, as_on_windows):
    path = Path(shutil.copy(SAMPLE, tmp_path))
    if as_on_windows:
        path.write_text(SAMPLE.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert score(Model(last_batch=0), path, "sample", hands=2) == score(eager, hands=2)
