"""A verdict above either the example alone, or the attempt beside the example."""

import re

from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from signseek.gui.comparison.comparison_view import ComparisonView
from signseek.gui.core.services import WindowServices
from signseek.gui.lookup.card_grid import get_no_media_message
from signseek.gui.playback.player import PlayerWidget
from signseek.gui.study.verdict_banner import VerdictBanner
from signseek.painting.animation import Animation
from signseek_engine.clips.attempt import Attempt
from signseek_engine.study.grading import AttemptGrade

_URL_PATH_PATTERN = re.compile(r"(?<=\w)/\S+")


class AnswerView(QWidget):
    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self.banner = VerdictBanner()
        self.player = PlayerWidget(services.settings, services.render_worker)
        self.comparison_view = ComparisonView(
            services.lexicon, services.media_worker, services.render_worker, services.settings
        )
        self._view_stack = QStackedWidget()
        self._view_stack.addWidget(self.player)
        self._view_stack.addWidget(self.comparison_view)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.banner)
        column.addWidget(self._view_stack, 1)

    def clear_answer(self) -> None:
        """Show nothing, and release the attempt."""
        self.banner.hide()
        self.player.set_animation(None)
        self.comparison_view.clear_comparison()
        self._view_stack.setCurrentWidget(self.player)

    def show_example(self, animation: Animation | None, *, hide_word: bool = False) -> None:
        """With `hide_word`, the credit omits the path of a web address, which may name the sign."""
        self.clear_answer()
        self.player.set_animation(animation, get_no_media_message())
        if hide_word and animation:
            self.player.caption_label.setText(_URL_PATH_PATTERN.sub("", animation.caption))

    def show_grade(self, attempt: Attempt, grade: AttemptGrade) -> None:
        self.banner.show_grade(grade)
        if grade.is_comparable:
            self._view_stack.setCurrentWidget(self.comparison_view)
            self.comparison_view.compare_attempt(attempt, grade.form)
