"""Lexicons, backups and a package that release 0.1.0 wrote. See fixtures/release_0_1_0."""

import hashlib
import shutil
import tarfile
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pytest

from signseek_engine.clips.clip import TrackedClip
from signseek_engine.features.network import SignNetwork
from signseek_engine.features.sign import extract_sign_features
from signseek_engine.import_formats.dispatch import read_clip_rows
from signseek_engine.lexicon import database, rebuild, schema
from signseek_engine.lexicon.backups.restore import restore_backup
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.edits.examples import delete_example
from signseek_engine.lexicon.importer import ImportStatus, import_rows
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.lifecycle import get_default_lexicon_path, open_lexicon
from signseek_engine.lexicon.media import read_track, read_video
from signseek_engine.lexicon.queries.entries import read_entry
from signseek_engine.lexicon.queries.summaries import read_word_list_items, read_word_lists
from signseek_engine.lexicon.user_data import read_recent_lookups
from signseek_engine.matching.form_model import FormModels
from signseek_engine.metadata.credit import Credit
from signseek_engine.metadata.description import DESCRIBED_KEY_MARKER, Aspect
from signseek_engine.search.searcher import Searcher
from signseek_engine.util.filesystem import get_user_data_directory
from signseek_engine.video.decoder import read_frames
from signseek_resources import SIGN_NETWORK_DIRECTORY
from tests.support.cli_runner import run_signseek
from tests.support.lexicons import mark_models_outdated, read_entry_by_gloss, select_rows
from tests.support.package_helpers import (
    apply_edit,
    export_test_package,
    merge_package_file,
    read_entry_examples,
    update_entry_fields,
)
from tools.training.form_keys import read_registry, select_active_records
from tools.training.lexicon_builder import build_keyed_forms, write_built_in_lexicon
from tools.training.wlasl import read_wlasl_clips

ARCHIVE_PATH = Path(__file__).parents[1] / "fixtures/release_0_1_0/user-data.tar.xz"
USER_FORM = "user form"  # replaces a key that is random
# The forms that the teacher deleted or moved, with their original glosses.
ORIGINAL_GLOSSES = {"before#1": "before", "dog#1": "dog", "mom#1": "mom", "right#2": "right"}


@dataclass(frozen=True)
class UserData:
    """Keys have no prefix. `videos` has each example's source file stem, form key and credit."""

    videos: Counter
    glosses_by_key: dict
    descriptions: dict = field(default_factory=dict)
    entry_texts: dict = field(default_factory=dict)
    lists: dict = field(default_factory=dict)
    stars: set = field(default_factory=set)


COMPUTER_VIDEO = ("computer", "computer#2", Credit("Drawn figure", "Generated", "CC0"))
FIRST_BACKUP = UserData(Counter([COMPUTER_VIDEO, ("how", "how#2", Credit())]), ORIGINAL_GLOSSES)
SECOND_BACKUP = UserData(
    videos=Counter(
        [COMPUTER_VIDEO, ("pizza", "pizza#2", Credit()), ("class wave", USER_FORM, Credit())]
    ),
    glosses_by_key=ORIGINAL_GLOSSES,
    descriptions={
        "computer#3": (
            {Aspect.LOCATION: "Head or face", Aspect.MOVEMENT: "Circle"},
            {"Region": "North"},
        )
    },
    entry_texts={"computer": (("laptop",), ("Lab",), "Café ✓\nSecond line")},
    lists={
        "Week 1": [
            ("pizza", "pizza", None),
            ("computer", "computer", "computer#2"),
            ("zebu", None, None),
            ("class wave", "class wave", None),
            ("later", "later", "later#3"),
        ]
    },
    stars={"computer"},
)
TEACHER = replace(
    SECOND_BACKUP,
    glosses_by_key={"mom#1": "mother", "right#2": "right side"},
    stars={"computer", "pizza"},
)
PACKAGE = replace(TEACHER, stars=set())
MERGED_INTO_BUILT_IN = replace(PACKAGE, glosses_by_key=ORIGINAL_GLOSSES | TEACHER.glosses_by_key)
STUDENT = replace(
    MERGED_INTO_BUILT_IN,
    videos=PACKAGE.videos + Counter([("later", "later#2", Credit())]),
    entry_texts=PACKAGE.entry_texts | {"pizza": ((), ("Food and drink",), "Practise this.")},
    stars={"later"},
)
LEXICONS = {"teacher.db": TEACHER, "student.db": STUDENT}


