"""Where a rollout's tensors are, on a stand-in for a GPU. test_runs has tests for a real one."""

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_flatten

from sevens_training.learning.matchmaking import Matchmaker, Shard
from sevens_training.ppo.learner import PPOLearner
from sevens_training.ppo.rollout import RolloutSetup, collect
from sevens_training.training import TrainConfig

GPU = torch.device("cuda")


def tensors_in(values):
    return [each for each in tree_flatten(values)[0] if isinstance(each, torch.Tensor)]


def is_on_gpu(tensor):
    return vars(tensor).get("on_gpu", False)


class StandInGpu(TorchFunctionMode):
    """Computes on the CPU, marks what would be on the GPU, and refuses what CUDA would refuse."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, dict(kwargs or {})
        # An index may stay on the CPU.
        operands = (args[0], args[2:]) if name in ("__getitem__", "__setitem__") else (args, kwargs)
        places = {is_on_gpu(each) for each in tensors_in(operands) if each.dim()}
        assert len(places) < 2, f"{name} mixes devices"
        assert not (name == "numpy" and True in places), "numpy() of a tensor on the GPU"
        if function == torch.Tensor.is_cpu.__get__:
            return not is_on_gpu(args[0])
        if name == "cpu":
            return args[0].clone()
        if name == "to" and args[1] == GPU:
            function, args, places = torch.clone, args[:1], {True}
        elif kwargs.get("device") == GPU:
            kwargs["device"], places = None, {True}
        result = function(*args, **kwargs)
        for each in tensors_in(result):
            each.on_gpu = True in places
        return result


@pytest.mark.parametrize("network", ["cardwise", "recurrent"])
def test_a_rollout_keeps_the_networks_inputs_on_its_device(network, monkeypatch):
    config = TrainConfig(method="ppo", network=network, width=8, opponent_share=0)
    learner = PPOLearner(config, Matchmaker(config))
    setup = RolloutSetup(
        learner.matchmaker, learner.network, learner.critic, [], 0, 1, torch.float32
    )
    with monkeypatch.context() as patch:  # Through PyTorch, so as to round as the stand-in does.
        patch.setattr("sevens_agents.neural.networks.MAX_COMPILED_WEIGHTS", 0)
        on_cpu = collect(setup, Shard(0, 2)).batch
    for module in (learner.network, learner.critic):
        for weights in (*module.parameters(), *module.buffers()):
            weights.on_gpu = True
    with StandInGpu(), pytest.raises(AssertionError, match="mixes devices"):
        collect(setup, Shard(0, 2))
    with StandInGpu():
        batch = collect(setup._replace(device=GPU), Shard(0, 2, threads=2)).batch
    assert all(map(is_on_gpu, (*batch.inputs, batch.hidden)))
    torch.testing.assert_close(tuple(batch), tuple(on_cpu), rtol=0, atol=0)
