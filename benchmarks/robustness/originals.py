"""The sound files that are then spoilt: small, so that a thousand analyses take minutes."""

import shutil
from pathlib import Path

import av

from gaitviewer import editing
from gaitviewer.corrections.entries import MarkedWalk, ScaleLine
from gaitviewer.pipeline.stages import analyze
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.storage.corrections_file import save_corrections
from gaitviewer.synthetic.motion import Walker
from gaitviewer.synthetic.people import FIGURES
from gaitviewer.synthetic.scene import RenderedClip, Scene

RECODED = {
    "walk.avi": ("mjpeg", "yuvj420p"),
    "walk.mkv": ("libx264", "yuv420p"),
    "walk.ts": ("mpeg2video", "yuv420p"),
    "walk.webm": ("libvpx-vp9", "yuv420p"),
}
_MANIFEST = """path,person,role,condition,first_frame,last_frame,shoes
b.mp4,B,gallery,,,,flat
walk.mp4,A,gallery,,0,54,flat
probe.mp4,A,probe,again,2,52,boots
"""


def footage(figure: str = "A", seed: int = 0) -> RenderedClip:
    return RenderedClip(Scene(Walker(FIGURES[figure], seed=seed), seconds=2.2, fps=25, size=(256, 144)))


def make(folder: Path) -> None:
    walk = footage().write(folder / "walk.mp4")
    footage().write_silhouettes(folder / "masks")
    footage(seed=1).write(folder / "probe.mp4")
    footage("B").write(folder / "b.mp4")
    for name, (codec, pixels) in RECODED.items():
        _recode(walk, folder / name, codec, pixels)
    (folder / "manifest.csv").write_text(_MANIFEST)
    gallery = Gallery(folder / "lab.gallery", create=True)
    gallery.enroll("A", analyze(walk))
    gallery.enroll("B", analyze(folder / "b.mp4"))
    _correct(Path(shutil.copy(folder / "probe.mp4", folder / "corrected.mp4")))


def _recode(source: Path, target: Path, codec: str, pixels: str) -> None:
    with av.open(str(source)) as reading, av.open(str(target), "w", options={"fflags": "+bitexact"}) as writing:
        stream = writing.add_stream(codec, 25, {"g": "12", "b": "500k"})
        stream.width, stream.height, stream.pix_fmt = *footage().scene.size, pixels
        for frame in (*reading.decode(video=0), None):
            writing.mux(stream.encode(frame))


def _correct(clip: Path) -> None:
    """One correction of every kind."""
    with clip.open("ab") as file:
        file.write(b"\0\0\0\x08free")  # or the clip that it was copied from would share them
    analysis = analyze(clip)
    (walk,) = analysis.walks
    made = editing.set_stance(analysis.corrections, walk, walk.fit.stance_frame, walk.fit.figure(walk.fit.stance_frame))
    made = editing.pin(made, walk, 20, walk.fit.figure(20))
    made = editing.swap_legs(made, walk, 30)
    made = editing.exclude(made, walk, 40, 42)
    made = editing.trim_start(made, walk, walk.walk.first_frame + 2)
    made = editing.add_event(made, walk, "left", "toe_off", 25.5)
    marked = MarkedWalk(frame=25, at=walk.walk.middle(25), height_px=80, direction="right", last_frame=54)
    line = ScaleLine(start=(10, 120), end=(57, 120), length_m=1)
    made = made.changed(marked_walks=(marked,), scale_line=line, height_m=1.75, fps=25)
    save_corrections(clip, analysis.fingerprint, made)
