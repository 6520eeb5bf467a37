"""Creation, retention, restoration and purging of lexicon backups."""
