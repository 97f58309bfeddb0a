"""Replies as language models write them."""

import functools

import pytest

import sevens_env
from sevens_env import Action, SevensError, action_name
from sevens_env.words.answers import parse_answer


@functools.cache
def view_at(decision):
    """The views of a seat that holds As Ah 2c 3d Td Kc Kd."""
    options = {"num_players": 2, "reveal_rounds": 3, "passes": [(2, 1)] * (decision == "pass")}
    env = sevens_env.env("passing", **options)
    env.reset(seed=0, options={"dealer": 1, "cards": ["As Ah 2c 3d Td Kc Kd"]})
    bets = {"open": [], "call": [Action.RAISE], "declare": [Action.CALL] * 6}.get(decision)
    while bets is not None and env.view().is_picking:
        env.step(env.view().legal[0])
    for bet in bets or ():
        env.step(bet)
    return env.view(env.agent_selection)


@pytest.mark.parametrize(
    ("decision", "reply", "move"),
    [
        ("call", "call", "call"),
        ("call", " Call 10.\n", "call"),
        ("call", "I could fold or raise here.\n\nAnswer: call", "call"),
        ("call", "**Final Answer:** **Raise to 20**", "raise"),
        ("call", "## Answer:\n\n`fold`", "fold"),
        ("call", "## Answer\nfold", "fold"),
        ("call", "Answer: fold\nWait, the pot is large.\nAnswer: call", "call"),
        ("call", "Answer: call, since a raise or a fold is worse", "call"),
        ("call", "Answer: raise\n\nThe reason for this action is that he may fold.", "raise"),
        ("call", "Answer: raise\n\nThis answer is safe.", "raise"),
        ("call", "<think>Answer: fold? No.</think>\nraise", "raise"),
        ("call", "I should fold.</think>Call", "call"),
        ("call", "<answer>fold</answer>", "fold"),
        ("call", r"So the answer is $\boxed{\text{call}}$.", "call"),
        ("call", '```json\n{"reason": "never fold", "action": "raise"}\n```', "raise"),
        ("call", '{\n  "answer": "call",\n  "why": "I will not fold"\n}', "call"),
        ("call", "Folding is too weak. I\u2019ll call.", "call"),
        ("call", "He may raise again, so I fold.", "fold"),
        ("call", "My hand is weak, and I will fold.", "fold"),
        ("call", "I choose to call the 10 because the pot is large.", "call"),
        ("call", "Action: [raise 10]<|im_end|>", "raise"),
        pytest.param("call", "I may fold. " * 100_000 + "\nAnswer: call", "call", id="long"),
        ("call", "Answer: call\nIf he raises, I will fold.", "call"),
        ("call", "Answer: call\n\n- Fold: too weak\n- Raise: too risky", "call"),
        ("call", "Answer: fold to the raise", "fold"),
        ("call", "Answer: call ✅", "call"),
        ("call", "Options:\n1. Fold\n2. Call\n3. Raise\nI call.", "call"),
        ("call", "I will fold. Wait, the pot is large. I will call.", "call"),
        ("call", "If he has it I lose, so I fold.", "fold"),
        ("call", "I could fold or raise.\ncall", "call"),
        ("call", "P1's last action: raise\nI fold.", "fold"),
        ("call", "The wrong answer is fold. I call.", "call"),
        ("call", '{"final_answer": "call"}', "call"),
        ("open", "Answer: check", "call"),
        ("open", "Answer: call", "call"),
        ("open", "Answer: Bet 10 tokens", "raise"),
        ("declare", "High is tempting.\nI declare low.", "low"),
        ("declare", "Answer: both ways (Piggy)", "both"),
        ("declare", "Answer: go for high", "high"),
        ("declare", "Piggy!", "both"),
        ("declare", "Answer: both high and low", "both"),
        ("declare", "Answer: low\nI have only king-high. My high hand: nothing.", "low"),
        ("pass", "Answer: Kd & Kc\nKeep: As Ah", "Kd Kc"),
        ("pass", "Answer: Kd Kc. That leaves Td, As, Ah.", "Kd Kc"),
        ("pass", "Keeping the aces, I pass 2c 3d.", "2c 3d"),
        ("order", "Answer: 1. Kd 2. Kc 3. As", "Kd Kc As"),
        ("pass", "As the Kc is weak, and Ah is good:\nAnswer: 2c 3d", "2c 3d"),
        ("pass", "I will pass the K♦️ and 10♦ to P1.", "Kd Td"),
        ("pass", "Answer: Kd, Kc as they are useless", "Kd Kc"),
        ("pass", "answer: as ah", "As Ah"),
        ("pass", "Answer: As and Ah", "As Ah"),
        ("pass", '{"answer": ["Kd", "2c"]}', "Kd 2c"),
        ("pass", "Answer: the king of clubs and the 2 of clubs", "Kc 2c"),
        ("pass", "Answer:\n- Kc\n- 3d", "Kc 3d"),
        ("pass", "Answer: Kc 3d\nAh is worth keeping.", "Kc 3d"),
        ("order", "Answer: Kd -> 2c -> As", "Kd 2c As"),
        ("order", "Answer:\n1. Kd\n2. 2c\n3. As", "Kd 2c As"),
        ("order", "Answer: Kd Kc Td 3d 2c Ah As", "Kd Kc Td"),
        ("order", "Answer: Kd Kc Td (keeping As hidden)", "Kd Kc Td"),
    ],
)
def test_a_reply_is_read(decision, reply, move):
    assert " ".join(map(action_name, parse_answer(reply, view_at(decision)))) == move


