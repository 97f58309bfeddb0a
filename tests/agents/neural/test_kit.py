"""A learner that is written on public names alone."""

import numpy as np
import torch

from sevens_agents import OPEN_SEAT, Tables, load_policy
from sevens_agents.neural import TrainedPolicy, make_network
from sevens_env import game_rules


def test_a_network_learns_from_play_outs_and_is_saved(tmp_path):
    torch.manual_seed(0)
    rules = game_rules("stud8")
    network = make_network("seatwise", rules, width=32, depth=2)
    network.sharpen(20)  # It plays the softmax of 20 times its values.
    policy = TrainedPolicy(network, rules)
    tables = Tables(rules, [load_policy("reader", rules), policy], rng=0)
    seating = np.zeros((200, rules.num_players), int)
    seating[:, 0] = OPEN_SEAT
    optimizer = torch.optim.Adam(network.parameters(), 3e-3)

    def winnings():
        tables.deal(np.tile(-seating, (10, 1)), seeds=np.arange(2000, dtype=np.uint64))
        return tables.payoffs[:, 0].mean()

    before = winnings()
    for _ in range(15):
        decisions = tables.collect(seating, 1)  # Each deal takes up the new weights.
        inputs, actions = network.inputs_of(decisions.observation, decisions.action_mask, rules)
        rows, choices = inputs.legal.numpy().nonzero()
        chips = tables.play_out(decisions, rows, actions[rows, choices], 1)
        staked, unit = network.value_scale(decisions.states)
        targets = torch.from_numpy((chips + staked[rows, 0]) / unit[rows, 0])
        for _ in range(4):
            values, _ = network(inputs.context, inputs.cards)
            optimizer.zero_grad()
            (values[rows, choices] - targets).square().mean().backward()
            optimizer.step()
    policy.save(tmp_path / "mine.safetensors")

    assert winnings() > before + 2
    seen, loaded = (
        (decisions.observation, decisions.action_mask),
        load_policy(tmp_path / "mine.safetensors", rules),
    )
    assert (loaded.probabilities(*seen) == policy.probabilities(*seen)).all()
