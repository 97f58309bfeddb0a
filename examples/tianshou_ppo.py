"""Tianshou: PPO in one seat of seven-player `passing`, against the archetypes.

python examples/tianshou_ppo.py [--quick]
sevens evaluate --game passing --policy examples.tianshou_ppo:Trained

Tianshou's multi-agent manager gives most poker payoffs to the wrong learner, so this plays one
seat. Its PPO ignores masks, so the actor applies them. Its `Collector` cannot take a Gymnasium
vector environment, so a short loop fills the buffer.
"""

from pathlib import Path

import gymnasium
import numpy as np
import torch
import tyro
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import ProbabilisticActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory, LRSchedulerFactoryLinear
from tianshou.data import Batch, VectorReplayBuffer
from tianshou.utils.net.common import MLP
from tianshou.utils.torch_utils import policy_within_training_step

from sevens_env import NUM_ACTIONS, ObservationLayout, features, game_rules
from sevens_training import evaluate_policy

RULES = game_rules("passing")
REWARD_SCALE = 0.02
SAVED = Path("runs/tianshou_ppo.pt")


class Network(torch.nn.Module):
    def __init__(self, outputs, widths):
        super().__init__()
        inputs = ObservationLayout(RULES, "features").size
        self.layers = MLP(input_dim=inputs, output_dim=outputs, hidden_sizes=widths)


class Actor(Network):
    def __init__(self):
        super().__init__(NUM_ACTIONS, [128])

    def forward(self, obs, state=None, info=None):
        is_illegal = torch.as_tensor(obs["mask"] == 0)
        return self.layers(obs["obs"]).masked_fill(is_illegal, -1e9), state


class Critic(Network):
    def forward(self, obs):
        return self.layers(obs["obs"])


class Trained:
    """The actor as a Sevens policy. With no argument, it loads the one that was saved."""

    game = RULES.game
    has_memory = False

    def __init__(self, actor=None):
        self.actor = actor or Actor()
        if actor is None:
            self.actor.load_state_dict(torch.load(SAVED))

    @torch.no_grad()
    def act(self, observation, action_mask, rng):
        encoded = features(observation, action_mask, RULES)
        logits, _ = self.actor({"obs": encoded, "mask": action_mask})
        return logits.argmax(dim=1).numpy()


def report(when, policy, hands):
    score = evaluate_policy(policy, "archetypes", game=RULES, hands=hands)
    mean, margin = score.tokens_per_hand, score.ci95[1] - score.tokens_per_hand
    print(f"{when}, against archetypes: {mean:+.2f} +/- {margin:.2f} tokens a hand")


def main(quick: bool = False):
    if SAVED.exists():
        raise SystemExit(f"{SAVED} is from an earlier run: move or delete it first")
    num_envs, length, updates, hands = (8, 32, 2, 200) if quick else (512, 16, 120, 20_000)
    steps = num_envs * length
    torch.set_num_threads(1)
    torch.manual_seed(0)
    np.random.seed(0)  # Tianshou shuffles its minibatches with this generator.
    envs = gymnasium.make_vec(
        "sevens_agents:sevens/Passing-v0",
        num_envs,
        observation="features",
        no_fold_steps=updates * steps // 3,
        on_illegal="raise",
        reward_scale=REWARD_SCALE,
    )
    actor = Actor()
    policy = ProbabilisticActorPolicy(
        actor=actor,
        dist_fn=lambda logits: torch.distributions.Categorical(logits=logits, validate_args=False),
        action_space=envs.single_action_space,
        action_scaling=False,
    )
    falling = LRSchedulerFactoryLinear(updates, steps, steps)
    adam = AdamOptimizerFactory(lr=2e-3).with_lr_scheduler_factory(falling)
    critic = Critic(1, [64, 64])
    ppo = PPO(policy=policy, critic=critic, optim=adam, gamma=1.0, gae_lambda=0.6, ent_coef=0.005)
    buffer = VectorReplayBuffer(steps, num_envs)

    report("before", Trained(actor), 200)
    observation, info = envs.reset(seed=0)
    obs = Batch(obs=observation, mask=info["action_mask"])
    for _ in range(updates):
        with policy_within_training_step(policy):
            for _ in range(length):
                with torch.no_grad():
                    act = policy(Batch(obs=obs, info={})).act.numpy()
                observation, rew, terminated, truncated, info = envs.step(act)
                obs_next = Batch(obs=observation, mask=info["action_mask"])
                ends = {"terminated": terminated, "truncated": truncated}
                buffer.add(Batch(obs=obs, act=act, rew=rew, obs_next=obs_next, **ends))
                obs = obs_next
            if quick:
                from audit import audit

                rows, _ = buffer.sample(0)
                played = (rows.obs.obs, rows.obs.mask, rows.act, rows.rew, rows.obs_next.obs)
                audit(RULES, REWARD_SCALE, *played)
            ppo.update(buffer, batch_size=512, repeat=2)
        buffer.reset()
    SAVED.parent.mkdir(exist_ok=True)
    torch.save(actor.state_dict(), SAVED)
    report("after", Trained(actor), hands)


if __name__ == "__main__":
    tyro.cli(main)
