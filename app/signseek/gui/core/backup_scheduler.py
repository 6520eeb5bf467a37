"""Automatic backups of the open lexicon, and deletion of unreferenced media when it closes."""

from PySide6.QtCore import QEventLoop, QObject, QTimer

from signseek.gui.core.services import WindowServices, ignore_result
from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek_engine.lexicon.backups.store import create_backup
from signseek_engine.lexicon.media import delete_unreferenced_media

BACKUP_DELAY_MS = 10 * 60_000  # after a change


class BackupScheduler(QObject):
    def __init__(self, services: WindowServices) -> None:
        super().__init__(services)
        self._services = services
        self.worker = BackgroundWorker(self)
        self._backup_timer = QTimer(self, singleShot=True, interval=BACKUP_DELAY_MS)
        self._backup_timer.timeout.connect(self._start_backup)
        services.lexicon_changed.connect(self._schedule_backup)
        self._start_backup()  # covers changes made by other processes

    def shut_down(self) -> None:
        """Back up and delete unreferenced media, processing GUI events until both finish."""
        self._backup_timer.stop()
        lexicon = self._services.lexicon
        event_loop = QEventLoop()

        def back_up_and_delete_media(_: BackgroundTask) -> None:
            create_backup(lexicon.path)
            delete_unreferenced_media(lexicon)

        def quit_event_loop(_: object) -> None:
            event_loop.quit()

        # A failure is ignored: the next start retries the backup and reports the error.
        if not self.worker.submit_task(
            back_up_and_delete_media, quit_event_loop, quit_event_loop
        ).is_cancelled:
            event_loop.exec()
        # Blocks only if application exit ended `event_loop` early.
        self.worker.drain_and_stop()

    def _schedule_backup(self) -> None:
        if not self._backup_timer.isActive():
            self._backup_timer.start()

    def _start_backup(self) -> None:
        path = self._services.lexicon.path
        self.worker.submit_task(
            lambda _: create_backup(path), ignore_result, self._services.message_posted.emit
        )
