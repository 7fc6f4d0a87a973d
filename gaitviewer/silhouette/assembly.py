"""The assembly of a person's detections into a walk."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.common.progress import Progress
from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.passes import FEWEST_FRAMES, find_bend_deg
from gaitviewer.detection.thread_pool import map_in_threads
from gaitviewer.detection.top_view import TopView
from gaitviewer.detection.tracks import Track
from gaitviewer.detection.transforms import resample, transform_points
from gaitviewer.detection.view_angle import assume_focal_px, measure_displacement
from gaitviewer.silhouette.crop_path import CropPath
from gaitviewer.silhouette.heading import Path, smooth_headings_deg, straighten_headings_deg
from gaitviewer.silhouette.step_signals import LEG_ROWS, StepRhythm, find_rhythm
from gaitviewer.silhouette.walk import BODY_PX, CROP_HEIGHT, CROP_SIZE, CROP_WIDTH, LANDMARKS, Walk
from gaitviewer.video.pictures import Pictures, compress

_HIDDEN_BELOW = 0.6  # of the usual area
_SWOLLEN = 0.2  # a mask that is larger than usual by more than this has someone else in it
_LEGS_HIDDEN_BELOW = 0.3
_CUT_OFF_BELOW = 0.15  # the same at the picture's edge, where the fit knows what is missing
_USUAL_LEGS_QUANTILE = 0.7  # of the legs' area, which may be hidden for half the walk
_ABSENT_WEIGHT = 1e-6
_CUT_OFF_WEIGHT = 0.01  # in the rhythm; frames at the picture's edge decide only where there are no others


@dataclass(frozen=True, eq=False)
class WalkProposal:
    """What may be a walk, with the figures by which it is accepted or refused. It has no pictures yet."""

    walk: Walk
    crop_path: CropPath
    rhythm: StepRhythm
    travel: float | None  # body heights; None on the spot
    uncertainty: float

    def add_pictures(self, store: FrameStore, progress: Progress) -> Walk:
        """Return the walk with its colour crops."""
        if store.clip.is_silhouette:
            return self.walk

        def shots() -> Iterator[tuple[Pixels, Floats]]:
            for frame in self.crop_path.frames:
                progress(frame / len(store), "Cropping the walk")
                yield store[frame], store.from_picture @ self.crop_path.to_picture(frame)

        compressed = map_in_threads(lambda shot: compress(resample(shot[0], shot[1], CROP_SIZE)), shots())
        return replace(self.walk, pictures=Pictures(tuple(compressed)))


def assemble_walk(track: Track, crop_path: CropPath, on_the_spot: bool, source: str, store: FrameStore) -> WalkProposal:
    """Resample a track's masks and landmarks into crops, and estimate its step phase and headings."""
    frames = crop_path.frames
    masks = np.zeros((len(frames), CROP_HEIGHT, CROP_WIDTH), np.uint8)
    landmarks = np.full((len(frames), len(LANDMARKS), 3), np.nan, np.float32)
    for detection in (detection for detection in track if detection.frame in frames):
        row, to_picture = detection.frame - frames.start, crop_path.to_picture(detection.frame)
        masks[row] = resample(detection.mask, np.linalg.solve(detection.to_picture(), to_picture), CROP_SIZE)
        if detection.landmarks is not None:
            landmarks[row, :, :2] = transform_points(detection.landmarks[:, :2], np.linalg.inv(to_picture))
            landmarks[row, :, 2] = detection.landmarks[:, 2]
    times_s, shifts = store.times_s[frames], store.camera_shifts[frames]
    size, interpolated = store.clip.size, np.isin(frames, [each.frame for each in track if each.is_interpolated])
    x, heights = store.remove_zoom(frames, crop_path.origins[:, 0], BODY_PX * crop_path.scales)
    (across, closer), zooms = measure_displacement(x, heights, shifts, size), store.zooms[frames]
    walk = Walk(
        first_frame=frames.start,
        direction="right" if crop_path.facing > 0 else "left",
        source=source,
        picture_size=size,
        focal_px=assume_focal_px(size),
        headings_deg=np.zeros(len(frames)),
        times_s=times_s,
        masks=masks,
        origins=crop_path.origins,
        scales=crop_path.scales,
        camera_shifts=shifts,
        step_phase=np.zeros(len(frames)),
        seen=np.ones(len(frames), bool),
        landmarks=None if np.isnan(landmarks).all() else landmarks,
        interpolated=interpolated if interpolated.any() else None,
        zooms=zooms / np.median(zooms) if np.ptp(zooms) else None,
    )
    areas = masks.sum(axis=(1, 2))
    usual = np.median(areas[areas > 0]) if areas.any() else 0
    legs = masks[:, LEG_ROWS].sum(axis=(1, 2))
    in_sight = (areas > _HIDDEN_BELOW * usual) & (legs > _LEGS_HIDDEN_BELOW * np.quantile(legs, _USUAL_LEGS_QUANTILE))
    walk = replace(walk, seen=np.where(walk.whole, in_sight, areas > _CUT_OFF_BELOW * usual))
    travel = None if on_the_spot else float(np.hypot(across, closer))
    pace = travel / float(np.ptp(times_s)) if travel else None
    alone = 1 / (1 + (np.maximum(areas / (usual + 1) - 1, 0) / _SWOLLEN) ** 6)
    weights = alone * walk.whole + _CUT_OFF_WEIGHT * walk.seen + _ABSENT_WEIGHT
    path_deg = None if on_the_spot else float(np.degrees(np.arctan2(closer, across)))
    inside = [detection for detection in track if detection.frame in frames]
    if sum(detection.bearing is not None for detection in inside) >= FEWEST_FRAMES:
        top = TopView.of(inside, store)
        weights = np.where(np.isin(times_s, top.times_s) & ~interpolated, weights, _ABSENT_WEIGHT)
        rough, lead, forwards = (
            np.interp(times_s, top.times_s, part) for part in (top.headings, top.lead, top.forwards)
        )
        steps = find_rhythm(times_s, masks, weights, pace, np.cos(rough) ** 2, lead)
        headings_deg = smooth_headings_deg(forwards, weights, steps.phase)
        speeds = np.gradient(crop_path.origins[:, 0] - shifts[:, 0], times_s) / crop_path.scales
        headings_deg = straighten_headings_deg(
            headings_deg, None if path_deg is None else Path(path_deg, speeds, not shifts.any())
        )
    else:
        headings_deg = np.full(len(frames), path_deg or 0.0)
        if inside and (bend_deg := find_bend_deg(inside, store)) is not None:
            headings_deg = np.interp(frames, [detection.frame for detection in inside], bend_deg)
        headings_deg += 180 * (np.cos(np.radians(headings_deg)).mean() * crop_path.facing < 0)
        steps = find_rhythm(times_s, masks, weights, pace, np.cos(np.radians(headings_deg)) ** 2, None)
    in_crop = headings_deg if crop_path.facing > 0 else 180 - headings_deg
    in_crop = in_crop - 360 * np.round(np.median(in_crop) / 360)
    uncertainty = float(np.median([detection.uncertainty for detection in track] or [1]))
    walk = replace(walk, step_phase=steps.phase, headings_deg=in_crop, step_signal=steps.signal)
    return WalkProposal(walk, crop_path, steps, travel, uncertainty)
