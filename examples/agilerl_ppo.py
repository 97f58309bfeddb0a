"""AgileRL: PPO in one seat of seven-player `passing`, against the archetypes.

python examples/agilerl_ppo.py [--quick] [--seed 0]
sevens evaluate --policy examples.agilerl_ppo:Trained

AgileRL conflicts with TorchRL and needs an older PettingZoo, so run both commands in the virtual
environment that `make agilerl` sets up, .venv-agilerl.
"""

from pathlib import Path

import gymnasium
import numpy as np
import torch
import tyro
from agilerl.algorithms import PPO

import sevens_env
from sevens_training import evaluate_policy

RULES = sevens_env.game_rules("passing")
REWARD_SCALE = 0.02
SAVED = Path("runs/agilerl_ppo.pt")


class Trained:
    """The agent as a greedy Sevens policy. With no argument, it loads the one that was saved."""

    game = RULES.game
    has_memory = False

    def __init__(self, agent=None):
        # Just the layers: evaluation copies a policy, and a trained actor cannot be copied.
        actor = (agent or PPO.load(SAVED)).actor
        self.layers = torch.nn.Sequential(actor.encoder.model, actor.head_net.wrapped.model)

    @torch.no_grad()
    def act(self, observation, action_mask, rng):
        logits = self.layers(torch.tensor(sevens_env.features(observation, action_mask, RULES)))
        return np.where(action_mask, logits.numpy(), -np.inf).argmax(axis=1)


def rollouts(agent, envs, seed):
    """Fill the agent's buffer again and again, and yield the infos of its steps each time.

    This stands in for AgileRL's `collect_rollouts`, which as of 2.58 stores `done` on an episode's
    last step. The buffer reads it as marking the first, so no earlier step would see the payoff.
    """
    buffer = agent.rollout_buffer
    observation, info = envs.reset(seed=seed)
    done = np.zeros(envs.num_envs, bool)
    while True:
        buffer.reset()
        infos = []
        for _ in range(buffer.capacity):
            mask = info["action_mask"]
            action, log_prob, _, value = agent.get_action(observation, mask)
            following, reward, terminated, _, info = envs.step(action)
            buffer.add(observation, action, reward, done, value, log_prob, action_mask=mask)
            observation, done = following, terminated
            infos.append(info)
        *_, value = agent.get_action(observation, info["action_mask"])
        buffer.compute_returns_and_advantages(value, done)
        yield infos


def audit_buffer(buffer, infos):
    """Checks the buffer before an update, without its last step: it lacks what came next."""
    from audit import audit

    seen, masks, actions, rewards = (
        buffer[key].numpy() for key in ("observations", "action_masks", "actions", "rewards")
    )
    following = seen[1:].copy()
    for rows, info in zip(following, infos[:-1], strict=True):
        for table in np.flatnonzero(info.get("_final_obs", [])):
            rows[table] = info["final_obs"][table]
    columns = seen[:-1], masks[:-1], actions[:-1, :, 0], rewards[:-1], following
    audit(RULES, REWARD_SCALE, *map(np.concatenate, columns))


def report(when, policy, hands):
    score = evaluate_policy(policy, "archetypes", game=RULES, hands=hands)
    mean, margin = score.tokens_per_hand, score.ci95[1] - score.tokens_per_hand
    print(f"{when}, against archetypes: {mean:+.2f} +/- {margin:.2f} tokens a hand")


def main(quick: bool = False, seed: int = 0):
    if SAVED.exists():
        raise SystemExit(f"{SAVED} is from an earlier run: move or delete it first")
    num_envs, updates, hands = (32, 2, 200) if quick else (512, 120, 20_000)
    no_fold_steps = 0 if quick else 450_000
    batch = 16 * num_envs
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    np.random.seed(seed)  # AgileRL shuffles with NumPy's global generator.
    envs = gymnasium.make_vec(
        "sevens_agents:sevens/Passing-v0",
        num_envs,
        observation="features",
        no_fold_steps=no_fold_steps,
        on_illegal="raise",
        reward_scale=REWARD_SCALE,
        autoreset_mode="SameStep",  # AgileRL would learn from the step that only deals again.
    )
    agent = PPO(
        envs.single_observation_space,
        envs.single_action_space,
        net_config={"encoder_config": {"hidden_size": [128]}, "head_config": {"hidden_size": [64]}},
        num_envs=num_envs,
        learn_step=batch,
        batch_size=512,
        update_epochs=2,
        lr=1.5e-3,
        gamma=1.0,
        gae_lambda=0.7,
        ent_coef=0.01,
    )
    schedule = torch.optim.lr_scheduler.LinearLR(agent.optimizer.optimizer, 1, 0, updates)
    report("before", Trained(agent), 200)
    for _, infos in zip(range(updates), rollouts(agent, envs, seed), strict=False):
        if quick:
            audit_buffer(agent.rollout_buffer.buffer, infos)
        agent.learn()
        schedule.step()
    SAVED.parent.mkdir(exist_ok=True)
    agent.save_checkpoint(SAVED)
    report("after", Trained(agent), hands)


if __name__ == "__main__":
    tyro.cli(main)
