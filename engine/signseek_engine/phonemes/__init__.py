"""Movement-Hold phonemes, and form models built from them for signs that have no example."""
