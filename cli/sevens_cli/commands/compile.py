"""`sevens compile`."""

import tempfile

import joblib

from sevens_agents.compiling import PARTS
from sevens_cli.output import progress_bar
from sevens_env import SevensError
from sevens_env.compiled.cache import cache_folder
from sevens_env.errors import whole_number
from sevens_env.runtime.memory import usable_cores


def run(processes: int | None = None) -> None:
    """Compile Sevens for this kind of processor, into NUMBA_CACHE_DIR or your cache folder.

    Args:
        processes: How many share the work; by default one for each core.
    """
    count = usable_cores() if processes is None else whole_number("--processes", processes, 1)
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SevensError(
            f"cannot write in {folder} ({error.strerror}): set NUMBA_CACHE_DIR to another folder"
        ) from None
    parallel = joblib.Parallel(min(count, len(PARTS)), return_as="generator", batch_size=1)
    with progress_bar("Compiling", log=True) as report:
        for done, _ in enumerate(parallel(joblib.delayed(part)() for part in PARTS), start=1):
            report(done / len(PARTS))
    print(f"The compiled code is in {folder}")
