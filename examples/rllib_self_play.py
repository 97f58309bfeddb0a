"""RLlib: multi-agent PPO in two-player `spit`, with one masked module playing both seats.

python examples/rllib_self_play.py [--quick]
sevens evaluate --game spit --num-players 2 --policy examples.rllib_self_play:Trained

It uses the Parallel environment, in which a seat with no decision waits. From the AEC one, RLlib
drops the reward of a seat that never acts. As root on Linux, keep Ray off the network altogether:

unshare -n sh -c 'ip link set lo up && exec python examples/rllib_self_play.py'
"""

from pathlib import Path

import numpy as np
import torch
import tyro
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.tune import register_env
from torch.nn import Linear, Sequential, Tanh

import sevens_env
from sevens_training import evaluate_policy
from sevens_training.local_ray import local_ray

RULES = sevens_env.game_rules("spit", num_players=2)
REWARD_SCALE = 0.1
SAVED = Path("runs/rllib_self_play.pt")


def make_network(outputs):
    inputs = sevens_env.ObservationLayout(RULES).size
    return Sequential(Linear(inputs, 64), Tanh(), Linear(64, 64), Tanh(), Linear(64, outputs))


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        self.actor, self.critic = make_network(sevens_env.NUM_ACTIONS), make_network(1)

    def _forward(self, batch, **kwargs):
        obs = batch[Columns.OBS]
        logits = self.actor(obs["observation"]).masked_fill(obs["action_mask"] == 0, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch, embeddings=None):
        return self.critic(batch[Columns.OBS]["observation"]).squeeze(-1)


class Trained:
    """The actor as a Sevens policy. With no argument, it loads the one that was saved."""

    game = RULES.game
    has_memory = False

    def __init__(self, actor=None):
        self.actor = actor or make_network(sevens_env.NUM_ACTIONS)
        if actor is None:
            self.actor.load_state_dict(torch.load(SAVED))

    @torch.no_grad()
    def act(self, observation, action_mask, rng):
        logits = self.actor(torch.tensor(observation)).numpy()
        noisy = logits + rng.gumbel(size=logits.shape)  # Its argmax is a sample.
        return np.where(action_mask, noisy, -np.inf).argmax(axis=1)


def make_env(config):
    env = sevens_env.parallel_env(RULES, on_illegal="raise", reward_scale=REWARD_SCALE)
    return ParallelPettingZooEnv(env)


def audit_episodes(*, samples, **kwargs):
    """Checks the episodes on their way to the learner."""
    from audit import audit

    columns = []
    for hand in samples:
        assert len(hand.agent_episodes) == RULES.num_players, "a seat's episode was dropped"
        for seat in hand.agent_episodes.values():
            obs = seat.get_observations()
            seen, masks = obs["observation"], obs["action_mask"]
            columns.append(
                (seen[:-1], masks[:-1], seat.get_actions(), seat.get_rewards(), seen[1:])
            )
    audit(RULES, REWARD_SCALE, *map(np.concatenate, zip(*columns, strict=True)))


def report(when, policy, hands):
    for field in ("random", "archetypes"):
        score = evaluate_policy(policy, field, game=RULES, hands=hands)
        mean, margin = score.tokens_per_hand, score.ci95[1] - score.tokens_per_hand
        print(f"{when}, against {field}: {mean:+.2f} +/- {margin:.2f} tokens a hand")


def main(quick: bool = False):
    if SAVED.exists():
        raise SystemExit(f"{SAVED} is from an earlier run: move or delete it first")
    steps, updates, hands = (128, 2, 200) if quick else (2048, 24, 20_000)
    torch.set_num_threads(1)
    config = (
        PPOConfig()
        .environment("sevens", disable_env_checking=True)  # The check ignores masks.
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
        .env_runners(num_env_runners=0, num_envs_per_env_runner=16, episodes_to_numpy=True)
        .training(
            train_batch_size_per_learner=steps,
            minibatch_size=min(steps, 512),
            num_epochs=3,
            lr=1e-3,
            gamma=1.0,
            lambda_=0.75,
            entropy_coeff=0.01,
        )
        .callbacks(on_sample_end=audit_episodes if quick else None)
        .debugging(seed=0)
    )
    with local_ray(num_cpus=1):
        register_env("sevens", make_env)
        algorithm = config.build_algo()
        actor = algorithm.get_module("shared").actor
        report("before", Trained(actor), hands)
        for _ in range(updates):
            algorithm.train()
        SAVED.parent.mkdir(exist_ok=True)
        torch.save(actor.state_dict(), SAVED)
        report("after", Trained(actor), hands)
        algorithm.stop()


if __name__ == "__main__":
    tyro.cli(main)
