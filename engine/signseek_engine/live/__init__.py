"""Live camera input: detection of each sign's start and end, and framing warnings."""
