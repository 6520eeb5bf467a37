"""Install SignSeek in .venv and run it. Only Python is required.

python run.py [ARGS]                runs `signseek ARGS`; with none, that opens the window
python run.py test [PYTEST ARGS]    runs the linters and the tests
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON_VERSION = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
VENV_DIRECTORY = ROOT / ".venv"
SCRIPTS_DIRECTORY = VENV_DIRECTORY / ("Scripts" if os.name == "nt" else "bin")
# Written last, so that an interrupted installation is repeated.
INSTALL_STAMP_PATH = VENV_DIRECTORY / "signseek-installed.txt"
INSTALL_INPUTS = ["pyproject.toml", "constraints.txt", "packaging/fetch_networks.py"]

QT_PACKAGES = [
    *("libegl1", "libgl1", "libglib2.0-0", "libfontconfig1", "libdbus-1-3", "libxrandr2"),
    *("libxkbcommon0", "libxkbcommon-x11-0", "libxcb-cursor0", "libxcb-shape0", "libxcb-image0"),
    *("libxcb-render-util0", "libxcb-icccm4", "libxcb-keysyms1"),
    *("libva2", "libva-drm2", "libpulse0", "libgssapi-krb5-2"),
    *("libwayland-cursor0", "libwayland-egl1"),
]
# Qt lists the windows that it can capture only under a window manager, such as evilwm.
TEST_PACKAGES = ["xvfb", "xauth", "evilwm", "fonts-dejavu-core"]
LINTER_COMMANDS = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]
PYTEST_COMMAND = ["pytest", "--numprocesses=logical", "--maxprocesses=4", "--dist=worksteal"]


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install_system_packages(QT_PACKAGES + TEST_PACKAGES)
        install_project("[test]")
        return run_checks([*LINTER_COMMANDS, [*PYTEST_COMMAND, *arguments[1:]]])
    if is_gui_command(arguments):
        install_system_packages(QT_PACKAGES)
    install_project("")
    command = [get_program_path("signseek"), *arguments]
    if os.name == "posix":
        os.execv(command[0], command)  # so that signals reach the application directly
    return subprocess.call(command)


def get_program_path(name: str) -> str:
    """Include `.exe` on Windows: before 3.12, `shutil.which` adds no suffix to a full path."""
    return str(SCRIPTS_DIRECTORY / (f"{name}.exe" if os.name == "nt" else name))


def is_gui_command(arguments: list[str]) -> bool:
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--lexicon", nargs="?")
    parser.add_argument("--camera", nargs="?")
    return not parser.parse_known_args(arguments)[1]


def install_project(extras: str) -> None:
    """Install the project in VENV_DIRECTORY, unless it is up to date and has `extras`."""
    input_hash = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in INSTALL_INPUTS))
    environment_id = f"{ROOT}\n{PYTHON_VERSION}\n"
    expected_stamp = f"{environment_id}{input_hash.hexdigest()}\n{extras}"
    actual_stamp = (
        INSTALL_STAMP_PATH.read_text(encoding="utf-8") if INSTALL_STAMP_PATH.exists() else ""
    )
    python_path = get_program_path("python")
    # A virtual environment is invalid after a move or a change of its Python version.
    is_invalid = bool(actual_stamp) and not (
        actual_stamp.startswith(environment_id) and shutil.which(python_path)
    )
    if actual_stamp.startswith(expected_stamp) and not is_invalid:
        return
    clear_options = ["--clear"] if is_invalid else []
    venv_command = [*find_python_command(), "-m", "venv", *clear_options, str(VENV_DIRECTORY)]
    print_status(f"Installing SignSeek in {VENV_DIRECTORY}. The first time takes a few minutes.")
    INSTALL_STAMP_PATH.unlink(missing_ok=True)
    needs_venv = is_invalid or not shutil.which("pip", path=SCRIPTS_DIRECTORY)
    if needs_venv and not try_run_command(venv_command):
        sys.exit("Python could not make .venv. On Debian or Ubuntu, install python3-venv first.")
    pip_command = [python_path, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    pip_command += ["--constraint", "constraints.txt", "--editable", f".{extras}"]
    if not try_run_command(pip_command):
        sys.exit("The install failed, for the reason above. Run this command again to resume it.")
    INSTALL_STAMP_PATH.write_text(expected_stamp, encoding="utf-8")


def find_python_command() -> list[str]:
    """Return the command that starts the Python version in .python-version."""
    if sys.version.startswith(f"{PYTHON_VERSION}."):
        return [sys.executable]
    command = ["py", f"-{PYTHON_VERSION}"] if os.name == "nt" else [f"python{PYTHON_VERSION}"]
    if not try_run_command([*command, "-c", ""]):
        sys.exit(
            f"SignSeek needs Python {PYTHON_VERSION}, and this is {sys.version.split()[0]}. "
            "Install it beside this one, from https://www.python.org/downloads/, and try again."
        )
    return command


def install_system_packages(packages: list[str]) -> None:
    """Install `packages` on Debian and Ubuntu. On Windows and macOS, Qt's wheels are sufficient."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    missing_packages = sorted(set(packages) - list_installed_system_packages())
    if not missing_packages:
        return
    sudo_prefix = [] if os.geteuid() == 0 else ["sudo"]
    apt_command = [*sudo_prefix, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    installer = " ".join([*sudo_prefix, "apt-get"])
    print_status(f"Installing what Qt needs, with {installer}: {' '.join(missing_packages)}")
    try_run_command([*apt_command, "update"])  # an unreachable source is not fatal
    install_command = [*apt_command, "install", "--yes", "--no-install-recommends"]
    if not try_run_command([*install_command, *missing_packages]):
        print_status(f"That failed. As root, run: apt-get install {' '.join(missing_packages)}")


def list_installed_system_packages() -> set[str]:
    """Return the installed packages and the names they provide, as newer releases rename some."""
    query_command = [
        "dpkg-query",
        "--show",
        "--showformat=${db:Status-Status} ${Package} ${Provides}\n",
    ]
    lines = subprocess.run(query_command, capture_output=True, text=True).stdout.splitlines()
    rows = [line.replace(",", " ").split() for line in lines]
    return {name for status, *names in rows if status == "installed" for name in names}


def run_checks(commands: list[list[str]]) -> int:
    """Run all `commands`, even after a failure, and return 1 if any failed."""
    failed_commands = []
    for name, *options in commands:
        print_status(f"$ {' '.join([name, *options])}")
        if subprocess.call([get_program_path(name), *options], cwd=ROOT):
            failed_commands.append(" ".join([name, *options]))
    if failed_commands:
        print_status(f"Failed: {', '.join(failed_commands)}")
    return int(bool(failed_commands))


def try_run_command(command: Sequence[str]) -> bool:
    """Return whether `command` succeeds. Its stdout goes to stderr, to keep `signseek`'s clean."""
    return bool(shutil.which(command[0])) and not subprocess.call(command, cwd=ROOT, stdout=2)


def print_status(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
