"""The five-link body in 3-D: its shape and pose as arrays laid out from the skeleton, and its joints in a crop.

Lengths are crop pixels. Every crop has the same body height, which makes the shape independent of scale.
Left and right are as the crop shows them, and so exchanged where it mirrors the picture.
"""

import math

import numpy as np

from gaitviewer.biped.figure import JOINT, JOINTS
from gaitviewer.biped.projection import COS_HEADING, FORWARD, LATERAL, RAY_PER_ROW, ROLL, SIN_HEADING, TOP_RAY
from gaitviewer.common.arrays import Floats
from gaitviewer.common.kernels import inlined_kernel
from gaitviewer.silhouette.walk import BODY_PX
from gaitviewer.skeleton import PARTS, SEGMENTS, SIDES, SKELETON, WIDTHS, Size, mirror_name

_OTHER_SIZES = (
    Size("pelvis_forward", 0.0, 0.009),  # of the trunk's lower base from the hip
    Size("pelvis_down", -0.02, 0.020),
    Size("half_breadth", 0.048, 0.010),  # from the midline to a hip
    Size("pelvis_twist", 0.0, 0.012),  # how far the right hip leads; it also takes up an error in the heading
    # What is not known of the camera is fitted with the shape.
    Size("near_foot_drop", 0.0, 0.010),  # its height
    Size("pitch", 0.0, 0.08),  # how much more steeply it looks down at the hip
    Size("lens", 0.0, 0.08),  # and how much more for each body height below that
)
_SIZES = {
    size.name: size
    for sizes in (
        *((j.forward, j.down) for j in SKELETON),
        *(p.depths + (p.breadths or ()) for p in PARTS),
        _OTHER_SIZES,
    )
    for size in filter(None, sizes)
}
SHAPE = {name: index for index, name in enumerate(_SIZES)}
SHAPE_MEAN, SHAPE_SD, YOUTH = BODY_PX * np.array([size[1:4] for size in _SIZES.values()]).T.copy()
SHAPE_WIDTHS = [SHAPE[name] for name in WIDTHS]
SHAPE_LENGTHS = TRUNK_LENGTH, THIGH_LENGTH, SHANK_LENGTH = [SHAPE[name] for name in ("trunk", "thigh", "shank")]
SHAPE_SIGNED = HALF_BREADTH, _NEAR_FOOT_DROP, PELVIS_TWIST = [
    SHAPE[name] for name in ("half_breadth", "near_foot_drop", "pelvis_twist")
]  # these change sign when the legs are exchanged
SHAPE_CAMERA = _PITCH, _LENS = [SHAPE["pitch"], SHAPE["lens"]]

# A pose: the hip in the crop, then radians. An elevation is positive when the lower end leads, or the toes are up.
# A tilt is out of the sagittal plane, positive away from the midline.
_POSE_NAMES = ("x", "y", *(part.name for part in SEGMENTS), *(f"{part.name}_tilt" for part in SEGMENTS))
POSE = {name: index for index, name in enumerate(_POSE_NAMES)}
POSE_SIZE = len(POSE)
X, Y, TRUNK, TRUNK_TILT = (POSE[name] for name in ("x", "y", "trunk", "trunk_tilt"))
LEGS = np.array([[POSE[part.name] for part in SEGMENTS if part.side == side] for side in SIDES])  # (side, segment)
THIGHS, SHANKS, FEET = LEGS.T.copy()
TO_TILT = len(SEGMENTS)  # from an elevation to its segment's tilt
TO_RIGHT = np.array([-1.0 if name.startswith("left") else 1.0 for name in POSE])  # the way that a positive tilt goes
POSE_EXCHANGED = [POSE[mirror_name(name)] for name in POSE]

JOINT_COUNT = len(JOINTS)
JOINTS_EXCHANGED = [JOINT[mirror_name(name)] for name in JOINTS]
# Columns of a placed joint: crop x and y, then from the hip forwards, down and to the right.
JOINT_COLUMNS = AT_X, AT_Y, AHEAD, BELOW, RIGHTWARD = range(5)


