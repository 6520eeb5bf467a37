"""The pipeline from a video or pose file to a tracked clip, an attempt or a recording."""
