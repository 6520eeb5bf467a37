"""Training of the sign network, and the build of the built-in lexicon."""
