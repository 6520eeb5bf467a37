"""Read-only queries on a lexicon."""
