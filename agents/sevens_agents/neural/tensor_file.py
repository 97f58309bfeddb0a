"""Policy and checkpoint files: tensors and metadata in safetensors, which cannot hold code.

A checksum over both detects a damaged file.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from sevens_agents.neural.file_header import checksum, read_metadata
from sevens_env import SevensError
from sevens_env.files import write_atomically


def write_tensor_file(
    path: Path, kind: str, version: int, tensors: Mapping[str, Tensor], values: Mapping[str, Any]
) -> None:
    """Write atomically. `values` become the metadata, as JSON where they are not strings."""
    stored = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    metadata = {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in {"format": f"sevens-{kind}", "format_version": version, **values}.items()
    }
    metadata["sha256"] = _checksum(stored, metadata)
    write_atomically(path, safetensors.torch.save(stored, metadata))


def read_tensor_file(
    path: Path, kind: str, version: int
) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The tensors, on the CPU, and the metadata as strings."""
    metadata = read_metadata(path, kind, version)
    try:
        with safetensors.safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError as error:
        raise SevensError(f"{path} is damaged, or is not a Sevens {kind}: {error}") from error
    except (MemoryError, RuntimeError) as error:  # PyTorch reports a lack of memory as the latter.
        raise SevensError(f"{path} cannot be loaded: {error!r}") from error
    if metadata.pop("sha256", None) != _checksum(tensors, metadata):
        raise SevensError(f"{path} is damaged: its contents do not match its checksum")
    return tensors, metadata


def _checksum(tensors: Mapping[str, Tensor], metadata: Mapping[str, str]) -> str:
    stored = [
        (name, str(each.dtype), list(each.shape), [each.reshape(-1).view(torch.uint8).numpy().data])
        for name, each in tensors.items()
    ]
    return checksum(metadata, stored)
