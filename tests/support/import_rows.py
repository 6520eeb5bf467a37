"""Summaries of parsed import rows."""


def summarise_clips(parsed_source):
    """Return each row's gloss, file name, and start and end in seconds, or else its error."""
    return [
        row.error_message
        or (row.gloss, row.path.name, *(round(time, 1) for time in row.compute_range_seconds()))
        for row in parsed_source.rows
    ]


def get_glosses(parsed_source):
    return [row.gloss for row in parsed_source.rows]
