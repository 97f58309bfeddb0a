"""`sevens findings`."""

import os
from pathlib import Path
from typing import Annotated

import tyro

from sevens_agents.registry import CHAMPION
from sevens_cli.options import Duplicate, UserPath
from sevens_cli.output import notice, progress_bar
from sevens_env import SevensError
from sevens_env.files import write_atomically
from sevens_training.findings import page_files, run_study
from sevens_training.findings.page import GENERATED_NOTICE, IMAGES, PAGE
from sevens_training.findings.study import DEFAULT_DEALS


def run(
    policy: str = CHAMPION,
    out: Annotated[UserPath, tyro.conf.arg(metavar="FOLDER")] = Path("docs"),
    deals: int = DEFAULT_DEALS,
    seed: int = 0,
    duplicate: Duplicate = True,
) -> None:
    """Simulate 7s, 8s, and 9s at 6 and 7 seats, and write the findings page with its plots.

    Args:
        policy: A built-in name, a policy file, a run folder or module:attribute.
        out: Gets findings.md and images/findings-*.png, in place of those of an earlier run.
        deals: Deals at each of the policy's tables. The other tables, and the time, scale with it.
        seed: Chooses the deals.
    """
    folder = _checked_folder(out)
    with progress_bar("Playing", log=True) as report:
        results = run_study(policy, deals=deals, seed=seed, duplicate=duplicate, on_progress=report)
    files = page_files(results)
    (folder / IMAGES).mkdir(parents=True, exist_ok=True)
    for name, contents in files.items():
        write_atomically(folder / name, contents)
    notice(f"Wrote {folder / PAGE} and {len(files) - 1} plots in {folder / IMAGES}")


def _checked_folder(folder: Path) -> Path:
    """Refuse before the run what would otherwise fail after it."""
    for needed in (folder, folder / IMAGES):
        nearest = next(path for path in (needed, *needed.parents) if os.path.lexists(path))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise SevensError(f"--out needs {str(nearest)!r} to be a folder that can be written")
    page = folder / PAGE
    if page.exists() and not (page.is_file() and GENERATED_NOTICE.encode() in page.read_bytes()):
        raise SevensError(
            f"{str(page)!r} was not written by this command: move it, or choose another --out"
        )
    return folder