def index_sizes(rows: list[tuple[Size | None, ...]]) -> tuple[np.ndarray, Floats]:
    """Return each size's place in a shape and its factor, as kernels read them. A missing size has the factor 0."""
    places = [[SHAPE[size.name] if size else 0 for size in row] for row in rows]
    return np.array(places), np.array([[size.factor if size else 0.0 for size in row] for row in rows])


_PARENT = np.array([JOINT[joint.parent or joint.name] for joint in SKELETON])
_ANGLE = np.array([POSE[joint.segment or "trunk"] for joint in SKELETON])
_OFFSET, _OFFSET_FACTOR = index_sizes([(joint.forward, joint.down) for joint in SKELETON])
_SIDE_SIGN = np.array([{"left": -1.0, "right": 1.0, None: 0.0}[joint.side] for joint in SKELETON])
OUTWARD = _SIDE_SIGN * [joint.outward for joint in SKELETON]

_LIMITED = np.array([(POSE[part.name], POSE[part.parent] if part.parent else -1, part.sign) for part in SEGMENTS])
_LIMITS = np.radians([part.limits_deg or () for part in SEGMENTS])


def build_pose(position_px: tuple[float, float], elevations_deg: dict[str, float], tilt_deg: float) -> Floats:
    """Return a value for each of a pose's, such as its spread, with the same for both sides."""
    angles_deg = [elevations_deg[part.kind] for part in SEGMENTS] + [tilt_deg] * len(SEGMENTS)
    return np.array([*position_px, *np.radians(angles_deg)])


@inlined_kernel
def measure_overextension(pose: Floats) -> float:
    """Return the radians by which the joints are bent further than joints go."""
    excess = 0.0
    for row in range(len(_LIMITED)):
        own, parent, sign = _LIMITED[row, 0], _LIMITED[row, 1], _LIMITED[row, 2]
        angle = sign * (pose[own] - (pose[parent] if parent >= 0 else 0.0))
        excess += max(_LIMITS[row, 0] - angle, angle - _LIMITS[row, 1], 0.0)
    return excess


@inlined_kernel
def place_joints(pose: Floats, shape: Floats, view: Floats, joints: Floats, moved: int) -> None:
    """Fill in the rows of `joints` whose bits are set in `moved`."""
    angle, sin, cos = -1, 0.0, 1.0
    for joint in range(JOINT_COUNT):
        if not moved >> joint & 1:
            continue
        ahead, below, rightward, parent = 0.0, 0.0, 0.0, _PARENT[joint]
        if parent != joint:
            if angle != _ANGLE[joint]:
                angle = _ANGLE[joint]
                sin, cos = math.sin(pose[angle]), math.cos(pose[angle])
            forward = _OFFSET_FACTOR[joint, 0] * shape[_OFFSET[joint, 0]]
            down = _OFFSET_FACTOR[joint, 1] * shape[_OFFSET[joint, 1]]
            ahead = joints[parent, AHEAD] + forward * cos + down * sin
            below = joints[parent, BELOW] - forward * sin + down * cos
            rightward = joints[parent, RIGHTWARD] + shape[HALF_BREADTH] * (OUTWARD[joint] - OUTWARD[parent])
            rightward += (_SIDE_SIGN[joint] or 1.0) * pose[angle + TO_TILT] * (forward + down)
        joints[joint, AHEAD], joints[joint, BELOW], joints[joint, RIGHTWARD] = ahead, below, rightward

        closer = ahead * view[SIN_HEADING] + rightward * view[COS_HEADING]
        ray = view[TOP_RAY] + (pose[Y] + below) * view[RAY_PER_ROW]
        ray += (shape[_PITCH] + shape[_LENS] * below / BODY_PX) / BODY_PX
        x = ahead * view[FORWARD] + rightward * view[LATERAL]
        y = below + closer * ray
        nearness = _SIDE_SIGN[joint] * view[COS_HEADING]
        joints[joint, AT_X] = pose[X] + x - view[ROLL] * y + nearness * shape[PELVIS_TWIST]
        joints[joint, AT_Y] = pose[Y] + y + view[ROLL] * x + nearness * shape[_NEAR_FOOT_DROP]
