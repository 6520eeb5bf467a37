"""Build the release artefacts in dist/. Only Python is required.

Linux: a portable .tar.xz and a .deb. Windows: an Inno Setup installer. macOS: a disk image.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

PACKAGING_DIRECTORY = Path(__file__).resolve().parent
sys.path.insert(1, str(PACKAGING_DIRECTORY.parent))

import run  # noqa: E402
from linux_libraries import share_ffmpeg  # noqa: E402

PROJECT = tomllib.loads((run.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
VERSION: str = PROJECT["version"]
BUILD_DIRECTORY = run.ROOT / "build"
DIST_DIRECTORY = run.ROOT / "dist"
BUNDLE_DIRECTORY = BUILD_DIRECTORY / "bundle" / "signseek"
MAX_ARTEFACT_MEGABYTES = 250
# Higher presets are several times slower.
XZ_COMMAND = "xz --threads=0 --x86 --lzma2=preset=1"
# Only these files: strip can corrupt a library that was patched for a wheel.
STRIPPED_PATTERNS = [
    *("libpython*", "python*/lib-dynload/*.so", "llvmlite/binding/*.so"),
    *("chardet/*.so", "numba/**/*.so", "sqlalchemy/**/*.so"),
]
# Qt's libraries, and others that nearly every system already has.
DEB_DEPENDENCIES = [*run.QT_PACKAGES, "libstdc++6", "zlib1g", "libuuid1", "fontconfig"]


def main() -> None:
    build_bundle()
    builders = {"win32": build_windows_installer, "darwin": build_macos_disk_image}
    build_artefact = builders.get(sys.platform)
    for path in [build_artefact()] if build_artefact else build_linux_artefacts():
        check_size(path)


def build_bundle() -> None:
    """Build BUNDLE_DIRECTORY with PyInstaller."""
    run.install_system_packages([*run.QT_PACKAGES, "binutils", "xz-utils"])
    run.install_project("[bundle]")
    DIST_DIRECTORY.mkdir(exist_ok=True)
    path_options = ["--workpath", BUILD_DIRECTORY / "work", "--distpath", BUNDLE_DIRECTORY.parent]
    quiet_options = ["--noconfirm", "--log-level=WARN"]
    run_command(
        run.get_program_path("pyinstaller"),
        *quiet_options,
        *path_options,
        PACKAGING_DIRECTORY / "signseek.spec",
    )
    if sys.platform == "linux":
        shrink_linux_bundle(BUNDLE_DIRECTORY / "_internal")


def shrink_linux_bundle(internal_directory: Path) -> None:
    paths = [path for pattern in STRIPPED_PATTERNS for path in internal_directory.glob(pattern)]
    run_command("strip", *paths)
    share_ffmpeg(internal_directory)


def build_linux_artefacts(*, compressed: bool = True) -> list[Path]:
    return [
        build_portable_archive(compressed=compressed),
        build_deb(DIST_DIRECTORY, VERSION, compressed=compressed),
    ]


def check_size(path: Path, max_megabytes: int = MAX_ARTEFACT_MEGABYTES) -> None:
    megabytes = path.stat().st_size / 1e6
    run.print_status(f"{path}: {megabytes:.0f} MB")
    if megabytes > max_megabytes:
        sys.exit(f"{path.name} exceeds the limit of {max_megabytes} MB.")


def build_portable_archive(*, compressed: bool) -> Path:
    path = DIST_DIRECTORY / f"signseek-{VERSION}-linux-{platform.machine()}.tar"
    return create_tar(path, BUNDLE_DIRECTORY.parent, BUNDLE_DIRECTORY.name, compressed=compressed)


def create_tar(path: Path, source_directory: Path, member: str, *, compressed: bool) -> Path:
    path = Path(f"{path}.xz") if compressed else path
    normalising_options = ["--format=gnu", "--sort=name", "--owner=0", "--group=0", "--mode=go=rX"]
    run_command(
        "tar",
        "-cf",
        path,
        *normalising_options,
        *([f"-I{XZ_COMMAND}"] if compressed else []),
        "-C",
        source_directory,
        member,
    )
    return path


def build_deb(output_directory: Path, version: str, *, compressed: bool) -> Path:
    """Assemble a package as deb(5) specifies, because dpkg-deb cannot use xz's x86 filter.

    It has no maintainer scripts: dpkg's triggers register the menu entry and the MIME type.
    """
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    path = output_directory / f"signseek_{version}_{architecture}.deb"
    with tempfile.TemporaryDirectory(dir=BUILD_DIRECTORY) as temporary_directory:
        work_directory = Path(temporary_directory)
        root = Path(temporary_directory, "root")
        stage_deb_files(root)
        fields = {
            "Package": "signseek",
            "Version": version,
            "Architecture": architecture,
            "Maintainer": "SignSeek",
            "Section": "education",
            "Installed-Size": sum(file.lstat().st_size for file in root.rglob("*")) // 1024,
            "Depends": ", ".join([f"libc6 (>= {platform.libc_ver()[1]})", *DEB_DEPENDENCIES]),
            "Description": PROJECT["description"],
        }
        control = "".join(f"{name}: {value}\n" for name, value in fields.items())
        (work_directory / "control").write_text(control, encoding="utf-8")
        (work_directory / "debian-binary").write_text("2.0\n", encoding="utf-8")
        members = [
            work_directory / "debian-binary",
            create_tar(
                work_directory / "control.tar", work_directory, "./control", compressed=compressed
            ),
            create_tar(work_directory / "data.tar", root, ".", compressed=compressed),
        ]
        path.unlink(missing_ok=True)
        run_command("ar", "qcS", path, *members)
    return path


def stage_deb_files(root: Path) -> None:
    """Put every file at its installed path under `root`."""
    shutil.copytree(BUNDLE_DIRECTORY, root / "opt/signseek", symlinks=True, copy_function=os.link)
    icon_path = run.ROOT / "resources/signseek_resources/icon.svg"
    for source, target in {
        PACKAGING_DIRECTORY / "linux/signseek.desktop": "applications/signseek.desktop",
        PACKAGING_DIRECTORY / "linux/signseek.xml": "mime/packages/signseek.xml",
        icon_path: "icons/hicolor/scalable/apps/signseek.svg",
        BUNDLE_DIRECTORY / "_internal/signseek_resources/licences.txt": "doc/signseek/copyright",
    }.items():
        (root / "usr/share" / target).parent.mkdir(parents=True)
        shutil.copyfile(source, root / "usr/share" / target)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/signseek").symlink_to("/opt/signseek/signseek")


def build_windows_installer() -> Path:
    name = f"signseek-{VERSION}-windows-setup"
    if not (compiler := shutil.which("iscc")):
        sys.exit("The installer needs Inno Setup 6.3 or newer. Install it and put iscc on PATH.")
    definitions = [f"/DVersion={VERSION}", f"/DBundle={BUNDLE_DIRECTORY}", f"/DName={name}"]
    run_command(
        compiler,
        "/Q",
        f"/O{DIST_DIRECTORY}",
        *definitions,
        PACKAGING_DIRECTORY / "windows" / "signseek.iss",
    )
    return DIST_DIRECTORY / f"{name}.exe"


def build_macos_disk_image() -> Path:
    path = DIST_DIRECTORY / f"signseek-{VERSION}-macos-{platform.machine()}.dmg"
    volume_options = [
        "-volname",
        "SignSeek",
        "-srcfolder",
        BUNDLE_DIRECTORY.with_name("SignSeek.app"),
    ]
    run_command("hdiutil", "create", "-ov", "-format", "ULMO", *volume_options, path)
    return path


def run_command(*command: object) -> None:
    if not run.try_run_command([str(argument) for argument in command]):
        sys.exit(f"{command[0]} is missing, or failed for the reason above.")


if __name__ == "__main__":
    main()
