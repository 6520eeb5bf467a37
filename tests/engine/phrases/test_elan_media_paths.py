"""ELAN removes the scheme from a media URL and opens the rest without percent-decoding it."""

import io
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.phrases.elan_writer import build_elan_document

FILE_NAMES = ["my clip.mp4", "Gebärde 수어.mp4", "100%20 & #1.mp4"]


def get_media_attributes(clip_path):
    document = ElementTree.parse(io.BytesIO(build_elan_document([], clip_path)))
    return document.find("HEADER/MEDIA_DESCRIPTOR").attrib


@pytest.fixture(params=FILE_NAMES)
def clip_path(request, tmp_path):
    path = tmp_path / "my videos" / request.param
    path.parent.mkdir()
    path.touch()
    return path


def test_elan_finds_video_by_absolute_and_relative_url(clip_path):
    attributes = get_media_attributes(clip_path)
    assert (
        Path.from_uri(attributes["MEDIA_URL"].replace("%", "%25").replace("#", "%23")) == clip_path
    )
    assert clip_path.parent / attributes["RELATIVE_MEDIA_URL"] == clip_path


@pytest.mark.parametrize("is_beside_video", [True, False])
def test_import_finds_video_of_exported_file(clip_path, tmp_path, is_beside_video):
    segment = SimpleNamespace(
        start_seconds=0, end_seconds=1, gloss="book", matches=[SimpleNamespace(gloss="book")]
    )
    path = (clip_path.parent if is_beside_video else tmp_path) / "phrase.eaf"
    path.write_bytes(build_elan_document([segment], clip_path))
    (row,) = read_import_source(path).rows
    assert row.path == clip_path


def test_file_name_with_characters_invalid_in_xml_gives_well_formed_document(tmp_path):
    attributes = get_media_attributes(tmp_path / "a\x07\udcff.mp4")
    assert attributes["RELATIVE_MEDIA_URL"] == "./a??.mp4"
