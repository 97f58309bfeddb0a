"""Magnetic mirror descent (Sokota et al., 2023) on play-out values, in one file.

python examples/mirror_descent.py {mini,passing} [--help]
sevens plot runs/mmd-mini

Each update moves the policy toward `magnet ** pull * exp((1 - pull) * Q / temperature)`, where the
magnet is a slow copy of the policy. The policy is the softmax of the network's outputs over the
temperature, so that step is an average of outputs, which the network is then fitted to.
"""

import copy
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
import tyro

from sevens_agents import OPEN_SEAT, Bootstrap, Decisions, Tables, load_field
from sevens_agents.exact import exact_exploitability
from sevens_agents.neural import SeatwiseNetwork, TrainedPolicy, make_network
from sevens_env import Action, Phase, game_rules
from sevens_training import evaluate_policy, metrics_log

FOLD, CALL = SeatwiseNetwork.slots, SeatwiseNetwork.slots + 1  # The choices after the cards.
MINIBATCH = 512


@dataclass(frozen=True)
class Config:
    game: str
    run_dir: Path
    seed: int = 0
    updates: int = 500
    tables: int = 512  # Hands in an update.
    archetype_share: float = 0.0  # Of the tables. The rest are self-play.
    width: int = 160
    temperatures: tuple[float, float, float] = (0.012, 0.012, 0.012)  # Passes, reveals and bets.
    step_size: float = 0.5  # How far an update goes: 1 would forget the present policy.
    pull: float = 0.5  # The magnet's share of where it goes.
    magnet_rate: float = 0.05  # How far the magnet follows in an update.
    learning_rate: float = 6e-3  # It falls linearly to zero.
    contrast: float = 1.0  # The weight of errors in the differences between choices.
    exploration: float = 0.1
    no_fold_share: float = 0.0  # Of the updates. A beginner that may fold never learns to pass.
    scores: int = 4  # Points on the curve.
    score_hands: int = 5000  # Against the archetypes, for each.
    exact: bool = False  # Log the exact exploitability too.


PRESETS = {
    "mini": Config("mini", Path("runs/mmd-mini"), exact=True),
    "passing": Config(
        "passing", Path("runs/mmd-passing"), updates=160, tables=256, archetype_share=0.8, pull=0.2,
        temperatures=(0.002, 0.005, 0.01), contrast=8, exploration=0.04, no_fold_share=0.3,
    ),
}  # fmt: skip


def estimate(compiled, may_fold, decisions):
    """The network's values, at which play-outs stop early: whole ones would be mostly noise."""
    states = decisions.states
    actions, chances, values = compiled.values(states)
    if not may_fold:
        chances[:, CALL] += chances[:, FOLD]
        chances[:, FOLD] = 0
    # Lambda is 1 between the picks of one pass or ordering, where nothing new is seen.
    is_midway = states.has_picked[np.arange(len(states)), states.actor]
    decay = np.where(is_midway, 1, 0.9 * (states.phase >= Phase.BETTING))
    return Bootstrap(actions, chances, values, decay.astype(np.float32))


def label(tables, seating, player, exploration):
    """Play a hand at each table. Returns the open seats' decisions and, by choice, chips or NaN."""
    rng, steps = tables.rng, []
    streams = rng.integers(1, 2**64, len(seating), np.uint64)  # Play-outs will share these numbers.
    decisions = tables.deal(seating, streams=streams, open_seats_last=True)
    while len(decisions):
        guess = player(decisions)
        stays_in = (guess.actions >= 0) & (guess.actions != Action.FOLD)
        chances = stays_in * (guess.probabilities + exploration / stays_in.sum(1, keepdims=True))
        # A fold's value is known, so mostly call instead, and learn what that is worth.
        chances[:, [FOLD, CALL]] += guess.probabilities[:, [FOLD]] * [0.3, 0.7]
        chosen = tables.sample(decisions, chances)
        steps.append((decisions, *guess, stays_in, chosen))
        decisions = tables.step(decisions, guess.actions[np.arange(len(chosen)), chosen])
    batches, *columns = zip(*steps, strict=True)
    decisions = Decisions.concatenate(batches)
    actions, chances, values, decay, stays_in, chosen = map(np.concatenate, columns)
    taken, chips = (np.arange(len(chosen)), chosen), np.full_like(values, np.nan)

    # Play out up to two other choices of each decision, with a leaning toward the better ones.
    stays_in[taken] = False
    appeal = np.where(stays_in, values / 2 + rng.gumbel(size=values.shape), -np.inf)
    others = (stays_in & (appeal >= np.sort(appeal)[:, -2, None])).nonzero()
    chips[others] = tables.play_out(decisions, others[0], actions[others], player)

    # The hand itself was a play-out of what was chosen: back up its return, as Q(lambda) does.
    returns, end = tables.payoffs[seating == OPEN_SEAT], len(chosen)
    expected, decay = (chances * values).sum(axis=1), decay * (1 - chances[:, FOLD])
    for batch in reversed(batches):
        rows = np.arange(end - len(batch), end)
        chips[rows, chosen[rows]] = returns[batch.table]
        error = returns[batch.table] - values[rows, chosen[rows]]
        returns[batch.table], end = expected[rows] + decay[rows] * error, rows[0]
    chips[:, FOLD] = np.nan
    return decisions, chips, values


