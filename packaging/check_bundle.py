"""Build the Linux artefacts, and test them end to end in a minimal Debian chroot.

Run it as root on Debian.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import build
import run
from bare_root import USER_HOME, BareRoot

TOOL_PACKAGES = ["mmdebstrap", "xvfb", "xdotool", "binutils", "xz-utils"]
DEFAULT_VIDEO_PATH = run.ROOT.parent / "shared/data/queries-home/a-apple.mp4"
# This size compresses to just under build.MAX_ARTEFACT_MEGABYTES.
MAX_UNCOMPRESSED_MEGABYTES = 780
PORTABLE_DIRECTORY = "/media/USB stick/Gebärden 수어"
USER_DATA_DIRECTORY = f"{USER_HOME}/.local/share/SignSeek"
USER_GLOSS = "Äpfel"
WINDOW_TIMEOUT_SECONDS = 120  # allows for a busy machine
START_TIME = time.monotonic()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave the downloads uncompressed")
    parser.add_argument(
        "--video", type=Path, default=DEFAULT_VIDEO_PATH, help="an MP4 of one ASL sign"
    )
    parser.add_argument("--gloss", default="apple", help="that sign's gloss")
    arguments = parser.parse_args()
    if os.geteuid() or not arguments.video.is_file():
        parser.error(f"it needs root, and the video {arguments.video}")
    check_artefacts(arguments.video, arguments.gloss, compressed=not arguments.quick)


def check_artefacts(video: Path, gloss: str, *, compressed: bool) -> None:
    run.install_system_packages([*run.QT_PACKAGES, *TOOL_PACKAGES])
    with tempfile.TemporaryDirectory() as temporary_directory, start_x_server() as display:
        root = BareRoot(Path(temporary_directory, "root"))
        with ThreadPoolExecutor(1) as pool:
            root_future = pool.submit(root.create, build.DEB_DEPENDENCIES)
            build.build_bundle()
            root_future.result()
        check_condition(
            not list(root.directory.glob("usr/*/python3*")), "The bare root has no Python"
        )
        shutil.copyfile(video, root.get_host_path("/tmp/query.mp4"))
        previous_deb = build.build_deb(root.get_host_path("/tmp"), "0~earlier", compressed=False)
        with ThreadPoolExecutor(1) as pool:
            artefacts_future = pool.submit(build.build_linux_artefacts, compressed=compressed)
            root.run_as_root("dpkg", "--install", f"/tmp/{previous_deb.name}")
            check_plugin_libraries(root)
            check_lookup(root, "signseek", gloss)
            check_import_and_export(root)
            archive, deb = artefacts_future.result()
        max_megabytes = build.MAX_ARTEFACT_MEGABYTES if compressed else MAX_UNCOMPRESSED_MEGABYTES
        for artefact in (archive, deb):
            build.check_size(artefact, max_megabytes)
        check_upgrade(root, deb)
        check_window_opens(root, display, "signseek")
        check_removal(root)
        check_portable_archive(root, archive, display)


def check_plugin_libraries(root: BareRoot) -> None:
    """Check that every Qt plugin links, including the unused Wayland and camera plugins."""
    internal_directory = "/opt/signseek/_internal"
    ldd_output = root.run_as_user(
        "sh",
        "-c",
        f"LD_LIBRARY_PATH={internal_directory} ldd {internal_directory}/*/Qt/plugins/*/*.so",
    )
    missing_libraries = {line.split()[0] for line in ldd_output.splitlines() if "not found" in line}
    check_condition(
        not missing_libraries, " ".join(["Qt's plugins lack no library", *missing_libraries])
    )


def check_lookup(root: BareRoot, program: str, gloss: str) -> None:
    result = json.loads(root.run_as_user(program, "lookup", "/tmp/query.mp4", "--json", "--top=3"))
    check_condition(
        gloss in [match["gloss"] for match in result["matches"]], f"{program} finds {gloss}"
    )


def check_import_and_export(root: BareRoot) -> None:
    """Exercise every file format, because each loads its own libraries."""
    csv_text = f"gloss,file,list\n{USER_GLOSS},query.mp4,Obst\n"
    root.get_host_path("/tmp/signs.csv").write_text(csv_text, encoding="cp1252")
    root.run_as_user("signseek", "import", "/tmp/signs.csv")
    base_command = ["signseek", "--lexicon", f"{USER_HOME}/new.db"]
    root.run_as_user(*base_command, "import", "/tmp/signs.csv")
    for suffix in ("signseek", "apkg", "pdf"):
        root.run_as_user(*base_command, "export", f"{USER_HOME}/signs.{suffix}")
        check_condition(
            root.get_host_path(f"{USER_HOME}/signs.{suffix}").stat().st_size > 1000,
            f"It exports {suffix}",
        )
    check_condition(
        all(
            "library" in root.run_as_user("signseek", "search", word, "--top=1")
            for word in ("libraries", "libarry")
        ),
        "It finds inflected and mistyped words",
    )
    check_condition("Usage" in root.run_as_user("signseek", "--help"), "It prints its help")
    check_condition(
        "none found" in root.run_as_user("signseek", "check"), "It checks itself and seeks cameras"
    )
    root.run_as_user("signseek", "lookup", "--phrase", "/tmp/query.mp4")  # compiles a kernel
    check_condition(
        any(root.get_host_path(USER_HOME).glob(".cache/numba/*/*.nbi")),
        "numba's cache is the user's",
    )


def check_upgrade(root: BareRoot, deb: Path) -> None:
    shutil.copyfile(deb, root.get_host_path("/tmp/new.deb"))
    root.run_as_root("dpkg", "--install", "/tmp/new.deb")
    check_condition(
        root.run_as_root("dpkg-query", "-W", "signseek").split()[1] == build.VERSION, "It upgrades"
    )
    search_output = root.run_as_user("signseek", "search", "apfel", "--json")
    check_condition(
        json.dumps(USER_GLOSS) in json.dumps(json.loads(search_output)),
        "The user's sign is still there",
    )


def check_removal(root: BareRoot) -> None:
    lexicon_bytes = root.get_host_path(f"{USER_DATA_DIRECTORY}/lexicon.db").read_bytes()
    root.run_as_root("dpkg", "--purge", "signseek")
    check_condition(
        not root.get_host_path("/opt/signseek").exists(), "Removal leaves nothing of the program"
    )
    check_condition(
        root.get_host_path(f"{USER_DATA_DIRECTORY}/lexicon.db").read_bytes() == lexicon_bytes,
        "It leaves the lexicon",
    )


def check_portable_archive(root: BareRoot, archive: Path, display: str) -> None:
    root.get_host_path(PORTABLE_DIRECTORY).mkdir(parents=True)
    build.run_command("tar", "-xf", archive, "-C", root.get_host_path(PORTABLE_DIRECTORY))
    build.run_command("chmod", "-R", "a-w", root.get_host_path(PORTABLE_DIRECTORY))
    program = f"{PORTABLE_DIRECTORY}/signseek/signseek"
    check_lookup(root, program, USER_GLOSS)
    check_window_opens(root, display, program, f"{USER_HOME}/signs.signseek")


def check_window_opens(root: BareRoot, display: str, *command: str) -> None:
    search_command = ["env", f"DISPLAY={display}", "xdotool", "search", "--onlyvisible", "--name"]
    with subprocess.Popen(root.build_chroot_command(f"DISPLAY={display}", *command)) as process:
        try:
            deadline = time.monotonic() + WINDOW_TIMEOUT_SECONDS
            is_visible = False
            while not is_visible and process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.5)
                is_visible = not subprocess.call(
                    [*search_command, " - SignSeek$"], stdout=subprocess.DEVNULL
                )
            time.sleep(3)  # for loading that starts after the window is shown
            log_path = root.get_host_path(f"{USER_DATA_DIRECTORY}/errors.log")
            if log_path.exists():
                sys.exit(log_path.read_text(encoding="utf-8"))
            check_condition(
                is_visible and process.poll() is None, f"{' '.join(command)} opens its window"
            )
        finally:
            process.kill()


@contextmanager
def start_x_server() -> Iterator[str]:
    """Yield the display of an Xvfb on the host, where its libraries cannot mask missing ones."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def check_condition(condition: bool, description: str) -> None:
    if not condition:
        sys.exit(f"Check failed: {description}")
    run.print_status(f"{time.monotonic() - START_TIME:4.0f} s  {description}")


if __name__ == "__main__":
    main()
