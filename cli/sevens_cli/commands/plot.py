"""`sevens plot`."""

import io
from pathlib import Path

import tyro

from sevens_cli import options
from sevens_env.files import write_atomically
from sevens_training.training.curves import draw_curves


def run(
    runs: tyro.conf.Positional[tuple[str, ...]],
    out: options.UserPath = Path("curves.png"),
    overwrite: options.Overwrite = False,
) -> None:
    """Draw winnings against decisions and against time. Runs that differ by seed share a band.

    Args:
        runs: Run folders. They may still be training.
        out: The picture to write: .png, .svg or .pdf.
    """
    options.check_output("--out", out, (".png", ".svg", ".pdf"), overwrite)
    picture = io.BytesIO()
    draw_curves(runs).savefig(picture, format=out.suffix.lower()[1:], dpi=110)
    write_atomically(out, picture.getvalue())
    print(f"Wrote {out}")
