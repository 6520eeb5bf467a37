"""An entry with private content, and a search for that content in a file's bytes."""

from signseek_engine.lexicon.edits.entries import add_entry
from signseek_engine.lexicon.edits.examples import add_example_to_entry
from signseek_engine.metadata.entry_text import EntryText
from tests.support.package_helpers import make_example_with_video

VIDEO_MARKER = b"private-video-frame"
NOTE = "zqxprivatenote"
VIDEO = VIDEO_MARKER * 5000


def add_private_entry(connection):
    entry_id = add_entry(connection, EntryText("name sign", notes=NOTE))
    add_example_to_entry(connection, entry_id, make_example_with_video("wave", VIDEO))
    return entry_id


def find_residue(path, markers=(VIDEO_MARKER, b"privatenote")):
    data = b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))
    return [marker for marker in markers if marker in data]
