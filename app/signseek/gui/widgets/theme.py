"""The palette and style sheet of the light and dark themes.

The `role` property of a widget selects its style. A custom-painted widget reads its palette: Window
is the page background, Base a card, AlternateBase the background of an image, Mid a border,
PlaceholderText secondary text and Highlight the accent colour.
"""

from dataclasses import asdict
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from signseek.painting.colours import DARK_COLOURS, LIGHT_COLOURS
from signseek_resources import CHEVRON_ICON_PATH

_STYLE_SHEET_TEMPLATE = Template("""
QLabel[role="title"] { font-size: 20pt; font-weight: 600; }
QLabel[role="section"] { font-size: 15pt; font-weight: 600; }
QLabel[role="small"] { color: $secondary_text; font-size: 8.5pt; }
QLabel[role="step"] { background: $accent; color: $on_accent; border-radius: 18px; }
QLabel[role="likely"], QLabel[role="possible"], QLabel[role="unlikely"] {
    border-radius: 8px; padding: 2px 8px; color: $secondary_text;
}
QLabel[role="likely"] { background: $accent; color: $on_accent; font-weight: 600; }
QLabel[role="possible"] { background: $alternate_base; color: $accent; }
QLabel[role="heading"] { font-size: 12pt; font-weight: 600; }
QLabel[role="secondary"] { color: $secondary_text; }
QLabel[role="notice"] { background: $notification; border-radius: 8px; padding: 8px 12px; }
QFrame[role="card"] { background: $base; border: 1px solid $border; border-radius: 10px; }
QFrame[role="card"] { padding: 1px; }
QFrame[role="card"]:hover { border-color: $accent; }
QFrame[role="card"]:focus { border: 2px solid $accent; padding: 0; }
QFrame[role="panel"], QFrame[role="ungraded"], QFrame[role="right"], QFrame[role="nearly"],
QFrame[role="different"] { background: $base; border: 1px solid $border; border-radius: 10px; }
QFrame[role="right"] { background: $right_base; border: 2px solid $right; }
QFrame[role="nearly"] { background: $notification; border: 2px solid $nearly; }
QFrame[role="different"] { background: $danger_base; border: 2px solid $danger; }
QLabel[role="prompt"] { font-size: 40pt; font-weight: 600; }
QProgressBar[role="thin"] { background: $alternate_base; border: none; max-height: 6px; }
QProgressBar[role="thin"]::chunk { background: $accent; }
QListWidget { border: 1px solid $border; border-radius: 10px; padding: 6px; }
QListWidget::item { padding: 8px; }
QPushButton, QToolButton, QLineEdit, QComboBox {
    background: $base; border: 1px solid $border; border-radius: 7px; padding: 6px 12px;
}
QPushButton:hover, QToolButton:hover { background: $alternate_base; }
QPushButton[role="tab"] { background: transparent; border-color: transparent; font-weight: 600; }
QPushButton[role="link"] { background: transparent; border-color: transparent; color: $accent; }
QPushButton::menu-indicator { width: 0; }
QPushButton:checked, QToolButton:checked { background: $alternate_base; color: $accent; }
QPushButton[role="primary"] {
    background: $accent; color: $on_accent; border-color: $accent; font-weight: 600;
}
QPushButton:focus, QToolButton:focus, QLineEdit:focus {
    border: 2px solid $accent; padding: 5px 11px;
}
QPushButton[role="icon"] { padding: 6px; }
QPushButton[role="icon"]:focus { padding: 5px; }
QFrame[role="sidebar"] { background: $base; border-right: 1px solid $border; }
QToolButton[role="sidebar"], QToolButton[role="sidebar"]:focus {
    border: 2px solid transparent; padding: 6px 0 4px; min-width: 60px; font-size: 8.5pt;
}
QToolButton[role="sidebar"]:focus { border-color: $accent; }
QPushButton[role="primary"]:focus { border-color: $text; }
QPushButton:disabled, QToolButton:disabled, QComboBox:disabled {
    background: $window; color: $secondary_text; border-color: $alternate_base;
}
QPushButton[role="location"] {
    background: transparent; border: 2px dashed $secondary_text; padding: 0; color: transparent;
}
QPushButton[role="location"]:hover, QPushButton[role="location"]:focus {
    border: 3px solid $accent;
}
QPushButton[role="danger"]:enabled { color: $danger; }
QPlainTextEdit { border: 1px solid $border; border-radius: 7px; padding: 2px 6px; }
QPlainTextEdit:focus { border-color: $accent; }
QTableView, QTreeView, QListView { border: 1px solid $border; border-radius: 4px; }
QTreeView::item { padding: 4px; }
QTreeView::item:selected, QListWidget::item:selected { background: $accent; color: $on_accent; }
QHeaderView::section {
    background: $window; color: $secondary_text;
    border: none; border-bottom: 1px solid $border; padding: 6px;
}
QComboBox { padding-right: 4px; combobox-popup: 0; }
QComboBox:focus { border: 2px solid $accent; padding: 5px 3px 5px 11px; }
QComboBox::drop-down { border: none; width: 22px; }
QComboBox::down-arrow { image: url("$chevron"); width: 11px; height: 11px; }
QComboBox QAbstractItemView { background: $base; selection-background-color: $accent; }
QCheckBox::indicator:unchecked { background: $base; border: 1px solid $secondary_text; }
QRadioButton::indicator {
    width: 12px; height: 12px; border: 1px solid $secondary_text; border-radius: 7px;
}
QRadioButton::indicator:checked { background: $accent; border-color: $accent; }
QFileDialog QToolButton, QFileDialog QToolButton:focus { padding: 3px; }
QScrollArea { border: none; }
QTextBrowser { border: 1px solid $border; border-radius: 10px; }
QAbstractItemView:focus, QTextBrowser:focus { border-color: $accent; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 12px; }
QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: $border; border-radius: 4px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover { background: $secondary_text; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSlider { min-height: 20px; }
QSlider::groove:horizontal { height: 4px; background: $border; border-radius: 2px; }
QSlider::sub-page:horizontal:enabled { background: $accent; border-radius: 2px; }
QSlider::handle:horizontal {
    background: $accent; border: 2px solid $window; width: 12px; margin: -6px 0; border-radius: 8px;
}
QSlider::handle:horizontal:focus { border-color: $text; }
QSlider::handle:horizontal:disabled { background: $border; }
QMenuBar { background: $base; border-bottom: 1px solid $border; }
QMenuBar::item { padding: 4px 10px; background: transparent; }
QMenuBar::item:selected { background: $alternate_base; }
QMenu { background: $base; border: 1px solid $border; padding: 4px; }
QMenu::item { padding: 5px 24px 5px 12px; border-radius: 4px; }
QMenu::item:selected { background: $accent; color: $on_accent; }
QMenu::item:disabled { color: $secondary_text; }
QMenu::separator { height: 1px; background: $border; margin: 4px 8px; }
QTabWidget::pane { border: none; }
QTabBar::tab { padding: 7px 14px; border-bottom: 2px solid transparent; color: $secondary_text; }
QTabBar::tab:selected { border-color: $accent; color: $text; }
QTabBar::tab:selected:focus { background: $alternate_base; }
""")


def apply_theme(application: QApplication, scheme: Qt.ColorScheme) -> None:
    """Apply the palette and style sheet for `scheme`. `Unknown` selects the desktop's scheme."""
    if scheme is Qt.ColorScheme.Unknown:
        scheme = application.styleHints().colorScheme()
    colours = DARK_COLOURS if scheme is Qt.ColorScheme.Dark else LIGHT_COLOURS
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.base), QColor(colours.window))
    for roles, colour in [
        ([role.Base, role.ToolTipBase], colours.base),
        ([role.AlternateBase], colours.alternate_base),
        ([role.Mid], colours.border),
        ([role.Text, role.WindowText, role.ButtonText, role.ToolTipText], colours.text),
        ([role.PlaceholderText], colours.secondary_text),
        ([role.Highlight, role.Accent, role.Link, role.LinkVisited], colours.accent),
        ([role.HighlightedText], colours.on_accent),
    ]:
        for colour_role in roles:
            palette.setColor(colour_role, QColor(colour))
    for colour_role in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, colour_role, QColor(colours.secondary_text))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(
        _STYLE_SHEET_TEMPLATE.substitute(asdict(colours), chevron=CHEVRON_ICON_PATH.as_posix())
    )
