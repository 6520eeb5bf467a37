"""Selection of entries and media for export, and the CSV and Anki writers.

The package writer is in `lexicon_packages`. The PDF writer needs Qt, so it is in the app.
"""
