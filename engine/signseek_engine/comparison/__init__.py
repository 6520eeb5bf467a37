"""Comparison of a learner's attempt with a form: time alignment, metrics and feedback."""