def hash_frames(video):
    """Identify a video by its decoded frames, which remuxing does not change."""
    return hashlib.sha256(b"".join(frame.pixels.tobytes() for frame in read_frames(video))).digest()


def extract_archive(directory):
    with tarfile.open(ARCHIVE_PATH) as archive:
        archive.extractall(directory)
    return directory


def install_backups(directory, lexicon_path):
    """Copy the backups to the directory in which release 0.1.0 kept them for `lexicon_path`."""
    path_hash = hashlib.sha256(bytes(lexicon_path.resolve())).hexdigest()[:12]
    backup_directory = get_user_data_directory() / "backups" / f"{lexicon_path.stem}-{path_hash}"
    shutil.copytree(directory / "backups", backup_directory)


@pytest.fixture
def directory(tmp_path):
    extract_archive(tmp_path)
    install_backups(tmp_path, tmp_path / "teacher.db")
    return tmp_path


@pytest.fixture(scope="module")
def read_user_data(tmp_path_factory):
    video_paths = (extract_archive(tmp_path_factory.mktemp("release")) / "videos").iterdir()
    stem_by_hash = {hash_frames(path): path.stem for path in video_paths}

    def read_lexicon(lexicon):
        assert not find_integrity_errors(lexicon)
        user_data, key_by_form_id = UserData(Counter(), {}), {None: None}
        for (entry_id,) in select_rows(lexicon, schema.entries.c.id):
            entry = read_entry(lexicon, entry_id)
            if (entry_text := entry.text).notes:
                user_data.entry_texts[entry.gloss] = (
                    entry_text.words,
                    entry_text.topics,
                    entry_text.notes,
                )
            if entry.starred:
                user_data.stars.add(entry.gloss)
            for form in entry.forms:
                key = key_by_form_id[form.id] = form.key.partition(":")[2] or USER_FORM
                if key in ORIGINAL_GLOSSES:
                    user_data.glosses_by_key[key] = entry.gloss
                is_built_in_description = DESCRIBED_KEY_MARKER in key
                if (form.description.stated_aspects or form.coding) and not is_built_in_description:
                    user_data.descriptions[key] = form.description.stated_values, form.coding
                for example in form.examples:
                    stem = stem_by_hash[hash_frames(read_video(lexicon, example.video_hash))]
                    user_data.videos[stem, key, example.credit] += 1
        for word_list in read_word_lists(lexicon):
            if word_list.is_starter_lesson:
                continue
            user_data.lists[word_list.name] = [
                (item.word, item.gloss, key_by_form_id[item.form_id])
                for item in read_word_list_items(lexicon, word_list.id)
            ]
        return user_data

    return read_lexicon


def assert_merge_changes_nothing(lexicon, package_path):
    result = merge_package_file(lexicon, package_path)
    assert result.added_counts + result.changed_counts + result.removed_counts == Counter()
    assert result.conflict_names + result.skipped_names == []


def assert_examples_match_their_built_in_forms(lexicon):
    """Each video was drawn from its form's sketch, so that built-in model must be the nearest."""
    model_by_form_id = dict(select_rows(lexicon, schema.models.c.form_id, schema.models.c.built_in))
    for gloss in ("computer", "pizza"):
        forms = read_entry_by_gloss(lexicon, gloss).forms
        [form] = [form for form in forms if form.examples]
        sign = TrackedClip(read_track(lexicon, form.examples[0].track_hash)).extract_sign()
        models = FormModels.from_bytes(
            b"".join(model_by_form_id[candidate.id] for candidate in forms)
        )
        assert forms[np.argmax(models.embeddings @ sign.embedding)].key == form.key


