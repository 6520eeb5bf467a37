"""Spaced repetition over starred signs and word lists, and grading of attempts."""
