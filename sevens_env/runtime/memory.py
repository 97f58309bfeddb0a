"""Refusing work that cannot fit in memory, before any of it is allocated."""

import psutil

from sevens_env.errors import SevensError


def require_memory(num_bytes: int, request: str) -> None:
    available = psutil.virtual_memory().available
    if num_bytes > available:
        raise SevensError(
            f"{request} would need {num_bytes / 1e9:,.1f} GB of memory, "
            f"and {available / 1e9:,.1f} GB is available"
        )
