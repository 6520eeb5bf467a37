"""Generated videos, including a rendered signer that the real tracking networks detect."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from pathlib import Path

import av
import cv2
import numpy as np

from signseek_engine.clips.attempt import Attempt
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.timeline.open_clip import OpenClip
from signseek_engine.tracking.track import ARM_WRISTS, ELBOWS, HAND_SLICES, LEFT, RIGHT, SHOULDERS
from signseek_engine.util.arrays import FloatArray, ImageArray
from tests.support.signs import SYNTHETIC_SIGNS, generate_sign_points

FRAME_HEIGHT_PIXELS = 360
FRAME_WIDTH_PIXELS = 480
SHOULDER_WIDTH_PIXELS = 120
SHOULDER_CENTRE_PIXELS = np.array([240, 140])

_WALL_COLOUR = (205, 215, 225)
_SHIRT_COLOUR = (40, 60, 110)
_SLEEVE_COLOUR = (50, 75, 135)
_HAIR_COLOUR = (50, 35, 25)
_SKIN_COLOUR = (226, 175, 145)
_SHADE_COLOUR = (175, 122, 98)
_LIP_COLOUR = (170, 85, 85)
_SUBPIXEL_SCALE = 16  # OpenCV draws at sixteenths of a pixel with shift=4


def render_signer_frame(points: FloatArray, *, draw_hands: bool = True) -> ImageArray:
    """Return an RGB image of a signer. `points` has shape (51, 3), in shoulder widths."""
    image = np.full((FRAME_HEIGHT_PIXELS, FRAME_WIDTH_PIXELS, 3), _WALL_COLOUR, np.uint8)

    def to_subpixels(point):
        return (
            (np.asarray(point)[..., :2] * SHOULDER_WIDTH_PIXELS + SHOULDER_CENTRE_PIXELS)
            * _SUBPIXEL_SCALE
        ).astype(np.int32)

    def draw_polyline(path, width, colour):
        thickness = round(width * SHOULDER_WIDTH_PIXELS)
        cv2.polylines(image, [to_subpixels(path)], False, colour, thickness, cv2.LINE_AA, 4)

    def fill_polygon(corners, colour):
        cv2.fillPoly(image, [to_subpixels(corners)], colour, cv2.LINE_AA, 4)

    def fill_ellipse(x, y, x_radius, y_radius, colour):
        angles = np.linspace(0, 2 * np.pi, 40)
        fill_polygon(
            np.column_stack([x + x_radius * np.cos(angles), y + y_radius * np.sin(angles)]), colour
        )

    fill_polygon(
        [(-0.52, -0.08), (0, -0.22), (0.52, -0.08), (0.42, 1.5), (-0.42, 1.5)], _SHIRT_COLOUR
    )
    fill_polygon([(-0.42, 1.5), (0.42, 1.5), (0.48, 2), (-0.48, 2)], _HAIR_COLOUR)
    draw_polyline([(0, -0.4), (0, -0.2)], 0.22, _SHADE_COLOUR)
    fill_ellipse(0, -0.76, 0.26, 0.26, _HAIR_COLOUR)
    fill_ellipse(0, -0.62, 0.22, 0.29, _SKIN_COLOUR)
    for x in (-0.1, 0.1):
        fill_ellipse(x, -0.68, 0.045, 0.022, (245, 245, 245))
        fill_ellipse(x, -0.68, 0.022, 0.022, _HAIR_COLOUR)
        draw_polyline([(x - 0.045, -0.74), (x + 0.045, -0.74)], 0.018, _HAIR_COLOUR)
    fill_ellipse(0, -0.55, 0.04, 0.018, _SHADE_COLOUR)
    fill_ellipse(0, -0.45, 0.075, 0.022, _LIP_COLOUR)
    for side in (LEFT, RIGHT):
        draw_polyline(points[[SHOULDERS[side], ELBOWS[side]]], 0.24, _SLEEVE_COLOUR)
        draw_polyline(
            points[[ELBOWS[side], ARM_WRISTS[side]]],
            0.15,
            _SKIN_COLOUR if draw_hands else _SLEEVE_COLOUR,
        )
    for hand in [points[HAND_SLICES[side]] for side in (LEFT, RIGHT) if draw_hands]:
        palm = hand[[0, 1, 2, 5, 9, 13, 17, 0]]
        draw_polyline(palm, 0.07, _SKIN_COLOUR)
        fill_polygon(palm, _SKIN_COLOUR)
        for finger in hand[1:].reshape(5, 4, 3):
            draw_polyline(finger[1:], 0.056, _SHADE_COLOUR)
            draw_polyline(finger, 0.04, _SKIN_COLOUR)
    return cv2.GaussianBlur(image, (0, 0), 0.8)


def render_sign_frames(gloss: str, seconds: float = 1) -> list[ImageArray]:
    return [
        render_signer_frame(points)
        for points in generate_sign_points(SYNTHETIC_SIGNS[gloss], seconds)
    ]


def render_moving_square(
    frame_count: int = 30, height: int = 48, width: int = 64
) -> list[ImageArray]:
    """Return frames with no person: a square crosses noise, and the top left corner is red."""
    images = np.random.default_rng(0).integers(0, 60, (frame_count, height, width, 3), np.uint8)
    images[:, : height // 3, : width // 3] = (255, 0, 0)
    for frame_index, image in enumerate(images):
        image[-height // 3 :, frame_index % width :][:, : width // 4] = 255
    return list(images)


def write_video(
    path: Path,
    images: Sequence[ImageArray],
    frame_rate: int = FEATURE_FPS,
    *,
    codec: str = "libx264",
    rotation_degrees: int = 0,
    mirror: bool = False,
    pixel_aspect: Fraction | None = None,
    sound: tuple[str, float] | None = None,
    first_frame: int = 0,
    options: dict[str, str] | None = None,
    times: Sequence[float] | None = None,
    add_cover_image: bool = False,
    **encoding: object,
) -> Path:
    """Encode `images` to `path` and return `path`.

    `sound` is (codec name, duration in seconds). A player rotates anticlockwise by
    `rotation_degrees` and then mirrors. `times` are in seconds, and are rounded to frames at
    `frame_rate`. `encoding` sets attributes of the codec context.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=options) as container:
        audio = sound and container.add_stream(sound[0], rate=48000, layout="mono")
        if add_cover_image:
            cover_stream = container.add_stream("mjpeg", width=64, height=48, pix_fmt="yuvj420p")
        if images:
            video = container.add_stream(codec, rate=frame_rate)
            encoder = video.codec_context
            encoder.height, encoder.width = images[0].shape[:2]
            encoder.pix_fmt = encoder.codec.video_formats[0].name
            if codec == "libx264":
                encoder.options = {"preset": "veryfast", "crf": "18"}
            if codec == "libx265":
                encoder.options = {"preset": "ultrafast", "x265-params": "log-level=none"}
            for name, value in encoding.items():
                setattr(encoder, name, value)
            if rotation_degrees or mirror:
                video.set_display_rotation(rotation_degrees, hflip=mirror)
            if pixel_aspect:
                encoder.sample_aspect_ratio = pixel_aspect
        container.start_encoding()
        if add_cover_image:
            cover_frame = av.VideoFrame.from_ndarray(render_moving_square(1)[0], format="rgb24")
            container.mux([*cover_stream.encode(cover_frame), *cover_stream.encode()])
        timestamps = [round(time * frame_rate) for time in times] if times else count(first_frame)
        for timestamp, pixels in zip(timestamps, images, strict=False):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24")
            frame.pts = timestamp
            frame.time_base = Fraction(1, frame_rate)
            container.mux(video.encode(frame))
        if images:
            container.mux(video.encode())
        if audio:
            silence = np.zeros((1, round(48000 * sound[1])), np.int16)
            samples = av.AudioFrame.from_ndarray(silence, format="s16", layout="mono")
            samples.sample_rate = 48000
            samples.pts = 0
            container.mux([*audio.encode(samples), *audio.encode()])
    return path


def read_attempt(path: Path) -> Attempt:
    """Return the attempt that the window makes from the whole of a video or `.pose` file."""
    clip = OpenClip.from_file(path)
    return clip.track_part(0, clip.duration_seconds).extract_attempt()
