"""Which device, threads and number format to compute in."""

import os
import warnings
from typing import Literal

import llvmlite.binding
import torch

from sevens_env import SevensError
from sevens_env.errors import one_of, whole_number

Device = Literal["auto", "cpu", "cuda"]
FUSED_ADAM = torch.__version__ >= "2.4"  # A TorchVersion compares by its numbers, not as text.
"""Whether PyTorch has its faster, fused Adam for the CPU too."""
CPU = torch.device("cpu")


def choose_device(name: Device, local_rank: int | None = None) -> torch.device:
    """The device with this name. "auto" is the GPU if PyTorch can compute on it, else the CPU.

    `local_rank`, by default the one from `torchrun`, selects this process's GPU before any is used.
    """
    one_of("device", name, ("auto", "cpu", "cuda"))
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return CPU
    if not torch.cuda.is_available():
        raise SevensError("device 'cuda' is not available to PyTorch here: use 'cpu' or 'auto'")
    if local_rank is None and "TORCHELASTIC_RUN_ID" in os.environ:
        local_rank = int(os.environ["LOCAL_RANK"])
    try:
        if local_rank is not None:
            torch.cuda.set_device(local_rank % torch.cuda.device_count())
        # `is_available` is also true of a GPU that this build of PyTorch has no kernels for.
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        problem = f"PyTorch {torch.__version__} cannot compute on this GPU ({cause})"
        if name == "cuda":
            raise SevensError(f"{problem}: use 'cpu', or a build of PyTorch that can") from error
        warnings.warn(f"{problem}, so the CPU is used", stacklevel=2)
        return CPU
    return torch.device("cuda")


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is far slower than float32."""
    has_bfloat16 = _gpu_has_bfloat16(device) if device.type == "cuda" else _cpu_has_bfloat16()
    return torch.bfloat16 if has_bfloat16 else torch.float32


def _gpu_has_bfloat16(device: torch.device) -> bool:
    """`torch.cuda.is_bf16_supported` counts emulation, and old versions cannot be told not to."""
    return bool(torch.version.hip) or torch.cuda.get_device_capability(device) >= (8, 0)


def _cpu_has_bfloat16() -> bool:
    """This asks Numba's LLVM, because only recent versions of PyTorch can say."""
    try:
        features = llvmlite.binding.get_host_cpu_features()
    except RuntimeError:  # LLVM cannot read the features of some Arm processors.
        return False
    return any(features.get(name) for name in ("avx512bf16", "amx-bf16"))


def use_threads(threads: int | None) -> None:
    """Set PyTorch's threads. The default is at most four: more only slow a network this small."""
    count = min(torch.get_num_threads(), 4) if threads is None else threads
    torch.set_num_threads(whole_number("threads", count, 1, 1024))
