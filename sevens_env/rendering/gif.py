"""Recorded hands as an animated GIF."""

import io
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from sevens_env.errors import SevensError
from sevens_env.files import write_atomically
from sevens_env.histories import Frame, HandRecord, replay
from sevens_env.rendering.picture import draw_table

MAX_FRAMES = 1_000
"""Pillow holds every frame until it has written the last, at 0.7 MB each."""
_ACTION_MS, _RESULT_MS = 900, 5_000


def write_gif(path: Path, hands: Iterable[HandRecord], seat: int | None = None) -> int:
    """Animate hands as `seat` saw them, or with all cards open. Returns the number of frames."""
    frames: list[Frame] = []
    for number, hand in enumerate(hands, 1):
        frames += replay(hand, seat)
        if len(frames) > MAX_FRAMES:
            raise SevensError(
                f"a GIF may have at most {MAX_FRAMES:,} frames, and the first {number:,} hands "
                f"have {len(frames):,}: choose one hand"
            )
    durations = [_RESULT_MS if frame.view.phase == "over" else _ACTION_MS for frame in frames]
    pictures, film = map(_picture, frames), io.BytesIO()
    first = next(pictures)
    first.save(film, "GIF", save_all=True, append_images=pictures, duration=durations, loop=0)
    write_atomically(path, film.getvalue())
    return len(frames)


def _picture(frame: Frame) -> Image.Image:
    """The table, captioned with the first thing that happened, or at the end the last payout."""
    caption = frame.sentences[-1 if frame.view.phase == "over" else 0]
    return draw_table(frame.view, caption).quantize(method=Image.Quantize.FASTOCTREE)
