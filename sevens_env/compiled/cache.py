"""Where compiled kernels are kept between runs."""

import functools
import hashlib
import inspect
import os
import re
import sys
import tempfile
from pathlib import Path

import numba
import platformdirs

_IMPORT = re.compile(r"^(?:from|import) (sevens_[\w.]+)(?: import (\([^)]*|.*))?", re.MULTILINE)


@functools.cache
def cache_folder(module: str) -> str:
    """The folder for a module's compiled kernels, or "" where none can be written.

    Numba checks only the file that a kernel is in, and would serve stale code after a change to a
    function or a constant that it uses. So the folder is named after every source it can reach.
    """
    digest = hashlib.sha256(f"bounds checks: {numba.config.BOUNDSCHECK}".encode())
    for _, source in sorted(reachable_sources(module).items()):
        digest.update(source.encode())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sevens")
    folder = Path(root, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return ""
    return str(folder)


def reachable_sources(module: str) -> dict[str, str]:
    """The source of a module, and of each Sevens module that it imports, directly or not."""
    sources: dict[str, str] = {}
    pending = [module]
    while pending:
        if (name := pending.pop()) in sources or name not in sys.modules:
            continue
        sources[name] = Path(inspect.getfile(sys.modules[name])).read_text("utf-8")
        for origin, names in _IMPORT.findall(sources[name]):
            pending += [origin, *(f"{origin}.{each}" for each in re.findall(r"\w+", names))]
    return sources
