"""The banner that states a verdict, by colour, icon and words."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from signseek.gui.widgets.controls import create_label, set_style_role
from signseek.gui.widgets.icons import get_icon
from signseek_engine.study.grading import AttemptGrade, Verdict

_ROLES_AND_ICONS = {
    Verdict.RIGHT: ("right", "check"),
    Verdict.NEARLY: ("nearly", "nearly"),
    Verdict.DIFFERENT: ("different", "close"),
    None: ("ungraded", "help"),
}


class VerdictBanner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.verdict: Verdict | None = None
        self.icon_view = _IconView()
        self.title_label = create_label(role="section", wrap=True)
        self.detail_label = create_label(wrap=True)
        text_column = QVBoxLayout()
        text_column.setSpacing(0)
        for label in (self.title_label, self.detail_label):
            label.setMinimumWidth(1)
            text_column.addWidget(label)
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 6, 12, 6)
        row.setSpacing(12)
        row.addWidget(self.icon_view)
        row.addLayout(text_column, 1)
        self.hide()

    def show_verdict(self, verdict: Verdict | None, title: str, detail: str = "") -> None:
        self.verdict = verdict
        role, icon_name = _ROLES_AND_ICONS[verdict]
        set_style_role(self, role)
        self.icon_view.set_icon_name(icon_name)
        self.title_label.setText(title)
        self.detail_label.setText(detail)
        self.detail_label.setVisible(bool(detail))
        self.setAccessibleName(title)
        self.setAccessibleDescription(detail)
        self.show()

    def show_grade(self, grade: AttemptGrade) -> None:
        titles = {
            Verdict.RIGHT: self.tr("Right"),
            Verdict.NEARLY: self.tr("Nearly"),
            Verdict.DIFFERENT: self.tr("A different sign"),
            None: self.tr("Judge this one yourself"),
        }
        if grade.verdict is None:
            seen_text = self.tr("The camera has no example of this sign to grade you by.")
        elif not grade.seen_heading:
            seen_text = ""
        elif grade.verdict is Verdict.RIGHT:
            seen_text = self.tr("It is also close to “{word}”.").format(word=grade.seen_heading)
        else:
            seen_text = self.tr("It looked like “{word}”.").format(word=grade.seen_heading)
        self.show_verdict(
            grade.verdict, titles[grade.verdict], f"{seen_text} {grade.advice}".strip()
        )


class _IconView(QWidget):
    """Paints its icon each time, unlike a QLabel's pixmap, so that it follows the theme."""

    def __init__(self) -> None:
        super().__init__()
        self.icon_name = "help"
        self.setFixedSize(32, 32)

    def set_icon_name(self, name: str) -> None:
        self.icon_name = name
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            get_icon(self.icon_name).paint(painter, self.rect())
