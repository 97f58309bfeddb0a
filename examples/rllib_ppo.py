"""RLlib: PPO in one seat of seven-player `passing`, against the archetypes.

python examples/rllib_ppo.py [--quick] [--seed 0]
sevens evaluate --policy examples.rllib_ppo:Trained

RLlib shows a module the observation but not the info, so the mask is appended to the observation.
As root on Linux, keep Ray off the network altogether:

unshare -n sh -c 'ip link set lo up && exec python examples/rllib_ppo.py'
"""

from pathlib import Path

import gymnasium
import numpy as np
import torch
import tyro
from gymnasium.wrappers.vector import TransformObservation
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.tune import register_env
from torch.nn import Linear, ReLU, Sequential

import sevens_env
from sevens_training import evaluate_policy
from sevens_training.local_ray import local_ray

RULES = sevens_env.game_rules("passing")
NUM_FEATURES = sevens_env.ObservationLayout(RULES, "features").size
REWARD_SCALE = 0.02
SAVED = Path("runs/rllib_ppo.pt")


def make_actor():
    return Sequential(Linear(NUM_FEATURES, 128), ReLU(), Linear(128, sevens_env.NUM_ACTIONS))


def split(observation):
    """The features and the mask."""
    return observation[:, :NUM_FEATURES], observation[:, NUM_FEATURES:]


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        self.actor = make_actor()
        self.critic = Sequential(
            Linear(NUM_FEATURES, 64), ReLU(), Linear(64, 64), ReLU(), Linear(64, 1)
        )

    def _forward(self, batch, **kwargs):
        """RLlib calls this both to sample and to learn."""
        features, mask = split(batch[Columns.OBS])
        return {Columns.ACTION_DIST_INPUTS: self.actor(features).masked_fill(mask == 0, -1e9)}

    def compute_values(self, batch, embeddings=None):
        features, _ = split(batch[Columns.OBS])
        return self.critic(features).squeeze(-1)


class Trained:
    """The actor as a greedy Sevens policy. With no argument, it loads the one that was saved."""

    game = RULES.game
    has_memory = False

    def __init__(self, actor=None):
        self.actor = actor or make_actor()
        if actor is None:
            self.actor.load_state_dict(torch.load(SAVED))

    @torch.no_grad()
    def act(self, observation, action_mask, rng):
        logits = self.actor(torch.tensor(sevens_env.features(observation, action_mask, RULES)))
        return np.where(action_mask, logits.numpy(), -np.inf).argmax(axis=1)


def make_envs(config):
    """All of an env runner's tables. RLlib adds `num_envs` to the config."""
    envs = gymnasium.make_vec(
        "sevens_agents:sevens/Passing-v0",
        observation="features",
        on_illegal="raise",
        reward_scale=REWARD_SCALE,
        **config,
    )
    return TransformObservation(
        envs,
        lambda features: np.hstack([features, envs.action_masks()]),
        single_observation_space=gymnasium.spaces.Box(
            0, 1, (NUM_FEATURES + sevens_env.NUM_ACTIONS,)
        ),
    )


def audit_episodes(*, samples, **kwargs):
    """Checks the episodes on their way to the learner."""
    from audit import audit

    columns = []
    for hand in samples:
        seen, masks = split(hand.get_observations())
        columns.append((seen[:-1], masks[:-1], hand.get_actions(), hand.get_rewards(), seen[1:]))
    audit(RULES, REWARD_SCALE, *map(np.concatenate, zip(*columns, strict=True)))


def report(when, policy, hands):
    score = evaluate_policy(policy, "archetypes", game=RULES, hands=hands)
    mean, margin = score.tokens_per_hand, score.ci95[1] - score.tokens_per_hand
    print(f"{when}, against archetypes: {mean:+.2f} +/- {margin:.2f} tokens a hand")


def main(quick: bool = False, seed: int = 0):
    if SAVED.exists():
        raise SystemExit(f"{SAVED} is from an earlier run: move or delete it first")
    num_envs, updates, hands = (32, 2, 200) if quick else (512, 100, 20_000)
    no_fold_steps = 0 if quick else 300_000
    batch = 16 * num_envs
    torch.set_num_threads(1)
    config = (
        PPOConfig()
        # Each env runner counts its own steps: with several, divide `no_fold_steps` among them.
        .environment("sevens", env_config={"no_fold_steps": no_fold_steps})
        .environment(normalize_actions=False)  # It leaves discrete actions as they are, slowly.
        .env_runners(
            num_env_runners=0,
            num_envs_per_env_runner=num_envs,
            gym_env_vectorize_mode="vector_entry_point",
            rollout_fragment_length=16,
            episodes_to_numpy=True,
        )
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
        .training(
            train_batch_size_per_learner=batch,
            minibatch_size=512,
            num_epochs=2,
            lr=[[0, 2e-3], [updates * batch, 0]],
            gamma=1.0,
            lambda_=0.6,
            entropy_coeff=0.005,
            use_kl_loss=False,
            clip_param=0.2,
            grad_clip=0.5,
        )
        .callbacks(on_sample_end=audit_episodes if quick else None)
        .debugging(seed=seed)
    )
    with local_ray(num_cpus=1):
        register_env("sevens", make_envs)
        algorithm = config.build_algo()
        actor = algorithm.get_module().actor
        report("before", Trained(actor), 200)
        for _ in range(updates):
            algorithm.train()
        SAVED.parent.mkdir(exist_ok=True)
        torch.save(actor.state_dict(), SAVED)
        report("after", Trained(actor), hands)
        algorithm.stop()


if __name__ == "__main__":
    tyro.cli(main)
