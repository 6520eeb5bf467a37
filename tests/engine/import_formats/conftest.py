import shutil

import numpy as np
import pytest

from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.import_formats.options import ImportOptions
from tests.support.videos import write_video


@pytest.fixture(scope="session")
def blank_videos(tmp_path_factory):
    """Videos at 30 frames per second, by their length in seconds."""
    directory = tmp_path_factory.mktemp("blank")
    image = np.zeros((16, 16, 3), np.uint8)
    return {
        seconds: write_video(directory / f"{seconds}.mp4", [image] * (30 * seconds), 30)
        for seconds in (2, 9, 100)
    }


@pytest.fixture
def add_video(tmp_path, blank_videos):
    def add(name, seconds=9):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        return shutil.copyfile(blank_videos[seconds], tmp_path / name)

    return add


@pytest.fixture
def parse_file(tmp_path):
    def parse(content, name="signs.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_import_source(tmp_path / name, ImportOptions(**options))

    return parse
