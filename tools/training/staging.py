"""A copy of the resource package in which the stages read and write, until all have finished."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from signseek_engine.util.atomic_file import write_atomically, write_bytes_atomically


@dataclass(frozen=True)
class StagedPackage:
    """The copy, in `directory`, of the package in `source_directory`.

    `external_paths` has the installed path of each staged file that is outside `source_directory`.
    """

    source_directory: Path
    directory: Path
    external_paths: Mapping[str, Path]

    def refresh_files(self) -> None:
        """Copy the installed files, except those that a stage has written."""
        copy_times = self._read_copy_times()
        written_names = self._list_written_names()
        for name in {*_list_file_names(self.source_directory), *self.external_paths}:
            if name not in written_names:
                (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
                source_path = self._get_installed_path(name)
                shutil.copy2(source_path, self.directory / name)
                copy_times[name] = (self.directory / name).stat().st_mtime_ns
        write_bytes_atomically(self._manifest_path, json.dumps(copy_times).encode(), overwrite=True)

    def install_files(self) -> list[str]:
        """Install the files that the stages have written, and return their names."""
        names = self._list_written_names()
        for name in names:
            copy_atomically(self.directory / name, self._get_installed_path(name))
        return names

    @property
    def _manifest_path(self) -> Path:
        return self.directory.with_suffix(".json")

    def _get_installed_path(self, name: str) -> Path:
        return self.external_paths.get(name, self.source_directory / name)

    def _read_copy_times(self) -> dict[str, int]:
        return json.loads(self._manifest_path.read_bytes()) if self._manifest_path.exists() else {}

    def _list_written_names(self) -> list[str]:
        if not (copy_times := self._read_copy_times()):
            return []  # the first copy is missing or incomplete
        return [
            name
            for name in _list_file_names(self.directory)
            if (self.directory / name).stat().st_mtime_ns != copy_times.get(name)
        ]


def copy_atomically(source_path: Path, target_path: Path) -> None:
    target_path.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(target_path, overwrite=True) as temporary_path:
        shutil.copyfile(source_path, temporary_path)


def _list_file_names(directory: Path) -> list[str]:
    """Return relative paths, without bytecode and the temporary files of interrupted writes."""
    return sorted(
        path.relative_to(directory).as_posix()
        for path in directory.rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    )