@pytest.mark.parametrize(
    ("decision", "reply"),
    [
        ("call", ""),
        ("call", "c"),
        ("call", "Answer:"),
        ("call", "Answer: fold or call"),
        ("call", "Answer: fold, call 10 or raise to 20"),
        ("call", "Answer: call/raise"),
        ("call", "Answer: check"),
        ("call", "I will not fold."),
        ("call", "Should I fold?"),
        ("call", "If I raise, then"),
        ("call", "Calling is a mistake."),
        ("call", "Raising here would be a mistake."),
        ("call", "Calling here is a mistake."),
        ("call", "<think>Answer: call"),
        ("call", "Answer: fold\nNo, wait.\nAnswer: I do not know"),
        ("call", "Answer: fold\n\nActually, on second thought, I will call."),
        ("call", "Answer: fold. Wait, no: call."),
        ("call", "Answer: fold\nFinal decision: call"),
        ("call", "Answer: raise (or call)"),
        ("call", "Answer:\n- fold\n- call"),
        ("call", "Options:\n1. Fold\n2. Call\n3. Raise"),
        ("call", "1. Fold: loses the ante.\n2. Call: costs 10.\n3. Raise: risks too much."),
        ("call", "I call. If he raises, I will fold."),
        ("call", "I call now. Next round, I will fold."),
        ("call", "I call. Fold now and I lose the pot."),
        ("call", '{\n"call": true,\n"fold": false\n}'),
        ("open", "Answer: check-raise"),
        ("declare", "Answer: high-low"),
        ("declare", "Answer: high (and low)"),
        ("declare", "I declare low. My high hand: a pair of kings"),
        ("pass", "Pass:\n2c 3d\nKeep:\nAs Ah"),
        ("pass", "I pass 2c 3d.\nMy best cards: As Ah"),
        ("pass", "Answer: Kd Kc (keep), pass 2c 3d"),
        ("pass", "Answer: Kd Kc -> no, 2c 3d"),
        ("order", "Answer: Kd Kc Td (hidden)"),
        ("call", "Answer: high"),
        ("open", "Answer: fold"),
        ("declare", "High cards are good."),
        ("declare", "Answer: high and low?"),
        ("pass", "Answer: Kd"),
        ("pass", "Answer: Kd Kd"),
        ("pass", "Answer: Kd Kc As"),
        ("pass", "Answer: Kd 9s"),
        ("pass", "Answer: keep As Ah"),
        ("pass", "As Ah are my best cards."),
        ("order", "Answer: Kd Kc"),
        pytest.param("call", "the , " * 10**5 + "x", id="long"),
        pytest.param("pass", "Kd , 1. " * 10**5 + "x", id="many cards"),
    ],
)
def test_a_reply_that_is_in_doubt_is_refused(decision, reply):
    with pytest.raises(SevensError):
        parse_answer(reply, view_at(decision))
