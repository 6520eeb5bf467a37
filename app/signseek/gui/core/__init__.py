"""Non-visual GUI infrastructure: background workers, shared services, history and backups."""
