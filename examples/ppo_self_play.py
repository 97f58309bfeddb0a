"""Self-play PPO on `BatchEnv`, in one file: a starting point for an algorithm of your own.

python examples/ppo_self_play.py [--quick] [--help]
sevens evaluate --game passing --policy examples.ppo_self_play:Trained

One network plays all seven seats of `passing`, and meets no other player until it is scored.
Consecutive steps of a table belong to different seats, and a payoff arrives for all seats at once,
often long after a seat's last decision. `advantages` is the one place that has to know this.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
import tyro
from torch import nn
from torch.distributions import Categorical

from sevens_env import NUM_ACTIONS, Action, BatchEnv, ObservationLayout, features, game_rules
from sevens_training import evaluate_policy

RULES = game_rules("passing")
LAYOUT = ObservationLayout(RULES, "features")
SAVED = Path("runs/ppo_self_play.pt")


@dataclass(frozen=True)
class Config:
    seed: int = 0
    """Seeds the deals, the first weights and the sampling."""
    updates: int = 72
    """How many times to collect a rollout and learn from it."""
    num_tables: int = 256
    """Tables that are stepped together."""
    rollout_steps: int = 128
    """Decisions at each table in one rollout, by all of its seats together."""
    no_fold_share: float = 0.25
    """Folding is masked for this share of the updates, or the agent learns only to fold."""
    reward_scale: float = 0.02
    """Brings payoffs of tens of chips to about 1."""
    gae_lambda: float = 0.8
    """Decays over one seat's own decisions. A hand is short, so there is no discount."""
    epochs: int = 1
    """Passes over each rollout."""
    minibatch_size: int = 512
    """Decisions in one gradient step."""
    learning_rate: float = 1.5e-3
    """Adam's first step size, which falls linearly to zero."""
    clip: float = 0.2
    """How far from 1 PPO lets the probability ratio move."""
    value_weight: float = 0.5
    """The weight of the critic's squared error in the loss."""
    entropy_weight: float = 0.02
    """The weight of the entropy bonus in the loss."""
    max_grad_norm: float = 1.0
    """Longer gradients are scaled down to this."""
    evaluation_hands: int = 20_000
    """Hands in the final score."""
    quick: bool = False
    """Run two small updates, to see that everything works."""


