"""Write operations on a lexicon. Each runs in its caller's transaction."""
