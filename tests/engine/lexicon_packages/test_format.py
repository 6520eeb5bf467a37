import io
import os
import tracemalloc
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from signseek_engine.clips.recording import compute_content_hash
from signseek_engine.errors import (
    LexiconError,
    OperationCancelledError,
    UnreadableFileError,
)
from signseek_engine.import_formats.dispatch import read_clip_rows
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.examples import add_example_to_gloss
from signseek_engine.lexicon.importer import import_rows
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.lexicon.user_data import set_starred, store_lookups
from signseek_engine.lexicon_packages.manifest import MAX_MANIFEST_VALUES
from signseek_engine.lexicon_packages.merge import create_lexicon_from_package
from signseek_engine.util.progress import CancellationToken
from signseek_engine.video.stripping import strip_metadata
from tests.support.cancellation import make_token_cancelled_at
from tests.support.lexicons import dump_all_tables, select_rows
from tests.support.package_helpers import (
    add_entry_with_signs,
    apply_edit,
    create_word_list,
    export_test_package,
    make_example_with_video,
    merge_package_file,
    read_sorted_glosses,
    rewrite_package,
    update_entry_fields,
)
from tests.support.signs import make_sign_track
from tools.benchmarks.package_round_trip import apply_sample_edits, find_lexicon_differences

TRACK = make_sign_track("wave")


@pytest.fixture
def teacher(tmp_path):
    lexicon = create_lexicon(tmp_path / "teacher.db", "ISL")
    add_entry_with_signs(lexicon, "cat", "wave")
    add_entry_with_signs(lexicon, "dog", "circle")
    return lexicon


def test_real_lexicon_round_trips_byte_for_byte(data_directory, tmp_path):
    teacher = create_lexicon(tmp_path / "teacher.db", "ISL")
    directory = data_directory / "phrases-isl" / "signs"
    list(import_rows(teacher, read_clip_rows(directory)))
    apply_sample_edits(teacher)
    create_lexicon_from_package(export_test_package(teacher), tmp_path / "student.db")
    student = Lexicon(tmp_path / "student.db")

    assert find_lexicon_differences(teacher, student) == []
    expected_videos = {strip_metadata(path.read_bytes()) for path in directory.glob("*.mp4")}
    received_videos = {video for (video,) in select_rows(student, schema.videos.c.data)}
    assert (len(expected_videos), len(received_videos)) == (53, 52)  # one entry was deleted
    assert received_videos < expected_videos
    update_entry_fields(student, "TRUE", notes="changed")
    assert find_lexicon_differences(teacher, student) == ["entries, row 2: notes, plain_notes"]


@pytest.mark.slow
def test_list_package_excludes_other_entries_and_private_data(teacher, tmp_path):
    set_starred(teacher, 1, starred=True)
    store_lookups(teacher, [(0, [(1, 0.9)])])
    create_word_list(teacher, "Private", "dog")
    package = export_test_package(teacher, create_word_list(teacher, "Unit 1", "cat"))
    with ZipFile(package) as archive:
        manifest = archive.read("manifest.json").decode()
        members = archive.namelist()
    assert len(members) == 3
    assert not any(text in manifest for text in ("dog", "Private", "teacher", tmp_path.name))
    create_lexicon_from_package(package, tmp_path / "student.db")
    student = Lexicon(tmp_path / "student.db")
    assert (read_sorted_glosses(student), student.language) == (["cat"], "ISL")
    assert select_rows(student, schema.stars) == select_rows(student, schema.lookups) == []


def get_last_record(manifest, kind):
    return [record for record in manifest["records"].values() if record["kind"] == kind][-1]


def make_record_mutator(kind, **values):
    return lambda manifest, _: get_last_record(manifest, kind).update(values)


def make_track_mutator(times=TRACK.times, points=TRACK.points):
    def mutate_package(manifest, members):
        np.savez_compressed(buffer := io.BytesIO(), times=times, points=points)
        get_last_record(manifest, "example")["track_hash"] = key = compute_content_hash(
            buffer.getvalue()
        )
        members[f"tracks/{key}"] = buffer.getvalue()

    return mutate_package


def get_video_member_name(manifest):
    return f"videos/{get_last_record(manifest, 'example')['video_hash']}"


