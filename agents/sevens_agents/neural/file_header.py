"""Checks a policy or checkpoint file, without loading its tensors and without PyTorch.

The safetensors library maps the whole file before it gives the header, so a large file of another
kind would cost its size in memory just to be refused.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import pydantic

from sevens_env import SevensError

POLICY_VERSION = 2
"""Version 2 adds networks other than `VERSION_1_NETWORKS`, which are still written as version 1."""
VERSION_1_NETWORKS = ("cardwise", "plain")
MAX_BYTES, MAX_HEADER_BYTES = 2**30, 2**21
MAX_WIDTH, MAX_DEPTH = 4096, 8
_CHUNK_BYTES = 2**20
_DTYPES = {"F32": "torch.float32", "I64": "torch.int64", "U8": "torch.uint8"}
"""Those of our own networks. A file with another is only checked when it is loaded."""
_NETWORK_NAME = re.compile(r"cardwise|seatwise|plain|recurrent|[\w.]{1,200}:[\w.<>]{1,200}")


def network_name(name: str | type) -> str:
    """The checked name of a network, given that name or a subclass of `Network`."""
    if isinstance(name, type):
        from sevens_agents.neural.base import find_network  # Only a class needs PyTorch.

        kind, name = name, f"{name.__module__}:{name.__qualname__}"
        if find_network(name) is not kind:
            raise SevensError(f"a newer class has taken the name {name}: use that one")
    if not isinstance(name, str) or not _NETWORK_NAME.fullmatch(name):
        raise SevensError(
            "network must be cardwise, seatwise, plain, recurrent or module:Class, "
            f"not {name!r:.100}"
        )
    return name


class _Header(pydantic.BaseModel):
    metadata: dict[str, str] | None = pydantic.Field(None, alias="__metadata__")


class _Tensor(pydantic.BaseModel):
    dtype: str
    shape: list[int]
    data_offsets: tuple[pydantic.NonNegativeInt, pydantic.NonNegativeInt]


class PolicyHeader(pydantic.BaseModel):
    game: str
    rules: pydantic.Json[dict[str, Any]]
    table_sizes: pydantic.Json[list[int]]
    observation_version: int
    features_version: int | None = None
    architecture: Annotated[str, pydantic.AfterValidator(network_name)]
    width: int = pydantic.Field(ge=1, le=MAX_WIDTH)
    depth: int = pydantic.Field(ge=1, le=MAX_DEPTH)


def read_metadata(path: Path, kind: str, version: int) -> dict[str, str]:
    """The metadata of a safetensors file, provided that it is of this kind and not too new."""
    if path.stat().st_size > MAX_BYTES:
        raise SevensError(f"{path} is too large for a {kind}: the limit is {MAX_BYTES:,} bytes")
    with path.open("rb") as file:
        header = file.read(min(int.from_bytes(file.read(8), "little"), MAX_HEADER_BYTES))
    try:
        metadata = _Header.model_validate_json(header).metadata or {}
    except pydantic.ValidationError:
        raise SevensError(
            f"{path} is damaged, or is not a Sevens {kind}: it does not start with a safetensors "
            f"header of at most {MAX_HEADER_BYTES:,} bytes"
        ) from None
    if (found := metadata.get("format")) != f"sevens-{kind}":
        raise SevensError(f"{path} is not a Sevens {kind}: its format is {found or 'not named'}")
    if (found := metadata.get("format_version")) not in [str(n + 1) for n in range(version)]:
        raise SevensError(
            f"{path} has format version {found}, but this Sevens reads up to {version}: upgrade it"
        )
    return metadata


def read_policy_header(path: Path) -> PolicyHeader:
    """What a policy file says of itself, provided that its size fits the network it describes."""
    try:
        saved = PolicyHeader.model_validate(read_metadata(path, "policy", POLICY_VERSION))
    except pydantic.ValidationError as error:
        problems = "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
        raise SevensError(f"{path} is damaged: {problems}") from error
    if saved.architecture not in VERSION_1_NETWORKS:
        return saved  # Only its class knows its size.
    # From 2 to 8 bytes a weight. The first and last layers have under 1,024 other units together.
    hidden = saved.width**2 * (saved.depth - 1)
    most = 8 * (hidden + 1024 * saved.width) + MAX_HEADER_BYTES
    if not 2 * hidden <= path.stat().st_size <= most:
        raise SevensError(
            f"{path} is damaged: its size does not fit a network of width {saved.width:,} and "
            f"depth {saved.depth}"
        )
    return saved


def checksum(
    metadata: Mapping[str, str], tensors: Iterable[tuple[str, str, list[int], Iterable[Any]]]
) -> str:
    """Of a file's contents. Each tensor is a name, a dtype, a shape and its bytes, in parts."""
    digest = hashlib.sha256(json.dumps(metadata, sort_keys=True).encode())
    for name, dtype, shape, parts in sorted(tensors, key=lambda tensor: tensor[0]):
        digest.update(f"{name} {dtype} {shape}".encode())
        for part in parts:
            digest.update(part)
    return digest.hexdigest()


def check_policy_file(path: Path) -> None:
    """Refuse a wrong or damaged policy file, holding a megabyte of it at a time."""
    read_policy_header(path)
    size = path.stat().st_size
    with path.open("rb") as file:
        start = 8 + int.from_bytes(file.read(8), "little")
        entries = json.loads(file.read(min(start - 8, MAX_HEADER_BYTES)))
        metadata = entries.pop("__metadata__")
        try:
            tensors = {name: _Tensor.model_validate(entry) for name, entry in entries.items()}
        except pydantic.ValidationError:
            raise SevensError(f"{path} is damaged: its list of tensors cannot be read") from None
        spans = [tensor.data_offsets for tensor in tensors.values()]
        fits = all(first <= last <= size for first, last in spans)
        if not fits or start + sum(last - first for first, last in spans) != size:
            raise SevensError(f"{path} is damaged: its size is not that of its tensors")
        if any(tensor.dtype not in _DTYPES for tensor in tensors.values()):
            return

        def parts(first: int, last: int) -> Iterator[bytes]:
            file.seek(start + first)
            for place in range(first, last, _CHUNK_BYTES):
                yield file.read(min(_CHUNK_BYTES, last - place))

        stored = [
            (n, _DTYPES[t.dtype], t.shape, parts(*t.data_offsets)) for n, t in tensors.items()
        ]
        if metadata.pop("sha256", None) != checksum(metadata, stored):
            raise SevensError(f"{path} is damaged: its contents do not match its checksum")
