"""Stable-Baselines3: MaskablePPO in one seat of six-player `spit`, against the archetypes.

python examples/sb3_maskable_ppo.py [--quick]
sevens evaluate --game spit --policy examples.sb3_maskable_ppo:Trained
"""

from pathlib import Path

import numpy as np
import torch
import tyro
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

from sevens_agents.single_seat.sb3 import SingleSeatVecEnv
from sevens_env import game_rules
from sevens_training import evaluate_policy

RULES = game_rules("spit")
REWARD_SCALE = 0.1
SAVED = Path("runs/sb3_maskable_ppo.zip")


class Trained:
    """The model as a Sevens policy. With no argument, it loads the one that was saved."""

    game = RULES.game

    def __init__(self, model=None):
        self.network = (model or MaskablePPO.load(SAVED, device="cpu")).policy

    @torch.no_grad()
    def act(self, observation, action_mask, rng):
        logits = self.network.get_distribution(torch.tensor(observation)).distribution.logits
        noisy = logits.numpy() + rng.gumbel(size=logits.shape)  # Its argmax is a sample.
        return np.where(action_mask, noisy, -np.inf).argmax(axis=1)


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


def main(quick: bool = False):
    if SAVED.exists():
        raise SystemExit(f"{SAVED} is from an earlier run: move or delete it first")
    num_envs, updates, hands = (16, 2, 200) if quick else (512, 60, 20_000)
    torch.set_num_threads(1)
    envs = SingleSeatVecEnv(
        RULES, num_envs, opponents="archetypes", on_illegal="raise", reward_scale=REWARD_SCALE
    )
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=32,
        batch_size=512,
        n_epochs=2,
        learning_rate=1e-3,
        gamma=1.0,
        gae_lambda=0.75,
        ent_coef=0.01,
        device="cpu",
        seed=0,
    )
    report("before", Trained(model), hands)
    model.learn(updates * model.n_steps * num_envs, Audit() if quick else None)
    SAVED.parent.mkdir(exist_ok=True)
    model.save(SAVED)
    report("after", Trained(model), hands)


if __name__ == "__main__":
    tyro.cli(main)
