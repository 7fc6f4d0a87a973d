"""The fitted body, the silhouette and annotations, painted into a picture without a window."""

import io
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image

from gaitviewer.charts.palette import DARK
from gaitviewer.charts.sketch import Label, Placing, Stroke, sketch_annotations
from gaitviewer.common.arrays import Floats, Ints, Pixels
from gaitviewer.corrections.entries import Annotation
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
_THINNEST_PX = 2  # a thinner line is lost in its dark edge
_SILHOUETTE_GREY = 0.8  # of white, so that the body's light parts show on it
_WHITE, _HALO = (255, 255, 255), (24, 26, 30)
_COLOURS = {"left": colours.LEFT, "right": colours.RIGHT, None: colours.TRUNK}
_UNION_PX = 800  # the size of the mask in which parts are joined
_USUAL_HEIGHT_PX = 440  # of a picture in which annotations have these sizes
_ANNOTATION_LINE, _TEXT_PX, _TEXT_MARGIN_PX = 1.7, 14, 4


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
    thickness = max(round(_LINE_HEIGHTS * zoom * walk.fit.stature_px[index]), _THINNEST_PX)
    groups = {side: [(part - corner) * zoom for part in parts] for side, parts in figure.group_outlines().items()}
    legs = [*groups["left"], *groups["right"]]
    shapes = [(_unite(parts, [] if side else legs), _rgb(_COLOURS[side])) for side, parts in groups.items()]
    corners = np.concatenate([*groups[None], *legs]).astype(int)
    (left, top), (right, bottom) = corners.min(axis=0).clip(0), (corners.max(axis=0) + 2).clip(0)
    around = picture[top:bottom, left:right]
    if around.size:
        filled = around.copy()
        for outlines, colour in shapes:
            inside = [_to_fixed(outline - (left, top)) for outline in outlines]
            cv2.fillPoly(filled, inside, colour, cv2.LINE_AA, _SUBPIXEL_BITS)
        around[:] = cv2.addWeighted(filled, _FILL, around, 1 - _FILL, 0)
    for outlines, colour in shapes:
        _draw_lines(picture, [(outline, colour) for outline in outlines], thickness, closed=True)
    dot = _rgb(colours.DOUBT) if walk.fit.doubtful[index] else _WHITE
    for x, y in _to_fixed((np.array([figure.point(handle) for handle in HANDLES]) - corner) * zoom).tolist():
        for colour, width in ((_HALO, 2 * thickness + 2), (dot, 2 * thickness)):
            cv2.circle(picture, (x, y), (width << _SUBPIXEL_BITS) // 2, colour, -1, cv2.LINE_AA, _SUBPIXEL_BITS)


def draw_annotations(
    picture: Pixels,
    analysis: ClipAnalysis,
    annotations: Sequence[Annotation],
    zoom: float = 1,
    corner: Sequence[int] = (0, 0),
) -> None:
    """Paint on a picture that is placed as in `draw_body`."""
    unit, area = max(len(picture) / _USUAL_HEIGHT_PX, 1), complex(*picture.shape[1::-1])
    placing = Placing(zoom, -zoom * complex(*corner), unit)
    sketch = sketch_annotations(annotations, analysis.corrections, analysis.walks, placing)
    strokes = [item for item in sketch if isinstance(item, Stroke)]
    lines = [(np.array([(at.real, at.imag) for at in item.points]), _rgb(item.colour)) for item in strokes]
    _draw_lines(picture, lines, round(_ANNOTATION_LINE * unit))
    for label in (item for item in sketch if isinstance(item, Label) and item.text):
        box = _render_text(label.text, label.colour, unit)
        at = label.find_corner(complex(*box.shape[1::-1]), area, unit)
        x, y = round(at.real), round(at.imag)
        under = picture[max(y, 0) : max(y + box.shape[0], 0), max(x, 0) : max(x + box.shape[1], 0)]
        under[:] = box[max(-y, 0) :, max(-x, 0) :][: under.shape[0], : under.shape[1]]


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


def _unite(parts: Sequence[Floats], without: Sequence[Floats]) -> list[Floats]:
    """Return the outlines of the parts' union, less other parts."""
    corners = np.concatenate(parts)
    scale = _UNION_PX / max(float(np.ptp(corners, axis=0).max()), 1)
    origin = corners.min(axis=0)
    mask = np.zeros(np.ceil(np.ptp(corners, axis=0) * scale).astype(int)[::-1] + 1, np.uint8)
    for value, outlines in ((1, parts), (0, without)):
        for outline in outlines:
            cv2.fillConvexPoly(mask, np.round((outline - origin) * scale).astype(np.int32), (value,))
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [cv2.approxPolyDP(contour, 1, True)[:, 0] / scale + origin for contour in contours]


def _draw_lines(
    picture: Pixels, lines: Sequence[tuple[Floats, tuple[int, ...]]], thickness: int, closed: bool = False
) -> None:
    """Draw lines with a dark edge, which keeps them visible on a white wall."""
    for is_halo in (True, False):
        for points, colour in lines:
            pen = (_HALO, thickness + 2) if is_halo else (colour, thickness)
            cv2.polylines(picture, [_to_fixed(points)], closed, *pen, cv2.LINE_AA, _SUBPIXEL_BITS)


@lru_cache(maxsize=64)
def _render_text(text: str, colour: str, unit: float) -> Pixels:
    """Return plain text on a dark ground. OpenCV's own fonts have few letters."""
    from matplotlib.figure import Figure

    from gaitviewer.charts.figures import escape_unprintable, use_style

    with use_style():
        figure, png = Figure(facecolor=DARK.stage), io.BytesIO()
        lines = "\n".join(map(escape_unprintable, text.splitlines()))
        figure.text(0, 0, lines, color=colour, size=_TEXT_PX, multialignment="center")
        figure.savefig(png, format="png", dpi=72 * unit, bbox_inches="tight", pad_inches=_TEXT_MARGIN_PX / 72)
    return np.asarray(Image.open(png).convert("RGB"))


def _to_fixed(points: Floats) -> Ints:
    """Return points as OpenCV takes them: in fixed point, and counted from pixel centres."""
    return np.round((points - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)


def _rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))
