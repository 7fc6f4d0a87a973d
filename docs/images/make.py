"""Makes the pictures in this folder from the sample, in the real window: `python docs/images/make.py`."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QWidget

from gaitviewer.gui import app, demo, theme
from gaitviewer.gui.live.window import LiveWindow
from gaitviewer.live.feed import LivePicture
from gaitviewer.live.provisional import Provisional
from gaitviewer.live.watcher import Take, Watcher
from gaitviewer.synthetic import sample
from gaitviewer.video.camera import Camera, CameraFrame
from gaitviewer.video.opening import open_clip

FOLDER = Path(__file__).parent
ANIMATION_WIDTH = 900
WALKERS = 2
EVERY, FRAME_MS = 2, 70  # frames of the clip for each of the animation, and how long that is shown
NAME_MS = 2200


class SteppedFeed:
    """Stands in for `Feed` with no clock, so that the animation is the same on a slow computer."""

    is_running, problem = True, ""

    def __init__(self, cameras: Sequence[Camera], on_take: Callable[[Take], object]) -> None:
        self.camera, self._on_take = cameras[0], on_take
        self.picture: LivePicture | None = None
        self.provisional: Provisional | None = None

    def play(self, path: Path) -> Iterator[int]:
        self.camera = Camera.of_file(path)
        with open_clip(path) as clip:
            watcher = Watcher(clip.size, self._on_take)
            for index, time_s in enumerate(clip.times_s):
                pixels = watcher.store(CameraFrame(time_s, clip.size, partial(clip.frame, index)))
                watcher.advance()
                self.picture, self.provisional = LivePicture(pixels, time_s, 0, self.camera), watcher.provisional
                yield index
        watcher.finish()
        self.provisional = None

    def close(self) -> None:
        pass


def picture(window: QWidget) -> Image.Image:
    demo.wait_until_quiet()
    image = window.grab().toImage()
    return Image.frombytes("RGB", image.size().toTuple(), bytes(image.constBits()), "raw", "BGRX")


def animate(live: LiveWindow) -> None:
    """Draw the sample's probes as they walk past and are named."""
    frames, durations_ms = [], []

    def add_frame(duration_ms: int) -> None:
        whole = picture(live)
        size = ANIMATION_WIDTH, round(whole.height * ANIMATION_WIDTH / whole.width)
        frames.append(whole.resize(size, Image.Resampling.LANCZOS))
        durations_ms.append(duration_ms)

    probes = sample.probe_clips()[:WALKERS]
    with mock.patch("gaitviewer.live.feed.Feed", SteppedFeed):
        live.begin(probes)
        demo.wait_until_quiet()
    for probe in probes:
        for index in live.feed.play(probe):
            if index % EVERY == 0:
                add_frame(FRAME_MS)
        add_frame(NAME_MS)
    live.close()
    # One palette and no dithering, so that only what moves is stored for each frame.
    sheet = Image.fromarray(np.vstack([*frames[:: len(frames) // 6], frames[-1]]))
    palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(FOLDER / "demo.gif", save_all=True, append_images=rest, duration=durations_ms, loop=0)


def main() -> None:
    window = app.start(unattended=True)
    theme.apply("dark")
    demo.demonstrate(window)
    window.status.say("")
    picture(window).save(FOLDER / "window.png", optimize=True)
    animate(window.live)

    theme.apply("light")
    window.side.setCurrentWidget(window.measures)
    window.samples.open_damaged()
    demo.wait_until_quiet()
    window.correcting.correct_fit()
    while window.stance.run is None:  # the sampler starts once the video is at rest
        demo.wait_until_quiet()
    picture(window).save(FOLDER / "correcting.png", optimize=True)
    window.close()
    app.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(GAITVIEWER_HOME=home, QT_QPA_PLATFORM="offscreen")
        main()
