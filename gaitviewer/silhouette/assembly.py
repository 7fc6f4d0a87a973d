"""From a person's sightings to a walk."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gaitviewer.common.arrays import Floats, Pixels
from gaitviewer.common.progress import Progress
from gaitviewer.silhouette.footage import Footage
from gaitviewer.silhouette.framing import Framing
from gaitviewer.silhouette.sharing import shared
from gaitviewer.silhouette.sighting import Track
from gaitviewer.silhouette.steps import LEG_ROWS, Rhythm, leg_spread, rhythm
from gaitviewer.silhouette.viewing import assumed_focal_px, path_through_room, turn_deg
from gaitviewer.silhouette.walk import BODY_PX, CROP_HEIGHT, CROP_SIZE, CROP_WIDTH, LANDMARKS, Walk
from gaitviewer.silhouette.warping import moved, resample
from gaitviewer.video.pictures import Pictures, compress

_HIDDEN_BELOW = 0.6  # of the usual area
_SWOLLEN = 0.2  # a mask that is larger than usual by more than this has someone else in it
_LEGS_HIDDEN_BELOW = 0.3
_CUT_OFF_BELOW = 0.15  # the same at the picture's edge, where the fit knows what is missing


@dataclass(frozen=True, eq=False)
class Candidate:
    """What may be a walk, with what there is to judge it by. It has no pictures yet."""

    walk: Walk
    framing: Framing
    rhythm: Rhythm
    travel: float | None  # body heights; None on the spot
    doubt: float

    def with_pictures(self, footage: Footage, progress: Progress) -> Walk:
        if footage.clip.is_silhouette:
            return self.walk

        def shots() -> Iterator[tuple[Pixels, Floats]]:
            for frame in self.framing.frames:
                progress(frame / len(footage), "Cropping the walk")
                yield footage[frame], footage.from_picture @ self.framing.to_picture(frame)

        compressed = shared(lambda shot: compress(resample(shot[0], shot[1], CROP_SIZE)), shots())
        return replace(self.walk, pictures=Pictures(tuple(compressed)))


def assemble(track: Track, framing: Framing, on_the_spot: bool, source: str, footage: Footage) -> Candidate:
    frames = framing.frames
    masks = np.zeros((len(frames), CROP_HEIGHT, CROP_WIDTH), np.uint8)
    landmarks = np.full((len(frames), len(LANDMARKS), 3), np.nan, np.float32)
    for sighting in (sighting for sighting in track if sighting.frame in frames):
        row, to_picture = sighting.frame - frames.start, framing.to_picture(sighting.frame)
        masks[row] = resample(sighting.mask, np.linalg.solve(sighting.to_picture(), to_picture), CROP_SIZE)
        if sighting.landmarks is not None:
            landmarks[row, :, :2] = moved(sighting.landmarks[:, :2], np.linalg.inv(to_picture))
            landmarks[row, :, 2] = sighting.landmarks[:, 2]
    times_s, shifts = footage.times_s[frames], footage.camera_shifts[frames]
    size = footage.clip.size
    across, closer = path_through_room(framing.origins[:, 0], BODY_PX * framing.scales, shifts, size)
    walk = Walk(
        first_frame=frames.start,
        direction="right" if framing.facing > 0 else "left",
        source=source,
        picture_size=size,
        focal_px=assumed_focal_px(size),
        view_deg=turn_deg(landmarks, framing.facing)
        if on_the_spot
        else float(np.degrees(np.arctan2(closer, abs(across)))),
        times_s=times_s,
        masks=masks,
        origins=framing.origins,
        scales=framing.scales,
        camera_shifts=shifts,
        step_phase=np.zeros(len(frames)),
        seen=np.ones(len(frames), bool),
        landmarks=None if np.isnan(landmarks).all() else landmarks,
    )
    areas = masks.sum(axis=(1, 2))
    usual = np.median(areas[areas > 0]) if areas.any() else 0
    legs = masks[:, LEG_ROWS].sum(axis=(1, 2))
    in_sight = (areas > _HIDDEN_BELOW * usual) & (legs > _LEGS_HIDDEN_BELOW * np.quantile(legs, 0.7))
    walk = replace(walk, seen=np.where(walk.whole, in_sight, areas > _CUT_OFF_BELOW * usual))
    travel = None if on_the_spot else float(np.hypot(across, closer))
    pace = travel / float(np.ptp(times_s)) if travel else None
    alone = 1 / (1 + (np.maximum(areas / (usual + 1) - 1, 0) / _SWOLLEN) ** 6)
    steps = rhythm(times_s, leg_spread(masks), alone * walk.whole + 0.01 * walk.seen + 1e-6, pace)
    doubt = float(np.median([sighting.doubt for sighting in track] or [1]))
    return Candidate(replace(walk, step_phase=steps.phase), framing, steps, travel, doubt)
