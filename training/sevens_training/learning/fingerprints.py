"""Fingerprints of what a run reads from outside its folder, to tell when any of it has changed."""

import hashlib
import importlib.metadata
import sys
from collections.abc import Iterable
from pathlib import Path

import sevens_agents
import sevens_env
import sevens_training
from sevens_agents import ARCHETYPES, BuiltIn, Policy, Style
from sevens_agents.neural import Network, TrainedPolicy

OPPONENT = "the opponent "
"""How the name of an opponent's fingerprint starts."""
_DIGITS = 12


def software_fingerprints() -> dict[str, str]:
    """Versions, and a digest of Sevens's source, since a checkout changes without a new version."""
    folders = (Path(each.__path__[0]) for each in (sevens_env, sevens_agents, sevens_training))
    source = _digest(path.read_bytes() for each in folders for path in sorted(each.rglob("*.py")))
    return {
        "Sevens": f"{importlib.metadata.version('sevens')}+{source}",
        "PyTorch": importlib.metadata.version("torch"),
        "NumPy": importlib.metadata.version("numpy"),
    }


def policy_fingerprint(name: str, policy: Policy) -> str:
    """A digest of a policy's weights or style, and of the user's modules behind it."""
    named = name.partition(":")[0].removesuffix(".py") if ":" in name else ""
    contents = [_source(named), _source(type(policy).__module__)]
    if isinstance(policy, TrainedPolicy):
        # The order is that of stored fingerprints, in which `sharpness` came first.
        weights = sorted(policy.network.state_dict().items(), key=lambda w: w[0] != "sharpness")
        contents.append(_source(type(policy.network).__module__))
        contents += [each.numpy().tobytes() for _, each in weights]
    elif isinstance(style := getattr(policy, "style", None), Style):
        contents.append(b"" if name in (*ARCHETYPES, "caller") else repr(style).encode())
    elif not isinstance(name, BuiltIn) and Path(name).is_absolute() and Path(name).is_file():
        contents.append(Path(name).read_bytes())  # A solved strategy.
    return _digest(contents)


def network_fingerprints(network: Network) -> dict[str, str]:
    """A digest of the module that defines a user's network; nothing for one of ours."""
    source = _source(type(network).__module__)
    return {f"the network {network.made_with.name}": _digest([source])} if source else {}


def _source(module: str) -> bytes:
    """Empty for our own modules, which `software_fingerprints` covers."""
    file = getattr(sys.modules.get(module), "__file__", None)
    if module.startswith("sevens_agents.") or not file or not Path(file).is_file():
        return b""
    return Path(file).read_bytes()


def _digest(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()[:_DIGITS]
