"""Reader for clips that are labelled by their file or directory names."""

import re
from collections import defaultdict
from pathlib import Path

from signseek_engine.clips.clip import is_pose_file
from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.clip_names import is_camera_name, parse_glosses
from signseek_engine.import_formats.row import ImportRow
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.util.filesystem import sanitise_file_name
from signseek_engine.video import VIDEO_SUFFIXES

CLIP_SUFFIXES = VIDEO_SUFFIXES | {".pose"}

# Words in default recording names, which also contain a number or a date.
_GENERIC_FILE_NAME_WORDS = {
    *("take", "clip", "video", "vid", "movie", "recording", "rec", "example", "sample", "signer"),
    *("img", "mov", "mvi", "dsc", "pxl", "gopr", "win", "pro", "whatsapp", "at", "on"),
}
# In a directory with such a name, `1.mp4` is the sign for 1.
_NUMBER_DIRECTORY_WORDS = {"number", "numbers", "digits", "counting"}
# Such a directory contains several signs, whatever its clips are called.
_COLLECTION_DIRECTORY_PATTERN = re.compile(
    r"(unit|lesson|week|chapter|session)[-_ ]?\d+|dcim|camera roll|videos|clips|recordings"
    r"|1\d\d(apple|canon|gopro|media|andro|nikon|msdcf|_pana)",
    re.IGNORECASE,
)


def read_clip_directory(root_directory: Path) -> list[ImportRow]:
    paths_by_directory = defaultdict(list)
    for path in sorted(root_directory.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(root_directory).parts)
        if not is_hidden and path.suffix.lower() in CLIP_SUFFIXES and path.is_file():
            paths_by_directory[path.parent].append(path)
    if not paths_by_directory:
        raise UnreadableFileError("The folder holds no videos. Choose another folder.")
    subdirectory_names = defaultdict(list)
    for directory in paths_by_directory:
        subdirectory_names[directory.parent].append(sanitise_file_name(directory.name))
    glosses_by_parent = {
        parent: parse_glosses(names) for parent, names in subdirectory_names.items()
    }
    rows = []
    for directory, paths in paths_by_directory.items():
        clip_paths = _exclude_duplicate_pose_files(paths)
        directory_gloss = glosses_by_parent[directory.parent][sanitise_file_name(directory.name)]
        if directory != root_directory and _is_single_sign_directory(clip_paths, directory_gloss):
            rows += [ImportRow(path, directory_gloss) for path in clip_paths]
        else:
            rows += build_clip_rows(clip_paths)
    return rows


def build_clip_rows(sibling_paths: list[Path]) -> list[ImportRow]:
    """Label clips by their file names. A clip with a camera's file name is unlabelled."""
    names = [sanitise_file_name(path.stem) for path in sibling_paths]
    glosses = parse_glosses(names)
    return [ImportRow(path, glosses[name]) for path, name in zip(sibling_paths, names, strict=True)]


def has_clip_suffix(name: str) -> bool:
    return name[name.rfind(".") :].lower() in CLIP_SUFFIXES


def _exclude_duplicate_pose_files(clip_paths: list[Path]) -> list[Path]:
    """Omit `book.pose` and `book.mp4.pose` if `book.mp4` is present: they are one recording."""
    video_names = {
        name for clip in clip_paths if not is_pose_file(clip) for name in (clip.stem, clip.name)
    }
    return [clip for clip in clip_paths if not (is_pose_file(clip) and clip.stem in video_names)]


def _is_single_sign_directory(video_paths: list[Path], directory_name: str) -> bool:
    """Return whether all clips are recordings of the sign that `directory_name` names.

    True for `book/1.mp4` and `book/IMG_0042.mov`, false for `animals/dog.mp4`.
    """
    if _extract_words(directory_name) & _NUMBER_DIRECTORY_WORDS:
        return False
    if not directory_name or _COLLECTION_DIRECTORY_PATTERN.fullmatch(directory_name):
        return False
    return all(
        re.search(r"\d", video.stem)
        and _extract_words(video.stem) <= _GENERIC_FILE_NAME_WORDS | _extract_words(directory_name)
        for video in video_paths
        if make_gloss_key(video.stem) != make_gloss_key(directory_name)
        and not is_camera_name(video.stem)
    )


def _extract_words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", make_gloss_key(name)))
