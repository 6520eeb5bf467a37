"""Dialogs and actions that import sources, open packages and export a lexicon."""
