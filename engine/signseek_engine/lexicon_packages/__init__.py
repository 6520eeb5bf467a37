"""The `.signseek` package format, for sharing a lexicon or a word list.

`writer` exports a package and `reader` validates one. `merge` merges one into a lexicon: it reads a
`snapshot`, plans the changes in memory (`merge_plan`, `withdrawal`), and writes them
(`plan_writer`).
"""
