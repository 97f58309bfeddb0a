"""Recorded hands as an animated GIF."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL import GifImagePlugin, Image, ImageChops

from sevens_env.errors import SevensError
from sevens_env.files import write_atomically
from sevens_env.histories import Frame, HandRecord, replay
from sevens_env.rendering.picture import draw_table

MAX_FRAMES = 1_000
_ACTION_MS, _RESULT_MS = 900, 5_000
_END_OF_FILE = b";"


def write_gif(
    path: Path, hands: Iterable[HandRecord], seat: int | None = None, *, overwrite: bool = False
) -> int:
    """Film hands as `seat` saw them, or with all cards open. Returns the number of frames."""
    if path.suffix.lower() != ".gif":
        raise SevensError(f"{path}: the name of a GIF must end in .gif")
    if not path.parent.is_dir():
        raise SevensError(f"{path}: there is no folder {path.parent}")
    if path.exists() and not overwrite:
        raise SevensError(f"{path}: it exists: choose another name, or use --overwrite")
    frames: list[Frame] = []
    for number, hand in enumerate(hands, 1):
        frames += replay(hand, seat)
        if len(frames) > MAX_FRAMES:
            raise SevensError(
                f"a GIF may have at most {MAX_FRAMES:,} frames, and the first {number:,} hands "
                f"have {len(frames):,}: choose one hand"
            )
    write_atomically(path, b"".join(_encoded(frames)))
    return len(frames)


def _encoded(frames: Iterable[Frame]) -> Iterator[bytes]:
    """A frame at a time, each only the part that changed: `Image.save` would hold them all."""
    previous = None
    for frame in frames:
        picture = draw_table(frame.view, _caption(frame))
        changed = ImageChops.difference(picture, previous).getbbox() if previous else None
        box = changed or (0, 0, *picture.size)
        patch = picture.crop(box).quantize(method=Image.Quantize.FASTOCTREE)
        if previous is None:
            yield from GifImagePlugin.getheader(patch.copy(), info={"loop": 0})[0]
        duration = _RESULT_MS if frame.view.phase == "over" else _ACTION_MS
        yield from GifImagePlugin.getdata(
            patch, box[:2], duration=duration, include_color_table=True
        )
        previous = picture
    yield _END_OF_FILE


def _caption(frame: Frame) -> str:
    """The first thing that happened, or at the end the last payout. The picture shows the rest."""
    return frame.sentences[-1 if frame.view.phase == "over" else 0]
