"""A build hook that extracts MediaPipe's networks (Apache-2.0) from its official wheel.

They are included in SignSeek's wheel but not in git, so the installed application works offline.
"""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MEDIAPIPE_REQUIREMENT = "mediapipe==0.10.21"
# Every platform's wheel has the same networks, so request one that is known to exist.
WHEEL_OPTIONS = ["--platform=manylinux_2_28_x86_64", "--python-version=3.11", "--only-binary=:all:"]
SHA256_BY_NETWORK = {
    "pose_detection": "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
    "pose_landmark_full": "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    "palm_detection_lite": "e9a4aaddf90dda56a87235303cf00e4c2d3fb28725f68fd88772997dac905c18",
    "hand_landmark_full": "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
    "hand_recrop": "67d996ce96f9d36fe17d2693022c6da93168026ab2f028f9e2365398d8ac7d5d",
}


class FetchNetworksHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # Extract into the source tree, so that an editable install also finds the files.
        network_directory = Path(self.root, "resources", "signseek_resources", "mediapipe")
        if (
            _find_invalid_networks(network_directory)
            or not (network_directory / "LICENSE").is_file()
        ):
            _download_networks(network_directory)
        if invalid_names := _find_invalid_networks(network_directory):
            raise RuntimeError(
                f"{MEDIAPIPE_REQUIREMENT} does not contain the expected networks: {invalid_names}"
            )
        if version != "editable":  # an editable install reads the checkout's file
            build_data["force_include"]["lexicon.db"] = "signseek_resources/lexicon.db"
            for path in Path(self.root, "docs").glob("*.md"):
                build_data["force_include"][str(path)] = f"signseek_resources/docs/{path.name}"


def _find_invalid_networks(network_directory: Path) -> list[str]:
    return [
        name
        for name, digest in SHA256_BY_NETWORK.items()
        if not (path := network_directory / f"{name}.tflite").is_file()
        or hashlib.sha256(path.read_bytes()).hexdigest() != digest
    ]


def _download_networks(network_directory: Path) -> None:
    file_names = {"LICENSE", *(f"{name}.tflite" for name in SHA256_BY_NETWORK)}
    network_directory.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as download_directory:
        pip_command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        subprocess.run(
            [*pip_command, "--dest", download_directory, *WHEEL_OPTIONS, MEDIAPIPE_REQUIREMENT],
            check=True,
        )
        with zipfile.ZipFile(next(Path(download_directory).glob("*.whl"))) as wheel:
            for member in wheel.namelist():
                if (name := member.rpartition("/")[2]) in file_names:
                    (network_directory / name).write_bytes(wheel.read(member))