class Network(nn.Module):
    """An actor and a critic on one trunk.

    The features are a common block, a block for each seat, and a block for each card in the order
    of the 52 card actions. The trunk reads only the first, which already sums up the rivals. It
    outputs one weight vector that scores every card's block, so all cards share parameters.
    """

    def __init__(self, width=128):
        super().__init__()
        fields = LAYOUT.split(np.zeros(LAYOUT.size))
        seats, cards = (
            sum(field.size for name, field in fields.items() if name.startswith(prefix))
            for prefix in ("seat_", "card_")
        )
        self.sizes = [LAYOUT.size - seats - cards, seats, cards]
        self.trunk = nn.Sequential(
            nn.Linear(self.sizes[0], width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.actor = nn.Linear(width, NUM_ACTIONS)
        self.card_weights = nn.Linear(width, cards // 52)
        self.critic = nn.Linear(width, 1)

    def forward(self, observation, action_mask):
        common, _, cards = observation.split(self.sizes, dim=1)
        hidden = self.trunk(common)
        by_card = (cards.unflatten(1, (52, -1)) * self.card_weights(hidden)[:, None]).sum(dim=2)
        logits = self.actor(hidden) + nn.functional.pad(by_card, (0, NUM_ACTIONS - 52))
        policy = Categorical(logits=logits.masked_fill(action_mask == 0, -1e9), validate_args=False)
        return policy, self.critic(hidden).squeeze(1)


class Trained:
    """The network as a Sevens policy. With no argument, it loads the one that was saved."""

    game = RULES.game
    has_memory = False

    def __init__(self, network=None):
        self.network = network or Network()
        if network is None:
            self.network.load_state_dict(torch.load(SAVED))

    @torch.no_grad()
    def act(self, observation, action_mask, rng):
        encoded = torch.from_numpy(features(observation, action_mask, RULES))
        policy, _ = self.network(encoded, torch.tensor(action_mask))
        return policy.mode.numpy()


def advantages(seats, values, rewards, dones, gae_lambda):
    """Generalised advantage estimates that follow each seat's own decisions through a hand.

    The arguments have a row for each step and a column for each table, and `rewards` a third axis
    for the seat. Also returns which estimates are usable: a seat's last decision in an unfinished
    hand has nothing after it to learn from.
    """
    tables = np.arange(seats.shape[1])
    estimates, is_usable = np.zeros_like(values), np.zeros_like(dones)
    # By table and seat: the value and estimate of that seat's next decision, or else its payoff.
    next_value, next_estimate = np.zeros_like(rewards[0]), np.zeros_like(rewards[0])
    has_next = np.zeros(rewards[0].shape, bool)
    for t in reversed(range(len(seats))):
        ended, actors = dones[t], (tables, seats[t])
        next_value[ended], next_estimate[ended], has_next[ended] = rewards[t, ended], 0, True
        is_usable[t] = has_next[actors]
        estimate = next_value[actors] - values[t] + gae_lambda * next_estimate[actors]
        estimates[t] = estimate * is_usable[t]
        next_value[actors], next_estimate[actors], has_next[actors] = values[t], estimates[t], True
    return estimates, is_usable


def train(network, config):
    env = BatchEnv(
        RULES,
        config.num_tables,
        seed=config.seed,
        reward_scale=config.reward_scale,
        observation="features",
    )
    optimizer = torch.optim.Adam(network.parameters(), config.learning_rate, fused=True)
    shape = (config.rollout_steps, config.num_tables)
    observations, masks = torch.zeros(*shape, LAYOUT.size), torch.zeros(*shape, NUM_ACTIONS)
    actions, log_probs = torch.zeros(shape, dtype=torch.long), torch.zeros(shape)
    seats, dones = np.zeros(shape, int), np.zeros(shape, bool)
    values, rewards = np.zeros(shape, np.float32), np.zeros((*shape, RULES.num_players), np.float32)

    step = env.reset()
    for update in range(config.updates):
        progress = update / config.updates
        optimizer.param_groups[0]["lr"] = config.learning_rate * (1 - progress)

        # Play. The environment reuses its arrays, so each is copied before the next step.
        for t in range(config.rollout_steps):
            observations[t] = torch.from_numpy(step.observation)
            masks[t], seats[t] = torch.from_numpy(step.action_mask), step.seat
            if progress < config.no_fold_share:
                masks[t, :, Action.FOLD] = 0
            with torch.no_grad():
                policy, value = network(observations[t], masks[t])
                actions[t] = policy.sample()
                log_probs[t], values[t] = policy.log_prob(actions[t]), value.numpy()
            step = env.step(actions[t].numpy())
            rewards[t], dones[t] = step.rewards, step.done

        # Credit each seat's payoff to its own decisions.
        estimates, is_usable = advantages(seats, values, rewards, dones, config.gae_lambda)
        targets = torch.from_numpy(estimates + values)
        estimates = torch.from_numpy(estimates / estimates[is_usable].std())
        usable = torch.from_numpy(is_usable).nonzero()

        # Learn.
        for _ in range(config.epochs):
            for minibatch in usable[torch.randperm(len(usable))].split(config.minibatch_size):
                rows = minibatch.unbind(dim=1)
                policy, value = network(observations[rows], masks[rows])
                ratio = (policy.log_prob(actions[rows]) - log_probs[rows]).exp()
                clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
                gain = torch.min(ratio * estimates[rows], clipped * estimates[rows])
                value_error = (value - targets[rows]).square()
                bonus = config.entropy_weight * policy.entropy()
                loss = (config.value_weight * value_error - gain - bonus).mean()
                optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), config.max_grad_norm)
                optimizer.step()


def report(when, policy, hands):
    score = evaluate_policy(policy, "archetypes", game=RULES, hands=hands)
    mean, margin = score.tokens_per_hand, score.ci95[1] - score.tokens_per_hand
    print(f"{when}, against archetypes: {mean:+.2f} +/- {margin:.2f} tokens a hand")


def main(config):
    if SAVED.exists():
        raise SystemExit(f"{SAVED} is from an earlier run: move or delete it first")
    if config.quick:
        config = replace(config, updates=2, num_tables=8, evaluation_hands=200)
    torch.set_num_threads(1)
    torch.manual_seed(config.seed)
    network = Network()
    report("before", Trained(network), 200)
    train(network, config)
    SAVED.parent.mkdir(exist_ok=True)
    torch.save(network.state_dict(), SAVED)
    report("after", Trained(network), config.evaluation_hands)


if __name__ == "__main__":
    main(tyro.cli(Config))
