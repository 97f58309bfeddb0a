"""`sevens plot`."""

import io
from pathlib import Path

import tyro

from sevens_cli import options
from sevens_env import SevensError
from sevens_env.files import write_atomically
from sevens_training.training.curves import draw_curves

_FORMATS = ("png", "svg", "pdf")


def run(
    runs: tyro.conf.Positional[tuple[str, ...]], out: options.UserPath = Path("curves.png")
) -> None:
    """Draw winnings against decisions and against time. Runs that differ by seed share a band.

    Args:
        runs: Run folders. They may still be training.
        out: The picture to write, or to replace: .png, .svg or .pdf.
    """
    if (kind := out.suffix.lower().lstrip(".")) not in _FORMATS:
        raise SevensError(f"--out must end in .png, .svg or .pdf, not {out.name!r}")
    picture = io.BytesIO()
    draw_curves(runs).savefig(picture, format=kind, dpi=110)
    write_atomically(out, picture.getvalue())
    print(f"Wrote {out}")
