"""Benchmarks of accuracy, speed and memory, some against a baseline."""