@pytest.mark.slow
@pytest.mark.parametrize("name", LEXICONS)
def test_lexicon_opens_with_all_user_data(directory, read_user_data, name):
    lexicon = open_lexicon(directory / name)
    assert read_user_data(lexicon) == LEXICONS[name]
    assert "Starter 2: Family" in [word_list.name for word_list in read_word_lists(lexicon)]
    assert "mom" in read_entry_by_gloss(lexicon, "mother").text.words
    assert_examples_match_their_built_in_forms(lexicon)
    track = read_track(lexicon, read_entry_examples(lexicon, "class wave")[0].track_hash)
    assert (
        Searcher.from_lexicon(lexicon)
        .rank_entries(TrackedClip(track).to_query())
        .get_top_matches(1)[0]
        .gloss
        == "class wave"
    )


@pytest.mark.parametrize("is_writable", [True, False])
def test_lexicon_gains_meanings_and_senses(directory, monkeypatch, is_writable):
    path = directory / "teacher.db"
    original_bytes = path.read_bytes()
    monkeypatch.setattr(database, "is_file_writable", lambda file: is_writable or file != path)
    lexicon = open_lexicon(path)
    computer = read_entry_by_gloss(lexicon, "computer")
    assert computer.meaning == read_entry_by_gloss(open_lexicon(), "computer").meaning
    assert (computer.meaning.definition.model_labelled, computer.model_labelled) == (True, False)
    assert read_entry_by_gloss(lexicon, "right side").forms[0].sense.text == "direction"
    assert read_entry_by_gloss(lexicon, "class wave").meaning.definition.text == ""
    assert "eleven" in Searcher.from_lexicon(lexicon).catalogue.glosses
    assert (path.read_bytes() != original_bytes) == is_writable


def test_lookup_history_is_preserved(directory):
    [lookup] = read_recent_lookups(open_lexicon(directory / "teacher.db"))
    assert [(result.gloss, result.probability) for result in lookup.results] == [("pizza", 0.75)]


@pytest.mark.slow
def test_upgrade_makes_one_backup_with_all_user_data(directory, read_user_data):
    path = directory / "teacher.db"
    legacy_backups = set(list_backups(path))
    open_lexicon(path)
    [backup] = set(list_backups(path)) - legacy_backups
    path.unlink()
    restore_backup(path, backup)
    assert read_user_data(open_lexicon(path)) == TEACHER


