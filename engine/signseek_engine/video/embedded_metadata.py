"""Removal of metadata that is embedded in video packets, where a remux would copy it."""

import re
from collections.abc import Callable, Iterator
from functools import partial

type PacketFilter = Callable[[bytes], bytes]

_SEI_REGISTERED_DATA = 4
_SEI_UNREGISTERED_DATA = 5
_CAPTIONS_PREFIX = b"\xb5\x00\x31GA94\x03"
# Decoders read the x264 version from this message to work around its bugs.
_X264_UUID = bytes.fromhex("dc45e9bde6d948b7962cd820d923eeef")
_START_CODE = b"\0\0\1"
_NEEDS_ESCAPE = re.compile(rb"\x00\x00(?=[\x00-\x03])")

_JPEG_SEGMENT_START = re.compile(rb"\xff[\xc0-\xcf\xdb-\xfe]")  # before the scan data
_JPEG_METADATA = re.compile(rb"\xff\xe1..(Exif|http)|\xff\xed|\xff\xfe..(?!CS=|AVID)", re.DOTALL)

_MPEG2_CAPTIONS = re.compile(rb"\x00\x00\x01\xb2(GA94\x03|CC).*?(?=\x00\x00\x01|\Z)", re.DOTALL)

_DV_BLOCK_SIZE = 80
_DV_ID_SIZE = 3
_DV_PACK_SIZE = 5
_DV_SUBCODE_SECTION = 1
_DV_VIDEO_AUX_SECTION = 2
_DV_AUDIO_SECTION = 3
_DV_PRIVATE_PACKS = (0x62, 0x63, 0x65)  # recording date, recording time, captions

_GIF_EXTENSION = b"!"
_GIF_IMAGE = b","
_GIF_TRAILER = b";"
# Frame timing, looping and the colour profile.
_GIF_DISPLAY_EXTENSIONS = (b"!\xf9", b"!\xff\x0bNETSCAPE2.0", b"!\xff\x0bICCRGBG1")


def get_packet_filter(codec_name: str, extradata: bytes) -> PacketFilter | None:
    """Return the filter for a codec whose packets can contain audio, captions, GPS or a date."""
    if codec_name == "mjpeg":
        return _strip_jpeg
    if codec_name == "dvvideo":
        return _strip_dv
    if codec_name == "mpeg2video":
        return partial(_MPEG2_CAPTIONS.sub, b"")
    if codec_name not in ("h264", "hevc"):
        return None
    filter_unit = partial(_strip_nal_unit, is_hevc=codec_name == "hevc")
    if not extradata or extradata.startswith((_START_CODE, b"\0" + _START_CODE)):
        return partial(_filter_annex_b, filter_unit)
    length_size = (extradata[21 if codec_name == "hevc" else 4] & 3) + 1  # from hvcC or avcC
    return partial(_filter_length_prefixed, filter_unit, length_size)


def _filter_annex_b(filter_unit: PacketFilter, packet: bytes) -> bytes:
    prefix, *units = packet.split(_START_CODE)
    return _START_CODE.join([prefix, *filter(None, map(filter_unit, units))])


def _filter_length_prefixed(filter_unit: PacketFilter, length_size: int, packet: bytes) -> bytes:
    parts = []
    offset = 0
    while offset < len(packet):
        start = offset + length_size
        offset = start + int.from_bytes(packet[offset:start])
        if unit := filter_unit(packet[start:offset]):
            parts += [len(unit).to_bytes(length_size), unit]
    return b"".join(parts)


def _strip_nal_unit(unit: bytes, *, is_hevc: bool) -> bytes:
    """Drop captions, and vendor SEI messages such as AVCHD's, which holds GPS, model and date."""
    if not unit or not (unit[0] >> 1 in (39, 40) if is_hevc else unit[0] & 0x1F == 6):
        return unit
    header_size = 2 if is_hevc else 1
    body = unit[header_size:].rstrip(b"\0").replace(b"\0\0\3", b"\0\0")[:-1]  # omits the stop bit
    messages = list(_split_sei_messages(body))
    public_messages = [message for message, is_private in messages if not is_private]
    if len(public_messages) == len(messages):
        return unit
    if not public_messages:
        return b""
    return unit[:header_size] + _NEEDS_ESCAPE.sub(b"\0\0\3", b"".join(public_messages) + b"\x80")


def _split_sei_messages(body: bytes) -> Iterator[tuple[bytes, bool]]:
    """Yield each message with its header, and whether it is to be dropped."""
    start = 0
    while start < len(body):
        payload_type, offset = _read_sei_number(body, start)
        payload_size, offset = _read_sei_number(body, offset)
        is_private = (
            payload_type == _SEI_UNREGISTERED_DATA and not body.startswith(_X264_UUID, offset)
        ) or (payload_type == _SEI_REGISTERED_DATA and body.startswith(_CAPTIONS_PREFIX, offset))
        yield body[start : offset + payload_size], is_private
        start = offset + payload_size


def _read_sei_number(body: bytes, start: int) -> tuple[int, int]:
    """Return the sum of a run of 0xFF bytes and the next byte, and the offset after them."""
    end = start + 1
    while body[end - 1 : end] == b"\xff":
        end += 1
    return sum(body[start:end]), end


def _strip_jpeg(packet: bytes) -> bytes:
    """Drop Exif, XMP, IPTC and comments, except those comments that change the decoding."""
    parts = [packet[:2]]
    offset = 2
    while _JPEG_SEGMENT_START.match(packet, offset):
        end = offset + 2 + int.from_bytes(packet[offset + 2 : offset + 4])
        if not _JPEG_METADATA.match(packet, offset):
            parts.append(packet[offset:end])
        offset = end
    return b"".join([*parts, packet[offset:]])


def _strip_dv(packet: bytes) -> bytes:
    """Erase the audio and the date from a DV frame. 0xFF means "no data" in DV."""
    frame = bytearray(packet)
    for offset in range(0, len(frame) - _DV_BLOCK_SIZE + 1, _DV_BLOCK_SIZE):
        section = frame[offset] >> 5
        start = offset + _DV_ID_SIZE
        end = offset + _DV_BLOCK_SIZE
        if section in (_DV_SUBCODE_SECTION, _DV_AUDIO_SECTION):
            frame[start:end] = b"\xff" * (end - start)
        elif section == _DV_VIDEO_AUX_SECTION:
            for pack_start in range(start, end - _DV_PACK_SIZE, _DV_PACK_SIZE):
                if frame[pack_start] in _DV_PRIVATE_PACKS:
                    frame[pack_start : pack_start + _DV_PACK_SIZE] = b"\xff" * _DV_PACK_SIZE
    return bytes(frame)


def strip_gif(data: bytes) -> bytes:
    """Drop comments, XMP and anything after the last block."""
    offset = 13 + _get_palette_size(data[10:11])
    parts = [data[:offset]]
    while (introducer := data[offset : offset + 1]) in (_GIF_EXTENSION, _GIF_IMAGE):
        start = offset
        is_image = introducer == _GIF_IMAGE
        offset += 11 + _get_palette_size(data[start + 9 : start + 10]) if is_image else 2
        while block_size := int.from_bytes(data[offset : offset + 1]):
            offset += 1 + block_size
        offset += 1
        if is_image or data.startswith(_GIF_DISPLAY_EXTENSIONS, start):
            parts.append(data[start:offset])
    return b"".join([*parts, _GIF_TRAILER])


def _get_palette_size(flags_byte: bytes) -> int:
    flags = int.from_bytes(flags_byte)
    return 3 * (2 << (flags & 7)) if flags & 0x80 else 0
