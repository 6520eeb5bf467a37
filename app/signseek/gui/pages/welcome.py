"""The instructions that are shown before the first lookup."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QVBoxLayout

from signseek.gui.pages.base import BasePage
from signseek.gui.widgets.controls import create_label


class WelcomePage(BasePage):
    def __init__(self) -> None:
        super().__init__(shows_camera=True)
        grid = QGridLayout()
        self.body_layout.addLayout(grid, 1)
        grid.setHorizontalSpacing(16)
        self.title_label = create_label(role="title")
        grid.addWidget(self.title_label, 1, 1, 1, 2)
        self.step_labels = [
            (create_label(role="heading"), create_label(role="secondary")) for _ in range(3)
        ]
        for step_index, (heading_label, instruction_label) in enumerate(self.step_labels):
            row = 2 + 3 * step_index
            grid.setRowMinimumHeight(row, 16)
            badge = create_label(str(step_index + 1), "step")
            badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
            badge.setFixedSize(36, 36)
            grid.addWidget(badge, row + 1, 1, 2, 1)
            grid.addWidget(heading_label, row + 1, 2)
            grid.addWidget(instruction_label, row + 2, 2)
        grid.setRowMinimumHeight(11, 24)
        privacy_text = self.tr(
            "No picture of you leaves this computer, and none is kept unless you save it."
        )
        grid.addWidget(create_label(privacy_text, "secondary"), 12, 1, 1, 2)
        self.footer_layout = QVBoxLayout()
        grid.addLayout(self.footer_layout, 13, 1, 1, 2)
        for margin_row in (0, 14):
            grid.setRowStretch(margin_row, 1)
        for margin_column in (0, 3):
            grid.setColumnStretch(margin_column, 1)
        self.set_has_camera(has_camera=True)

    def set_has_camera(self, *, has_camera: bool) -> None:
        if has_camera:
            self.title_label.setText(self.tr("Saw a sign? Make it to look it up."))
            first_step = (
                self.tr("Sit back"),
                self.tr("Your head, your shoulders and both hands should fit in the picture."),
            )
            second_step = (
                self.tr("Make the sign"),
                self.tr("Raise your hands, sign once, and lower them. Or press Space."),
            )
        else:
            self.title_label.setText(self.tr("Saw a sign? Look it up from a video."))
            first_step = (
                self.tr("Open a video"),
                self.tr("Drop it on this window, or capture the screen where it plays."),
            )
            second_step = (
                self.tr("Find the sign"),
                self.tr("In a long video, pause on the sign and press Look up."),
            )
        last_step = (
            self.tr("Spot it"),
            self.tr("The likeliest entries appear here. Open one to slow it down or to compare."),
        )
        for (heading_label, instruction_label), (heading, instruction) in zip(
            self.step_labels, (first_step, second_step, last_step), strict=True
        ):
            heading_label.setText(heading)
            instruction_label.setText(instruction)
