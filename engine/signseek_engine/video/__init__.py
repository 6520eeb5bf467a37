"""Video validation, decoding to upright timestamped frames, encoding and metadata removal."""

from signseek_engine.video.container import VIDEO_SUFFIXES
from signseek_engine.video.decoder import MAX_FRAME_SIDE_PIXELS, read_frame_rate, read_frames
from signseek_engine.video.encoder import encode_video
from signseek_engine.video.frame import Frame, FrameRateLimiter
from signseek_engine.video.validation import MAX_VIDEO_SECONDS

__all__ = [
    "MAX_FRAME_SIDE_PIXELS",
    "MAX_VIDEO_SECONDS",
    "VIDEO_SUFFIXES",
    "Frame",
    "FrameRateLimiter",
    "encode_video",
    "read_frame_rate",
    "read_frames",
]
