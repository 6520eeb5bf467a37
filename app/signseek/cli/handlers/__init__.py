"""The implementation of each command. `cli.main` imports these lazily, to keep `--help` fast."""
