"""A minimal Debian chroot without Python, in which commands run without network access."""

import platform
import subprocess
import sys
from pathlib import Path

USER_HOME = "/home/Zoë Müller"
USER_ID = 1000


class BareRoot:
    def __init__(self, directory: Path) -> None:
        self.directory = directory

    def create(self, packages: list[str]) -> None:
        """Bootstrap the host's Debian release, with the host's mirror and apt download settings."""
        release = platform.freedesktop_os_release()["VERSION_CODENAME"]
        _run_command("apt-get", "-qq", "update", check=False)  # other sources may be unreachable
        targets_command = ["apt-get", "indextargets", "--format=$(REPO_URI)", "Label: Debian"]
        mirrors = _run_command(
            *targets_command, f"Codename: {release}", "Identifier: Packages"
        ).split()
        if not mirrors:
            sys.exit("This check runs on Debian, but apt has no Debian mirror in its sources.")
        setting_names = ["Acquire::Check-Valid-Until", "Acquire::Check-Date", "Acquire::http"]
        settings = [
            *_run_command("apt-config", "dump", *setting_names).splitlines(),
            'Acquire::Retries "5";',
        ]
        _run_command(
            *("unshare", "--mount", "mmdebstrap", "--variant=essential", "--skip=check/signed-by"),
            *(f"--aptopt={setting}" for setting in settings),
            *("--dpkgopt=force-unsafe-io", f"--include={','.join(packages)}"),
            *(release, str(self.directory), mirrors[0]),
        )
        self.get_host_path("/tmp/.X11-unix").mkdir(exist_ok=True)
        self.get_host_path(USER_HOME).mkdir()
        self.run_as_root("chown", f"{USER_ID}:{USER_ID}", USER_HOME)

    def get_host_path(self, path: str) -> Path:
        return self.directory / path.lstrip("/")

    def run_as_root(self, *command: str) -> str:
        return _run_command(*self.build_chroot_command(*command, user_id=0))

    def run_as_user(self, *command: str) -> str:
        return _run_command(*self.build_chroot_command(*command))

    def build_chroot_command(self, *command: str, user_id: int = USER_ID) -> list[str]:
        """Wrap `command` in namespaces, so that its mounts and child processes end with it."""
        unshare_command = [
            "unshare",
            "--net",
            "--pid",
            "--kill-child",
            f"--mount-proc={self.directory}/proc",
        ]
        # The shell is not replaced: a process that changes user loses its parent-death signal.
        script = 'mount --bind /tmp/.X11-unix "$0/tmp/.X11-unix" && chroot "$@"; exit $?'
        chroot_arguments = [f"--userspec={user_id}:{user_id}", "--groups=", str(self.directory)]
        env_command = [
            "env",
            "-i",
            "PATH=/usr/bin:/usr/sbin",
            f"HOME={USER_HOME if user_id else '/root'}",
        ]
        return [
            *unshare_command,
            "sh",
            "-c",
            script,
            str(self.directory),
            *chroot_arguments,
            *env_command,
            *command,
        ]


def _run_command(*command: str, check: bool = True) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=600)
    if check and result.returncode:
        sys.exit(f"Failed: {' '.join(command)}\n{result.stdout}{result.stderr}")
    return result.stdout
