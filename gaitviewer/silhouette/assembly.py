"""The assembly of a person's detections into a walk."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.common.progress import Progress
from gaitviewer.detection.frame_store import FrameStore
from gaitviewer.detection.thread_pool import map_in_threads
from gaitviewer.detection.tracks import Track
from gaitviewer.detection.transforms import resample, transform_points
from gaitviewer.detection.view_angle import assume_focal_px, measure_displacement
from gaitviewer.silhouette.crop_path import CropPath
from gaitviewer.silhouette.landmarks import estimate_view_deg
from gaitviewer.silhouette.step_phase import LEG_ROWS, StepRhythm, estimate_rhythm, measure_leg_spread
from gaitviewer.silhouette.walk import BODY_PX, CROP_HEIGHT, CROP_SIZE, CROP_WIDTH, LANDMARKS, Walk
from gaitviewer.video.pictures import Pictures, compress

_HIDDEN_BELOW = 0.6  # of the usual area
_SWOLLEN = 0.2  # a mask that is larger than usual by more than this has someone else in it
_LEGS_HIDDEN_BELOW = 0.3
_CUT_OFF_BELOW = 0.15  # the same at the picture's edge, where the fit knows what is missing
_USUAL_LEGS_QUANTILE = 0.7  # of the legs' area, which may be hidden for half the walk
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
    """Resample a track's masks and landmarks into crops, and estimate its step phase and view angle."""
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
    size = store.clip.size
    across, closer = measure_displacement(crop_path.origins[:, 0], BODY_PX * crop_path.scales, shifts, size)
    walk = Walk(
        first_frame=frames.start,
        direction="right" if crop_path.facing > 0 else "left",
        source=source,
        picture_size=size,
        focal_px=assume_focal_px(size),
        view_deg=estimate_view_deg(landmarks, crop_path.facing)
        if on_the_spot
        else float(np.degrees(np.arctan2(closer, abs(across)))),
        times_s=times_s,
        masks=masks,
        origins=crop_path.origins,
        scales=crop_path.scales,
        camera_shifts=shifts,
        step_phase=np.zeros(len(frames)),
        seen=np.ones(len(frames), bool),
        landmarks=None if np.isnan(landmarks).all() else landmarks,
    )
    areas = masks.sum(axis=(1, 2))
    usual = np.median(areas[areas > 0]) if areas.any() else 0
    legs = masks[:, LEG_ROWS].sum(axis=(1, 2))
    in_sight = (areas > _HIDDEN_BELOW * usual) & (legs > _LEGS_HIDDEN_BELOW * np.quantile(legs, _USUAL_LEGS_QUANTILE))
    walk = replace(walk, seen=np.where(walk.whole, in_sight, areas > _CUT_OFF_BELOW * usual))
    travel = None if on_the_spot else float(np.hypot(across, closer))
    pace = travel / float(np.ptp(times_s)) if travel else None
    alone = 1 / (1 + (np.maximum(areas / (usual + 1) - 1, 0) / _SWOLLEN) ** 6)
    steps = estimate_rhythm(
        times_s, measure_leg_spread(masks), alone * walk.whole + _CUT_OFF_WEIGHT * walk.seen + 1e-6, pace
    )
    uncertainty = float(np.median([detection.uncertainty for detection in track] or [1]))
    return WalkProposal(replace(walk, step_phase=steps.phase), crop_path, steps, travel, uncertainty)
