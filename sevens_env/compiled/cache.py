"""Where and how compiled kernels are kept between runs."""

import functools
import os
import pickle
import sys
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, compiler, serialize, sigutils

from sevens_env.compiled.fingerprints import fingerprint


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """A file for each signature, named by its fingerprint, so that processes share no index.

    A damaged file or a full disk costs only time.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            stored = zlib.decompress(self._path(signature, context.codegen()).read_bytes())
            return compiler.CompileResult._rebuild(context, *pickle.loads(stored))
        except (OSError, zlib.error):  # Damaged machine code would crash, hence zlib's checksum.
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        assert not compiled.library.has_dynamic_globals, "a kernel may not hold an address"
        path = self._path(signature, compiled.codegen)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                partial = Path(folder, path.name)
                partial.write_bytes(zlib.compress(serialize.dumps(compiled._reduce()), level=0))
                partial.replace(path)
        except OSError as error:
            _say_once(
                f"Sevens cannot keep compiled code in {path.parent} ({error.strerror}), so the "
                "next start will compile again. Free some space, or set NUMBA_CACHE_DIR to "
                "another folder."
            )

    def _path(self, signature: Any, codegen: Any) -> Path:
        folder = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sevens")
        machine = sys.version_info[:2], numba.__version__, codegen.magic_tuple()
        arguments, _ = sigutils.normalize_signature(signature)
        key = fingerprint(self._function, arguments, machine, numba.config.BOUNDSCHECK)
        return Path(folder, f"{self._function.__name__}-{key}.kernel")


@functools.cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)
