"""Sevens as an environment for `verifiers`, which trains language models with prime-rl.

An episode is one hand against Sevens policies, and its reward is the model's net chips, in bets.
To try it on an OpenAI-compatible address, after `pip install ".[verifiers]"`:

    python examples/verifiers_env.py --url http://127.0.0.1:8000/v1 --model NAME --game mini

To a trainer it is the taskset `verifiers_env`, with this folder on `PYTHONPATH`.
"""

import asyncio
import itertools
import json
import statistics
import sys
from dataclasses import asdict

import tyro
import verifiers.v1 as vf
from openai import AsyncOpenAI

from sevens_agents.single_seat import SingleSeatEnv
from sevens_env import AnswerCounts, Question, game_rules

__all__ = ["Deals", "OnePrompt", "Sevens"]  # Where the library looks for each kind of class.


class DealsConfig(vf.TasksetConfig):
    game: str = "passing"
    first_seed: int = 0


class DealData(vf.TaskData):
    game: str
    seed: int


class Deal(vf.Task[DealData, vf.State, vf.TaskConfig]):
    """All the rollouts of one task get the same cards, seat and opponents."""


class Deals(vf.Taskset[Deal, DealsConfig]):
    INFINITE = True

    def load(self):
        for seed in itertools.count(self.config.first_seed):
            yield Deal(DealData(game=self.config.game, seed=seed), self.config.task)


class OnePrompt(vf.Harness[vf.HarnessConfig]):
    """Sends each prompt alone, as `TextPolicy` does, since it holds the whole hand so far.

    The library's own harnesses send the whole conversation, and download their program.
    """

    SUPPORTS_RESUME = True
    EXECUTES_CODE = NEEDS_CONTAINER = False

    async def launch(self, ctx, trace, runtime, endpoint, secret, mcp_urls, data):
        # `endpoint` is the library's recorder, on loopback. It passes requests on to the model.
        async with AsyncOpenAI(base_url=endpoint, api_key=secret, max_retries=4) as client:
            messages = [{"role": "user", "content": data.prompt[-1].content}]
            await client.chat.completions.create(model=ctx.model, messages=messages)
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


class SevensConfig(vf.EnvConfig):
    # By default the library would rent a sandbox for each rollout.
    player: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    opponents: tuple[str, ...] = ("archetypes",)
    unusable_penalty: float = 1.0
    """In bets, for each answer that names no legal move."""


class Sevens(vf.Env[SevensConfig]):
    async def run(self, task, agents):
        rules, counts, chips, is_over = game_rules(task.data.game), AnswerCounts(), 0.0, False
        table = SingleSeatEnv(rules, opponents=self.config.opponents, on_illegal="raise")
        observation, info = table.reset(seed=task.data.seed)
        async with agents.player.interaction(task) as player:
            while not is_over:
                question = Question(observation, info["action_mask"], rules)
                while not question.actions:
                    turn = await player.turn(question.prompt)
                    if turn.terminated:
                        raise RuntimeError("the model gave no reply, so the hand has no reward")
                    counts += question.answer(turn.last_reply)
                for action in question.actions:
                    observation, reward, is_over, _, info = table.step(action)
                    chips += reward
        player.trace.record_reward("winnings", chips / rules.largest_bet)
        player.trace.record_reward("form", -counts.unusable_answers, self.config.unusable_penalty)
        player.trace.record_metrics({"tokens": chips, **asdict(counts)})


async def play(env, context, hands):
    at_once, tasks = asyncio.Semaphore(16), itertools.islice(env.taskset, hands)
    async with env.serving():
        slots = [slot for task in tasks for slot in env.slots(task)]
        return await asyncio.gather(*(env.run_slot(slot, context, at_once) for slot in slots))


def main(
    url: str,
    model: str,
    game: str = "passing",
    hands: int = 20,
    key_variable: str = "",
    timeout: float = 300.0,
):
    """Play some episodes as a trainer would, and print their means as JSON. Nothing is uploaded.

    Args:
        url: Up to /chat/completions, such as http://127.0.0.1:8000/v1.
        model: The server's name for it.
        game: One of the Sevens games.
        hands: How many episodes.
        key_variable: The environment variable that holds the API key, if the server wants one.
        timeout: Seconds to wait for the server.
    """
    config = SevensConfig(taskset={"id": "verifiers_env", "game": game_rules(game).game})
    client = vf.EvalClientConfig(base_url=url, api_key_var=key_variable, timeout={"read": timeout})
    context = vf.ModelContext(client=client, model=model, sampling=vf.SamplingConfig())
    episodes = asyncio.run(play(vf.load_environment(config), context, hands))
    if failed := [episode for episode in episodes if not episode.ok]:
        errors = [error for each in (*failed[0].traces, failed[0]) for error in each.errors]
        sys.exit(f"{len(failed)} of {hands} hands failed: {errors[0].message[:200]!r}")
    rows = [{"reward": each.reward, **each.metrics} for e in episodes for each in e.traces]
    print(json.dumps({name: statistics.fmean(row[name] for row in rows) for name in rows[0]}))


if __name__ == "__main__":
    import verifiers_env  # The library imports this file by name, and checks the classes.

    tyro.cli(verifiers_env.main)