def learn(network, magnet, optimizer, decisions, chips, present, config):
    states = decisions.states
    attraction = magnet.compiled_copy().values(states)[2]
    goal = (1 - config.pull) * chips + config.pull * attraction
    staked, unit = network.value_scale(states)
    targets = torch.from_numpy((present + config.step_size * (goal - present) + staked) / unit)
    inputs, _ = network.inputs_of(decisions.observation, decisions.action_mask, states.rules)
    for rows in torch.randperm(len(targets)).tensor_split(-(-len(targets) // MINIBATCH)):
        outputs, _ = network(inputs.context[rows], inputs.cards[rows])
        is_labelled = ~targets[rows].isnan()
        errors = (outputs - targets[rows].nan_to_num()) * is_labelled
        # Differences between choices decide the policy, and are far less noisy than their mean.
        mean = errors.sum(1, keepdim=True) / is_labelled.sum(1, keepdim=True)
        differences = ((errors - mean) * is_labelled).square().sum(1, keepdim=True)
        optimizer.zero_grad()
        (mean.square() + config.contrast * differences).mean().backward()
        optimizer.step()
    for slow, weights in zip(magnet.parameters(), network.parameters(), strict=True):
        slow.lerp_(weights.detach(), config.magnet_rate)


def train(config):
    torch.manual_seed(config.seed)
    rules, rng = game_rules(config.game), np.random.default_rng(config.seed)
    network = make_network("seatwise", rules, config.width, depth=3)
    network.temperatures[:] = torch.tensor([config.temperatures[s] for s in network.stages])
    magnet, policy = copy.deepcopy(network).requires_grad_(False), TrainedPolicy(network, rules)
    optimizer = torch.optim.AdamW(
        network.parameters(), weight_decay=0.1, betas=(0.9, 0.99), fused=True
    )
    field = load_field("archetypes", rules)
    tables, steps, seconds = Tables(rules, [*field, policy], rng), 0, 0.0
    with metrics_log(config.run_dir) as log:
        for update in range(config.updates):
            started, progress = time.process_time(), update / config.updates
            optimizer.param_groups[0]["lr"] = config.learning_rate * (1 - progress)
            seating = field.seating(rng, config.tables, rules.num_players, own=0)
            seating[round(config.archetype_share * config.tables) :, 1:] = len(field)
            player = partial(estimate, network.compiled_copy(), progress >= config.no_fold_share)
            decisions, *labels = label(tables, seating, player, config.exploration)
            learn(network, magnet, optimizer, decisions, *labels, config)
            steps, seconds = steps + len(decisions), seconds + time.process_time() - started
            if (update + 1) * config.scores % config.updates < config.scores:
                policy.save(config.run_dir / "policy.safetensors")
                score = evaluate_policy(policy, hands=config.score_hands, seed=2**40)
                figures = {"steps": steps, "time/seconds": seconds}
                figures["eval/tokens_per_hand"] = score.tokens_per_hand
                if config.exact:
                    exact = exact_exploitability(policy, rules)
                    figures["eval/exploitability"] = exact.tokens_per_hand
                log(figures)
                print(", ".join(f"{name} {round(value, 2)}" for name, value in figures.items()))


if __name__ == "__main__":
    torch.set_num_threads(1)
    train(tyro.extras.overridable_config_cli({name: ("", each) for name, each in PRESETS.items()}))
