"""PyInstaller's QtGui hook, without the unused plugins and the libraries that they link to."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

from contents import is_required_file

hiddenimports, all_binaries, datas = add_qt6_dependencies(__file__)
binaries = [
    (path, destination)
    for path, destination in all_binaries
    if is_required_file(f"{destination}/{Path(path).name}")
]
