"""Policy and checkpoint files: tensors and metadata in safetensors, which cannot hold code.

A checksum over both detects a damaged file.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from sevens_agents.neural.file_header import MAX_BYTES, opened, require_utf8
from sevens_env import SevensError
from sevens_env.files import write_atomically

__all__ = ["MAX_BYTES", "read_tensor_file", "require_utf8", "write_tensor_file"]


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
    with opened(path, kind, version, "pt") as file:
        metadata = file.metadata()
        tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    if metadata.pop("sha256", None) != _checksum(tensors, metadata):
        raise SevensError(f"{path} is damaged: its contents do not match its checksum")
    return tensors, metadata


def _checksum(tensors: Mapping[str, Tensor], metadata: Mapping[str, str]) -> str:
    digest = hashlib.sha256(json.dumps(metadata, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()
