"""Sentences that say how to make a sign. They omit whatever is uncertain."""
