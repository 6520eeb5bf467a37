"""The page that grades an attempt at one sign beside its example, for Practise and for Compare."""

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.pages.base import BasePage
from signseek.gui.study.answer_view import AnswerView
from signseek.gui.widgets.controls import create_label
from signseek.painting.animation_loading import load_animation
from signseek_engine.clips.attempt import Attempt
from signseek_engine.lexicon.queries.entries import read_entry
from signseek_engine.search.service import SearchResult, SearchService
from signseek_engine.study.grading import AttemptGrade, grade_attempt


class PracticePage(BasePage):
    def __init__(self, services: WindowServices) -> None:
        super().__init__(shows_camera=True)
        self._services = services
        self._example_task = LatestTaskHandle()
        self._grading_task = LatestTaskHandle()
        self._hit: SearchResult | None = None
        self.status_label = create_label(role="secondary")
        self.answer_view = AnswerView(services)
        self.header_layout.addWidget(self.status_label)
        self.body_layout.addWidget(self.answer_view, 1)

    def start_practice(self, hit: SearchResult) -> None:
        """Play the sign, and prompt for an attempt at it."""
        self._show_hit(hit, self.tr("Practise: {word}").format(word=hit.gloss))
        self.status_label.setText(
            self.tr("Make this sign at the camera, and it will be shown beside yours.")
        )

    def show_comparison(self, hit: SearchResult, attempt: Attempt) -> None:
        self._show_hit(hit, self.tr("Compare: {word}").format(word=hit.gloss))
        self.evaluate_attempt(attempt)

    def evaluate_attempt(self, attempt: Attempt) -> None:
        if (hit := self._hit) is None:
            return
        lexicon = self._services.lexicon

        def compute_grade(service: SearchService) -> AttemptGrade:
            entry = read_entry(lexicon, hit.entry_id)
            return grade_attempt(lexicon, service, attempt, entry, entry.get_form(hit.form_id))

        def show_grade(grade: AttemptGrade) -> None:
            self.status_label.setText(self.tr("Sign to try again."))
            self.answer_view.show_grade(attempt, grade)

        self._grading_task.replace_task(self._services.submit_search(compute_grade, show_grade))

    def _show_hit(self, hit: SearchResult, heading: str) -> None:
        self._hit = hit
        self.heading_label.set_full_text(heading)
        self.status_label.clear()
        self.answer_view.clear_answer()
        self._grading_task.replace_task(None)
        lexicon = self._services.lexicon
        # On the grading's worker, so that the example cannot arrive later and replace the grade.
        self._example_task.replace_task(
            self._services.submit_search(
                lambda _: load_animation(
                    lexicon, read_entry(lexicon, hit.entry_id).get_form(hit.form_id)
                ),
                self.answer_view.show_example,
            )
        )
