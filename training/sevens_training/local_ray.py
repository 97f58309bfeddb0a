"""Starting Ray on this machine alone."""

import functools
import os
import site
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import platformdirs

from sevens_env.errors import SevensError, whole_number
from sevens_env.files import REAL_HOME, user_path

_HOMES = ("HOME", "USERPROFILE")


@contextmanager
def local_ray(num_cpus: int, **init_options: Any) -> Iterator[None]:
    """Run a private Ray instance on the loopback address, with no dashboard or usage reports.

    Even with both turned off, Ray probes the cloud providers' metadata addresses unless the home
    folder holds a `ray_bootstrap_config.yaml`. So Ray's processes get a temporary `HOME` with that
    file. This process has its own `HOME` back before the block starts.

    Args:
        num_cpus: How many tasks Ray may run at once.
        **init_options: Passed to `ray.init`.
    """
    num_cpus = whole_number("num_cpus", num_cpus, 1)
    try:
        import ray
        from ray._private import ray_constants
    except ModuleNotFoundError as error:
        raise SevensError("this needs Ray: install sevens with its `ray` extra") from error
    if ray.is_initialized():
        raise SevensError("Ray is already running in this process: call ray.shutdown() first")

    home = _temporary_home().name
    with (
        mock.patch.dict(os.environ, _environment()),
        # Ray read this variable on import. If true, it swaps loopback for an outward address.
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Under `uv run`, Ray would have uv install everything again for each worker.
        mock.patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False, create=True),
    ):
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n", encoding="utf-8")
        try:
            # Ray's daemons inherit this, and hand it to every worker that they ever start.
            with mock.patch.dict(os.environ, dict.fromkeys(_HOMES, home)):
                ray.init(
                    address="local",
                    num_cpus=num_cpus,
                    include_dashboard=False,
                    _node_ip_address="127.0.0.1",
                    **init_options,
                )
                after = {name: text for name, text in os.environ.items() if name not in _HOMES}
            os.environ.update(after)  # Ray sets variables too, such as its authentication mode.
            if (token := Path(home, ".ray", "auth_token")).exists():
                os.environ["RAY_AUTH_TOKEN_PATH"] = str(token)  # For programs that this one starts.
            yield
        finally:
            ray.shutdown()


@functools.cache
def _temporary_home() -> tempfile.TemporaryDirectory[str]:
    """A home folder that lasts until exit, since Ray writes its authentication token only once."""
    return tempfile.TemporaryDirectory(prefix="sevens-ray-")


def _environment() -> dict[str, str]:
    numba_cache = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sevens")
    return {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        # What workers would otherwise look for in the real home folder.
        REAL_HOME: str(user_path("~")),
        "NUMBA_CACHE_DIR": numba_cache,
        "PYTHONUSERBASE": site.getuserbase(),
    }
