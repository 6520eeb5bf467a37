"""The offline help: the user's guides from `docs`, and the keyboard shortcuts."""

import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence, QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QTextBrowser, QWidget

from signseek.gui.core.action_ids import ActionId
from signseek_resources import DOCS_DIRECTORY

# In the order of the list of topics. A link can open any other page.
GUIDE_NAMES = (
    "learners",
    "video-and-screen",
    "study",
    "fingerspelling",
    "teachers",
    "example-videos",
    "importing",
    "sharing",
    "phrases",
    "lexicon",
)
_SCREENSHOT_PATTERN = re.compile(r"!\[[^\]]*\]\([^)]*\)")  # the images are not installed


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget, *, show_shortcuts: bool = False) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("SignSeek help"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(980, 640)
        self._pages = [*map(_read_page, GUIDE_NAMES), self._format_shortcuts()]
        self.topic_list = QListWidget()
        self.topic_list.setAccessibleName(self.tr("Topics"))
        self.topic_list.setFixedWidth(220)
        self.topic_list.setWordWrap(True)
        self.topic_list.addItems([page.splitlines()[0].lstrip("# ") for page in self._pages])
        self.text_browser = QTextBrowser(openLinks=False)
        self.text_browser.setAccessibleName(self.tr("Help"))
        self.text_browser.document().setDocumentMargin(16)
        row = QHBoxLayout(self)
        row.addWidget(self.topic_list)
        row.addWidget(self.text_browser, 1)
        self.topic_list.currentRowChanged.connect(self._show_topic)
        self.text_browser.anchorClicked.connect(self._open_link)
        self.topic_list.setCurrentRow(len(self._pages) - 1 if show_shortcuts else 0)

    def _format_shortcuts(self) -> str:
        lines = ["# " + ActionId.SHOW_SHORTCUTS.text, ""]
        lines += ["| " + self.tr("Key") + " | " + self.tr("Does") + " |", "| --- | --- |"]
        for action_id in ActionId:
            keys = [
                QKeySequence(shortcut).toString(QKeySequence.SequenceFormat.NativeText)
                for shortcut in action_id.shortcuts
            ]
            if keys:
                lines.append(f"| {' / '.join(keys)} | {action_id.text} |")
        return "\n".join(lines)

    def _show_topic(self, row: int) -> None:
        if row >= 0:
            self._show_markdown(self._pages[row])

    def _show_markdown(self, markdown: str) -> None:
        self.text_browser.setMarkdown(markdown)
        block_format = QTextBlockFormat()
        block_format.setLineHeight(130, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        cursor = QTextCursor(self.text_browser.document())
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.mergeBlockFormat(block_format)

    def _open_link(self, url: QUrl) -> None:
        name = url.fileName().removesuffix(".md")
        if not url.isRelative():
            QDesktopServices.openUrl(url)
        elif name in GUIDE_NAMES:
            self.topic_list.setCurrentRow(GUIDE_NAMES.index(name))
        elif (DOCS_DIRECTORY / f"{name}.md").is_file():
            self.topic_list.setCurrentRow(-1)
            self._show_markdown(_read_page(name))


def _read_page(name: str) -> str:
    return _SCREENSHOT_PATTERN.sub("", (DOCS_DIRECTORY / f"{name}.md").read_text(encoding="utf-8"))
