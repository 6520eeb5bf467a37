"""Exceptions for failures that the user can correct."""


class SignSeekError(Exception):
    """The base error. Its message states the cause and the remedy, and is displayed verbatim."""


class OperationCancelledError(SignSeekError):
    """The operation's `CancellationToken` was cancelled, or the user withdrew consent for it."""


class UnreadableFileError(SignSeekError):
    """A video, pose or index file cannot be used."""


class NoSignError(SignSeekError):
    """The input is readable but contains no sign."""


class LexiconError(SignSeekError):
    """The lexicon cannot be opened, modified or queried."""


class DamagedLexiconError(LexiconError):
    """The file is not a readable lexicon. One of its backups may be."""
