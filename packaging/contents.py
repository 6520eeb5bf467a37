"""Selection of the bundle's contents. Files that are never loaded are excluded."""

import re
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parent.parent
RESOURCES_DIRECTORY = ROOT / "resources/signseek_resources"
PACKAGE_DIRECTORIES = [ROOT / "app/signseek", ROOT / "engine/signseek_engine", RESOURCES_DIRECTORY]

UNUSED_MODULES = [
    *("tkinter", "curses", "readline", "pydoc_data", "setuptools", "distutils", "test"),
    *("google", "simple_video_utils", "pose_format.torch", "pose_format.tensorflow"),
    *("numba.np.ufunc.tbbpool", "numba.np.ufunc.omppool"),
    *("yaml.cyaml", "yaml._yaml", "_yaml"),  # optional, and SignSeek parses no YAML
]
# A hook collects every lexer, but rich highlights no code for SignSeek.
_UNUSED_MODULE_PATTERN = re.compile(r"pygments\.lexers\.(?!_mapping$|special$)")
# Without its builds for newer processors, rapidfuzz loads the generic ones.
_UNUSED_FILE_PATTERN = re.compile(
    r"^PySide6/.*translations/|\.pyi$|/direct_url\.json$"
    r"|^rapidfuzz/.*_x86_64_v\d\.|^simplemma/.*/(?!en\.)\w+\.plzma$"
)
# A Qt plugin adds its linked libraries, so plugins are filtered before dependency analysis.
QT_PLUGIN_PATTERN = re.compile(
    r"platforms/(lib)?q(xcb|wayland|offscreen|windows|cocoa)\."
    r"|imageformats/(lib)?q(svg|jpeg)\."
    r"|platformthemes/libqxdgdesktopportal"
    r"|platforminputcontexts/lib(compose|ibus)"
    r"|(iconengines|multimedia|permissions|styles|xcbglintegrations|wayland-[\w-]+)/"
)
# Python's dependencies, and small libraries that a desktop may lack. All others must come from the
# system, whose graphics drivers would not load with an older bundled C++ library.
SYSTEM_LIBRARIES = [
    *("libssl*", "libcrypto*", "libsqlite3*", "libffi*", "libbz2*", "liblzma*", "libexpat*"),
    *("libxcb-cursor*", "libxcb-icccm*", "libxcb-image*", "libxcb-keysyms*"),
    *("libxcb-render-util*", "libxcb-util*"),
]


def list_package_files() -> dict[Path, Path]:
    """Map each file of the import packages to its path inside the bundle."""
    return {
        path: path.relative_to(directory.parent)
        for directory in PACKAGE_DIRECTORIES
        for path in sorted(directory.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }


def list_modules() -> dict[str, Path]:
    """Return every module, as many are imported lazily. Alembic reads migrations as data files."""
    return {
        ".".join(target.with_suffix("").parts).removesuffix(".__init__"): path
        for path, target in list_package_files().items()
        if path.suffix == ".py" and "migrations" not in target.parts
    }


def list_data_files() -> dict[Path, Path]:
    """Map each data file to its directory inside the bundle."""
    module_paths = set(list_modules().values())
    root_files = {
        ROOT / "lexicon.db": Path(RESOURCES_DIRECTORY.name),
        **dict.fromkeys((ROOT / "docs").glob("*.md"), Path(RESOURCES_DIRECTORY.name, "docs")),
    }
    return root_files | {
        path: target.parent
        for path, target in list_package_files().items()
        if path not in module_paths
    }


def list_numba_modules() -> list[str]:
    """Return the modules to ship as source, without which numba caches per working directory."""
    return [name for name, path in list_modules().items() if b"njit" in path.read_bytes()]


def collect_dependencies() -> dict[str, metadata.Distribution]:
    """Return SignSeek's direct and transitive dependencies on this platform."""
    distributions: dict[str, metadata.Distribution] = {}
    pending_names = ["signseek"]
    while pending_names:
        if (name := canonicalize_name(pending_names.pop())) not in distributions:
            distributions[name] = metadata.distribution(name)
            requirements = map(Requirement, distributions[name].requires or [])
            pending_names += [
                requirement.name
                for requirement in requirements
                if not requirement.marker or requirement.marker.evaluate({"extra": ""})
            ]
    del distributions["signseek"]
    return distributions


def list_unrelated_modules() -> list[str]:
    """Return other installed modules. Excluding them makes the bundle reproducible."""
    required_names = {*collect_dependencies(), "signseek"}
    return [
        module
        for module, owners in metadata.packages_distributions().items()
        if module.isidentifier()
        and module not in {*sys.stdlib_module_names, *(path.name for path in PACKAGE_DIRECTORIES)}
        and required_names.isdisjoint(map(canonicalize_name, owners))
    ]


def is_required_file(destination: str) -> bool:
    """Return whether a file that PyInstaller collected is ever loaded."""
    path = Path(destination).as_posix()
    if path.startswith("PySide6/") and "/plugins/" in path:
        return bool(QT_PLUGIN_PATTERN.match(path.partition("/plugins/")[2]))
    if match := re.fullmatch(r"PySide6/.*translations/qtbase_(\w+)\.qm", path):
        return (RESOURCES_DIRECTORY / "translations" / f"signseek_{match[1]}.qm").is_file()
    return not _UNUSED_FILE_PATTERN.search(path)


def is_required_module(name: str) -> bool:
    return not _UNUSED_MODULE_PATTERN.match(name)
