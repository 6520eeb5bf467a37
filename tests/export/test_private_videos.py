"""Exports omit a clip's GPS position, device, audio and file name, and cause no duplicates."""

import json
from dataclasses import replace
from zipfile import ZipFile

import pytest
from pypdf import PdfReader

from signseek.export.formats import EXPORT_FORMATS, export_to_file
from signseek_engine.clips.recording import (
    compute_content_hash,
    create_recording_from_file,
    create_recording_from_video,
)
from signseek_engine.errors import LexiconError, UnreadableFileError
from signseek_engine.import_formats.dispatch import read_clip_rows
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.edits.examples import (
    add_example_to_gloss,
    delete_example,
    set_example_credit,
)
from signseek_engine.lexicon.importer import ImportStatus, import_rows
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.lexicon.media import read_video, store_media
from signseek_engine.lexicon_packages.reader import read_manifest
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.metadata.credit import Credit
from signseek_engine.util.progress import NULL_TOKEN
from tests.support.lexicons import select_rows
from tests.support.package_helpers import (
    apply_edit,
    export_test_package,
    make_example_with_video,
    merge_package_file,
    read_entry_examples,
    rewrite_package,
    transfer_package,
)
from tests.support.private_videos import (
    decode_frame_signatures,
    find_private_data,
    write_private_video,
)
from tests.support.videos import render_sign_frames

CREDIT = Credit("Signer 1", "PRIVATE name.eaf", "CC0")  # as an ELAN import credits its examples


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_private_video(
        tmp_path_factory.mktemp("clips") / "wave.mov", render_sign_frames("wave")
    )


def store_unstripped_video(lexicon, video):
    """Store `video` as version 0.1.0 did: unchanged, with its hash as the origin."""
    example = make_example_with_video("wave", video)
    recording = replace(example.recording, origin=compute_content_hash(video))
    example = replace(example, recording=recording, file_name="PRIVATE name.mov", credit=CREDIT)
    apply_edit(lexicon, add_example_to_gloss, "wave", example)


@pytest.fixture
def teacher(tmp_path, clip):
    lexicon = create_lexicon(tmp_path / "teacher.db", "ISL")
    store_unstripped_video(lexicon, clip.read_bytes())
    return lexicon


@pytest.fixture
def old_package(teacher, clip):
    """The teacher's package with the example as version 0.1.0 exported it."""

    def restore_private_data(manifest, members):
        [example] = [record for record in manifest["records"].values() if "origin" in record]
        del members[f"videos/{example['video_hash']}"]
        example.update(video_hash=example["origin"], file_name="PRIVATE name.mov")
        example.update(source=CREDIT.source)
        members[f"videos/{example['origin']}"] = clip.read_bytes()

    return rewrite_package(export_test_package(teacher, name="old"), restore_private_data)


def assert_picture_only(video, clip):
    assert find_private_data(video) == []
    assert decode_frame_signatures(video) == decode_frame_signatures(clip.read_bytes())


def assert_no_change(result):
    assert result.added_counts == result.changed_counts == result.removed_counts == {}
    assert not result.is_outdated
    assert result.conflict_names == result.skipped_names == []


def import_clip(lexicon, path):
    return [outcome for _, outcome in import_rows(lexicon, read_clip_rows(path))]


@pytest.mark.slow
def test_import_strips_video_and_recognises_it_again(empty_lexicon, clip, tmp_path):
    assert import_clip(empty_lexicon, clip) == [ImportStatus.EXAMPLE_ADDED]
    [(video,)] = select_rows(empty_lexicon, schema.videos.c.data)
    assert_picture_only(video, clip)
    assert import_clip(empty_lexicon, clip) == [ImportStatus.UNCHANGED]
    (stripped_copy := tmp_path / "wave.mp4").write_bytes(video)
    assert import_clip(empty_lexicon, stripped_copy) == [ImportStatus.UNCHANGED]


def test_editor_and_download_recordings_are_stripped(clip):
    for recording in (
        create_recording_from_file(clip, CameraAngle.SIDE),
        create_recording_from_video(clip.read_bytes()),
    ):
        assert_picture_only(recording.video, clip)
        assert recording.origin == compute_content_hash(clip.read_bytes())


