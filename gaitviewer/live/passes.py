"""A pass in memory: its analysis by the pipeline, its name, and keeping it, which alone writes to the disk."""

from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from gaitviewer.common.progress import Progress, silent
from gaitviewer.corrections.entries import NO_CORRECTIONS
from gaitviewer.errors import GaitviewerError
from gaitviewer.live.watcher import Take
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.pipeline.stages import analyze
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.recognition.identification import Identification
from gaitviewer.settings import Settings
from gaitviewer.silhouette.walk import BODY_PX
from gaitviewer.storage.atomic import atomic_write
from gaitviewer.storage.corrections_file import save_corrections
from gaitviewer.video.memory_clip import MemoryFootage
from gaitviewer.video.opening import open_clip
from gaitviewer.video.writer import write_video

_SAME_WALKER = 0.5  # body heights between a blob and a walk
_TURNING_S = 8.0  # out of view, between the way there and the way back
_CRF, _PRESET = 18, "superfast"  # the camera goes on meanwhile


class Verdict(NamedTuple):
    analysis: ClipAnalysis
    walk: WalkAnalysis | None  # of the person who crossed; the footage may show others
    answer: Identification | None  # None with no walk, or nobody to compare it with
    problem: str = ""


class Pass:
    def __init__(self, number: int, take: Take) -> None:
        self.name, self.filmed = f"Pass {number}", datetime.now()
        self.footage = MemoryFootage(self.name, take.size, take.frames)
        self._times_s, self._x = take.times_s, take.x

    def returns_from(self, earlier: "Pass") -> bool:
        """Return whether this pass went the other way, so soon after that one that it may be the same person's."""
        is_opposite = (self._x[-1] - self._x[0]) * (earlier._x[-1] - earlier._x[0]) < 0
        return bool(is_opposite and (self.filmed - earlier.filmed).total_seconds() < self._times_s[-1] + _TURNING_S)

    def analyse(self, settings: Settings, progress: Progress = silent) -> ClipAnalysis:
        """Return the pipeline's analysis of the footage, which it never caches."""
        try:
            return analyze(self.footage.path, settings, NO_CORRECTIONS, progress)
        finally:
            self.footage.compact()

    def judge(self, analysis: ClipAnalysis, gallery: Gallery | None, method: str) -> Verdict:
        """Return the walker's walk in an analysis of this pass, and who the gallery takes them for."""
        walk = self.find_walk(analysis)
        if walk is None:
            return Verdict(analysis, None, None, " ".join(analysis.notes) or "No steps were found where it moved.")
        try:
            answer = gallery.identify(analysis, [walk], method) if gallery and gallery.sources() else None
        except GaitviewerError as error:
            return Verdict(analysis, walk, None, str(error).removeprefix(f"{analysis.path}: "))
        return Verdict(analysis, walk, answer)

    def find_walk(self, analysis: ClipAnalysis) -> WalkAnalysis | None:
        def count_meetings(analysed: WalkAnalysis) -> int:
            walk = analysed.walk
            x = np.interp(self._times_s, walk.times_s, walk.origins[:, 0], np.inf, np.inf)
            return int(np.sum(np.abs(x - self._x) < _SAME_WALKER * BODY_PX * walk.scales.mean()))

        return max(filter(count_meetings, analysis.walks), key=count_meetings, default=None)

    def keep(self, analysis: ClipAnalysis, folder: Path) -> ClipAnalysis:
        """Write the footage and any corrections into a folder, and return the same analysis as that file's."""
        # Named by time alone: a name in a file's name would outlive its removal from the gallery.
        names = (f"{self.filmed:%Y-%m-%d %H.%M.%S}{f' ({n})' if n > 1 else ''}.mp4" for n in count(1))
        path = next(folder / name for name in names if not (folder / name).exists())
        pictures = (frame.render(self.footage.size) for frame in self.footage.frames)
        with atomic_write(path, private=True) as draft:
            try:
                write_video(draft, pictures, self.footage.times_s, _CRF, _PRESET)
            except av.FFmpegError as error:
                raise OSError(error.errno, error.strerror) from error
        with open_clip(path) as clip:
            if analysis.corrections != NO_CORRECTIONS:
                save_corrections(path, clip.fingerprint, analysis.corrections)
            return replace(analysis, path=path, fingerprint=clip.fingerprint)
