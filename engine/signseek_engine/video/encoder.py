"""Encoding of frames as H.264 MP4, for compatibility with all players."""

import io
from collections.abc import Iterable
from fractions import Fraction

import av

from signseek_engine.video.frame import Frame


def encode_video(frames: Iterable[Frame]) -> bytes:
    """Encode equally sized `frames` as an H.264 MP4, preserving their timestamps."""
    buffer = io.BytesIO()
    time_base = Fraction(1, 1000)
    with av.open(buffer, "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate=30, options={"preset": "veryfast"})
        codec = stream.codec_context
        codec.time_base = time_base
        for index, frame in enumerate(frames):
            if index == 0:
                codec.height, codec.width = (side // 2 * 2 for side in frame.pixels.shape[:2])
            video_frame = av.VideoFrame.from_ndarray(frame.pixels, format="rgb24")
            video_frame.pts = round(frame.time * 1000)
            video_frame.time_base = time_base
            container.mux(stream.encode(video_frame))
        container.mux(stream.encode())
    return buffer.getvalue()