INVALID_PACKAGES = {
    "newer_format": (
        lambda manifest, _: manifest.update(format=3, records=None),
        "from a newer SignSeek",
    ),
    "path_as_hash": (make_record_mutator("example", video_hash="../../x"), "cannot be read"),
    "blank_gloss": (make_record_mutator("entry", gloss=" "), "cannot be read"),
    "numeric_gloss": (make_record_mutator("entry", gloss=1), "cannot be read"),
    "unknown_handshape": (make_record_mutator("form", stated={"Handshape": "x"}), "cannot be read"),
    "truncated_image": (make_record_mutator("example", pixel_mei="AAAA"), "cannot be read"),
    "dangling_entry_key": (make_record_mutator("form", entry="nobody"), "does not hold"),
    "missing_video": (
        lambda manifest, members: members.pop(get_video_member_name(manifest)),
        "videos is missing",
    ),
    "modified_video": (
        lambda manifest, members: members.update({get_video_member_name(manifest): b"x"}),
        "has been changed",
    ),
    "pickled_array": (make_track_mutator(times=TRACK.times.astype(object)), "not a track"),
    "decreasing_times": (make_track_mutator(times=-TRACK.times), "not a track"),
    "nan_times": (make_track_mutator(times=TRACK.times * np.nan), "not a track"),
    "excessive_duration": (make_track_mutator(times=TRACK.times * 1e7), "not a track"),
    "too_few_points": (make_track_mutator(points=TRACK.points[:, :20]), "not a track"),
    "out_of_range_points": (make_track_mutator(points=TRACK.points * 1e30), "not a track"),
    "too_many_values": (
        lambda manifest, _: manifest.update(x="," * MAX_MANIFEST_VALUES),
        "one list at a time",
    ),
    "zip_bomb": (
        lambda manifest, members: members.update({get_video_member_name(manifest): bytes(2**27)}),
        "far too much",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mutate_package", "message"), INVALID_PACKAGES.values(), ids=INVALID_PACKAGES
)
def test_invalid_package_raises_error_and_changes_nothing(
    teacher, empty_lexicon, mutate_package, message
):
    package = rewrite_package(
        export_test_package(teacher), mutate_package, compression=ZIP_DEFLATED, compresslevel=1
    )
    before = dump_all_tables(empty_lexicon)
    with pytest.raises(UnreadableFileError, match=message):
        merge_package_file(empty_lexicon, package)
    assert dump_all_tables(empty_lexicon) == before


@pytest.mark.slow
def test_non_package_files_are_rejected(teacher, empty_lexicon):
    package = export_test_package(teacher)
    package_bytes = package.read_bytes()
    with pytest.raises(UnreadableFileError, match="not packed as"):
        merge_package_file(
            empty_lexicon, rewrite_package(package, lambda *_: None, compression=ZIP_BZIP2)
        )
    for data in (
        package_bytes[: len(package_bytes) // 2],
        teacher.path.read_bytes(),
        b"PK\5\6" + bytes(18),
    ):
        package.write_bytes(data)
        with pytest.raises(UnreadableFileError, match="not a SignSeek package"):
            merge_package_file(empty_lexicon, package)


@pytest.mark.slow
def test_member_names_create_no_files(teacher, empty_lexicon, tmp_path):
    def mutate_package(manifest, members):
        members["../beside"] = members[str(tmp_path / "absolute")] = b"x"
        get_last_record(manifest, "example")["file_name"] = "../named"

    package = rewrite_package(export_test_package(teacher), mutate_package)
    before = {*tmp_path.iterdir(), *tmp_path.parent.iterdir()}
    merge_package_file(empty_lexicon, package)
    assert read_sorted_glosses(empty_lexicon) == ["cat", "dog"]
    assert {*tmp_path.iterdir(), *tmp_path.parent.iterdir()} == before


@pytest.mark.slow
def test_create_from_package_never_overwrites_or_leaves_partial_file(teacher, tmp_path):
    token = make_token_cancelled_at(lambda *_: True)
    with pytest.raises(LexiconError, match="Choose another name"):
        create_lexicon_from_package(export_test_package(teacher), teacher.path)
    with pytest.raises(OperationCancelledError):
        create_lexicon_from_package(export_test_package(teacher), tmp_path / "student.db", token)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["class.signseek", "teacher.db"]


def test_damaged_video_is_detected_on_export(teacher):
    apply_edit(
        teacher, lambda connection: connection.execute(schema.videos.update().values(data=b"x"))
    )
    with pytest.raises(LexiconError, match="videos is damaged"):
        export_test_package(teacher)


@pytest.mark.slow
def test_peak_memory_is_bounded_by_single_video(teacher, empty_lexicon):
    total_megabytes = 30
    for index in range(total_megabytes):
        apply_edit(
            teacher,
            add_example_to_gloss,
            f"sign {index}",
            make_example_with_video("wave", os.urandom(2**20)),
        )
    tracemalloc.start()
    try:
        package = export_test_package(teacher)
        export_peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        merge_package_file(
            empty_lexicon,
            package,
            cancellation_token=CancellationToken(
                lambda *_: tracemalloc.is_tracing() or tracemalloc.start()
            ),
        )
        merge_peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(select_rows(empty_lexicon, schema.videos.c.hash)) == total_megabytes + 2
    assert (
        2**20
        < min(export_peak_bytes, merge_peak_bytes)
        <= max(export_peak_bytes, merge_peak_bytes)
        < total_megabytes / 3 * 2**20
    )
