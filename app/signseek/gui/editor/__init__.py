"""The widgets, item models and actions that the lexicon editing pages use."""
