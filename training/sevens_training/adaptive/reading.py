"""Trains the network that tells a rival's kind from one finished hand."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from sevens_agents import Field, Policy, Tables
from sevens_agents.adaptive import tell_reader, tells_of
from sevens_env import Rules

_TABLES, _WIDTH = 4096, 96
_EPOCHS, _MINIBATCH, _LEARNING_RATE, _WEIGHT_DECAY = 4, 1024, 4e-3, 0.05


def labelled_rivals(
    kinds: Sequence[Field[Policy]], rules: Rules, hands: int, rng: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """Rivals' tells as one seat of each hand saw them, and their kinds.

    Every seat draws its kind alone, so that one rival's play says nothing of another's kind.
    """
    everyone = Field(
        [policy for field in kinds for policy in field],
        [share for field in kinds for share in field.shares],
    )
    kind_of = np.repeat(np.arange(len(kinds)), list(map(len, kinds)))
    tables, seen, labels = Tables(rules, everyone, rng), [], []
    for first in range(0, hands, _TABLES):
        seating = everyone.seating(rng, min(_TABLES, hands - first), rules.num_players)
        tables.deal(seating)
        seen.append(torch.from_numpy(tells_of(tables.states.observe(0)[0], rules)).half())
        labels.append(torch.from_numpy(kind_of[seating[:, 1:]]))
    return torch.cat(seen).flatten(0, 1), torch.cat(labels).flatten()


def train_reader(
    seen: Tensor, labels: Tensor, num_kinds: int, rng: np.random.Generator
) -> nn.Module:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        reader = tell_reader(seen.shape[1], _WIDTH, num_kinds)
    order = np.concatenate([rng.permutation(len(labels)) for _ in range(_EPOCHS)])
    minibatches = torch.split(torch.from_numpy(order), _MINIBATCH)
    optimizer = torch.optim.AdamW(reader.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(minibatches))
    for rows in minibatches:
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(reader(seen[rows].float()), labels[rows])
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()
    return reader.requires_grad_(False)
