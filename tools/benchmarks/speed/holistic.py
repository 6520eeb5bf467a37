"""The tracking baseline: MediaPipe Holistic, in its own virtual environment and process."""

import json
import subprocess
import venv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from signseek_engine.tracking.track import (
    BODY_SLICE,
    BOTH_HANDS_SLICE,
    Track,
    extract_blazepose_body_points,
)

MEDIAPIPE_REQUIREMENT = "mediapipe==0.10.21"


def prepare_holistic_command(venv_directory: Path) -> list[str]:
    python_path = venv_directory / "bin/python"
    if not python_path.exists():
        venv.create(venv_directory, with_pip=True)
    subprocess.run(
        [python_path, "-m", "pip", "install", "--quiet", MEDIAPIPE_REQUIREMENT], check=True
    )
    return [str(python_path), "-I", str(Path(__file__).with_name("holistic_worker.py"))]


@contextmanager
def start_holistic_tracker(venv_directory: Path) -> Iterator[Callable[[Path], tuple[float, Track]]]:
    """Yield a function that tracks a video, and returns the CPU seconds and the track."""
    with subprocess.Popen(
        [*prepare_holistic_command(venv_directory), "--landmarks"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:

        def track_video(path: Path) -> tuple[float, Track]:
            assert process.stdin
            assert process.stdout
            print(path, file=process.stdin, flush=True)
            response = json.loads(process.stdout.readline())
            landmarks = np.array(response["points"], np.float32)
            body = extract_blazepose_body_points(landmarks[:, BOTH_HANDS_SLICE.stop :])
            points = np.concatenate([landmarks[:, BOTH_HANDS_SLICE], body], axis=1)
            points[:, BODY_SLICE, 2] = 0
            return response["cpu"], Track(np.arange(len(points)) / response["rate"], points)

        yield track_video
