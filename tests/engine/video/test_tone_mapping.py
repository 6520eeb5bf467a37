"""Decoding of PQ and HLG videos whose signal values are computed from ITU-R BT.2100."""

import av
import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, ColorTrc

from signseek_engine.video import read_frames
from signseek_engine.video.stripping import strip_metadata
from tests.support.hdr import LUMINANCE_WEIGHTS, convert_sdr_to_nits, encode_hdr_signal

# Black, grey, two skin colours and three saturated colours, in 8-bit BT.709.
SDR_COLOURS = np.array(
    [
        (0, 0, 0),
        (128,) * 3,
        (220, 170, 140),
        (110, 70, 50),
        (200, 40, 40),
        (50, 180, 60),
        (40, 60, 190),
    ]
)
BT2020_MATRIX_CODE = 9  # AVCOL_SPC_BT2020_NCL
PATCH_PIXELS = 32
TRANSFERS = [ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67]


def write_hdr_video(path, nits, transfer):
    """Write 10-bit HEVC with one patch for each row of `nits`, shape (patch_count, 3)."""
    signal = encode_hdr_signal(nits, transfer)
    luma = signal @ LUMINANCE_WEIGHTS
    plane_values = [
        64 + 876 * luma,
        512 + 896 * (signal[:, 2] - luma) / 1.8814,
        512 + 896 * (signal[:, 0] - luma) / 1.4746,
    ]
    width = PATCH_PIXELS * len(nits)
    with av.open(str(path), "w") as container:
        options = {"preset": "ultrafast", "x265-params": "log-level=none:lossless=1"}
        stream = container.add_stream(
            "libx265", 15, options, width=width, height=2 * PATCH_PIXELS, pix_fmt="yuv420p10le"
        )
        codec = stream.codec_context
        codec.color_trc, codec.color_primaries = transfer, ColorPrimaries.BT2020
        codec.colorspace = BT2020_MATRIX_CODE
        for frame_index in range(5):
            frame = av.VideoFrame(width, 2 * PATCH_PIXELS, "yuv420p10le")
            frame.pts = frame_index
            for plane, values in zip(frame.planes, plane_values, strict=True):
                rows = np.zeros((plane.height, plane.line_size // 2), "<u2")
                rows[:, : plane.width] = values.round().repeat(plane.width // len(nits))
                plane.update(rows.tobytes())
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def read_patch_colours(source):
    pixels = next(read_frames(source)).pixels
    return pixels[PATCH_PIXELS, PATCH_PIXELS // 2 :: PATCH_PIXELS].astype(int)


@pytest.mark.parametrize("transfer", TRANSFERS)
def test_hdr_file_and_its_stored_copy_decode_to_sdr_colours(tmp_path, transfer):
    nits = convert_sdr_to_nits(SDR_COLOURS)
    path = write_hdr_video(tmp_path / "a.mov", nits, transfer)
    for source in (path, strip_metadata(path.read_bytes())):
        assert read_patch_colours(source) == pytest.approx(SDR_COLOURS, abs=8)


@pytest.mark.parametrize("transfer", TRANSFERS)
def test_highlights_are_compressed_without_clipping(tmp_path, transfer):
    nits = np.outer([150, 203, 400, 1000], np.ones(3))
    greys = read_patch_colours(write_hdr_video(tmp_path / "a.mov", nits, transfer))[:, 1]
    assert (np.diff(greys) > 0).all()
    assert greys[1] > 235
