"""The PyInstaller specification for every platform. `python packaging/build.py` runs it."""

import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata

sys.path.insert(0, SPECPATH)
import contents
from notices import build_notices

ROOT = contents.ROOT
WORK_DIRECTORY = Path(workpath)
IS_WINDOWS = sys.platform == "win32"
IS_MACOS = sys.platform == "darwin"
IS_LINUX = sys.platform == "linux"


def render_icon(suffix):
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(contents.RESOURCES_DIRECTORY / "icon.svg"))
    reader.setScaledSize(reader.size() * (256 / reader.size().width()))
    if not reader.read().save(path := str(WORK_DIRECTORY / f"signseek.{suffix}")):
        raise SystemExit(f"The icon cannot be saved as {path}.")
    return path


analysis = Analysis(
    [str(ROOT / "packaging" / "start.py")],
    pathex=[str(directory.parent) for directory in contents.PACKAGE_DIRECTORIES],
    hookspath=[str(ROOT / "packaging" / "hooks")],
    hiddenimports=[*contents.list_modules(), "PySide6.QtMultimedia"],
    datas=[
        *((str(path), str(target)) for path, target in contents.list_data_files().items()),
        *copy_metadata("signseek"),
    ],
    excludes=contents.UNUSED_MODULES + contents.list_unrelated_modules(),
    module_collection_mode=dict.fromkeys(contents.list_numba_modules(), "py"),
)
analysis.binaries = [entry for entry in analysis.binaries if contents.is_required_file(entry[0])]
analysis.datas = [entry for entry in analysis.datas if contents.is_required_file(entry[0])]
analysis.pure[:] = [entry for entry in analysis.pure if contents.is_required_module(entry[0])]
if IS_LINUX:
    analysis.exclude_system_libraries(contents.SYSTEM_LIBRARIES)

system_libraries = [
    Path(path) for _, path, _ in analysis.binaries if path.startswith(("/lib", "/usr/lib"))
]
(WORK_DIRECTORY / "licences.txt").write_text(build_notices(system_libraries), encoding="utf-8")
analysis.datas.append(
    ("signseek_resources/licences.txt", str(WORK_DIRECTORY / "licences.txt"), "DATA")
)

module_archive = PYZ(analysis.pure)


def build_executable(name, **options):
    return EXE(
        module_archive, analysis.scripts, exclude_binaries=True, name=name, upx=False, **options
    )


if IS_WINDOWS:  # one executable cannot both start without a console and print to one
    executables = [
        build_executable("signseek", icon=render_icon("ico")),
        build_executable("signseek-window", icon=render_icon("ico"), console=False),
    ]
elif IS_MACOS:
    executables = [build_executable("signseek", console=False)]
else:
    executables = [build_executable("signseek")]

collection = COLLECT(*executables, analysis.binaries, analysis.datas, name="signseek", upx=False)

if IS_MACOS:
    BUNDLE(
        collection,
        name="SignSeek.app",
        icon=render_icon("icns"),
        bundle_identifier="org.signseek.SignSeek",
        version=version("signseek"),
        info_plist={
            "LSMinimumSystemVersion": "15.0",  # the platform tag of OpenCV's wheel
            "NSCameraUsageDescription": "SignSeek watches you sign, to look the sign up. "
            "The picture stays on this computer.",
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "SignSeek package",
                    "CFBundleTypeExtensions": ["signseek"],
                    "CFBundleTypeRole": "Viewer",
                }
            ],
        },
    )
