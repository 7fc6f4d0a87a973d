"""The largest footage that is accepted. Each limit is well above what a phone or a laboratory camera gives."""

from pathlib import Path

from gaitviewer.errors import GaitviewerError
from gaitviewer.settings import FRAME_RATES
from gaitviewer.video.clip import Size

MAX_SIDE_PX = 8192  # 8K video and a 50-megapixel photograph fit
MIN_SIDE_PX = 16
MAX_FRAMES = 500_000  # over four hours at 30 frames/s, or half an hour at 240
MAX_DURATION_S = 24 * 3600
MIN_FPS, MAX_FPS = FRAME_RATES


def check_size(path: Path, size: Size, least_px: int = MIN_SIDE_PX) -> None:
    if not least_px <= min(size) <= max(size) <= MAX_SIDE_PX:
        raise GaitviewerError(
            f"{path}: The picture is {size[0]}×{size[1]} pixels; each side must be {MIN_SIDE_PX} to {MAX_SIDE_PX}."
        )


def check_length(path: Path, frames: int, duration_s: float = 0) -> None:
    if frames > MAX_FRAMES or duration_s > MAX_DURATION_S:
        raise GaitviewerError(
            f"{path}: The clip is longer than {MAX_FRAMES:,} frames or {MAX_DURATION_S // 3600} hours. "
            "Cut it into shorter ones."
        )
