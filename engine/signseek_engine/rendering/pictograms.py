"""Flat vector shapes of a head, torso, arms and hands, for charts and diagrams.

Unless stated otherwise, coordinates are in shoulder widths from the shoulder midpoint.
"""

import numpy as np

from signseek_engine.features.hand_geometry import (
    FINGER_JOINTS,
    compute_palm_axes,
    compute_palm_length,
)
from signseek_engine.features.poses import (
    TYPICAL_FACE_POINTS,
)
from signseek_engine.rendering.shapes import ColourRole, Shape, smooth_polyline
from signseek_engine.tracking.track import (
    INDEX_KNUCKLE,
    KNUCKLES,
    LEFT,
    LITTLE_KNUCKLE,
    WRIST,
)
from signseek_engine.util.arrays import (
    FloatArray,
    compute_norms,
    normalise_vectors,
)

_BODY_LINE_WIDTH = 0.014
_UPPER_ARM_WIDTH = 0.21
_FOREARM_WIDTH = 0.175
_LEFT_SHOULDER_POSITION = np.array([0.46, 0.045])  # joint centre

# The figure's left half, top to bottom. Head coordinates are relative to the eye midpoint.
_TORSO_HALF_OUTLINE = [
    [0.1, -0.25],
    [0.22, -0.15],
    [0.58, -0.08],
    [0.5, 0.45],
    [0.41, 1.1],
    [0.46, 1.7],
    [0.46, 5],
]
_NECK_HALF_OUTLINE = [[0.12, -0.6], [0.12, -0.27], [0.16, -0.17], [0.07, -0.05]]
_HEAD_HALF_OUTLINE = [[0.13, -0.33], [0.255, -0.18], [0.25, 0.08], [0.2, 0.27], [0.07, 0.38]]
_HAIR_HALF_OUTLINE = [[0.15, -0.37], [0.29, -0.22], [0.25, 0.02], [0.22, -0.17], [0.1, -0.22]]
_EAR_POINTS = np.array([[0.25, 0.02], [0.24, 0.09]])
_EYE_POINTS = np.array([[0.1, -0.006], [0.1, 0.006]])
_NOSE_POINTS = np.array([[-0.025, 0.125], [0, 0.135], [0.025, 0.125]])
_MOUTH_POINTS = np.array([[-0.06, 0.225], [0.06, 0.225]])
_EYES_TO_MOUTH_DISTANCE = _MOUTH_POINTS[0, 1]
_MIRROR_X = np.array([-1, 1])

# Widths are fractions of the palm length.
FINGER_WIDTHS = [0.225, 0.19, 0.195, 0.185, 0.165]  # thumb first
PALM_STROKE_WIDTH = 0.22
HAND_OUTLINE_WIDTH = 0.036
# Cosine between two projected bones. A sharper bend is drawn with an outline between them.
_MAX_FOLDED_FINGER_COSINE = 0.2
# Cosine between the palm normal and the view axis at which the palm or back colour saturates.
_FULL_COLOUR_FACING_COSINE = 0.6
_MIN_NAIL_FACING_COSINE = 0.3  # between the nail normal and the direction to the viewer

DepthLayer = tuple[float, list[Shape]]  # (depth, shapes drawn at that depth)


def build_head_outline(face: FloatArray) -> FloatArray:
    """Return the head polygon, shape (point_count, 2).

    Args:
        face: Shape (3, 2), the mouth and both eyes.
    """
    return _align_to_face(_build_symmetric_outline(_HEAD_HALF_OUTLINE), face)


def build_silhouette(waist_y: float) -> list[FloatArray]:
    """Return a typical signer's torso (clipped at `waist_y`), neck and head polygons."""
    torso = np.minimum(_build_symmetric_outline(_TORSO_HALF_OUTLINE), [np.inf, waist_y])
    return [
        torso,
        _build_symmetric_outline(_NECK_HALF_OUTLINE),
        build_head_outline(TYPICAL_FACE_POINTS[:, :2]),
    ]


