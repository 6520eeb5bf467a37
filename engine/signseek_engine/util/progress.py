"""Cancellation and progress reporting for long-running operations."""

from collections.abc import Callable

from signseek_engine.errors import OperationCancelledError

# Receives the completed count and the total count, which is 0 if unknown. It must not raise.
ProgressListener = Callable[[int, int], object]


class CancellationToken:
    """Passes cancellation to an operation, and the operation's progress to `on_progress`.

    `cancel` may be called from any thread. `on_progress` runs on the operation's thread.
    """

    def __init__(self, on_progress: ProgressListener | None = None) -> None:
        self._on_progress = on_progress
        self._cancellation_message: str | None = None

    def cancel(self, message: str = "The operation was cancelled.") -> None:
        """Make the operation raise `OperationCancelledError(message)` at its next check."""
        self._cancellation_message = message

    def raise_if_cancelled(self) -> None:
        if self._cancellation_message is not None:
            raise OperationCancelledError(self._cancellation_message)

    def report_progress(self, completed_count: int, total_count: int = 0) -> None:
        """Call `on_progress`, then raise if cancelled. Call it only where raising is safe."""
        if self._on_progress:
            self._on_progress(completed_count, total_count)
        self.raise_if_cancelled()


# The default for callers that neither cancel nor show progress. It is shared: never cancel it.
NULL_TOKEN = CancellationToken()
