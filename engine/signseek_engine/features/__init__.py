"""Feature extraction: from a track to the sign features that the matchers compare."""