def build_body_shapes(face: FloatArray) -> list[Shape]:
    """Return the torso, neck and head. The facial features are fixed location references.

    Args:
        face: Shape (3, 2), the mouth and both eyes.
    """
    neck = _build_symmetric_outline(_NECK_HALF_OUTLINE)
    neck[:, 0] += face[0, 0] * (neck[:, 1] / neck[:, 1].min())
    ears = [_align_to_face(_EAR_POINTS * flip, face) for flip in (1, _MIRROR_X)]
    eyes = [_align_to_face(_EYE_POINTS * flip, face) for flip in (1, _MIRROR_X)]
    return [
        Shape(ColourRole.SHIRT, _build_symmetric_outline(_TORSO_HALF_OUTLINE), filled=True),
        Shape(ColourRole.NECK, neck, filled=True),
        *(Shape(ColourRole.NECK, ear, 0.07) for ear in ears),
        Shape(ColourRole.HEAD, build_head_outline(face), filled=True),
        Shape(
            ColourRole.HAIR,
            _align_to_face(_build_symmetric_outline(_HAIR_HALF_OUTLINE), face),
            filled=True,
        ),
        *(Shape(ColourRole.FEATURE, eye, 0.042) for eye in eyes),
        *(
            Shape(ColourRole.FEATURE, _align_to_face(line, face), _BODY_LINE_WIDTH)
            for line in (_NOSE_POINTS, _MOUTH_POINTS)
        ),
    ]


def build_arm_shapes(side: int, elbow: FloatArray, wrist: FloatArray) -> list[Shape]:
    """Return the arm on `side`. `elbow` and `wrist` have shape (2,)."""
    shoulder = _LEFT_SHOULDER_POSITION * (1 if side == LEFT else _MIRROR_X)
    forearm = np.stack([elbow, wrist])
    # The seam starts past the elbow, so that no outline separates forearm from upper arm.
    seam = np.stack([elbow + 0.05 * normalise_vectors(wrist - elbow), wrist])
    return [
        Shape(ColourRole.SHIRT, np.stack([shoulder, elbow]), _UPPER_ARM_WIDTH),
        Shape(ColourRole.SEAM, seam, _FOREARM_WIDTH + 2 * _BODY_LINE_WIDTH),
        Shape(ColourRole.SLEEVE, forearm, _FOREARM_WIDTH),
    ]


def _build_symmetric_outline(half_outline: list[list[float]]) -> FloatArray:
    left_half = np.array(half_outline)
    return smooth_polyline(np.vstack([left_half, left_half[::-1] * _MIRROR_X]), closed=True)


def _align_to_face(points: FloatArray, face: FloatArray) -> FloatArray:
    """Translate `points` so that their eyes and mouth are centred on those of `face`."""
    mouth = face[0]
    eyes = face[1:].mean(axis=0)
    aligned_points: FloatArray = points + (mouth + eyes) / 2 - [0, _EYES_TO_MOUTH_DISTANCE / 2]
    return aligned_points


