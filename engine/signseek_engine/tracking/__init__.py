"""Landmark tracking: frames to a track, with MediaPipe's networks run directly on LiteRT."""
