"""Handlers for `signseek flagged`."""

from pathlib import Path

from signseek.cli.output import print_table
from signseek_engine.lexicon.backups.store import create_backup
from signseek_engine.lexicon.edits.examples import confirm_example, move_example_to_lookalike
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.flagged_examples import read_flagged_examples

FLAGGED_CLIPS_HINT = (
    "A flagged clip is not shown, matched or exported. Use `signseek flagged --confirm NUMBER` to "
    "keep its label or `--move NUMBER` to move it, or press “Clips to confirm” in the window."
)


def resolve_flagged_clips(
    lexicon_path: Path | None, confirmed_ids: list[int], moved_ids: list[int]
) -> None:
    """Confirm and move the given examples in one transaction, then list the remaining ones."""
    lexicon = open_lexicon(lexicon_path)
    if confirmed_ids or moved_ids:
        create_backup(lexicon.path)
        with lexicon.begin_write_transaction() as connection:
            for example_id in confirmed_ids:
                confirm_example(connection, example_id)
            for example_id in moved_ids:
                move_example_to_lookalike(connection, example_id)
        print(f"Confirmed: {len(confirmed_ids):,}. Moved: {len(moved_ids):,}.")
    rows = [
        [str(clip.example.id), clip.example.display_name, clip.gloss, clip.lookalike_gloss or ""]
        for clip in read_flagged_examples(lexicon)
    ]
    if rows:
        print_table([["Number", "Clip", "Label", "Looks like"], *rows], range(1, 4))
    print(FLAGGED_CLIPS_HINT if rows else "No clip is waiting to be confirmed.")
