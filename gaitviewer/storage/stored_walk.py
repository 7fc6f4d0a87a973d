"""A walk as a gallery keeps it. The arrays are listed here, so that no change to `Walk` alters the format unseen."""

import io
from typing import get_args

import cv2
import numpy as np
from PIL.JpegImagePlugin import JpegImageFile

from gaitviewer.common.arrays import Array
from gaitviewer.silhouette.walk import Obstruction, StepSignal, Walk
from gaitviewer.storage.array_archive import read_arrays

MAX_FRAMES = 40_000  # over ten minutes at 60 frames/s
_MAX_BYTES = MAX_FRAMES * 24_000  # a frame's mask and picture
_CROP = (120, 112)
_FRAMES = -1

# Version 1 of the format: each array's kind of number and its shape.
_REQUIRED: dict[str, tuple[str, tuple[int, ...]]] = {
    "first_frame": ("i", ()),
    "direction": ("U", ()),
    "source": ("U", ()),
    "picture_size": ("i", (2,)),
    "focal_px": ("f", ()),
    "view_deg": ("f", ()),
    "times_s": ("f", (_FRAMES,)),
    "masks": ("u", (_FRAMES, *_CROP)),
    "origins": ("f", (_FRAMES, 2)),
    "scales": ("f", (_FRAMES,)),
    "camera_shifts": ("f", (_FRAMES, 2)),
    "step_phase": ("f", (_FRAMES,)),
    "seen": ("b", (_FRAMES,)),
}
_OPTIONAL = {
    "landmarks": ("f", (_FRAMES, 12, 3)),
    "picture_ends": ("i", (_FRAMES,)),
    "headings_deg": ("f", (_FRAMES,)),
    "step_signal": ("U", ()),
    "in_sight": ("f", (_FRAMES, 2)),
    "obstruction": ("U", ()),
    "zooms": ("f", (_FRAMES,)),
    "interpolated": ("b", (_FRAMES,)),
    "is_measurable": ("b", ()),
}
_MAY_BE_UNKNOWN = ("camera_shifts", "landmarks")
# Far beyond any footage, and well short of where arithmetic overflows.
_RANGES = {
    "first_frame": (0, 1e8),
    "picture_size": (1, 1e5),
    "focal_px": (1, 1e6),
    "view_deg": (-180, 180),
    "headings_deg": (-1e6, 1e6),
    "times_s": (-1e6, 1e6),
    "origins": (-1e5, 1e5),
    "scales": (1e-2, 1e3),
    "camera_shifts": (-1e8, 1e8),
    "step_phase": (-1e6, 1e6),
    "landmarks": (-1e5, 1e5),
    "in_sight": (-1e3, 1e3),
    "zooms": (1e-3, 1e3),
}
_SHORTEST_FRAME_S = 1e-7


def encode_walk(walk: Walk) -> bytes:
    """Return the walk as a compressed `.npz`, or raise ValueError if `decode_walk` would refuse it."""
    arrays = walk.to_arrays() | {"focal_px": np.array(walk.focal_px, float), "view_deg": np.array(walk.view_deg)}
    _check(arrays)
    stored = io.BytesIO()
    kept = {name: arrays[name] for name in (*_REQUIRED, *_OPTIONAL, "pictures") if name in arrays}
    np.savez_compressed(stored, allow_pickle=False, **kept)
    return stored.getvalue()


def decode_walk(stored: bytes) -> Walk:
    """Return the walk in these bytes, or raise ValueError with the cause if it is not whole."""
    arrays = read_arrays(stored, (*_REQUIRED, *_OPTIONAL, "pictures"), _MAX_BYTES)
    _check(arrays)
    arrays.setdefault("headings_deg", np.full(len(arrays["times_s"]), arrays.pop("view_deg")))
    walk = Walk.from_arrays(arrays)
    if walk.pictures and not all(map(_is_a_crop, walk.pictures.compressed)):
        raise ValueError("its pictures cannot be read")
    return walk


def _check(arrays: dict[str, Array]) -> None:
    if missing := _REQUIRED.keys() - arrays.keys():
        raise ValueError(f"it lacks {', '.join(sorted(missing))}")
    frames = arrays["times_s"].size
    if not 2 <= frames <= MAX_FRAMES:
        raise ValueError(f"it has {frames} frames, not 2 to {MAX_FRAMES}")
    for name, (kind, shape) in (_REQUIRED | _OPTIONAL).items():
        if (array := arrays.get(name)) is None:
            continue
        if array.dtype.kind != kind or array.shape != tuple(frames if size == _FRAMES else size for size in shape):
            raise ValueError(f"its {name} has the wrong type or shape")
        if kind == "f" and name not in _MAY_BE_UNKNOWN and not np.isfinite(array).all():
            raise ValueError(f"its {name} is not finite")
    for name, (low, high) in _RANGES.items():
        if name in arrays and ((arrays[name] < low) | (arrays[name] > high)).any():
            raise ValueError(f"its {name} is not between {low:g} and {high:g}")
    sound = (
        arrays["direction"].item() in ("left", "right")
        and str(arrays.get("step_signal", "spread")) in get_args(StepSignal)
        and str(arrays.get("obstruction", "")) in get_args(Obstruction)
        and arrays["masks"].dtype == np.uint8
        and arrays["masks"].max() > 127
        and arrays["seen"].any()
        and 0 < arrays["step_phase"][-1] - arrays["step_phase"][0] <= np.ptp(arrays["step_phase"]) < frames
        and (np.diff(arrays["times_s"]) >= _SHORTEST_FRAME_S).all()
        and ("pictures" in arrays) == ("picture_ends" in arrays)
    )
    if not sound:
        raise ValueError("its values are not those of a walk")
    if "pictures" in arrays and (arrays["pictures"].dtype != np.uint8 or arrays["pictures"].ndim != 1):
        raise ValueError("its pictures have the wrong type or shape")


def _is_a_crop(picture: bytes) -> bool:
    """Return whether this is a JPEG of a crop's size. The header goes first, as it may claim a huge picture."""
    try:
        header = JpegImageFile(io.BytesIO(picture))
    except (OSError, SyntaxError, ValueError):
        return False
    return header.size == _CROP[::-1] and cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR) is not None
