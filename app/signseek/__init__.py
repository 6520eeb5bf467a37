"""The command line and the GUI. Numerical code and SQL belong in `signseek_engine`."""
