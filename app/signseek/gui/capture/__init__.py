"""Input of a sign from a camera or a video file, with a tracking preview."""
