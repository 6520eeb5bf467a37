"""Generated videos with the audio, tags and other private data that a camera records."""

import io
from fractions import Fraction

import av
import numpy as np

from tests.support.videos import render_moving_square, write_video

PRIVATE_TAGS = {
    "location": "+10.0000+020.0000/",
    "model": "PRIVATE phone",
    "title": "PRIVATE name",
    "comment": "PRIVATE comment",
    "creation_time": "2020-02-03T04:05:06Z",
}


def write_private_video(path, images=None, *, audio_codec="aac", **options):
    """Write a video with audio and tags, plus subtitles and a chapter if the format allows."""
    sound = audio_codec and (audio_codec, 1)
    source = write_video(
        path, images or render_moving_square(), 25, sound=sound, **options
    ).read_bytes()
    with av.open(io.BytesIO(source)) as container, av.open(str(path), "w") as output:
        output.metadata.update(PRIVATE_TAGS)
        streams = [
            output.add_stream_from_template(template, opaque=True) for template in container.streams
        ]
        for stream, template in zip(streams, container.streams, strict=True):
            stream.metadata.update(PRIVATE_TAGS, handler_name="PRIVATE handler")
            if template.type == "video" and template.sample_aspect_ratio:
                stream.cctx.sample_aspect_ratio = template.sample_aspect_ratio
        if path.suffix in (".mov", ".mp4", ".mkv"):
            chapter = {"id": 1, "start": 0, "end": 1, "time_base": Fraction(1)}
            output.set_chapters([chapter | {"metadata": {"title": "PRIVATE chapter"}}])
        if path.suffix == ".mkv":
            output.add_attachment("cover.txt", "text/plain", b"PRIVATE attachment")
            subtitles = output.add_mux_stream("subrip")
            caption = av.Packet(b"PRIVATE subtitle")
            caption.stream = subtitles
            caption.time_base = Fraction(1)
            caption.pts = 0
            caption.dts = 0
            caption.duration = 1
            output.mux(caption)
        for packet in container.demux():
            if packet.size:
                packet.stream = streams[packet.stream_index]
                output.mux(packet)
    return path


def find_private_data(video):
    """Return the private markers, extra streams, chapters and tags in the `video` bytes."""
    markers = [b"PRIVATE", "PRIVATE".encode("utf-16-le"), b"+10.0000", b"loci"]
    findings = [marker for marker in markers if marker in video]
    with av.open(io.BytesIO(video)) as container:
        findings += [stream.type for stream in list(container.streams)[1:]] + container.chapters()
        for tags in (container.metadata, *(stream.metadata for stream in container.streams)):
            # ASF has a mandatory date field, which reads as the epoch when it is not set.
            names = [name for name, value in tags.items() if not value.startswith("1970-01-01")]
            findings += [name for name in names if name.lower() in PRIVATE_TAGS]
    return findings


def decode_frame_signatures(video):
    """Return each frame's time, pixels, display matrix, pixel aspect and colour tags."""
    with av.open(io.BytesIO(video)) as container:
        stream = container.streams.video[-1]
        frames = list(container.decode(stream))
        return [
            (
                None if frame.time is None else round(frame.time - frames[0].time, 2),
                hash(np.asarray(frame.to_ndarray(format="rgb24")).tobytes()),
                bytes(frame.side_data.get("DISPLAYMATRIX") or b""),
                stream.sample_aspect_ratio or 1,
                (frame.colorspace, frame.color_range, frame.color_trc, frame.color_primaries),
            )
            for frame in frames
        ]
