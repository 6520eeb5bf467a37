"""Toolkit-independent vector shapes and images that visualise a sign."""
