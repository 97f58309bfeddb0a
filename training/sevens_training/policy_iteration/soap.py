"""One-sided SOAP (Vyas et al., 2024): Adam, in the eigenbasis of each layer's inputs.

Poker features are strongly correlated, and plain Adam is slow along the rarer combinations.
"""

from typing import Any

import torch
from torch import Tensor, nn

from sevens_training.ranks.hardware import fastest_dtype

_MEAN_DECAY, _SQUARES_DECAY, _COVARIANCE_DECAY = 0.9, 0.99, 0.95
_WARM_UP_STEPS = 20
_STEPS_PER_COVARIANCE, _STEPS_PER_BASIS = 3, 45
_DAMPING = 0.01
"""Of the mean size of a layer's gradient. Smaller components are mostly rounding errors."""
_TINY = 1e-16
"""Keeps an idle unit's moments from zero and from denormal numbers, on which a CPU is slow."""


class Soap(torch.optim.Optimizer):
    """Weight decay is decoupled, and spares the biases."""

    def __init__(self, parameters: list[nn.Parameter], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay})
        self._dtype = fastest_dtype(parameters[0].device)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (settings,) = self.param_groups
        for weights in settings["params"]:
            state, gradient = self.state[weights], weights.grad + _TINY
            if not state:
                state["step"] = torch.zeros((), dtype=torch.int64)
                state["mean"], state["squares"] = weights.new_zeros(2, *weights.shape)
            step = int(state["step"].add_(1))
            rate = settings["lr"] * min(step / _WARM_UP_STEPS, 1)
            mean = state["mean"].lerp_(gradient, 1 - _MEAN_DECAY)
            if weights.ndim == 2:
                basis = _basis(state, gradient, step).to(self._dtype)
                gradient, mean = (torch.stack([gradient, mean]).to(basis) @ basis).float()
            sizes = state["squares"].lerp_(gradient.square(), 1 - _SQUARES_DECAY).sqrt()
            change = mean / sizes.add_(_DAMPING * sizes.mean() + 1e-12)
            if weights.ndim == 2:
                change = change.to(basis) @ basis.T
                weights.mul_(1 - rate * settings["weight_decay"])
            unbiased = (1 - _SQUARES_DECAY**step) ** 0.5 / (1 - _MEAN_DECAY**step)
            weights.add_(change, alpha=-rate * unbiased)


def _basis(state: dict[str, Tensor], gradient: Tensor, step: int) -> Tensor:
    """The eigenvectors of the covariance of the gradient's rows, brought up to date if due."""
    if step == 1:
        state["covariance"] = gradient.new_zeros(gradient.shape[1], gradient.shape[1])
    is_early = step.bit_count() == 1
    if is_early or step % _STEPS_PER_COVARIANCE == 0:
        state["covariance"].addmm_(gradient.T, gradient, beta=_COVARIANCE_DECAY)
    if is_early or step % _STEPS_PER_BASIS == 0:
        covariance = state["covariance"] / (state["covariance"].trace() + 1e-30)
        covariance.diagonal().add_(1e-8)  # Inputs that are always zero can keep it from converging.
        if covariance.isfinite().all():
            # On a GPU, float32 often fails to converge where many eigenvalues are equal.
            precise = covariance if covariance.is_cpu else covariance.double()
            # Contiguous, as a checkpoint has it: products round differently in another layout.
            state["basis"] = torch.linalg.eigh(precise).eigenvectors.float().contiguous()
        else:  # The NaN reaches the weights, where the learner reports it.
            state["basis"] = torch.full_like(covariance, torch.nan)
    return state["basis"]
