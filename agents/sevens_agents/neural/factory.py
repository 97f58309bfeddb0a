"""Makes a network from its name."""

import torch
from torch import nn

from sevens_agents.neural.base import Network, Recipe, checked_outputs, find_network
from sevens_agents.neural.file_header import network_name
from sevens_agents.neural.networks import CardwiseNetwork, PlainNetwork
from sevens_agents.neural.recurrent import RecurrentNetwork
from sevens_agents.neural.seatwise_network import RulewiseNetwork, SeatwiseNetwork
from sevens_env import ObservationLayout, Rules, SevensError
from sevens_env.errors import whole_number

BUILT_IN: dict[str, type[Network]] = {
    "cardwise": CardwiseNetwork,
    "seatwise": SeatwiseNetwork,
    "rulewise": RulewiseNetwork,
    "plain": PlainNetwork,
    "recurrent": RecurrentNetwork,
}
_TRIAL_ROWS = 3


def make_network(name: str | type[Network], game: str | Rules, width: int, depth: int) -> Network:
    """A new network in `eval` mode, with weights drawn from PyTorch's global generator.

    Args:
        name: "cardwise", "seatwise", "rulewise", "plain", "recurrent", a subclass of `Network`,
            or the `module:Class` of one that is already imported.
        game: A game's name, or its `Rules`. The network suits all of that game's options.
        width: The size of its hidden layers.
        depth: How many it has.

    Raises:
        SevensError: If there is no such network, or it fails on a trial batch.
    """
    name = network_name(name)
    sizes = whole_number("width", width, 1), whole_number("depth", depth, 1)
    kind = BUILT_IN.get(name) or find_network(name)
    layout = ObservationLayout(game, kind.observation)
    try:
        network = kind(layout, *sizes).eval()
        network.made_with = Recipe(name, layout.game, *sizes)
        whole_number(f"{name}.state_size", network.state_size, 0)
        if not isinstance(network, PlainNetwork | SeatwiseNetwork):
            network.summary_size = _tried_summary_size(network, layout)
    except SevensError:
        raise
    except Exception as error:  # It is the user's code, and may fail in any way.
        raise SevensError(
            f"the network {name} failed when built with (layout, width, depth) and given "
            f"observations of {layout.size} values: {type(error).__name__}: {error}"
        ) from error
    for part in network.modules():
        if isinstance(part, nn.RNNBase):  # cuDNN gives no gradients in eval mode.
            part.train().dropout = 0
    return network


@torch.no_grad()
def _tried_summary_size(network: Network, layout: ObservationLayout) -> int:
    """A trial batch also refuses a wrong shape before training."""
    blank = (torch.zeros(_TRIAL_ROWS, size) for size in (layout.size, network.state_size))
    found = checked_outputs(network, *blank)[1].shape[1]
    if network.summary_size not in (0, found):
        raise SevensError(
            f"the network {network.made_with.name} sets summary_size to {network.summary_size}, "
            f"but that name is for the size of hidden, which is {found}: rename your attribute"
        )
    return found
