"""Training of the fingerspelling network, and its word list."""
