"""General-purpose widgets, dialogs and the theme."""
