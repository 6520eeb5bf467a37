"""SignSeek's recognition and storage library. It neither imports Qt nor prints."""
