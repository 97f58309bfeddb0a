"""Tianshou: PPO in one seat of two-player `spit`, against the archetypes.

python examples/tianshou_ppo.py [--quick]
sevens evaluate --game spit --num-players 2 --policy examples.tianshou_ppo:Trained

Tianshou's multi-agent manager gives most poker payoffs to the wrong learner, so this uses the
single-seat environment. Its PPO ignores masks, so the actor applies them.
"""

from pathlib import Path

import gymnasium
import numpy as np
import torch
import tyro
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import ProbabilisticActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.net.common import MLP
from tianshou.utils.torch_utils import policy_within_training_step

from sevens_env import NUM_ACTIONS, ObservationLayout, game_rules
from sevens_training import evaluate_policy

RULES = game_rules("spit", num_players=2)
REWARD_SCALE = 0.1
SAVED = Path("runs/tianshou_ppo.pt")


class Network(torch.nn.Module):
    def __init__(self, outputs):
        super().__init__()
        inputs = ObservationLayout(RULES).size
        self.layers = MLP(input_dim=inputs, output_dim=outputs, hidden_sizes=[64, 64])


class Actor(Network):
    def forward(self, obs, state=None, info=None):
        is_illegal = torch.as_tensor(obs["mask"] == 0)
        return self.layers(obs["obs"]).masked_fill(is_illegal, -1e9), state


class Critic(Network):
    def forward(self, obs):
        return self.layers(obs["obs"])


class MaskInObservation(gymnasium.ObservationWrapper):
    """Tianshou stores each step's `info` with the observation before it, a step too early."""

    def __init__(self, env):
        super().__init__(env)
        mask = gymnasium.spaces.MultiBinary(NUM_ACTIONS)
        self.observation_space = gymnasium.spaces.Dict(obs=env.observation_space, mask=mask)

    def observation(self, observation):
        return {"obs": observation, "mask": self.env.action_masks().astype(np.int8)}


class Trained:
    """The actor as a Sevens policy. With no argument, it loads the one that was saved."""

    game = RULES.game

    def __init__(self, actor=None):
        self.actor = actor or Actor(NUM_ACTIONS)
        if actor is None:
            self.actor.load_state_dict(torch.load(SAVED))

    @torch.no_grad()
    def act(self, observation, action_mask, rng):
        logits, _ = self.actor({"obs": observation, "mask": action_mask})
        return (logits.numpy() + rng.gumbel(size=logits.shape)).argmax(axis=1)  # A sample.


def make_env():
    options = {"game": RULES, "on_illegal": "raise", "reward_scale": REWARD_SCALE}
    return MaskInObservation(gymnasium.make("sevens_agents:sevens/Spit-v0", **options))


def report(when, policy, hands):
    for field in ("random", "archetypes"):
        score = evaluate_policy(policy, field, game=RULES, hands=hands)
        mean, margin = score.tokens_per_hand, score.ci95[1] - score.tokens_per_hand
        print(f"{when}, against {field}: {mean:+.2f} +/- {margin:.2f} tokens a hand")


def main(quick: bool = False):
    if SAVED.exists():
        raise SystemExit(f"{SAVED} is from an earlier run: move or delete it first")
    steps, updates, hands = (256, 2, 200) if quick else (4096, 24, 20_000)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    np.random.seed(0)  # Tianshou shuffles its minibatches with this generator.
    envs, actor = DummyVectorEnv([make_env] * 32), Actor(NUM_ACTIONS)
    envs.seed(0)
    policy = ProbabilisticActorPolicy(
        actor=actor,
        dist_fn=lambda logits: torch.distributions.Categorical(logits=logits),
        action_space=envs.action_space[0],
        action_scaling=False,
    )
    adam = AdamOptimizerFactory(lr=1e-3)
    ppo = PPO(policy=policy, critic=Critic(1), optim=adam, gamma=1.0, gae_lambda=0.75)
    collector = Collector(ppo, envs, VectorReplayBuffer(steps, len(envs)))
    collector.reset()

    report("before", Trained(actor), hands)
    for _ in range(updates):
        with policy_within_training_step(policy):
            collector.collect(n_step=steps)
            if quick:
                from audit import audit

                rows, _ = collector.buffer.sample(0)
                played = (rows.obs.obs, rows.obs.mask, rows.act, rows.rew, rows.obs_next.obs)
                audit(RULES, REWARD_SCALE, *played)
            ppo.update(collector.buffer, batch_size=256, repeat=3)
        collector.reset_buffer(keep_statistics=True)
    SAVED.parent.mkdir(exist_ok=True)
    torch.save(actor.state_dict(), SAVED)
    report("after", Trained(actor), hands)


if __name__ == "__main__":
    tyro.cli(main)
