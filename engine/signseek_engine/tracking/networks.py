"""MediaPipe's five networks, with their preprocessing and output decoding.

Sizes, ranges, anchors and crop factors are those of the graphs in MediaPipe 0.10.21.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from signseek_engine.errors import SignSeekError
from signseek_engine.tracking.crop_region import CropRegion
from signseek_engine.tracking.native_log import suppress_native_log
from signseek_engine.tracking.track import INDEX_KNUCKLE, MIDDLE_KNUCKLE, RING_KNUCKLE, WRIST
from signseek_engine.util.arrays import FloatArray, ImageArray, compute_norms, normalise_vectors
from signseek_resources import MEDIAPIPE_DIRECTORY

_MIN_PRESENCE_SCORE = 0.5
_DEPTH_SCALE = 0.4  # MediaPipe divides a hand's z by this, and so did the training tracks
_MAX_SAME_FACE_DISTANCE = 0.5  # shoulder widths; two people's faces are further apart
_PALM_AND_FIRST_JOINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
# Wrist, little finger and index finger, for the left and then the right arm.
_ARM_LANDMARK_INDICES = ([15, 17, 19], [16, 18, 20])


@dataclass(frozen=True)
class BodyDetection:
    """MediaPipe's 33 pose landmarks for one person in one frame.

    Attributes:
        landmarks: Shape (33, 2), in pixels.
        visibility: Shape (33,), from 0 to 1.
        region: The crop in which to detect the body next.
    """

    landmarks: FloatArray
    visibility: FloatArray
    region: CropRegion

    def get_wrist_position(self, side: int) -> FloatArray:
        wrist: FloatArray = self.landmarks[_ARM_LANDMARK_INDICES[side][0]]
        return wrist

    def get_elbow_position(self, side: int) -> FloatArray:
        elbow: FloatArray = self.landmarks[13 + side]
        return elbow

    def is_wrist_visible(self, side: int) -> bool:
        return bool(self.visibility[_ARM_LANDMARK_INDICES[side][0]] > 0.1)

    @property
    def face_position(self) -> FloatArray:
        nose: FloatArray = self.landmarks[0]
        return nose

    def has_face_at(self, point: FloatArray) -> bool:
        return bool(
            compute_norms(point - self.face_position)
            < _MAX_SAME_FACE_DISTANCE * self.shoulder_width
        )

    def compute_distance_to(self, point: FloatArray) -> float:
        """Return the pixel distance from `point` to the nearest face, shoulder or arm landmark."""
        return float(compute_norms(self.landmarks[[0, *range(11, 17)]] - point).min())

    @property
    def shoulders(self) -> FloatArray:
        return self.landmarks[11:13]

    @cached_property
    def shoulder_midpoint(self) -> FloatArray:
        midpoint: FloatArray = self.shoulders.mean(axis=0)
        return midpoint

    @cached_property
    def down_vector(self) -> FloatArray:
        x, y = normalise_vectors(self.shoulders[0] - self.shoulders[1])
        return np.array([-y, x])

    @cached_property
    def shoulder_width(self) -> float:
        return max(float(compute_norms(self.shoulders[0] - self.shoulders[1])), 1.0)


@dataclass(frozen=True)
class HandDetection:
    """One hand in one frame. `joints` has shape (21, 3), in pixels."""

    joints: FloatArray
    presence: float
    right_hand_probability: float

    @cached_property
    def region(self) -> CropRegion:
        joints_2d = self.joints[:, :2]
        knuckles = (
            joints_2d[INDEX_KNUCKLE] + joints_2d[RING_KNUCKLE] + 2 * joints_2d[MIDDLE_KNUCKLE]
        ) / 4
        return CropRegion.from_points(
            joints_2d[_PALM_AND_FIRST_JOINTS], knuckles - joints_2d[WRIST]
        ).scale_and_raise(2, 0.1)


class _LiteRtModel:
    def __init__(
        self,
        model_name: str,
        input_minimum: float = 0,
        border_mode: int = cv2.BORDER_REPLICATE,
        output_count: int = 0,
    ) -> None:
        """Load the model. A nonzero `output_count` prunes all outputs after that many."""
        # Deferred, because LiteRT is slow to import and the window opens without it.
        from ai_edge_litert.interpreter import Interpreter

        from signseek_engine.tracking.tflite_pruning import prune_tflite_model

        path = MEDIAPIPE_DIRECTORY / f"{model_name}.tflite"
        if not path.is_file():
            raise SignSeekError(f"The network {path.name} is missing. Install SignSeek again.")
        model_data = (
            prune_tflite_model(path.read_bytes(), output_count)
            if output_count
            else path.read_bytes()
        )
        with suppress_native_log():
            # Given a path, LiteRT cannot open one with non-ASCII letters on Windows.
            self._interpreter = Interpreter(model_content=model_data, num_threads=1)
            self._interpreter.allocate_tensors()
        input_details = self._interpreter.get_input_details()[0]
        self._input_tensor = self._interpreter.tensor(input_details["index"])
        self._output_indices = [
            output["index"] for output in self._interpreter.get_output_details()
        ]
        self._input_minimum = input_minimum
        self._border_mode = border_mode
        self.input_size = int(input_details["shape"][1])

    def __call__(
        self, pixels: ImageArray, region: CropRegion, output_count: int
    ) -> list[FloatArray]:
        crop = region.crop_image(pixels, self.input_size, self._border_mode)
        np.multiply(crop, np.float32((1 - self._input_minimum) / 255), out=self._input_tensor()[0])
        if self._input_minimum:
            self._input_tensor()[0] += self._input_minimum
        self._interpreter.invoke()
        return [
            self._interpreter.get_tensor(index)[0] for index in self._output_indices[:output_count]
        ]


class _SingleShotDetector:
    """A single-shot detector. Each of `anchor_layers` is (stride, anchors per cell)."""

    def __init__(
        self, model_name: str, input_minimum: float, anchor_layers: list[tuple[int, int]]
    ) -> None:
        self._model = _LiteRtModel(model_name, input_minimum, cv2.BORDER_CONSTANT)
        size = self._model.input_size
        self._anchors = np.concatenate(
            [
                ((np.indices((size // stride,) * 2)[::-1].reshape(2, -1).T + 0.5) * stride).repeat(
                    count, axis=0
                )
                for stride, count in anchor_layers
            ]
        )

    def __call__(
        self, pixels: ImageArray, region: CropRegion
    ) -> Iterator[tuple[float, FloatArray]]:
        """Yield each detection's size and points (centre, then keypoints), by descending score."""
        boxes, logits = self._model(pixels, region, output_count=2)
        indices = np.flatnonzero(logits[:, 0] > 0)
        indices = indices[np.argsort(-logits[indices, 0])]
        offsets = boxes[indices].reshape(len(indices), boxes.shape[1] // 2, 2)
        sizes = offsets[:, 1].max(axis=1)
        weights = _compute_sigmoid(logits[indices, 0])
        points = np.delete(offsets, 1, axis=1) + self._anchors[indices, None]
        while len(points):
            overlaps = compute_norms(points[:, 0] - points[0, 0]) <= abs(sizes[0]) / 2
            merged_points = np.average(points[overlaps], axis=0, weights=weights[overlaps])
            size = np.average(sizes[overlaps], weights=weights[overlaps]) * region.side_pixels
            yield (
                float(size / self._model.input_size),
                region.to_image_coordinates(merged_points / self._model.input_size),
            )
            points = points[~overlaps]
            sizes = sizes[~overlaps]
            weights = weights[~overlaps]


class TrackingNetworks:
    """The five tracking networks. An instance is not thread-safe."""

    def __init__(self) -> None:
        self._person_detector = _SingleShotDetector(
            "pose_detection", -1, [(8, 2), (16, 2), (32, 6)]
        )
        self._palm_detector = _SingleShotDetector("palm_detection_lite", 0, [(8, 2), (16, 6)])
        # Pruned, because the segmentation mask would double the inference time.
        self._body_model = _LiteRtModel("pose_landmark_full", output_count=2)
        self._hand_model = _LiteRtModel("hand_landmark_full")
        self._hand_recrop_model = _LiteRtModel("hand_recrop")

    def detect_people(
        self, pixels: ImageArray, region: CropRegion
    ) -> list[tuple[FloatArray, CropRegion]]:
        """Return each person's face centre in pixels and body region, largest face first."""
        detections = sorted(
            self._person_detector(pixels, region), key=lambda detection: -detection[0]
        )
        return [(points[0], _compute_body_region(points[1], points[2])) for _, points in detections]

    def detect_palms(self, pixels: ImageArray, region: CropRegion) -> list[CropRegion]:
        return [
            CropRegion(points[0], size, points[3] - points[1]).scale_and_raise(2.6, 0.5)
            for size, points in self._palm_detector(pixels, region)
        ]

    def estimate_hand_region(
        self, pixels: ImageArray, body: BodyDetection, side: int
    ) -> CropRegion:
        wrist, little_finger, index_finger = body.landmarks[_ARM_LANDMARK_INDICES[side]]
        knuckles = (2 * index_finger + little_finger) / 3
        side_length = max(2 * float(compute_norms(knuckles - wrist)), 0.25 * body.shoulder_width)
        initial_region = CropRegion(knuckles, side_length, knuckles - wrist).scale_and_raise(
            2.7, 0.1
        )
        (keypoints,) = self._hand_recrop_model(pixels, initial_region, output_count=1)
        centre, bottom_centre = initial_region.to_image_coordinates(
            keypoints.reshape(2, 2) / self._hand_recrop_model.input_size
        )
        return CropRegion(
            centre, 2 * float(compute_norms(centre - bottom_centre)), centre - bottom_centre
        ).scale_and_raise(1, 0.1)

    def detect_body(self, pixels: ImageArray, region: CropRegion) -> BodyDetection | None:
        values, presence = self._body_model(pixels, region, output_count=2)
        if presence[0] < _MIN_PRESENCE_SCORE:
            return None
        values = values.reshape(39, 5)
        points = region.to_image_coordinates(values[:, :2] / self._body_model.input_size)
        return BodyDetection(
            points[:33],
            _compute_sigmoid(values[:33, 3]),
            _compute_body_region(points[33], points[34]),
        )

    def detect_hand(self, pixels: ImageArray, region: CropRegion) -> HandDetection | None:
        values, presence, handedness = self._hand_model(pixels, region, output_count=3)
        if presence[0] < _MIN_PRESENCE_SCORE:
            return None
        joints = values.reshape(21, 3) / self._hand_model.input_size
        depth = joints[:, 2:] * region.side_pixels / _DEPTH_SCALE
        joints = np.hstack([region.to_image_coordinates(joints[:, :2]), depth])
        return HandDetection(joints, float(presence[0]), float(handedness[0]))


def _compute_body_region(hips: FloatArray, above_head: FloatArray) -> CropRegion:
    return CropRegion(
        hips, 2 * float(compute_norms(above_head - hips)), above_head - hips
    ).scale_and_raise(1.25)


def _compute_sigmoid(logits: FloatArray) -> FloatArray:
    probabilities: FloatArray = 0.5 + 0.5 * np.tanh(logits / 2)
    return probabilities
