"""A small language model plays `mini` on one core. It needs `transformers`, 5.27 or later.

python -m benchmarks.language_model --transcript replies.jsonl
"""

import functools
import itertools
import operator
from pathlib import Path

import torch
import tyro

from sevens_agents import TextPolicy
from sevens_training import evaluate_policy

OPENING, NEW_TOKENS = "Answer:", 6
"""Each reply is begun for the model, which has no time to think on a CPU."""


def greedy_model(name):
    """A function from a prompt to its reply. What two prompts in a row share is computed once."""
    from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    cache, cached = DynamicCache(), []

    @functools.cache
    @torch.inference_mode()
    def reply(prompt):
        chat = [{"role": "user", "content": prompt}]
        text = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        tokens, said = tokenizer.encode(text + OPENING, add_special_tokens=False), []
        shared = sum(itertools.takewhile(bool, map(operator.eq, cached, tokens[:-1])))
        if shared < len(cached):
            cache.crop(shared - len(cached))
        del cached[shared:]
        new = tokens[shared:]
        while len(said) < NEW_TOKENS and tokenizer.eos_token_id not in said:
            logits = model(torch.tensor([new]), cache=cache, logits_to_keep=1).logits
            cached.extend(new)
            said += (new := [int(logits.argmax())])
        return OPENING + tokenizer.decode(said, skip_special_tokens=True)

    return reply


def main(
    model: str = "HuggingFaceTB/SmolLM2-135M-Instruct",
    against: str = "champion",
    hands: int = 200,
    transcript: Path | None = None,
) -> None:
    """Print the model's score, and then those of two baselines on the same deals."""
    reply = greedy_model(model)

    def replies(prompts):
        found = {prompt: reply(prompt) for prompt in sorted(prompts)}
        return [found[prompt] for prompt in prompts]

    players = {
        model: TextPolicy(replies, batch_size=200, transcript=transcript, model=model),
        "no usable answer": TextPolicy(lambda prompts: [""] * len(prompts)),
        "random": "random",
    }
    for name, player in players.items():
        print(name, evaluate_policy(player, against, game="mini", hands=hands, duplicate=True))


if __name__ == "__main__":
    tyro.cli(main)
