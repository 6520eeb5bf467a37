"""The command line: command definitions, their handlers and terminal output."""
