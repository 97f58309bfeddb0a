"""Where and how compiled kernels are kept between runs."""

import contextlib
import functools
import os
import pickle
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

import filelock
import numba
import platformdirs
from numba.core import caching, compiler, serialize, sigutils
from numba.core.compiler_lock import global_compiler_lock

from sevens_env.compiled.fingerprints import fingerprint

_PATIENCE_SECONDS = 120


def cache_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sevens"))


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """A file for each signature, named by its fingerprint, so that processes share no index.

    A damaged file or a full disk costs only time.
    """

    def __init__(self, dispatcher: Any) -> None:
        self._function, self._compile = dispatcher.py_func, dispatcher.compile
        self._codegen = dispatcher.targetctx.codegen()
        dispatcher._cache, dispatcher.compile = self, self._compile_once

    def _compile_once(self, signature: Any) -> Any:
        """Wait for another process that is compiling this kernel, and then load its work."""
        with global_compiler_lock, contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError, NotImplementedError):  # A timeout is one too.
                if not (path := self._path(signature)).exists():
                    path.parent.mkdir(parents=True, exist_ok=True)
                    lock = filelock.FileLock(path.with_suffix(".lock"), _PATIENCE_SECONDS)
                    stack.enter_context(lock)
            return self._compile(signature)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            stored = zlib.decompress(self._path(signature).read_bytes())
            return compiler.CompileResult._rebuild(context, *pickle.loads(stored))
        except (OSError, zlib.error):  # Damaged machine code would crash, hence zlib's checksum.
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        assert not compiled.library.has_dynamic_globals, "a kernel may not hold an address"
        path = self._path(signature)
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

    def _path(self, signature: Any) -> Path:
        machine = sys.version_info[:2], numba.__version__, self._codegen.magic_tuple()
        arguments, _ = sigutils.normalize_signature(signature)
        key = fingerprint(self._function, arguments, machine, numba.config.BOUNDSCHECK)
        return cache_folder() / f"{self._function.__name__}-{key}.kernel"


@functools.cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)
