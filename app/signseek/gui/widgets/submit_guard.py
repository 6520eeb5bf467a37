"""A guard that prevents a repeated click or key press from submitting an edit twice."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton

from signseek.gui.core.services import WindowServices, ignore_result


def connect_submit(
    button: QAbstractButton, services: WindowServices, submit: Callable[[], object]
) -> None:
    """Call `submit` on a click, unless the click repeats one that was already accepted."""
    _SubmitGuard(button, services, submit)


class _SubmitGuard(QObject):
    def __init__(
        self, button: QAbstractButton, services: WindowServices, submit: Callable[[], object]
    ) -> None:
        super().__init__(button)
        self._services = services
        self._submit = submit
        self._is_pending = False
        button.installEventFilter(self)
        button.clicked.connect(self._handle_click)
        services.database_idle.connect(self._clear_pending)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Drop repeats: after a fast edit they would act on the next selected item."""
        if isinstance(event, QKeyEvent):
            return event.isAutoRepeat() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        return event.type() is QEvent.Type.MouseButtonDblClick

    def _handle_click(self) -> None:
        """Stay pending until the edit has committed or failed, and the page has been reloaded."""
        if self._is_pending:
            return
        self._submit()
        self._is_pending = True
        # An empty read ensures that `database_idle` is emitted even if `_submit` queued no task.
        self._services.submit_read(ignore_result, ignore_result)

    def _clear_pending(self) -> None:
        self._is_pending = False
