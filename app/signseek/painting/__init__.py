"""QPainter rendering of videos and figures, shared by the GUI and the exporters."""
