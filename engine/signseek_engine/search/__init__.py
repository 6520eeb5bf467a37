"""Ranking of a lexicon's entries for a query, and evaluation of that ranking."""
