"""A frame's colours as a player shows them on an ordinary screen."""

from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from gaitviewer.common.arrays import Floats, Pixels

_UNSPECIFIED, _PQ, _HLG = 2, 16, 18  # FFmpeg's numbers, which are those of ITU-T H.273
# The shares of red and of blue in luma, by the same numbers. Any other matrix is taken for that of BT.601.
_LUMA_SHARES = {1: (0.2126, 0.0722), 4: (0.30, 0.11), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_BT601_SHARES = (0.299, 0.114)
_HD_WIDTH_PX, _SD_HEIGHT_PX = 1280, 576
_WHITE_NITS = 203  # diffuse white in HDR, after ITU-R BT.2408
_HEADROOM = 8  # the brightest light that is told apart, in whites
_KNEE = 0.5  # of white; brighter light is compressed
_SCREEN_GAMMA = 2.4
_DEEPEST = np.iinfo(np.uint16).max
_BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
# The constants of ITU-R BT.2100.
_HLG_A, _HLG_B, _HLG_C, _HLG_GAMMA, _HLG_PEAK_NITS = 0.17883277, 0.28466892, 0.55991073, 1.2, 1000
_PQ_M1, _PQ_M2, _PQ_C1, _PQ_C2, _PQ_C3 = 0.1593017578125, 78.84375, 0.8359375, 18.8515625, 18.6875
_PQ_PEAK_NITS = 10_000


def assume_colorspace(frame: av.VideoFrame) -> Colorspace | None:
    """Return BT.709 for HD video that names no matrix, as players do. None leaves the choice to the frame."""
    is_hd = max(frame.width, frame.height) >= _HD_WIDTH_PX or min(frame.width, frame.height) > _SD_HEIGHT_PX
    return Colorspace.ITU709 if is_hd and frame.colorspace == _UNSPECIFIED else None


def build_rgb_matrix(frame: av.VideoFrame) -> Floats:
    """Return the 3×4 transform from a frame's 8-bit luma and chroma to RGB."""
    is_full_range = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
    return _build_rgb_matrix(int(assume_colorspace(frame) or frame.colorspace), is_full_range)


@cache
def _build_rgb_matrix(colorspace: int, is_full_range: bool) -> Floats:
    red, blue = _LUMA_SHARES.get(colorspace, _BT601_SHARES)
    luma = np.array([red, 1 - red - blue, blue])
    from_rgb = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    zeros, spans = ((0, 128, 128), (255, 255, 255)) if is_full_range else ((16, 128, 128), (219, 224, 224))
    to_rgb = np.linalg.inv(from_rgb) * 255 / spans
    return np.column_stack([to_rgb, -to_rgb @ zeros])


def tone_map(picture: Pixels, transfer: int) -> Pixels:
    """Return an HDR picture in the range and the primaries of BT.709, and any other as it is."""
    if transfer not in (_PQ, _HLG):
        return picture
    light = cv2.transform(cv2.LUT(picture, _tabulate_light(transfer)), _BT2020_TO_BT709)
    return np.take(_tabulate_screen(), np.asarray(light, np.uint16))


@cache
def _tabulate_light(transfer: int) -> np.ndarray:
    """Return the linear light, in 16 bits, of each 8-bit signal."""
    nits = (_decode_pq if transfer == _PQ else _decode_hlg)(np.linspace(0, 1, 256))
    return np.round(np.minimum(nits / _WHITE_NITS / _HEADROOM, 1) * _DEEPEST).astype(np.uint16)


@cache
def _tabulate_screen() -> Pixels:
    """Return the 8-bit signal for each linear light."""
    light = np.linspace(0, _HEADROOM, _DEEPEST + 1)
    excess = np.maximum(light - _KNEE, 0)
    compressed = np.minimum(light, _KNEE) + excess / (1 + excess / (1 - _KNEE))
    return np.round(255 * compressed ** (1 / _SCREEN_GAMMA)).astype(np.uint8)


def _decode_hlg(signal: Floats) -> Floats:
    scene = np.where(signal <= 1 / 2, signal**2 / 3, (np.exp((signal - _HLG_C) / _HLG_A) + _HLG_B) / 12)
    return _HLG_PEAK_NITS * scene**_HLG_GAMMA


def _decode_pq(signal: Floats) -> Floats:
    root = signal ** (1 / _PQ_M2)
    return _PQ_PEAK_NITS * (np.maximum(root - _PQ_C1, 0) / (_PQ_C2 - _PQ_C3 * root)) ** (1 / _PQ_M1)
