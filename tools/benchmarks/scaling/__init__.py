"""The cost of each feature at its usual size and at ten times that."""
