"""Shared fixtures: isolated user directories, an offscreen display, and the optional real data."""

import os
import socket
from collections.abc import Iterator
from pathlib import Path

import pytest
from hypothesis import settings

from signseek_engine.downloads.consent import ARCHIVE_URL_VARIABLE, POPSIGN_URL_VARIABLE

REPOSITORY_ROOT = Path(__file__).parent.parent

# platformdirs reads the first two on Linux and macOS, and the other two on Windows.
_USER_DIRECTORY_VARIABLES = {
    "XDG_DATA_HOME": "data",
    "XDG_CONFIG_HOME": "config",
    "WIN_PD_OVERRIDE_LOCAL_APPDATA": "data",
    "WIN_PD_OVERRIDE_APPDATA": "config",
}

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# As in the program: the libraries' thread pools would only busy-wait on small arrays.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.register_profile("long", settings.get_profile("quick"), max_examples=1000)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)  # before -m deselects
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    for item in items:
        if "data_directory" in item.fixturenames:
            item.add_marker(pytest.mark.real_data)
            item.add_marker(pytest.mark.slow)


def _create_temporary_home(path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    home = path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for variable, directory in _USER_DIRECTORY_VARIABLES.items():
            patch.setenv(variable, str(home / directory))
        yield home


@pytest.fixture(scope="session", autouse=True)
def _session_home_directory(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    yield from _create_temporary_home(tmp_path_factory)


@pytest.fixture(autouse=True)
def home_directory(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """Give each test new user directories, so that none reads the real lexicon or settings."""
    yield from _create_temporary_home(tmp_path_factory)


@pytest.fixture(scope="session", autouse=True)
def _block_real_downloads() -> Iterator[None]:
    """Direct downloads to a closed loopback port, unless a test starts a server."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setenv(ARCHIVE_URL_VARIABLE, f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv(POPSIGN_URL_VARIABLE, f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("no_proxy", "*")
        yield


@pytest.fixture
def archive_server(monkeypatch: pytest.MonkeyPatch):
    """Serve a fake Internet Archive on loopback, and direct downloads to it."""
    from tests.support.fake_archive_server import FakeArchiveServer

    with FakeArchiveServer.run_in_thread() as server:
        monkeypatch.setenv(ARCHIVE_URL_VARIABLE, server.address)
        yield server


@pytest.fixture
def popsign_server(monkeypatch: pytest.MonkeyPatch):
    """Serve PopSign's paths on loopback. The server's clips replace the bundled table."""
    from signseek_engine.downloads import consent_prompt, popsign_downloader
    from tests.support.fake_archive_server import NO_DELAY_CONFIG
    from tests.support.fake_popsign_server import FakePopSignServer

    with FakePopSignServer.run_in_thread() as server:
        monkeypatch.setenv(POPSIGN_URL_VARIABLE, server.address)
        monkeypatch.setattr(popsign_downloader, "POPSIGN_HTTP_CONFIG", NO_DELAY_CONFIG)
        for module in (consent_prompt, popsign_downloader):
            monkeypatch.setattr(module, "load_popsign_clips", lambda: server.clips)
        yield server


@pytest.fixture(scope="session")
def data_directory() -> Path:
    """Return the directory of real videos and tracks, which may not be redistributed."""
    directory = REPOSITORY_ROOT.parent / "shared" / "data"
    if not directory.is_dir():
        stop_test = pytest.fail if os.environ.get("SIGNSEEK_REQUIRE_DATA") else pytest.skip
        stop_test("needs the real sign data in ../shared/data")
    return directory


@pytest.fixture(scope="session")
def examples_directory(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Return a directory with a rendered video of each synthetic sign, named after its gloss."""
    from tests.support.signs import SYNTHETIC_SIGNS
    from tests.support.videos import render_sign_frames, write_video

    directory = tmp_path_factory.mktemp("examples")
    for gloss in SYNTHETIC_SIGNS:
        write_video(directory / f"{gloss}.mp4", render_sign_frames(gloss))
    return directory


@pytest.fixture(scope="session")
def small_lexicon_path(examples_directory: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Return the path of a lexicon of those videos only. Copy it before writing to it."""
    from signseek_engine.import_formats.dispatch import read_clip_rows
    from signseek_engine.lexicon.importer import ImportStatus, import_rows
    from signseek_engine.lexicon.lifecycle import open_lexicon

    lexicon = open_lexicon(tmp_path_factory.mktemp("lexicon") / "small.db", create=True)
    outcomes = [outcome for _, outcome in import_rows(lexicon, read_clip_rows(examples_directory))]
    assert set(outcomes) == {ImportStatus.EXAMPLE_ADDED}
    return lexicon.path


@pytest.fixture
def empty_lexicon(tmp_path: Path):
    from signseek_engine.lexicon.lifecycle import open_lexicon

    return open_lexicon(tmp_path / "new.db", create=True)
