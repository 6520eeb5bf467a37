"""The meanings and senses of lexicon.db: python -m tools.training.built_in_text

The command updates them from the TSV files. Models, keys and IDs are unchanged.
"""

import csv
import shutil
from pathlib import Path

from sqlalchemy import Connection, select

from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.meanings import set_form_sense, set_meaning
from signseek_engine.metadata.description import DESCRIBED_KEY_MARKER
from signseek_engine.metadata.meaning import LabelledText, Meaning, MeaningField
from signseek_engine.util.atomic_file import write_atomically
from signseek_resources import BUILT_IN_LEXICON_PATH

MEANINGS_PATH = Path(__file__).with_name("model_labelled_meanings.tsv")
SENSES_PATH = Path(__file__).with_name("model_labelled_senses.tsv")


def read_tsv_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def write_built_in_text(connection: Connection) -> None:
    """Set the meaning of every entry and the sense of every form from the TSV files."""
    rows_by_gloss = {row["gloss"]: row for row in read_tsv_rows(MEANINGS_PATH)}
    senses_by_key = {row["key"]: row["sense"] for row in read_tsv_rows(SENSES_PATH)}
    for entry_id, gloss in connection.execute(select(*schema.entries.c["id", "gloss"])).all():
        row = rows_by_gloss[gloss]
        values = (LabelledText(row[field], model_labelled=True) for field in MeaningField)
        set_meaning(connection, entry_id, Meaning(*values))
    # A described form's sense comes with its coding.
    is_clip_form = ~schema.forms.c.key.contains(DESCRIBED_KEY_MARKER)
    forms_query = select(*schema.forms.c["id", "key"]).where(is_clip_form)
    for form_id, key in connection.execute(forms_query).all():
        sense = LabelledText(senses_by_key.get(key, ""), model_labelled=True)
        set_form_sense(connection, form_id, sense)


def update_built_in_text(path: Path) -> None:
    """Migrate the built-in lexicon at `path`, and replace its meanings and senses."""
    with write_atomically(path, overwrite=True) as temporary_path:
        shutil.copyfile(path, temporary_path)
        lexicon = Lexicon(temporary_path, back_up=False)
        with lexicon.begin_write_transaction(update_data_version=False) as connection:
            write_built_in_text(connection)
            connection.exec_driver_sql("INSERT INTO entry_text (entry_text) VALUES ('rebuild')")
            connection.exec_driver_sql(f"PRAGMA user_version = {schema.INITIAL_DATA_VERSION}")
        with lexicon.open_raw_writer() as writer:
            writer.execute("VACUUM")


if __name__ == "__main__":
    update_built_in_text(BUILT_IN_LEXICON_PATH)
