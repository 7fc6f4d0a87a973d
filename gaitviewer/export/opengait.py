"""Silhouettes as OpenGait and CASIA B lay them out: subject, sequence, view, frames."""

from pathlib import Path

import cv2
import numpy as np

from gaitviewer.common.progress import Progress
from gaitviewer.pipeline.analysis import ClipAnalysis

_VIEW_STEP_DEG = 18  # CASIA B's cameras: 000 from the front, 090 from the side with the walker going left


def write(analysis: ClipAnalysis, path: Path, progress: Progress) -> None:
    """Write the subject's folder, without the frames that are hidden or excluded."""
    path.mkdir()
    for number, analysed in enumerate(analysis.walks):
        progress(number / len(analysis.walks), "Writing silhouettes")
        walk = analysed.cleaned
        view = _VIEW_STEP_DEG * round((90 - walk.view_deg) / _VIEW_STEP_DEG)
        folder = path / f"walk-{number + 1:02}" / f"{view:03}"
        folder.mkdir(parents=True)
        for index in np.flatnonzero(walk.seen & ~analysed.fit.excluded):
            mask = np.where(walk.masks[index, :, ::-1] > 127, 255, 0).astype(np.uint8)
            (folder / f"{walk.first_frame + index:06}.png").write_bytes(cv2.imencode(".png", mask)[1].tobytes())
