"""Render an animation's frames as RGBA arrays."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from signseek_engine.figure.animation import FRAME_RATE, IDLE_ARM, Animation
from signseek_engine.figure.arrow_layout import (
    create_arrow_shapes,
    find_arrow_offsets,
    find_label_offset,
    project_arrow,
)
from signseek_engine.figure.arrows import find_arrows
from signseek_engine.figure.camera import ViewAngle, choose_handshape_yaw, choose_view_angles
from signseek_engine.figure.shapes import (
    BODY_CAPSULES,
    BODY_ELLIPSOIDS,
    Material,
    create_arm_capsules,
    create_contact_capsules,
)
from signseek_engine.figure.skeleton import FINGER_ANGLES, HEAD, STRONG, WEAK, compute_skeleton
from signseek_engine.util.arrays import FloatArray, ImageArray

Colour = tuple[int, int, int]

_MARGIN = 0.09  # shoulder widths around the hands, head and arrows
_TAG_MARGIN = 0.17  # more below them, where views draw a tag
_MIN_FIELD_OF_VIEW = 1.55
_CACHED_LAYOUT_COUNT = 4  # several views may share a renderer
_ALWAYS_IN_VIEW = np.array(
    [HEAD[0] + offset for offset in ([-0.24, 0, 0], [0.24, 0, 0], [0, -0.35, 0], [0, -0.32, 0.17])]
    + [[0, 0.05, -0.2]]
)


@dataclass(frozen=True)
class Palette:
    """RGB colours, in the order of `Material`."""

    skin: Colour = (236, 184, 142)
    nail: Colour = (250, 216, 196)
    shirt: Colour = (62, 92, 136)
    hair: Colour = (66, 48, 40)
    eye_white: Colour = (250, 250, 250)
    lip: Colour = (176, 96, 88)
    arrow: Colour = (255, 92, 40)
    contact: Colour = (0, 214, 130)

    @cached_property
    def colours(self) -> FloatArray:
        return np.array([getattr(self, material.name.lower()) for material in Material], float)


LIGHT_PALETTE = Palette()
DARK_PALETTE = Palette(shirt=(84, 114, 158), hair=(104, 78, 62))


@dataclass(frozen=True)
class Layout:
    """The part of a view that is constant over time. Shapes are in view space."""

    rotation: FloatArray
    bounds: FloatArray
    arrow_capsules: list[FloatArray]  # by stroke index
    labels: dict[int, tuple[str, FloatArray]]  # by stroke index
    arrow_offsets: FloatArray  # (arrow_count, 3), in figure space
    label_offsets: dict[int, FloatArray]  # (3,) in figure space, by stroke index


class FigureRenderer:
    """Renders one animation. Results are premultiplied RGBA (height, width, 4), transparent
    around the figure. `size` is the width and height in pixels.
    """

    def __init__(self, animation: Animation) -> None:
        self.animation = animation
        skeleton = compute_skeleton(animation.get_poses())
        self._hands = skeleton.hands[:, : animation.hand_count]
        self._active_hands = skeleton.hands[animation.find_active_hands()]
        wrist_offsets = skeleton.hands - skeleton.hands[:, :, :1]
        self._hands_in_hand_space = wrist_offsets @ skeleton.hand_axes
        self.arrows = find_arrows(animation)
        self.best_angle, self.second_angle = choose_view_angles(animation, self._hands, self.arrows)
        self._get_layout = lru_cache(_CACHED_LAYOUT_COUNT)(self._create_layout)

    def render_frame(
        self,
        seconds: float,
        size: tuple[int, int],
        *,
        angle: ViewAngle | None = None,
        arrow_angle: ViewAngle | None = None,
        palette: Palette = LIGHT_PALETTE,
        show_arrows: bool = True,
        mirrored: bool = False,
        supersampling: int = 2,
    ) -> ImageArray:
        """Render the figure at `seconds`, from `angle` or else from `best_angle`.

        Arrows are moved clear of the hands as seen from `arrow_angle`, by default `angle`. Keep it
        fixed during a drag, so that they do not jump. `mirrored` shows a left-handed signer.
        """
        angle = angle or self.best_angle
        layout = self._get_layout(angle, arrow_angle or angle)
        skeleton = compute_skeleton(self.animation.sample_pose(seconds))
        arms = [create_arm_capsules(skeleton, arm) for arm in (STRONG, WEAK)]
        capsules = _rotate_capsules(np.concatenate([*arms, BODY_CAPSULES]), layout.rotation)
        stroke_index = self.animation.find_stroke_index(seconds)
        if show_arrows:
            frame_index = min(round(seconds * FRAME_RATE), len(self._hands) - 1)
            marks = [
                create_contact_capsules(layout.rotation @ contact_point.point)
                for contact_point in self.animation.contact_points
                if contact_point.frame_index == frame_index
            ]
            capsules = np.concatenate([layout.arrow_capsules[stroke_index], *marks, capsules])
        ellipsoids = _rotate_ellipsoids(BODY_ELLIPSOIDS, layout.rotation)
        pixels = _render_shapes(capsules, ellipsoids, layout.bounds, size, palette, supersampling)
        if mirrored:
            pixels = np.ascontiguousarray(pixels[:, ::-1])
        scale, origin = _fit_bounds(layout.bounds, size)
        if show_arrows and stroke_index in layout.labels:
            text, position = layout.labels[stroke_index]
            x, y = position * scale + origin
            _draw_label(pixels, text, (size[0] - x if mirrored else x, y), scale, palette.arrow)
        return pixels

    def render_handshape(
        self,
        size: tuple[int, int],
        *,
        seconds: float | None = None,
        arm: int = STRONG,
        palette: Palette = LIGHT_PALETTE,
        mirrored: bool = False,
        supersampling: int = 2,
    ) -> ImageArray:
        """Render one hand alone and upright, at `seconds` or else at the key frame."""
        pose = self.animation.sample_pose(
            self.animation.key_seconds if seconds is None else seconds
        )
        skeleton = compute_skeleton(pose)
        to_upright = np.diag([1.0 if arm == STRONG else -1.0, -1, -1]) @ skeleton.hand_axes[arm].T
        yaw = choose_handshape_yaw(pose[arm, FINGER_ANGLES])
        rotation = ViewAngle(yaw if arm == STRONG else -yaw).compute_rotation() @ to_upright
        capsules = create_arm_capsules(skeleton, arm, hand_only=True)
        capsules[-1, 4:7] = skeleton.hands[arm, 0] - 0.2 * skeleton.hand_axes[arm, :, 1]
        # The bounds hold every handshape of the sign, so that the scale is steady over time.
        wrist_offsets = self._hands_in_hand_space[:, arm].reshape(-1, 3) @ skeleton.hand_axes[arm].T
        joints = (skeleton.hands[arm, 0] + wrist_offsets) @ rotation.T
        bounds = measure_bounds(joints[:, :2], margin=0.06, min_extent=0.55)
        capsules = _rotate_capsules(capsules, rotation)
        pixels = _render_shapes(capsules, BODY_ELLIPSOIDS[:0], bounds, size, palette, supersampling)
        return np.ascontiguousarray(pixels[:, ::-1]) if mirrored else pixels

    def _create_layout(self, angle: ViewAngle, arrow_angle: ViewAngle) -> Layout:
        rotation = angle.compute_rotation()
        fixed = None if angle == arrow_angle else self._get_layout(arrow_angle, arrow_angle)
        to_image = rotation[:2].T
        hands = self._active_hands @ to_image
        obstacles = np.concatenate([hands[::3, ::2].reshape(-1, 2), _FACE_POINTS @ to_image])
        paths = [project_arrow(arrow, rotation) for arrow in self.arrows]
        if fixed:
            arrow_offsets = fixed.arrow_offsets
        else:
            flat_paths = [path[:, :2] for path in paths]
            arrow_offsets = find_arrow_offsets(self.arrows, flat_paths, obstacles, rotation[0, 0])
            arrow_offsets = arrow_offsets @ to_image.T
        paths = [p + rotation @ offset for p, offset in zip(paths, arrow_offsets, strict=True)]
        obstacles = np.concatenate([obstacles, *(path[::3, :2] for path in paths)])
        visible = [hands.reshape(-1, 2), _ALWAYS_IN_VIEW @ to_image, *(p[:, :2] for p in paths)]
        stroke_count = max(len(self.animation.strokes), 1)
        capsules: list[list[FloatArray]] = [[np.empty((0, 11))] for _ in range(stroke_count)]
        labels: dict[int, tuple[str, FloatArray]] = {}
        label_offsets = dict(fixed.label_offsets) if fixed else {}
        for arrow, path in zip(self.arrows, paths, strict=True):
            index = arrow.stroke_index
            capsules[index] += create_arrow_shapes(arrow, path)
            if arrow.repeat_count > 1 and index not in labels:
                middle = path[len(path) // 2, :2]
                if not fixed:
                    label_offsets[index] = to_image @ find_label_offset(middle, obstacles)
                position = middle + label_offsets[index] @ to_image
                labels[index] = (f"{arrow.repeat_count}x", position)
                visible.append(position[None])
        visible += [points + np.array([0, _TAG_MARGIN]) for points in visible]
        bounds = measure_bounds(np.concatenate(visible), _MARGIN, _MIN_FIELD_OF_VIEW)
        arrow_capsules = [*map(np.concatenate, capsules)]
        return Layout(rotation, bounds, arrow_capsules, labels, arrow_offsets, label_offsets)


def preload_kernels() -> None:
    """Load the numba kernels from their cache, or compile them on the first run."""
    FigureRenderer(Animation(IDLE_ARM[None, None])).render_frame(0, (1, 1))


def composite_over(pixels: ImageArray, background: Colour) -> ImageArray:
    """Return RGB (height, width, 3) of premultiplied RGBA `pixels` over `background`."""
    blended = pixels[..., :3] + (1 - pixels[..., 3:] / 255) * np.array(background)
    result: ImageArray = blended.round().clip(0, 255).astype(np.uint8)
    return result


_FACE_POINTS = np.array(
    [[x, y, z] for x in (-0.1, 0.1) for y in (-0.72, -0.56, -0.4) for z in (-0.33, -0.13)]
)


def measure_bounds(points: FloatArray, margin: float, min_extent: float) -> FloatArray:
    """Return the centre and the extent (2, 2) of `points` (n, 2)."""
    low, high = points.min(axis=0), points.max(axis=0)
    return np.array([(low + high) / 2, np.maximum(high - low + 2 * margin, min_extent)])


def _fit_bounds(bounds: FloatArray, size: tuple[int, int]) -> tuple[float, FloatArray]:
    """Return the pixels per unit, and the pixel (2,) of view space's origin."""
    scale = float((np.array(size) / bounds[1]).min())
    return scale, np.array(size) / 2 - scale * bounds[0]


