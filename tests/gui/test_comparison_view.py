import pytest
from PySide6.QtCore import QSettings, Qt

from signseek.gui.comparison.comparison_view import ComparisonView
from signseek.gui.core.worker import BackgroundWorker
from signseek_engine.comparison.feedback import SignParameter
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.catalogue import read_catalogue
from signseek_engine.lexicon.queries.entries import read_entry
from tests.support.gui_helpers import TIMEOUT_MS, make_attempt_from_track
from tests.support.signs import make_mirrored_track, make_sign_track


@pytest.fixture
def run_comparison(qtbot, home_directory, small_lexicon_path):
    lexicon = open_lexicon(small_lexicon_path)
    catalogue = read_catalogue(lexicon)
    settings = QSettings(str(home_directory / "settings.ini"), QSettings.Format.IniFormat)
    worker = BackgroundWorker(None)
    view = ComparisonView(lexicon, worker, worker, settings)
    qtbot.addWidget(view)
    view.show()

    def compare_track(track, gloss):
        entry = read_entry(lexicon, catalogue.entry_ids[catalogue.glosses.index(gloss)])
        view.compare_attempt(make_attempt_from_track(track), entry.get_form(None))
        qtbot.waitUntil(lambda: not worker.is_busy, timeout=TIMEOUT_MS)
        return view

    yield compare_track
    worker.cancel_and_stop()


def test_comparison_shows_verdict_and_seeks_both_columns_together(run_comparison):
    view = run_comparison(make_sign_track("wave"), "open")
    assert view.verdict.parameter is SignParameter.WEAK_HAND
    view.controls.position_slider.setValue(20)
    for column in (view.attempt_column, view.example_column):
        assert (
            column.sign_view.get_current_frame_index(),
            column.trajectory_view.get_current_frame_index(),
        ) == (20, 20)
    assert (
        view.attempt_column.energy_view.grab().toImage()
        != view.example_column.energy_view.grab().toImage()
    )


def test_arrow_key_rotates_both_trajectories(run_comparison, qtbot):
    view = run_comparison(make_sign_track("circle"), "circle")
    view.controls.play_button.click()
    trajectory_views = view.attempt_column.trajectory_view, view.example_column.trajectory_view
    images_before = [trajectory_view.grab().toImage() for trajectory_view in trajectory_views]
    qtbot.keyClick(trajectory_views[0], Qt.Key.Key_Left)
    assert all(
        trajectory_view.grab().toImage() != image_before
        for trajectory_view, image_before in zip(trajectory_views, images_before, strict=True)
    )


def test_example_is_mirrored_only_for_left_handed_attempt(run_comparison):
    assert (
        "Mirrored to match"
        not in run_comparison(make_sign_track("wave"), "wave").caption_label.text()
    )
    assert (
        "Mirrored to match"
        in run_comparison(make_mirrored_track(make_sign_track("wave")), "wave").caption_label.text()
    )
