"""Stable-Baselines3: MaskablePPO in one seat of seven-player `passing`, against the archetypes.

python examples/sb3_maskable_ppo.py [--quick] [--steps N] [--seed N]
sevens evaluate --game passing --policy examples.sb3_maskable_ppo:Trained
"""

from pathlib import Path

import numpy as np
import torch
import tyro
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

from sevens_agents.single_seat.sb3 import SingleSeatVecEnv
from sevens_env import features, game_rules
from sevens_training import evaluate_policy

RULES = game_rules("passing")
REWARD_SCALE = 0.02
SAVED = Path("runs/sb3_maskable_ppo.zip")


class Trained:
    """The model as a Sevens policy that takes its likeliest action. By default, the saved one."""

    game = RULES.game
    has_memory = False

    def __init__(self, model=None):
        self.network = (model or MaskablePPO.load(SAVED, device="cpu")).policy

    def act(self, observation, action_mask, rng):
        seen = features(observation, action_mask, RULES)
        return self.network.predict(seen, action_masks=action_mask, deterministic=True)[0]


class Audit(BaseCallback):
    """Checks the rollout buffer before each update."""

    def _on_rollout_start(self):
        self.following = []

    def _on_step(self):
        rows = zip(self.locals["infos"], self.locals["new_obs"], strict=True)
        self.following.append([info.get("terminal_observation", row) for info, row in rows])
        return True

    def _on_rollout_end(self):
        from audit import audit

        buffer = self.model.rollout_buffer
        steps = (buffer.observations, buffer.action_masks, buffer.actions[..., 0], buffer.rewards)
        audit(RULES, REWARD_SCALE, *map(np.concatenate, (*steps, self.following)))


def report(when, policy, hands):
    for field in ("random", "archetypes"):
        score = evaluate_policy(policy, field, game=RULES, hands=hands)
        mean, margin = score.tokens_per_hand, score.ci95[1] - score.tokens_per_hand
        print(f"{when}, against {field}: {mean:+.2f} +/- {margin:.2f} tokens a hand")


def new_model(steps, seed, quick=False):
    envs = SingleSeatVecEnv(
        RULES,
        32 if quick else 512,
        observation="features",
        no_fold_steps=int(0.45 * steps),
        on_illegal="raise",
        reward_scale=REWARD_SCALE,
    )
    return MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=24 if quick else 16,
        batch_size=256 if quick else 512,
        n_epochs=2,
        learning_rate=lambda share_left: 1.5e-3 * max(share_left, 0),
        gamma=1.0,
        gae_lambda=0.7,
        ent_coef=0.01,
        policy_kwargs={
            # One wide layer, since each of the 52 cards needs units of its own.
            "net_arch": {"pi": [256], "vf": [64, 64]},
            "activation_fn": torch.nn.ReLU,
            "optimizer_class": torch.optim.AdamW,
            "optimizer_kwargs": {"weight_decay": 0.1, "eps": 1e-5},
        },
        device="cpu",
        seed=seed,
    )


def main(quick: bool = False, steps: int = 999_424, seed: int = 0):
    if SAVED.exists():
        raise SystemExit(f"{SAVED} is from an earlier run: move or delete it first")
    steps, hands = (1536, 200) if quick else (steps, 20_000)
    torch.set_num_threads(1)
    model = new_model(steps, seed, quick)
    report("before", Trained(model), 200)
    model.learn(steps, Audit() if quick else None)
    SAVED.parent.mkdir(exist_ok=True)
    model.save(SAVED)
    report("after", Trained(), hands)


if __name__ == "__main__":
    tyro.cli(main)
