"""The lexicon: entries, forms, examples and their videos, in one SQLite file."""
