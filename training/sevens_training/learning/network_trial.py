"""A trial of a user's network, which finds before a run what would spoil it or end it."""

import copy
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from sevens_agents import OPEN_SEAT, Tables
from sevens_agents.neural import Inputs, Network, make_network
from sevens_env import Rules, SevensError

_TABLES, _ROWS = 16, 16


def try_network(make: Callable[[], Network], rules: Rules) -> None:
    """Refuse a network unless it is a fixed function of one row, which can be trained and saved."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        network, reloaded = make(), make()
        try:
            inputs = _decisions(network, rules)
            for weights in network.parameters():
                if weights.requires_grad and not weights.any():  # Zeros would hide a fault.
                    torch.nn.init.normal_(weights, std=0.1)
            fault = _fault_in_play(network, reloaded, inputs) or _fault_in_learning(network, inputs)
        except SevensError:
            raise
        except Exception as error:  # It is the user's code, and may fail in any way.
            raise SevensError(
                f"the network {network.made_with.name} failed in a trial before the run: "
                f"{type(error).__name__}: {error}"
            ) from error
    if fault:
        raise SevensError(f"the network {network.made_with.name} {fault}")


def require_effect(make: Callable[[], Network], rules: Rules, setting: str, default: int) -> None:
    """Refuse a `width` or `depth` if the network is just the same with the default one."""

    @torch.no_grad()
    def traits(network: Network) -> tuple[object, ...]:
        torch.default_generator.manual_seed(0)
        shapes = [torch.nn.init.normal_(each, std=0.1).shape for each in network.parameters()]
        outputs = network.log_probabilities_of(_decisions(network, rules))[:2]
        return shapes, [each.numpy().tobytes() for each in outputs]

    with torch.random.fork_rng(devices=[]):
        made = (given := make()).made_with
        sizes = {"width": made.width, "depth": made.depth} | {setting: default}
        try:
            is_same = traits(given) == traits(make_network(made.name, rules, **sizes))
        except Exception:  # The user's code may need its own size, which it then does use.
            return
    if is_same:
        raise SevensError(f"{setting} would have no effect, since {made.name} does not use it")


def _decisions(network: Network, rules: Rules) -> Inputs:
    """Twice `_ROWS` decisions from random play."""
    rng, seen = np.random.default_rng(0), []
    tables = Tables(rules, [], rng)
    decisions = tables.deal(np.full((_TABLES, rules.num_players), OPEN_SEAT))
    while len(decisions):
        mask = decisions.action_mask
        seen.append((decisions.observation.copy(), mask.copy()))
        decisions = tables.step(decisions, (mask * (1 + rng.random(mask.shape))).argmax(axis=1))
    observations, masks = map(np.concatenate, zip(*seen, strict=True))
    rows = rng.integers(len(masks), size=2 * _ROWS)
    return network.inputs_of(observations[rows], masks[rows], rules)[0]


@torch.no_grad()
def _fault_in_play(network: Network, reloaded: Network, inputs: Inputs) -> str | None:
    def outputs(of: Network, rows: Tensor) -> Tensor:
        part = Inputs._make(each[rows] for each in inputs)
        state = of.log_probabilities_of(part)[2] if of.state_size else None
        return torch.cat(of.log_probabilities_of(part, state)[:2], dim=1)

    saved, rows = copy.deepcopy(network.state_dict()), torch.arange(_ROWS)
    for name, value in saved.items():
        if name.endswith("_extra_state") or not isinstance(value, Tensor):
            return f"has the extra state {name}, and only parameters and buffers can be saved"
    first, _, again = (outputs(network, each) for each in (rows, rows + _ROWS, rows))
    for name, buffer in network.named_buffers():
        if name in saved and not torch.allclose(buffer, saved[name], 0, 0, equal_nan=True):
            return (
                f"changes its buffer {name} in forward, so one seat's cards could affect another's "
                "play: keep it constant, or normalise each row alone, as nn.LayerNorm does"
            )
    if not torch.equal(first, again):
        return (
            "gives other outputs when it is asked again: it must draw no random numbers, and "
            "remember nothing in its attributes (for a memory, set state_size)"
        )
    for is_kept in (rows % 2 == 0, rows % 2 == 1):
        among_others = outputs(network, torch.where(is_kept, rows, rows + _ROWS))
        if not torch.allclose(among_others[is_kept], first[is_kept], rtol=1e-4, atol=1e-5):
            return (
                "mixes the rows of a batch, which are other seats' decisions with their hidden "
                "cards: each row's outputs must depend on that row alone. Do not take the rows "
                "as time in an LSTM or in attention, and use no statistics of the batch"
            )
    outputs(network, rows[:1])  # A rollout's last batches are as small as this.
    reloaded.load_state_dict(saved)
    if not torch.equal(outputs(reloaded, rows), first):
        return (
            "would play differently once saved and loaded, since it has random values that are "
            "not in its state_dict: use register_buffer for a tensor, and nn.ModuleList for layers"
        )
    return None


def _fault_in_learning(network: Network, inputs: Inputs) -> str | None:
    sizes = [_ROWS, _ROWS] if network.state_size else []
    log_probabilities, hidden, _ = network.log_probabilities_of(inputs, None, sizes)
    if not log_probabilities.requires_grad:
        return "cannot learn, since its logits depend on no parameter that takes a gradient"
    torch.autograd.backward(log_probabilities[inputs.legal].sum() + hidden.sum())
    if any(w.grad.is_sparse for w in network.parameters() if w.grad is not None):
        return "has sparse gradients, which Adam does not take: leave out sparse=True"
    try:
        copy.deepcopy(network)
    except RuntimeError:
        return (
            "cannot be copied, since forward leaves a computed tensor in an attribute. "
            "nn.utils.weight_norm and spectral_norm do: use those in nn.utils.parametrizations"
        )
    return None
