"""The licence notices of everything in the bundle, combined into one text."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from contents import RESOURCES_DIRECTORY, ROOT, collect_dependencies

_LICENCE_FILE_PATTERN = re.compile(r"(licen[cs]e|copying|notice)(?!.*\.pyc?$)", re.IGNORECASE)


def build_notices(system_libraries: Iterable[Path]) -> str:
    sections = [
        ("SignSeek", _read_text(RESOURCES_DIRECTORY / "terms.txt")),
        (
            "Libraries inside other libraries",
            _read_text(ROOT / "packaging" / "licences" / "inside.txt"),
        ),
        ("MediaPipe's networks", _read_text(RESOURCES_DIRECTORY / "mediapipe" / "LICENSE")),
        (
            "The fingerspelling word list",
            _read_text(ROOT / "packaging" / "licences" / "word-list.txt"),
        ),
        (f"Python {sys.version.split()[0]}", _read_python_licence()),
        *map(
            _read_distribution_notice,
            sorted(
                collect_dependencies().values(), key=lambda distribution: distribution.name.lower()
            ),
        ),
        _read_distribution_notice(metadata.distribution("pyinstaller")),
        *_read_debian_notices(system_libraries),
        *(
            (path.stem, _read_text(path))
            for path in sorted((ROOT / "packaging" / "licences").glob("*GPL*"))
        ),
    ]
    return "\n".join(f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{text}\n" for title, text in sections)


def _read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _read_python_licence() -> str:
    directory = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return _read_text(Path(directory, "LICENSE.txt"))


def _read_distribution_notice(distribution: metadata.Distribution) -> tuple[str, str]:
    fields = [
        f"{field}: {value}"
        for field in ("License-Expression", "License", "Classifier", "Author", "Home-page")
        for value in distribution.metadata.get_all(field, [])
        if field != "Classifier" or value.startswith("License")
    ]
    licence_paths = [
        Path(file.locate())
        for file in distribution.files or []
        if _LICENCE_FILE_PATTERN.match(file.name)
    ]
    texts = dict.fromkeys(map(_read_text, licence_paths))
    return f"{distribution.name} {distribution.version}", "\n\n".join(["\n".join(fields), *texts])


def _read_debian_notices(libraries: Iterable[Path]) -> Iterator[tuple[str, str]]:
    if patterns := [f"*/{library.name}" for library in libraries if shutil.which("dpkg-query")]:
        result = subprocess.run(["dpkg-query", "-S", *patterns], capture_output=True, text=True)
        for package in sorted({line.partition(":")[0] for line in result.stdout.splitlines()}):
            if (path := Path("/usr/share/doc", package, "copyright")).is_file():
                yield package, _read_text(path)
