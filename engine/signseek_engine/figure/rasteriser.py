"""An orthographic z-buffer for shaded capsules and ellipsoids.

Coordinates are in pixels, with y down and smaller z nearer. The module is imported lazily, because
numba is slow to load.
"""

import numpy as np
from numba import njit

from signseek_engine.figure.shapes import FIRST_ARM_PART, Material
from signseek_engine.util.arrays import FloatArray, ImageArray, IntArray

_FAR = 1e9
_OUTLINE_SHADE, _SHADOW_SHADE = 0.36, 0.8
_BODY_SHADE = 0.88  # the hands are lit more than the face, so that they stand out against it
_UNLIT_MATERIAL = int(Material.CONTACT)  # too thin for an outline
_NEAR_PLANE_OFFSET = 1e5  # an overlay is drawn this far in front of its true depth


def rasterise_shapes(
    capsules: FloatArray,
    ellipsoids: FloatArray,
    colours: FloatArray,
    size: tuple[int, int],
    pixels_per_unit: float,
    supersampling: int,
) -> ImageArray:
    """Return premultiplied RGBA pixels (height, width, 4) on a transparent background.

    Args:
        capsules: Shape (capsule_count, 11): start x, y, z and radius, end x, y, z and radius,
            material, part, and 1 for an overlay that is drawn in front of all else.
        ellipsoids: Shape (ellipsoid_count, 14): the centre, the 3 by 3 matrix of the quadratic
            form, material and part.
        colours: Shape (material_count, 3), RGB from 0 to 255.
        size: Width and height of the result. Shapes are in pixels of `supersampling` times this.
        pixels_per_unit: Supersampled pixels in a shoulder width, which scales outlines and shadows.
    """
    width, height = size
    shape = (height * supersampling, width * supersampling)
    depths = np.full(shape, _FAR, np.float32)
    shades = np.empty(shape, np.float32)
    labels = np.zeros(shape, np.int16)
    _draw_capsules(capsules, depths, shades, labels)
    # Nearest first, so that hidden samples are not shaded.
    _draw_ellipsoids(ellipsoids[ellipsoids[:, 2].argsort()], depths, shades, labels)
    pixels = np.zeros((height, width, 4), np.uint8)
    _resolve_pixels(depths, shades, labels, colours, pixels_per_unit, supersampling, pixels)
    return pixels


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _shade_normal(x: float, y: float, z: float) -> float:
    """A headlight, and a key light from the upper left."""
    return 0.56 - 0.22 * z + 0.28 * max(-0.42 * x - 0.48 * y - 0.77 * z, 0.0)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _draw_capsules(
    capsules: FloatArray, depths: FloatArray, shades: FloatArray, labels: IntArray
) -> None:
    height, width = depths.shape
    for row in capsules:
        x0, y0, z0, r0 = row[0], row[1], row[2] - row[10] * _NEAR_PLANE_OFFSET, row[3]
        dx, dy, dz, dr = row[4] - x0, row[5] - y0, row[6] - row[2], row[7] - r0
        label = int(row[9]) * 16 + int(row[8])
        if dx * dx + dy * dy < 1e-4:
            dx = 0.01
        inverse_length = 1 / np.sqrt(dx * dx + dy * dy)
        ux, uy = dx * inverse_length, dy * inverse_length
        # The sphere at t on the axis cuts a ray with a squared half chord of c + 2 b t - a t^2.
        a = dx * dx + dy * dy - dr * dr
        a = a if abs(a) > 1e-6 else 1e-6
        # The larger end's sphere may contain or occlude all the others.
        is_one_sphere = a < 0 and (dz * dr <= 0 or a + dz * dz <= 0)
        inverse_a, lean = 1 / a, dz / np.sqrt(max(a + dz * dz, 1e-6))
        radius = max(r0, r0 + dr)
        nearest_depth = min(z0, z0 + dz) - radius
        top, bottom = min(y0, y0 + dy) - radius, max(y0, y0 + dy) + radius
        for y in range(max(int(top), 0), min(int(bottom) + 1, height)):
            left, right = min(x0, x0 + dx) - radius, max(x0, x0 + dx) + radius
            py = y - y0
            if abs(uy) > 0.05:
                middle, half_width = x0 + py * ux / uy, radius / abs(uy)
                left, right = max(left, middle - half_width), min(right, middle + half_width)
            start, stop = max(int(left), 0), max(min(int(right) + 1, width), 0)
            depth_row, shade_row, label_row = (
                depths[y, start:stop],
                shades[y, start:stop],
                labels[y, start:stop],
            )
            for index in range(len(depth_row)):
                if depth_row[index] < nearest_depth:
                    continue
                px = start + index - x0
                b, c = px * dx + py * dy + r0 * dr, r0 * r0 - px * px - py * py
                discriminant = b * b + a * c
                if is_one_sphere:
                    t = 1.0 if dr > 0 else 0.0
                elif discriminant < 0:
                    continue
                else:
                    # The sphere on the axis that the ray enters first.
                    t = min(max((b - lean * np.sqrt(discriminant)) * inverse_a, 0.0), 1.0)
                r = r0 + dr * t
                nx, ny = px - t * dx, py - t * dy
                nz_squared = r * r - nx * nx - ny * ny
                if nz_squared <= 0:
                    continue
                nz = -np.sqrt(nz_squared)
                depth = z0 + t * dz + nz
                if depth < depth_row[index]:
                    depth_row[index], label_row[index], inverse = depth, label, 1 / r
                    shade_row[index] = _shade_normal(nx * inverse, ny * inverse, nz * inverse)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _draw_ellipsoids(
    ellipsoids: FloatArray, depths: FloatArray, shades: FloatArray, labels: IntArray
) -> None:
    height, width = depths.shape
    for row in ellipsoids:
        xx, xy, xz, yy, yz, zz = row[3], row[4], row[5], row[7], row[8], row[11]
        x0, z0 = row[0], row[2]
        label = int(row[13]) * 16 + int(row[12])
        # The silhouette is a x^2 + 2 b x y + c y^2 = 1.
        a, b, c = xx - xz * xz / zz, xy - xz * yz / zz, yy - yz * yz / zz
        half_height, inverse_zz = np.sqrt(a / (a * c - b * b)), 1 / zz
        top, bottom = int(row[1] - half_height), int(row[1] + half_height)
        for y in range(max(top, 0), min(bottom + 1, height)):
            py = y - row[1]
            half_width = np.sqrt(max(b * b * py * py - a * (c * py * py - 1), 0.0)) / a
            middle = x0 - b * py / a
            start = max(int(middle - half_width), 0)
            stop = max(min(int(middle + half_width) + 1, width), 0)
            depth_row, shade_row, label_row = (
                depths[y, start:stop],
                shades[y, start:stop],
                labels[y, start:stop],
            )
            for index in range(len(depth_row)):
                px = start + index - x0
                remainder = 1 - a * px * px - 2 * b * px * py - c * py * py
                pz = -(xz * px + yz * py) * inverse_zz - np.sqrt(max(remainder, 0.0) * inverse_zz)
                if remainder <= 0 or z0 + pz >= depth_row[index]:
                    continue
                nx = xx * px + xy * py + xz * pz
                ny = xy * px + yy * py + yz * pz
                nz = xz * px + yz * py + zz * pz
                inverse = 1 / np.sqrt(nx * nx + ny * ny + nz * nz)
                depth_row[index], label_row[index] = z0 + pz, label
                shade_row[index] = _shade_normal(nx * inverse, ny * inverse, nz * inverse)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _resolve_pixels(
    depths: FloatArray,
    shades: FloatArray,
    labels: IntArray,
    colours: FloatArray,
    pixels_per_unit: float,
    supersampling: int,
    pixels: ImageArray,
) -> None:
    """Add outlines and shadows, and average the samples of each pixel."""
    height, width = depths.shape
    reach = max(round(min(0.011 * pixels_per_unit, width / 200)), 1)
    part_gap, fold_gap = 0.004 * pixels_per_unit, 0.02 * pixels_per_unit + 2 * reach
    shadow_reach, shadow_gap = int(0.025 * pixels_per_unit), 0.05 * pixels_per_unit
    first_arm_label, weight = 16 * FIRST_ARM_PART, 1 / supersampling**2
    # Unsigned indices spare the compiled loop its test for negative ones.
    lefts = np.maximum(np.arange(width) - reach, 0).astype(np.uint32)
    rights = np.minimum(np.arange(width) + reach, width - 1).astype(np.uint32)
    sources = np.maximum(np.arange(width) - shadow_reach, 0).astype(np.uint32)
    columns = (np.arange(width) // supersampling).astype(np.uint32)
    sums = np.zeros((pixels.shape[1], 4), np.float32)
    for y in range(height):
        above, below, source_y = (
            max(y - reach, 0),
            min(y + reach, height - 1),
            max(y - shadow_reach, 0),
        )
        row, row_above, row_below, source_row = (
            depths[y],
            depths[above],
            depths[below],
            depths[source_y],
        )
        row_labels, row_shades, source_labels = labels[y], shades[y], labels[source_y]
        for x in range(width):
            depth = row[x]
            if depth >= _FAR:
                continue
            label, shade, left, right = row_labels[x], row_shades[x], lefts[x], rights[x]
            gap = max(max(row_above[x], row_below[x]), max(row[left], row[right])) - depth
            if gap > fold_gap:
                shade = _OUTLINE_SHADE
            elif label >= first_arm_label and gap > part_gap:
                neighbor = max(
                    labels[above, x], labels[below, x], row_labels[left], row_labels[right]
                )
                if neighbor >> 4 > label >> 4:
                    shade = _OUTLINE_SHADE
            if label < first_arm_label and depth > -_NEAR_PLANE_OFFSET / 2:
                shade *= _BODY_SHADE
            source = sources[x]
            if source_labels[source] >= first_arm_label and depth - source_row[source] > shadow_gap:
                shade *= _SHADOW_SHADE
            material, column = np.uint32(label & 15), columns[x]
            shade = 1.0 if material == _UNLIT_MATERIAL else shade
            for channel in range(3):
                sums[column, channel] += colours[material, channel] * shade
            sums[column, 3] += 255
        if (y + 1) % supersampling == 0:
            output = pixels[y // supersampling]
            for index in range(len(sums)):
                for channel in range(4):
                    output[index, channel] = (
                        min(sums[index, channel], sums[index, 3]) * weight + 0.5
                    )
            sums[:] = 0
