"""Parsers that turn directories, spreadsheets and annotation files into `ImportRow` objects.

No parser decodes a video or opens a lexicon. `dispatch.read_import_source` is the entry point.

To add a file type:
1. Write `<name>_reader.py`, with a function `(path: Path, options: ImportOptions) -> ParsedSource`.
   `elan_reader` is an example. Raise `UnreadableFileError` if the whole file is invalid, and set
   `ImportRow.error_message` if one row is.
2. In `dispatch`, call it from `_read_source_by_type` and add its suffix to `IMPORT_SUFFIXES`.
A tabular file type needs only a conversion to `RawTable` in `raw_table`, like `json_table`.

To add a corpus that is published as a spreadsheet with its own headings:
1. Define a `CorpusFormat` in `<name>_reader.py`. `asl_lex_reader` is an example.
2. Add it to `_CORPUS_FORMATS` in `sheet_analysis`.

To accept another heading for an existing field, extend `_HEADING_PATTERNS` in `column_mapping`.
`column_inference` and `time_columns` then check the mapping against the values.
"""
