"""The controller that looks up attempts, combines repeated ones and records the history."""

from collections.abc import Callable

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek_engine.clips.attempt import Attempt
from signseek_engine.search.attempt_lookup import AttemptLookup


class LookupController:
    def __init__(self, services: WindowServices) -> None:
        self._services = services
        self._search_task = LatestTaskHandle()
        self.current_lookup: AttemptLookup | None = None
        # True if the next attempt repeats the sign of current_lookup.
        self.is_combining_attempts = False

    def look_up_attempt(
        self, attempt: Attempt, on_success: Callable[[AttemptLookup], object]
    ) -> None:
        previous_attempts = (
            self.current_lookup.attempts
            if self.is_combining_attempts and self.current_lookup
            else []
        )
        attempts = [*previous_attempts, attempt]
        self.is_combining_attempts = False
        self._search_task.replace_task(
            self._services.submit_search(
                lambda search_service: AttemptLookup(
                    attempts, search_service.look_up_attempts(attempts)
                ).discount_spelled_sign(),
                on_success,
            )
        )

    def stop_combining_attempts(self) -> None:
        self.is_combining_attempts = False

    def commit_lookup(self, lookup: AttemptLookup) -> None:
        """Make `lookup` the current lookup and add it to the history."""
        self.current_lookup = lookup
        results = [(hit.entry_id, hit.probability or 0) for hit in lookup.hits]
        self._services.lookup_history.add_lookup(results)