def test_import_recognises_video_stored_unstripped(teacher, clip):
    assert import_clip(teacher, clip) == [ImportStatus.UNCHANGED]


@pytest.mark.parametrize("suffix", [export_format.suffix for export_format in EXPORT_FORMATS])
def test_export_holds_no_private_data(qapp, teacher, clip, tmp_path, suffix):
    export_to_file(teacher, None, path := tmp_path / f"class{suffix}", NULL_TOKEN)
    contents = [path.read_bytes()]
    if suffix == ".pdf":
        contents.append(" ".join(PdfReader(path).pages[0].extract_text().split()).encode())
    elif suffix != ".csv":
        with ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        [video] = [data for name, data in members.items() if name.startswith(("videos/", "0"))]
        assert_picture_only(video, clip)
        contents += members.values()
        if suffix == ".apkg":
            assert json.loads(members["media"])["0"].endswith(".mp4")
    assert any(b"Signer 1" in data for data in contents)
    assert not any(b"PRIVATE" in data for data in contents)


def test_videos_that_differ_only_in_metadata_are_packed_once(teacher, clip, empty_lexicon):
    store_unstripped_video(teacher, clip.read_bytes().replace(b"PRIVATE", b"ANOTHER"))
    with ZipFile(package := export_test_package(teacher)) as archive:
        assert sum(name.startswith("videos/") for name in archive.namelist()) == 1
    assert read_manifest(package).format == 2
    assert merge_package_file(empty_lexicon, package).added_counts["example"] == 2


@pytest.mark.parametrize("suffix", [".signseek", ".apkg"])
def test_video_that_cannot_be_stripped_stops_export_and_is_named(
    qapp, teacher, tmp_path, monkeypatch, suffix
):
    def fail_to_remux(_video):
        raise UnreadableFileError("The muxer failed.")

    monkeypatch.setattr("signseek_engine.video.stripping._remux_video", fail_to_remux)
    with pytest.raises(LexiconError, match="“wave”"):
        export_to_file(teacher, None, tmp_path / f"class{suffix}", NULL_TOKEN)


def test_merge_strips_old_package_once(teacher, old_package, empty_lexicon, clip):
    assert merge_package_file(empty_lexicon, old_package).added_counts["example"] == 1
    [example] = read_entry_examples(empty_lexicon, "wave")
    assert_picture_only(read_video(empty_lexicon, example.video_hash), clip)
    assert (example.file_name, example.credit.source) == ("", "")
    assert_no_change(merge_package_file(empty_lexicon, old_package))
    assert_no_change(transfer_package(teacher, empty_lexicon))
    assert len(select_rows(empty_lexicon, schema.videos.c.hash)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("stored_unstripped", [False, True])
def test_student_with_old_package_follows_later_changes(
    teacher, old_package, empty_lexicon, clip, stored_unstripped
):
    merge_package_file(empty_lexicon, old_package)
    if stored_unstripped:  # as a merge by version 0.1.0 left it
        with empty_lexicon.begin_write_transaction() as connection:
            video_hash = store_media(connection, schema.videos, clip.read_bytes())
            values = {"video_hash": video_hash, "file_name": "a.mov", "source": CREDIT.source}
            connection.execute(schema.examples.update().values(values))
    assert_no_change(transfer_package(teacher, empty_lexicon))

    [example] = read_entry_examples(teacher, "wave")
    apply_edit(teacher, set_example_credit, example.id, Credit("Signer 2"))
    assert transfer_package(teacher, empty_lexicon).conflict_names == []
    assert [example.credit.signer for example in read_entry_examples(empty_lexicon, "wave")] == [
        "Signer 2"
    ]
    apply_edit(teacher, delete_example, example.id)
    assert transfer_package(teacher, empty_lexicon).removed_counts["example"] == 1


def test_teacher_merges_own_packages_without_change(teacher, old_package):
    before = select_rows(teacher, schema.examples), select_rows(teacher, schema.videos)
    for package in (old_package, export_test_package(teacher)):
        assert_no_change(merge_package_file(teacher, package))
    assert (select_rows(teacher, schema.examples), select_rows(teacher, schema.videos)) == before
