"""The training stage that gives every built-in form a figure."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from signseek_engine.features.network import SignNetwork
from signseek_engine.figure.fingerspelling import FORM_KEYS_BY_CHARACTER
from signseek_engine.figure.store import Figure, write_figures
from signseek_resources import FIGURES_PATH
from tools.training.corpus import read_corpus_clips
from tools.training.described_forms import read_described_signs
from tools.training.figures.checkpoint import insert_figure, open_checkpoint, read_figures
from tools.training.figures.classifier import HandshapeClassifier, train_classifier
from tools.training.figures.coding import SignCoding, read_codings
from tools.training.figures.dataset import FormTakes, collect_form_takes, collect_labelled_hands
from tools.training.figures.fitting import fit_figure
from tools.training.figures.form_context import FormContext, read_form_contexts
from tools.training.figures.notation.coded_stills import create_coded_still
from tools.training.figures.notation.parser import read_notations
from tools.training.figures.notation.synthesis import synthesise_animation
from tools.training.figures.notation.validation import FormMatcher, matches_tracked_path
from tools.training.form_keys import KeyRecord, select_active_records

_COMMIT_INTERVAL = 100  # forms


def build_figures(
    data_directory: Path, work_directory: Path, lexicon_path: Path, registry: Sequence[KeyRecord]
) -> Path:
    """Write the figure resource in `work_directory`, and return its path.

    Tracks and fitted forms that an earlier run left in `work_directory` are reused.
    """
    records = select_active_records(registry)
    takes = collect_form_takes(
        records, read_corpus_clips(data_directory, work_directory / "tracks")
    )
    codings = read_codings(data_directory / "formats/asl-lex/signdata.csv")
    classifier = train_classifier(*collect_labelled_hands(records, takes, codings))
    # The letters and digits have a resource of their own.
    records = [record for record in records if record.key not in FORM_KEYS_BY_CHARACTER.values()]
    contexts = read_form_contexts(lexicon_path)
    figures = _generate_notated_figures(takes, contexts)
    notated_count = len(figures)
    figures |= _fit_figures(
        [record for record in records if record.key not in figures],
        takes,
        codings,
        classifier,
        contexts=contexts,
        checkpoint_path=work_directory / "figures.sqlite",
    )
    coding_by_code = {coding.code: coding for variants in codings.values() for coding in variants}
    for key, code in read_described_signs(lexicon_path).items():
        figures[key] = Figure(create_coded_still(coding_by_code[code]))
    still_count = sum(figure.is_still for figure in figures.values())
    fitted_count = len(figures) - notated_count - still_count
    print(f"figures: {notated_count} notated, {fitted_count} fitted, {still_count} stills")
    output_path = work_directory / FIGURES_PATH.name
    write_figures(output_path, figures)
    return output_path


def _generate_notated_figures(
    takes: Mapping[str, FormTakes], contexts: Mapping[str, FormContext]
) -> dict[str, Figure]:
    """Return the figure of each form in `takes` whose notation its clips support."""
    notations = read_notations()
    matcher = FormMatcher(
        {key: context.embedding for key, context in contexts.items()}, SignNetwork()
    )
    figures = {}
    for key in filter(takes.__contains__, notations):
        animation = synthesise_animation(notations[key])
        if matcher.matches_form(animation, key) and matches_tracked_path(
            animation, takes[key].members
        ):
            figures[key] = Figure(animation)
        else:
            print(f"figures: the notation of {key} does not match its clips", flush=True)
    return figures


def _fit_figures(
    records: Sequence[KeyRecord],
    takes: Mapping[str, FormTakes],
    codings: Mapping[str, Sequence[SignCoding]],
    classifier: HandshapeClassifier,
    *,
    contexts: Mapping[str, FormContext],
    checkpoint_path: Path,
) -> dict[str, Figure]:
    with closing(open_checkpoint(checkpoint_path)) as connection:
        stored_keys = read_figures(connection).keys()
        pending_records = [record for record in records if record.key not in stored_keys]
        for count, record in enumerate(pending_records, start=1):
            context, form_takes = contexts[record.key], takes[record.key]
            synonyms = [takes[key] for key in context.synonym_keys if key in takes]
            borrowed_codings = [
                replace(coding, is_borrowed=True)
                for synonym in synonyms
                for coding in codings.get(synonym.gloss, [])
            ]
            figure = fit_figure(
                form_takes.members,
                [*codings.get(record.gloss, []), *borrowed_codings],
                classifier,
                context.location,
                form_takes.candidates,
                [*form_takes.siblings, *(take for synonym in synonyms for take in synonym.members)],
            )
            if figure:
                insert_figure(connection, record.key, figure)
            else:
                print(f"figures: no clip of {record.key} has usable hands", flush=True)
            if count % _COMMIT_INTERVAL == 0 or count == len(pending_records):
                connection.commit()
                print(f"figures: fitted {count} of {len(pending_records)} forms", flush=True)
        figures = read_figures(connection)
    return {record.key: figures[record.key] for record in records if record.key in figures}
