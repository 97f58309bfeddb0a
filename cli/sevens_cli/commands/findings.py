"""`sevens findings`."""

import os
from pathlib import Path
from typing import Annotated

import tyro

from sevens_cli import options
from sevens_cli.output import notice, progress_bar
from sevens_cli.terminal.flags import DEALING, DealFlags
from sevens_env import SevensError
from sevens_env.files import write_atomically
from sevens_training.findings import QUESTIONS, Study, page_files, question_text
from sevens_training.findings.pages import IMAGES, PAGES
from sevens_training.findings.study import CHAMPION, DEFAULT_DEALS


def run(
    policy: str = CHAMPION,
    question: Annotated[str | None, tyro.conf.arg(metavar="{" + ",".join(QUESTIONS) + "}")] = None,
    out: Annotated[options.UserPath, tyro.conf.arg(metavar="FOLDER")] = Path("docs"),
    variant: options.Variant = options.NO_VARIANT,
    deals: int = DEFAULT_DEALS,
    dealing: tyro.conf.OmitArgPrefixes[DealFlags] = DEALING,
    overwrite: options.Overwrite = False,
) -> None:
    """Simulate 7s, 8s, and 9s, and write the findings and the strategy page with their pictures.

    Args:
        policy: A built-in name, a policy or style file, a run folder or module:attribute.
        question: Print the answer to this question alone, and write no file.
        out: Gets findings.md, strategy.md and images/findings-*.png.
        deals: Deals at the policy's own table. The other tables, and the time, scale with it.
    """
    if not question:
        _check_folder(out, overwrite)
    study = Study(
        policy,
        game=variant.parsed(policy),
        deals=deals,
        seed=dealing.seed,
        duplicate=dealing.replays,
    )
    if question is not None:
        print(question_text(study, question))
        return
    with progress_bar("Playing", log=True) as report:
        files = page_files(study, report)
    (out / IMAGES).mkdir(parents=True, exist_ok=True)
    for name, contents in files.items():
        write_atomically(out / name, contents)
    notice(f"Wrote {' and '.join(PAGES)} in {out}, and their pictures in {out / IMAGES}")


def _check_folder(folder: Path, overwrite: bool) -> None:
    """Refuse before the run what would otherwise fail after it."""
    for needed in (folder, folder / IMAGES):
        nearest = next(path for path in (needed, *needed.parents) if os.path.lexists(path))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise SevensError(f"--out needs {str(nearest)!r} to be a folder that can be written")
    for name in (*PAGES, *(f"{IMAGES}/findings-{question}.png" for question in QUESTIONS)):
        if os.path.lexists(path := folder / name):
            options.check_output("--out", path, (path.suffix,), overwrite)
