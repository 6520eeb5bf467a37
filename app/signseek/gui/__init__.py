"""The Qt GUI. It displays state and handles input, and delegates the work to the engine."""
