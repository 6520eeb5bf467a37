"""Resolution of the clip names in a spreadsheet or annotation file to local paths."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.directory_reader import CLIP_SUFFIXES, has_clip_suffix
from signseek_engine.metadata.glosses import normalise_text

_WEB_URL_PATTERN = re.compile(
    r"(?!file:)[a-z][a-z0-9+.-]+://|www\.|(m\.)?(youtu\.be|youtube\.com|vimeo\.com)/", re.IGNORECASE
)
# The last path component of these links is "watch" or "view", which is not the video's name.
_VIDEO_ID_PATTERN = re.compile(r"(?:/watch\?(?:[^#]*&)?v=|/file/d/|/open\?id=)([\w-]+)")
_DOWNLOADED_ID_PATTERN = re.compile(r"\[([\w-]+)]$")  # yt-dlp saves "Title [ID].mp4"
_ANKI_TAG_PATTERN = re.compile(r"^\[sound:(.+)]$", re.IGNORECASE)
_FILE_URL_PATTERN = re.compile(r"^file:(///(?=\w:)|//(localhost)?(?=/))?", re.IGNORECASE)
_ABSOLUTE_PATH_PATTERN = re.compile(r"/|\w:/")


class ClipLocator:
    """A cached search for the clips that one source refers to.

    It searches `video_location` if given, or that file's directory. Otherwise it searches the
    source's directory, a `videos` directory inside or beside it, and `extra_directories`.
    """

    def __init__(
        self, source_path: Path, video_location: Path | None, extra_directories: Sequence[Path] = ()
    ) -> None:
        self._source_path = source_path
        self.selected_video = (
            video_location if video_location and video_location.is_file() else None
        )
        video_directory = self.selected_video.parent if self.selected_video else video_location
        default_directories = [
            source_path.parent,
            source_path.parent / "videos",
            source_path.absolute().parent.parent / "videos",
            *(source_path.parent / directory for directory in extra_directories),
        ]
        self._search_directories = [video_directory] if video_directory else default_directories
        self._index_clips_cached = cache(_index_clips)
        self.find_existing_clip = cache(self._find_existing_clip)

    def find_companion_video(self) -> Path | None:
        """Return the video of a source that names none.

        That is the selected video, the one with the source's name (`lesson.mp4` for
        `lesson.en.srt`), or the only one in the directory.
        """
        if self.selected_video:
            return self.selected_video
        stem = self._source_path.stem
        clips_by_key = self._index_clips_cached(self._search_directories[0])
        for key in (stem, Path(stem).stem):
            if matches := clips_by_key.get(_make_file_name_key(key)):
                return min(matches, key=lambda path: (path.suffix == ".pose", path))
        clips = {path for paths in clips_by_key.values() for path in paths}
        return self.find_existing_clip(f"videos/{stem}") or (
            clips.pop() if len(clips) == 1 else None
        )

    def resolve_clip_path(self, *names: str) -> Path:
        """Return the path of the first of `names` that exists, or else the expected path."""
        if existing_path := next(filter(None, map(self.find_existing_clip, names)), None):
            return existing_path
        if _WEB_URL_PATTERN.match(names[0]):
            directory = self._search_directories[0].absolute()
            raise UnreadableFileError(
                "Its video is on the web, and an import fetches nothing. "
                f"Download it into {directory} as “{_parse_clip_path(names[0])}”."
            )
        return self._search_directories[0] / _parse_clip_path(names[0])

    def _find_existing_clip(self, name: str) -> Path | None:
        """Return the clip called `name`, or None.

        An absolute path may come from another computer, so its last components are tried too.
        """
        path = _parse_clip_path(name)
        subpaths = [path]
        if _ABSOLUTE_PATH_PATTERN.match(str(path)):
            subpaths += [PurePosixPath(*path.parts[-count:]) for count in (2, 1)]
        for candidate in (
            directory / subpath for subpath in subpaths for directory in self._search_directories
        ):
            with suppress(OSError, ValueError):
                if candidate.is_file():
                    return candidate
                clips_by_key = self._index_clips_cached(candidate.parent)
                matches = clips_by_key.get(_make_file_name_key(candidate.name), [])
                if len(matches) == 1:
                    return matches[0]
        return None


def is_web_url(name: str) -> bool:
    return bool(_WEB_URL_PATTERN.match(name))


def get_download_name(url: str) -> str:
    """Return the file name under which the video at `url` is searched for."""
    name = str(_parse_clip_path(url))
    return name if has_clip_suffix(name) else f"{name}.mp4"


def _parse_clip_path(name: str) -> PurePosixPath:
    """Parse `name` as a path.

    A URL or network share is reduced to its file name, so that no host is contacted.
    """
    name = _ANKI_TAG_PATTERN.sub(r"\1", name).replace("\\", "/").replace("\0", "")
    if _WEB_URL_PATTERN.match(name):
        if id_match := _VIDEO_ID_PATTERN.search(name):
            return PurePosixPath(id_match[1])
        return PurePosixPath(PurePosixPath(unquote(re.split("[?#]", name)[0])).name)
    if _FILE_URL_PATTERN.match(name):
        name = unquote(_FILE_URL_PATTERN.sub("", name))
    return PurePosixPath(PurePosixPath(name).name if name.startswith("//") else name)


def _index_clips(directory: Path) -> dict[str, list[Path]]:
    """Index clips by case-folded name and stem: Windows hides suffixes and ignores case."""
    paths_by_key = defaultdict(list)
    with suppress(OSError):
        for path in directory.iterdir():
            if path.suffix.lower() in CLIP_SUFFIXES:
                paths_by_key[_make_file_name_key(path.name)].append(path)
                paths_by_key[_make_file_name_key(path.stem)].append(path)
                if id_match := _DOWNLOADED_ID_PATTERN.search(path.stem):
                    paths_by_key[_make_file_name_key(id_match[1])].append(path)
    return paths_by_key


def _make_file_name_key(name: str) -> str:
    return normalise_text(name).casefold()
