"""Recent lookups, stored on a dedicated thread so that no search waits for the write lock."""

import json
import time
from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QSettings, QTimer

from signseek.gui.core.settings import get_pending_lookups_setting
from signseek.gui.core.worker import BackgroundWorker
from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.sqlite_errors import LexiconBusyError
from signseek_engine.lexicon.user_data import (
    MAX_SAVED_LOOKUPS,
    MAX_SAVED_RESULTS,
    LookupRecord,
    SavedLookup,
    clear_recent_lookups,
    read_recent_lookups,
    store_lookups,
)

RETRY_INTERVAL_MS = 1000
_LOCK_TIMEOUT_SECONDS = 0.1


class LookupHistory(QObject):
    """Queues lookups while the lexicon is locked. `settings` persists the queue between runs."""

    def __init__(
        self,
        lexicon: Lexicon,
        settings: QSettings,
        on_error: Callable[[str], object],
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._lexicon = lexicon
        self._settings = settings
        self._on_error = on_error
        self.worker = BackgroundWorker(self)
        self._retry_timer = QTimer(self, singleShot=True, interval=RETRY_INTERVAL_MS)
        self._retry_timer.timeout.connect(self._schedule_flush)
        self._pending_setting = get_pending_lookups_setting(lexicon.path)
        self._pending = self._pop_saved_lookups()  # accessed only by the worker until `stop`
        if self._pending:
            self._schedule_flush()

    def add_lookup(self, results: Sequence[tuple[int, float]]) -> None:
        """Queue a lookup. `results` holds (entry id, probability) pairs, best first."""
        self._schedule_flush([(time.time(), results[:MAX_SAVED_RESULTS])])

    def list_lookups(self, on_result: Callable[[list[SavedLookup]], object]) -> None:
        self.worker.submit_task(
            lambda _: read_recent_lookups(self._lexicon, self._pending), on_result, self._on_error
        )

    def clear_lookups(self, on_cleared: Callable[[], object]) -> None:
        def delete_lookups(_: object) -> None:
            self._pending = []
            clear_recent_lookups(self._lexicon)

        self._pending_setting.remove_value(self._settings)
        self.worker.submit_task(delete_lookups, lambda _: on_cleared(), self._on_error)

    def stop(self) -> None:
        self._retry_timer.stop()
        self.worker.drain_and_stop()
        if not self._flush_pending():
            records = [*self._pop_saved_lookups(), *self._pending][-MAX_SAVED_LOOKUPS:]
            self._pending_setting.write_value(self._settings, json.dumps(records))
            self._pending = []

    def _schedule_flush(self, new_records: Sequence[LookupRecord] = ()) -> None:
        def enqueue_and_flush(_: object) -> bool:
            self._pending = [*self._pending, *new_records][-MAX_SAVED_LOOKUPS:]
            return self._flush_pending()

        def schedule_retry(is_flushed: bool) -> None:
            if not is_flushed:
                self._retry_timer.start()

        self.worker.submit_task(enqueue_and_flush, schedule_retry, self._on_error)

    def _flush_pending(self) -> bool:
        """Store the pending lookups. Return False if another connection holds the lock."""
        try:
            if self._pending:
                store_lookups(self._lexicon, self._pending, timeout_seconds=_LOCK_TIMEOUT_SECONDS)
        except LexiconBusyError:
            return False
        except LexiconError:
            pass  # a read-only lexicon can be searched, but has no history
        self._pending = []
        return True

    def _pop_saved_lookups(self) -> list[LookupRecord]:
        saved_json = self._pending_setting.read_value(self._settings)
        self._pending_setting.remove_value(self._settings)
        try:
            return [
                (float(timestamp), [(int(entry_id), float(score)) for entry_id, score in results])
                for timestamp, results in json.loads(saved_json)
            ]
        except TypeError, ValueError:  # the settings file is corrupt
            return []
