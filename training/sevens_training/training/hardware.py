"""Which device, threads and number format to compute in."""

from typing import Literal

import torch

from sevens_env import SevensError
from sevens_env.errors import one_of, whole_number

Device = Literal["auto", "cpu", "cuda"]


def choose_device(name: Device) -> torch.device:
    one_of("device", name, ("auto", "cpu", "cuda"))
    if name == "cuda" and not torch.cuda.is_available():
        raise SevensError("device 'cuda' is not available to PyTorch here: use 'cpu' or 'auto'")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities = torch.cpu.get_capabilities()
        has_bfloat16 = any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if has_bfloat16 else torch.float32


def use_threads(threads: int | None) -> None:
    """More than four only slow a network this small."""
    count = min(torch.get_num_threads(), 4) if threads is None else threads
    torch.set_num_threads(whole_number("threads", count, 1, 1024))
