"""Detection of a truncated file by its framing, in containers that need not declare a duration.

FFmpeg drops or shortens an incomplete last unit without an error. A file that ends between two
units, or in bytes outside any unit, is not reported unless its container has an end marker.
"""

import os
from typing import BinaryIO

_TS_SYNC_BYTE = 0x47
# Packet size, and the distance from a sync byte to its packet's end: plain, M2TS, and with parity.
_TS_LAYOUTS = [(188, 188), (192, 188), (204, 204)]
_TS_TAIL_BYTES = 2**16

_PS_START_CODE = b"\0\0\1"
_PS_END_ID = 0xB9
_PS_PACK_ID = 0xBA

_OGG_CAPTURE_PATTERN = b"OggS"
_OGG_HEADER_BYTES = 27
_OGG_END_OF_STREAM = 0x04

_SEGMENT_ID = b"\x18\x53\x80\x67"
_CLUSTER_ID = b"\x1f\x43\xb6\x75"
_FRAME_DATA_IDS = {_CLUSTER_ID, b"\xa0", b"\xa3"}  # with BlockGroup and SimpleBlock


def is_truncated(file: BinaryIO, format_name: str, packet_offset: int) -> bool:
    """Return whether the file's framing shows that its end is missing.

    Args:
        format_name: The name of FFmpeg's demuxer.
        packet_offset: The byte offset of one of the last packets, as the demuxer reports it.
    """
    file_size = file.seek(0, os.SEEK_END)
    match format_name:
        case "mpegts":
            return _is_transport_stream_truncated(file, file_size)
        case "mpeg":
            return _is_program_stream_truncated(file, file_size, packet_offset)
        case "ogg":
            return _is_ogg_truncated(file, file_size, packet_offset)
        case "matroska,webm":
            return _is_matroska_truncated(file, file_size)
    return False


def _read_at(file: BinaryIO, offset: int, byte_count: int) -> bytes:
    file.seek(offset)
    return file.read(byte_count)


def _is_transport_stream_truncated(file: BinaryIO, file_size: int) -> bool:
    """Check that the last three sync bytes align with the end, as packets have a fixed size."""
    tail = _read_at(file, max(file_size - _TS_TAIL_BYTES, 0), _TS_TAIL_BYTES)
    data_size = len(tail.rstrip(b"\0"))  # trailing zeros may be payload or padding
    return data_size > 0 and not any(
        tail[max(end - distance - 2 * size, 0) : end : size] == bytes([_TS_SYNC_BYTE] * 3)
        for size, distance in _TS_LAYOUTS
        for end in range(data_size, min(data_size + size, len(tail)) + 1)
    )


def _is_program_stream_truncated(file: BinaryIO, file_size: int, offset: int) -> bool:
    while (header := _read_at(file, offset, 14)).startswith(_PS_START_CODE):
        header = header.ljust(14, b"\xff")  # an incomplete header then overruns the file
        if header[3] <= _PS_END_ID:
            return False
        if header[3] != _PS_PACK_ID:
            offset += 6 + int.from_bytes(header[4:6])
        elif header[4] >> 6 == 1:  # MPEG-2, whose pack header ends with a stuffing length
            offset += 14 + (header[13] & 7)
        else:
            offset += 12
    return offset > file_size


def _is_ogg_truncated(file: BinaryIO, file_size: int, offset: int) -> bool:
    has_end_marker = True
    while (header := _read_at(file, offset, _OGG_HEADER_BYTES)).startswith(_OGG_CAPTURE_PATTERN):
        if len(header) < _OGG_HEADER_BYTES:
            return True
        segment_count = header[-1]
        offset += _OGG_HEADER_BYTES + segment_count + sum(file.read(segment_count))
        has_end_marker = bool(header[5] & _OGG_END_OF_STREAM)
    return offset > file_size or not has_end_marker


def _is_matroska_truncated(file: BinaryIO, file_size: int) -> bool:
    """Check the block sizes, because a browser leaves the segment and cluster sizes unknown."""
    offset = 0
    while (element_id := _read_vint(file, offset)) and (
        size_bytes := _read_vint(file, offset + len(element_id))
    ):
        offset += len(element_id) + len(size_bytes)
        unknown_size = 2 ** (7 * len(size_bytes)) - 1
        size = int.from_bytes(size_bytes) & unknown_size
        if element_id != _SEGMENT_ID and size != unknown_size:
            offset += size
            if offset > file_size:
                return element_id in _FRAME_DATA_IDS
    return False


def _read_vint(file: BinaryIO, offset: int) -> bytes:
    """Return an EBML variable-length integer with its marker bit, or no bytes if there is none."""
    data = _read_at(file, offset, 8)
    byte_count = 9 - int.from_bytes(data[:1]).bit_length()
    return data[:byte_count] if byte_count <= len(data) else b""