def build_hand_shapes(joints: FloatArray, side: int) -> list[Shape]:
    """Return a hand's shapes, back to front.

    The palm is pale and has a crease; the back is darker and has nails.

    Args:
        joints: Shape (21, 3), in any length unit. The shapes use the same unit.
        side: `LEFT` or `RIGHT`.
    """
    palm_length = float(compute_palm_length(joints))
    axes = compute_palm_axes(joints, side)
    lateral_axis, longitudinal_axis, palm_normal = axes
    # Interpolated, because a threshold would make a hand in side view flicker.
    paleness = float(
        np.interp(palm_normal[2], [-_FULL_COLOUR_FACING_COSINE, _FULL_COLOUR_FACING_COSINE], [1, 0])
    )
    knuckle_vector = joints[INDEX_KNUCKLE] - joints[LITTLE_KNUCKLE]
    wrist = joints[WRIST] + 0.05 * palm_length * longitudinal_axis
    heel = wrist + 0.25 * palm_length * longitudinal_axis - 0.42 * knuckle_vector
    thumb_web = (joints[2] + 2 * joints[INDEX_KNUCKLE] + joints[1]) / 4
    corners = [
        heel,
        wrist - 0.2 * knuckle_vector,
        wrist + 0.15 * knuckle_vector,
        joints[1],
        thumb_web,
        *joints[KNUCKLES],
    ]
    palm = np.array(corners)[:, :2]
    palm_outline = Shape(
        ColourRole.OUTLINE,
        palm,
        (PALM_STROKE_WIDTH + 2 * HAND_OUTLINE_WIDTH) * palm_length,
        filled=True,
    )
    palm_shapes = [
        Shape(
            ColourRole.SKIN, palm, PALM_STROKE_WIDTH * palm_length, filled=True, paleness=paleness
        )
    ]
    if palm_normal[2] < -0.5:
        crease_coefficients = np.array([[0.62, 0.4], [0.5, 0.1], [0.35, -0.02], [0.17, 0]])
        crease = joints[WRIST] + crease_coefficients @ np.stack(
            [palm_length * longitudinal_axis, knuckle_vector]
        )
        palm_shapes.append(
            Shape(ColourRole.CREASE, crease[:, :2], 0.8 * HAND_OUTLINE_WIDTH * palm_length)
        )

    layers: list[DepthLayer] = [(float(joints[[WRIST, *KNUCKLES], 2].mean()), palm_shapes)]
    for finger_index, finger in enumerate(joints[FINGER_JOINTS]):
        last_bone = normalise_vectors(finger[3] - finger[2])
        # A finger's nail rotates about the knuckle axis. The thumb's nail is oblique.
        nail_normal = (
            np.cross(last_bone, np.cross(longitudinal_axis, palm_normal))
            if finger_index
            else lateral_axis - palm_normal
        )
        nail_visible = normalise_vectors(nail_normal)[2] < -_MIN_NAIL_FACING_COSINE
        layers += _build_finger_layers(
            finger,
            FINGER_WIDTHS[finger_index] * palm_length,
            HAND_OUTLINE_WIDTH * palm_length,
            paleness,
            nail_visible=nail_visible,
        )
    finger_outlines = [
        Shape(
            ColourRole.OUTLINE,
            finger[:, :2],
            (width_fraction + 2 * HAND_OUTLINE_WIDTH) * palm_length,
        )
        for finger, width_fraction in zip(joints[FINGER_JOINTS], FINGER_WIDTHS, strict=True)
    ]
    layers.sort(key=lambda layer: -layer[0])
    return [palm_outline, *finger_outlines, *(shape for _, shapes in layers for shape in shapes)]


def _build_finger_layers(
    joints: FloatArray, width: float, outline_width: float, paleness: float, *, nail_visible: bool
) -> list[DepthLayer]:
    """Return one depth layer, or two if the finger overlaps itself."""
    projected_joints = joints[:, :2]
    bend_cosine = normalise_vectors(projected_joints[1] - projected_joints[0]) @ normalise_vectors(
        projected_joints[3] - projected_joints[1]
    )
    # The outline starts partway along the first bone, so that the finger joins the palm.
    outline_start = projected_joints[0] + normalise_vectors(
        projected_joints[1] - projected_joints[0]
    ) * min(0.6 * width, float(compute_norms(projected_joints[1] - projected_joints[0])))
    outline_points = np.vstack([outline_start, projected_joints[1:]])
    layers = [
        (
            float(joints[joint_slice, 2][1:].mean()),
            [
                Shape(ColourRole.OUTLINE, outline_points[joint_slice], width + 2 * outline_width),
                Shape(ColourRole.SKIN, projected_joints[joint_slice], width, paleness=paleness),
            ],
        )
        for joint_slice in (
            [slice(0, 2), slice(1, 4)] if bend_cosine < _MAX_FOLDED_FINGER_COSINE else [slice(0, 4)]
        )
    ]
    if nail_visible:
        nail = projected_joints[3] + np.outer([0.3, 0], projected_joints[2] - projected_joints[3])
        layers[-1][1].append(Shape(ColourRole.CREASE, nail, 0.62 * width))
        layers[-1][1].append(Shape(ColourRole.NAIL, nail, 0.62 * width - outline_width))
    return layers
