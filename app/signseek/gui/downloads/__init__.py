"""Example video downloads in the GUI: consent, the background queue and its widgets."""
