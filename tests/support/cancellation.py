"""Tokens that cancel themselves at a chosen step of an operation."""

from signseek_engine.util.progress import CancellationToken


def make_token_cancelled_at(is_target_step):
    """Return a token that is cancelled once `is_target_step(completed_count, total_count)`."""
    token = CancellationToken(lambda *counts: is_target_step(*counts) and token.cancel())
    return token


class ConditionalToken(CancellationToken):
    """A token that is cancelled at the first check at which `condition()` is true."""

    def __init__(self, condition):
        super().__init__()
        self._condition = condition

    def raise_if_cancelled(self):
        if self._condition():
            self.cancel()
        super().raise_if_cancelled()
