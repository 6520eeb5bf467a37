"""Figures generated from a written description of a sign. docs/notation.md defines the syntax."""
