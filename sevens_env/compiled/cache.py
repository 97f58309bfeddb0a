"""Where and how compiled kernels are kept between runs."""

import contextlib
import functools
import hashlib
import inspect
import os
import pickle
import re
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, serialize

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


class _Checksummed(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Damaged machine code would crash the process, so it is stored under zlib's checksum."""

    def reduce(self, compiled: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(compiled)), level=0)

    def rebuild(self, context: Any, stored: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(stored)))


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's cache for one kernel, except that a damaged file or a full disk costs only time."""

    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            self._delete_files()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception as error:
            self._delete_files()  # The index may now name code that was never written.
            _say_once(
                f"Sevens cannot keep compiled code in {Path(self.cache_path).parent} "
                f"({getattr(error, 'strerror', error)}), so the next start will compile again. "
                "Free some space or delete that folder, or set NUMBA_CACHE_DIR to another."
            )

    def _delete_files(self) -> None:
        with contextlib.suppress(OSError):
            for path in Path(self.cache_path).glob(f"{self._impl.filename_base}.*"):
                path.unlink(missing_ok=True)


@functools.cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)
