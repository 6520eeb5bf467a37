"""Export formats, the PDF writer and merge summaries, shared by the GUI and the CLI."""
