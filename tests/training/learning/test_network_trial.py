"""A user's network works, or is refused with its cause before there is a run."""

import pytest
import torch
from torch import nn

from sevens_agents.neural import Network
from sevens_env import NUM_ACTIONS, SevensError
from sevens_training.training import TrainConfig, resume, train
from tests.training.training.test_runs import at_update, interrupt, learned

TINY = {"game": "mini", "steps": 40, "tables": 8, "width": 8}


class Sound(Network):
    def __init__(self, layout, width, depth):
        super().__init__(layout, width, depth)
        self.layer, self.head = nn.Linear(layout.size, width), nn.Linear(width, NUM_ACTIONS)
        self.extra = self.build()

    def build(self):
        return None

    def mix(self, hidden):
        return hidden if self.extra is None else self.extra(hidden)

    def forward(self, observation):
        hidden = self.mix(self.layer(observation / 10))
        return self.head(hidden), hidden


def variant(name, **methods):
    return type(name, (Sound,), {"__module__": __name__, **methods})


def normalised(self, hidden):
    self.mean.lerp_(hidden.detach().mean(0), 1e-6)
    return hidden - self.mean


def remembering(self, hidden):
    self.calls = getattr(self, "calls", 0) + 1
    return hidden * self.calls


def gated_lstm(self):
    self.gate = nn.Parameter(torch.zeros(()))
    return nn.LSTM(8, 8)


FAULTS = {
    "changes its buffer mean": {
        "build": lambda self: self.register_buffer("mean", torch.zeros(8)),
        "mix": normalised,
    },
    "mixes the rows": {"build": gated_lstm, "mix": lambda s, x: x + s.gate * s.extra(x)[0]},
    "statistics of the batch": {"build": lambda _: nn.BatchNorm1d(8, track_running_stats=False)},
    "parametrizations": {"build": lambda _: nn.utils.weight_norm(nn.Linear(8, 8))},
    "extra state": {"get_extra_state": lambda _: {}, "set_extra_state": lambda *_: None},
    "random numbers": {"mix": lambda _, hidden: nn.functional.dropout(hidden)},
    "remember nothing": {"mix": remembering},
    "once saved and loaded": {"build": lambda _: torch.randn(8).mul},
    "cannot learn": {"build": lambda self: self.requires_grad_(False) and None},
    "modified by an inplace": {"mix": lambda _, hidden: hidden.tanh().mul_(2)},
    r"for 1 rows returned": {
        "forward": lambda s, x: (s.head(s.layer(x)).squeeze(), s.layer(x)),
    },
}


@pytest.mark.filterwarnings("ignore:.*weight_norm")
@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_named_before_there_is_a_folder(tmp_path, cause):
    with pytest.raises(SevensError, match=f"Faulty .*{cause}"):
        train(TrainConfig(network=variant("Faulty", **FAULTS[cause]), **TINY), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_network_may_change_its_input_in_place(tmp_path):
    def forward(self, observation):
        observation /= 10
        hidden = self.layer(observation)
        return self.head(hidden), hidden

    in_place, sound = (
        learned(train(TrainConfig(network=each, **TINY), tmp_path / each.__name__).folder)
        for each in (variant("InPlace", forward=forward), Sound)
    )
    assert (in_place[0], in_place[2]) == (sound[0], sound[2])


def test_common_layers_train_and_resume(tmp_path):
    def build(_):
        normed = nn.utils.parametrizations.weight_norm(nn.Linear(8, 8))
        return nn.Sequential(normed, nn.LayerNorm(8), nn.BatchNorm1d(8), nn.Dropout())

    config = TrainConfig(network=variant("Common", build=build), past_share=0.25, **TINY)
    train(config, tmp_path / "cut", on_update=at_update(1, interrupt))
    assert learned(resume(tmp_path / "cut").folder) == learned(train(config, tmp_path / "a").folder)


def test_a_size_that_the_network_ignores_is_refused(tmp_path):
    with pytest.raises(SevensError, match="depth would have no effect"):
        train(TrainConfig(network=Sound, depth=3, **TINY), tmp_path / "run")
    assert not (tmp_path / "run").exists()

    def mix(self, hidden):  # The depth adds no weights.
        return hidden.roll(self.made_with.depth, 1)

    assert train(
        TrainConfig(network=variant("Rolled", mix=mix), depth=3, **TINY), tmp_path
    ).finished
