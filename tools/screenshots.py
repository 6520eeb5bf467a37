"""python -m tools.screenshots [OUTPUT_DIRECTORY]

Capture the real window at 1280x720. It shows figures, and no video. With OUTPUT_DIRECTORY, save
every page there in light and dark. Without it, renew the screenshots in docs/images.
"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QLocale, QSettings, Qt
from PySide6.QtWidgets import QApplication

from signseek.gui.core.services import ignore_result
from signseek.gui.core.translation import install_translators
from signseek.gui.main_window import MainWindow
from signseek.gui.widgets.theme import apply_theme
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_resources import BUILT_IN_LEXICON_PATH
from tools.page_tour import run_event_loop, visit_pages, wait_until_idle

IMAGE_DIRECTORY = Path(__file__).parent.parent / "docs" / "images"
LIGHT, DARK = Qt.ColorScheme.Light, Qt.ColorScheme.Dark
# By page name: the file's stem, and its colour scheme.
DOCS_SCREENSHOTS = {
    "results": ("results", LIGHT),
    "entry": ("entry", DARK),
    "compare": ("compare", DARK),
    "gallery": ("lexicon", LIGHT),
}


def main() -> None:
    output_directory = Path(sys.argv[1]) if sys.argv[1:] else None
    application = QApplication([])
    install_translators(application, QLocale())
    apply_theme(application, LIGHT)
    (output_directory or IMAGE_DIRECTORY).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary_directory:
        settings = QSettings(
            str(Path(temporary_directory, "settings.ini")), QSettings.Format.IniFormat
        )
        lexicon = open_lexicon(
            shutil.copyfile(BUILT_IN_LEXICON_PATH, Path(temporary_directory, "lexicon.db"))
        )
        window = MainWindow(lexicon, settings, None)
        window.show()

        def save_screenshot(path: Path, scheme: Qt.ColorScheme) -> None:
            apply_theme(application, scheme)
            run_event_loop(900)  # advance the animations to mid-sign
            _wait_until_rendered(window)
            window.grab().save(str(path))

        for name in visit_pages(window, "right"):
            if output_directory:
                for scheme in (LIGHT, DARK):
                    save_screenshot(output_directory / f"{name}-{scheme.name.lower()}.png", scheme)
            elif name in DOCS_SCREENSHOTS:
                if name == "gallery":
                    filter_bar = window.editor.lexicon_page.filter_bar
                    filter_bar.topic_combo.setCurrentText("Animals")
                    filter_bar.filters_changed.emit()
                stem, scheme = DOCS_SCREENSHOTS[name]
                save_screenshot(IMAGE_DIRECTORY / f"{stem}.png", scheme)
        window.close()
    application.shutdown()


def _wait_until_rendered(window: MainWindow) -> None:
    """Wait for the thumbnails, and until no figure shows a frame of the previous theme."""
    window.grab()  # painting requests the next thumbnail
    while window.services.is_busy:
        wait_until_idle(window)
        window.grab()
    for _ in range(2):  # the first pass may only finish frames that were requested earlier
        window.grab()
        loop = QEventLoop()
        quit_loop = partial(_quit_event_loop, loop)
        window.services.render_worker.submit_task(ignore_result, quit_loop, quit_loop)
        loop.exec()


def _quit_event_loop(loop: QEventLoop, _: object) -> None:
    loop.quit()


if __name__ == "__main__":
    main()
