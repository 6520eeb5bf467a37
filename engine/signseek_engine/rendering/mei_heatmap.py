"""A motion-energy image (MEI) rendered as a heatmap over the signer's silhouette."""

import cv2
import numpy as np

from signseek_engine.features.motion_energy import MEI_FACE_POSITION, MEI_FIELD_OF_VIEW
from signseek_engine.features.poses import TYPICAL_FACE_POINTS
from signseek_engine.rendering.pictograms import build_silhouette
from signseek_engine.rendering.shapes import BoundingBox, ColourRole, Shape
from signseek_engine.util.arrays import FloatArray, ImageArray

_MEI_TOP_LEFT = TYPICAL_FACE_POINTS[:, :2].mean(axis=0) - MEI_FACE_POSITION * MEI_FIELD_OF_VIEW
# In shoulder widths.
MEI_IMAGE_BOX = BoundingBox.from_points(
    np.stack([_MEI_TOP_LEFT, _MEI_TOP_LEFT + MEI_FIELD_OF_VIEW])
)
MEI_VIEW_BOX = BoundingBox(-1.1, -1.2, 1.1, 1.3)  # the signing space within `MEI_IMAGE_BOX`
MEI_SILHOUETTE_SHAPES = [
    Shape(ColourRole.GRID, part, filled=True) for part in build_silhouette(2 * MEI_FIELD_OF_VIEW)
]
_HEATMAP_SIDE_PIXELS = 96


def render_mei_heatmap(image: FloatArray) -> ImageArray:
    """Return an RGBA heatmap: transparent at zero energy, through red to yellow at the maximum.

    Args:
        image: Shape (height, width), motion energy on any scale.

    Returns:
        Shape (96, 96, 4), values 0 to 255.
    """
    upscaled = cv2.resize(
        image, (_HEATMAP_SIDE_PIXELS, _HEATMAP_SIDE_PIXELS), interpolation=cv2.INTER_CUBIC
    )
    levels = np.clip(upscaled / max(float(upscaled.max()), 1e-6), 0, 1)
    colours = cv2.applyColorMap((90 + 140 * levels).astype(np.uint8), cv2.COLORMAP_INFERNO)
    return np.dstack([colours[..., ::-1], 255 * np.clip(2 * levels, 0, 1)]).astype(np.uint8)
