"""The fitted body and the silhouette, painted into a picture without a window."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitviewer.common.arrays import Floats, Ints, Pixels
from gaitviewer.errors import GaitviewerError
from gaitviewer.export import colours
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis
from gaitviewer.silhouette.walk import Walk
from gaitviewer.skeleton import HANDLES
from gaitviewer.video.clip import Clip
from gaitviewer.video.opening import open_clip

_SUBPIXEL_BITS = 4
_FILL = 0.3  # opacity that leaves the legs visible under the model
_LINE_HEIGHTS = 0.005
_SILHOUETTE_GREY = 0.8  # of white, so that the body's light parts show on it
_WHITE = (255, 255, 255)


def reopen(analysis: ClipAnalysis) -> Clip:
    """Open the analysed footage, and never another that has since taken its name."""
    clip = open_clip(analysis.path, analysis.settings.fps or analysis.corrections.fps)
    if clip.fingerprint != analysis.fingerprint:
        clip.close()
        raise GaitviewerError(f"{analysis.path} has changed since it was analysed. Open it again.")
    return clip


def draw_body(picture: Pixels, walk: WalkAnalysis, frame: int, zoom: float = 1, corner: Sequence[int] = (0, 0)) -> None:
    """Paint on a picture that shows the clip from `corner` on, enlarged by `zoom`."""
    index = frame - walk.walk.first_frame
    figure = walk.fit.figure(frame)
    thickness = max(round(_LINE_HEIGHTS * zoom * walk.fit.stature_px[index]), 1)

    def placed(points: Floats) -> Ints:
        return np.round(((points - corner) * zoom - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)

    parts = [(placed(part.outline), _rgb(part.side)) for part in figure.parts()]
    corners = np.concatenate([outline for outline, _ in parts]) >> _SUBPIXEL_BITS
    (left, top), (right, bottom) = corners.min(axis=0).clip(0), (corners.max(axis=0) + 2).clip(0)
    around = picture[top:bottom, left:right]
    if around.size:
        filled = around.copy()
        for outline, colour in parts:
            inside = outline - (np.array([left, top], np.int32) << _SUBPIXEL_BITS)
            cv2.fillPoly(filled, [inside], colour, cv2.LINE_AA, _SUBPIXEL_BITS)
        around[:] = cv2.addWeighted(filled, _FILL, around, 1 - _FILL, 0)
    for outline, colour in parts:
        cv2.polylines(picture, [outline], True, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
    dot = tuple(bytes.fromhex(colours.DOUBT[1:])) if walk.fit.doubtful[index] else _WHITE
    for x, y in placed(np.array([figure.point(handle) for handle in HANDLES])).tolist():
        cv2.circle(picture, (x, y), (3 * thickness << _SUBPIXEL_BITS) // 2, dot, -1, cv2.LINE_AA, _SUBPIXEL_BITS)


def draw_silhouette(picture: Pixels, walk: Walk, frame: int, zoom: float = 1) -> None:
    index = frame - walk.first_frame
    # OpenCV counts from pixel centres, where the app counts from corners.
    centres = np.array([[0, 0], [1, 0], [0, 1]], np.float32)
    there = walk.to_picture(centres + 0.5, index) * zoom - 0.5
    placement = cv2.getAffineTransform(centres, there.astype(np.float32))
    mask = cv2.warpAffine(
        cv2.convertScaleAbs(walk.masks[index], alpha=_SILHOUETTE_GREY), placement, picture.shape[1::-1]
    )
    cv2.max(picture, cv2.cvtColor(mask, cv2.COLOR_GRAY2RGB), dst=picture)


def _rgb(side: str | None) -> tuple[int, ...]:
    return tuple(bytes.fromhex({"left": colours.LEFT, "right": colours.RIGHT, None: colours.TRUNK}[side][1:]))