def _rotate_capsules(capsules: FloatArray, rotation: FloatArray) -> FloatArray:
    rotated = capsules.copy()
    rotated[:, 0:3], rotated[:, 4:7] = capsules[:, 0:3] @ rotation.T, capsules[:, 4:7] @ rotation.T
    return rotated


def _rotate_ellipsoids(ellipsoids: FloatArray, rotation: FloatArray) -> FloatArray:
    rotated = ellipsoids.copy()
    rotated[:, :3] = ellipsoids[:, :3] @ rotation.T
    rotated[:, 3:12] = (rotation @ ellipsoids[:, 3:12].reshape(-1, 3, 3) @ rotation.T).reshape(
        -1, 9
    )
    return rotated


def _render_shapes(
    capsules: FloatArray,
    ellipsoids: FloatArray,
    bounds: FloatArray,
    size: tuple[int, int],
    palette: Palette,
    supersampling: int,
) -> ImageArray:
    from signseek_engine.figure.rasteriser import rasterise_shapes

    if min(*size, supersampling) < 1:
        raise ValueError(f"size {size} and supersampling {supersampling} must be at least 1.")
    scale, origin = _fit_bounds(bounds, (size[0] * supersampling, size[1] * supersampling))
    capsules, ellipsoids = capsules.copy(), ellipsoids.copy()
    capsules[:, :8] *= scale
    capsules[:, [0, 1, 4, 5]] += np.tile(origin, 2)
    ellipsoids[:, :3] = ellipsoids[:, :3] * scale + np.append(origin, 0)
    ellipsoids[:, 3:12] /= scale**2
    return rasterise_shapes(capsules, ellipsoids, palette.colours, size, scale, supersampling)


def _draw_label(
    pixels: ImageArray, text: str, centre: tuple[float, float], scale: float, colour: Colour
) -> None:
    radius, font, font_scale = 0.1 * scale, cv2.FONT_HERSHEY_SIMPLEX, 0.0046 * scale
    thickness = max(round(0.012 * scale), 1)
    (width, height), _ = cv2.getTextSize(text, font, font_scale, thickness)
    x, y = round(centre[0]), round(centre[1])
    cv2.circle(pixels, (x, y), round(radius), (*colour, 255), cv2.FILLED, cv2.LINE_AA)
    mask = np.zeros(pixels.shape[:2], np.uint8)
    cv2.putText(mask, text, (x - width // 2, y + height // 3), font, font_scale, 255, thickness)
    rows = slice(max(y - height, 0), max(y + height, 0))
    np.maximum(pixels[rows], mask[rows, :, None], out=pixels[rows])