@pytest.mark.slow
def test_legacy_backups_are_restorable_after_new_backup(directory, read_user_data):
    path = directory / "teacher.db"
    second_time, first_time = (backup.created_at for backup in list_backups(path))
    create_backup(open_lexicon(path).path)
    new_times = {backup.created_at for backup in list_backups(path)} - {first_time, second_time}
    assert len(new_times) == 2  # before and after the upgrade
    states = {first_time: FIRST_BACKUP, second_time: SECOND_BACKUP, max(new_times): TEACHER}
    for created_at, expected in states.items():
        restore_backup(
            path, next(backup for backup in list_backups(path) if backup.created_at == created_at)
        )
        assert read_user_data(open_lexicon(path)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("state", ["intact", "damaged", "deleted"])
def test_restore_command_finds_default_lexicon_backups(directory, read_user_data, state):
    install_backups(directory, get_default_lexicon_path())
    if state != "deleted":
        content = (directory / "teacher.db").read_bytes()
        get_default_lexicon_path().write_bytes(
            content if state == "intact" else bytes(len(content))
        )
    result = run_signseek("restore", 2)
    assert result.returncode == 0, result.stderr
    assert read_user_data(open_lexicon()) == FIRST_BACKUP


@pytest.mark.slow
def test_package_merge_into_empty_lexicon_is_idempotent(directory, read_user_data, empty_lexicon):
    merge_package_file(empty_lexicon, directory / "class.signseek")
    assert_merge_changes_nothing(empty_lexicon, directory / "class.signseek")
    assert read_user_data(empty_lexicon) == PACKAGE
    assert_examples_match_their_built_in_forms(empty_lexicon)


@pytest.mark.slow
def test_package_merge_into_default_lexicon_is_idempotent(directory, read_user_data):
    lexicon = open_lexicon()
    merge_package_file(lexicon, directory / "class.signseek")
    assert_merge_changes_nothing(lexicon, directory / "class.signseek")
    assert read_user_data(lexicon) == MERGED_INTO_BUILT_IN


@pytest.mark.slow
@pytest.mark.parametrize("name", LEXICONS)
def test_already_merged_package_changes_nothing(directory, read_user_data, name):
    lexicon = open_lexicon(directory / name)
    assert_merge_changes_nothing(lexicon, directory / "class.signseek")
    assert read_user_data(lexicon) == LEXICONS[name]


@pytest.mark.slow
def test_new_export_updates_data_from_legacy_package(directory, read_user_data):
    teacher, student = (open_lexicon(directory / name) for name in LEXICONS)
    assert_merge_changes_nothing(student, export_test_package(teacher, name="second"))
    assert read_user_data(student) == STUDENT

    update_entry_fields(teacher, "computer", notes="Revised.")
    apply_edit(teacher, delete_example, read_entry_examples(teacher, "computer")[0].id)
    merge_package_file(student, export_test_package(teacher, name="third"))
    merge_package_file(student, directory / "class.signseek")
    assert read_user_data(student) == replace(
        STUDENT,
        videos=STUDENT.videos - Counter([COMPUTER_VIDEO]),
        entry_texts=STUDENT.entry_texts | {"computer": (("laptop",), ("Lab",), "Revised.")},
    )


def test_reimport_of_stored_video_adds_nothing(directory):
    lexicon = open_lexicon(directory / "teacher.db")
    stored_stems = {stem for stem, _, _ in TEACHER.videos}
    stored_rows = [row for row in read_clip_rows(directory / "videos") if row.gloss in stored_stems]
    outcomes = [outcome for _, outcome in import_rows(lexicon, stored_rows)]
    assert outcomes == [ImportStatus.UNCHANGED] * 3


@pytest.mark.slow
@pytest.mark.parametrize("name", LEXICONS)
def test_user_data_survives_model_rebuild(directory, read_user_data, name):
    mark_models_outdated(open_lexicon(directory / name))
    lexicon = open_lexicon(directory / name)
    assert read_user_data(lexicon) == LEXICONS[name]
    assert_examples_match_their_built_in_forms(lexicon)


def test_user_data_keeps_its_forms_when_build_reorders_them(
    data_directory, directory, read_user_data, empty_lexicon, monkeypatch
):
    glosses = {"before", "computer", "dog", "later", "mom", "pizza", "right"}
    released_records = read_registry()[:2831]  # later keys are also defined by other corpora
    registry = [record for record in released_records if record.gloss in glosses]
    clip_by_id = {clip.id: clip for clip in read_wlasl_clips(data_directory / "wlasl-tracks")}
    # Each first form becomes the smallest, and the embeddings put every clip in one cluster.
    clips = [
        clip_by_id[clip_id]
        for record in select_active_records(registry)
        for clip_id in record.clip_ids[: 1 if record.number == 1 else None]
    ]
    network = SignNetwork()
    signs = [extract_sign_features(clip.track, network) for clip in clips]
    forms = build_keyed_forms(clips, signs, np.ones((len(clips), 1)), registry)
    write_built_in_lexicon(directory / "next.db", forms, SIGN_NETWORK_DIRECTORY, registry)
    monkeypatch.setattr(rebuild, "BUILT_IN_LEXICON_PATH", directory / "next.db")

    teacher = open_lexicon(directory / "teacher.db")
    merge_package_file(empty_lexicon, directory / "class.signseek")
    for lexicon, expected in [(teacher, TEACHER), (empty_lexicon, PACKAGE)]:
        mark_models_outdated(lexicon)
        open_lexicon(lexicon.path)
        assert read_user_data(lexicon) == expected
        assert read_entry_by_gloss(lexicon, "computer").forms[0].model_clip_count == 1
        assert_examples_match_their_built_in_forms(lexicon)
