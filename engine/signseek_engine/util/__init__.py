"""Domain-independent helpers for arrays, files, threads, progress and text."""
