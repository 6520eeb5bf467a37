"""python -m tools.benchmarks.scaling DATA [--only FEATURE...]

Print the CPU time, the GUI thread's longest stall and the peak memory of each feature, at its
usual size and at ten times that. Each size runs in a process of its own. Linux only.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# The same thread limits as in the application.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
os.environ["QT_QPA_PLATFORM"] = "offscreen"

from tools.benchmarks.scaling import lexicon_features, video_features
from tools.benchmarks.scaling.trial import Trial

FEATURES = {
    "figure": lexicon_features.measure_figures,
    "study": lexicon_features.measure_study,
    "import": lexicon_features.measure_import,
    "browse": lexicon_features.measure_browsing,
    "screen": video_features.measure_screen_capture,
    "spelling": video_features.measure_spelling,
    "download": video_features.measure_downloads,
    "video": video_features.measure_long_video,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_argument = parser.add_argument
    add_argument("data", type=Path, help="holds queries-home, fingerspelling and popsign")
    add_argument("--only", nargs="+", choices=FEATURES, default=list(FEATURES))
    add_argument("--scales", nargs="+", type=int, default=[1, 10], help="of the usual size")
    add_argument("--work", type=Path, default=Path("build/speed"), help="keeps the large inputs")
    arguments = parser.parse_args()
    runs = [(name, scale) for name in arguments.only for scale in arguments.scales]
    if len(runs) > 1:
        for name, scale in runs:
            command = ["-m", __package__, *sys.argv[1:], "--only", name, "--scales", str(scale)]
            subprocess.run([sys.executable, *command], check=True)
        return
    [(name, scale)] = runs
    arguments.work.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=arguments.work.absolute()) as directory:
        # Isolate the run from the user's lexicon, backups, settings and consent.
        os.environ["XDG_DATA_HOME"] = os.environ["XDG_CONFIG_HOME"] = directory
        FEATURES[name](Trial(scale, arguments.data, arguments.work, Path(directory)))


main()
