"""Command and option definitions. Each command imports its handler lazily, so `--help` is fast."""

import math
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Annotated

import typer

from signseek_engine.downloads.config import DownloadSource
from signseek_engine.matching.matcher_ids import HandCountFilter, Matcher
from signseek_engine.util.atomic_file import check_output_path
from signseek_resources import SAMPLE_QUERY_PATH

LexiconPathOption = Annotated[
    Path | None,
    typer.Option("--lexicon", metavar="FILE", help="Use this lexicon in place of your own."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for other programs.")]

HANDS_HELP = "Keep only signs made with one hand, with two, or with as many as were seen (auto)."
HANDS_METAVAR = "[any|one|two|auto]"


lexicon_command_group = typer.Typer()


@lexicon_command_group.command()
def search(
    context: typer.Context,
    words: Annotated[
        list[str] | None, typer.Argument(help="Sought in glosses, words and notes.")
    ] = None,
    hands: Annotated[str, typer.Option(help="one or two.")] = "",
    location: Annotated[str, typer.Option(help="Such as head, torso, arm or air.")] = "",
    handshape: Annotated[str, typer.Option(help="Such as fist, flat or spread.")] = "",
    movement: Annotated[str, typer.Option(help="straight, arc, circle or place.")] = "",
    topic: Annotated[str, typer.Option(help="Such as family.")] = "",
    list_name: Annotated[str, typer.Option("--list", metavar="NAME", help="A word list.")] = "",
    video: Annotated[bool | None, typer.Option(help="Only entries with one, or without.")] = None,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Show only so many.")] = None,
    as_json: JsonOption = False,
    lexicon_path: LexiconPathOption = None,
) -> None:
    """Find entries by word or by description. With nothing to seek, list them all."""
    from signseek.cli.handlers.search import SearchArguments, print_search_results

    description_terms = [hands, location, handshape, movement]
    arguments = SearchArguments(" ".join(words or []), description_terms, topic, list_name, video)
    print_search_results(lexicon_path or context.obj, arguments, top, as_json=as_json)


@lexicon_command_group.command()
def show(
    context: typer.Context,
    gloss: Annotated[list[str], typer.Argument(help="A gloss, or one of its words.")],
    as_json: JsonOption = False,
    lexicon_path: LexiconPathOption = None,
) -> None:
    """Print an entry with its forms and examples."""
    from signseek.cli.handlers.search import print_named_entries

    print_named_entries(lexicon_path or context.obj, " ".join(gloss), as_json=as_json)


@lexicon_command_group.command()
def check(context: typer.Context, lexicon_path: LexiconPathOption = None) -> None:
    """Check the lexicon, the networks and the cameras."""
    from signseek.cli.handlers.maintenance import run_health_checks

    raise typer.Exit(run_health_checks(lexicon_path or context.obj))


@lexicon_command_group.command("flagged")
def run_flagged_command(
    context: typer.Context,
    confirm: Annotated[
        list[int] | None,
        typer.Option(metavar="NUMBER", help="Keep this clip's label. May be repeated."),
    ] = None,
    move: Annotated[
        list[int] | None,
        typer.Option(
            metavar="NUMBER", help="Move this clip to the entry it looks like. May be repeated."
        ),
    ] = None,
    lexicon_path: LexiconPathOption = None,
) -> None:
    """List, confirm or move the imported clips that do not look like their label."""
    from signseek.cli.handlers.flagged import resolve_flagged_clips

    resolve_flagged_clips(lexicon_path or context.obj, confirm or [], move or [])


@lexicon_command_group.command()
def restore(
    context: typer.Context,
    number: Annotated[
        int | None, typer.Argument(min=1, help="Which backup; 1 is the newest.")
    ] = None,
    lexicon_path: LexiconPathOption = None,
) -> None:
    """Go back to an automatic backup. With no number, list them."""
    from signseek.cli.handlers.maintenance import list_or_restore_backup

    list_or_restore_backup(lexicon_path or context.obj, number)


@lexicon_command_group.command()
def purge_backups(
    context: typer.Context,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")] = False,
    lexicon: LexiconPathOption = None,
) -> None:
    """Remove deleted videos and notes from the backups, by replacing them with a new one."""
    from signseek.cli.handlers.maintenance import confirm_and_purge_backups

    confirm_and_purge_backups(lexicon or context.obj, is_confirmed=yes)


cli_app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
cli_app.add_typer(lexicon_command_group)


def _parse_hands_option(text: str) -> HandCountFilter:
    try:
        return HandCountFilter({"1": "one", "2": "two"}.get(text, text.lower()))
    except ValueError:
        raise typer.BadParameter("Choose one, two, auto or any.") from None


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print(f"SignSeek {version('signseek')}")
        raise typer.Exit


@cli_app.callback(invoke_without_command=True)
def run_root_command(
    context: typer.Context,
    lexicon_path: LexiconPathOption = None,
    camera: Annotated[
        Path | None, typer.Option(metavar="VIDEO", help="Play a file in place of the webcam.")
    ] = None,
    package: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Open a .signseek package in the window.")
    ] = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Look a sign up by making it. With no command, open the window."""
    context.obj = lexicon_path
    if context.invoked_subcommand is None:
        from signseek.gui.startup import run_gui

        raise typer.Exit(run_gui(lexicon_path, camera, package))


@cli_app.command()
def lookup(
    context: typer.Context,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE...", help="Videos or .pose files.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many entries to show.")] = 10,
    as_json: JsonOption = False,
    matcher: Annotated[
        Matcher, typer.Option(case_sensitive=False, help="Rank by this score alone.")
    ] = Matcher.FUSION,
    hands: Annotated[
        HandCountFilter,
        typer.Option(parser=_parse_hands_option, metavar=HANDS_METAVAR, help=HANDS_HELP),
    ] = HandCountFilter.ANY,
    start: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="Skip what is before.")
    ] = 0,
    end: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Skip what is after.")
    ] = None,
    phrase: Annotated[
        bool, typer.Option("--phrase", help="List each sign of a clip that holds several.")
    ] = False,
    spelling: Annotated[
        bool, typer.Option("--spelling", help="Read a fingerspelled word, in an ASL lexicon.")
    ] = False,
    elan: Annotated[
        Path | None,
        typer.Option(metavar="FILE.eaf", help="With --phrase, write the signs to a new ELAN file."),
    ] = None,
    sample: Annotated[
        bool, typer.Option("--sample", help="Look up a sample that was generated from the lexicon.")
    ] = False,
    lexicon_path: LexiconPathOption = None,
) -> None:
    """Rank the lexicon's entries for the sign in each file."""
    queries = [*(files or []), *([SAMPLE_QUERY_PATH] if sample else [])]
    if not queries:
        context.fail("Name a video to look up, or try --sample.")
    end = math.inf if end is None else end
    if not start < end:
        context.fail("--end must be later than --start.")
    if phrase and matcher is Matcher.PIXEL_MEI:
        context.fail("A phrase is not matched by its pixels. Choose another matcher.")
    if elan and not (phrase and len(queries) == 1):
        context.fail("--elan needs --phrase and one file.")
    if spelling:
        if phrase or matcher is not Matcher.FUSION or hands is not HandCountFilter.ANY:
            context.fail("--spelling cannot be combined with --phrase, --matcher or --hands.")
        from signseek.cli.handlers.spelling import read_spelled_files

        lexicon_path = lexicon_path or context.obj
        status = read_spelled_files(queries, lexicon_path, (start, end), top, as_json=as_json)
        raise typer.Exit(status)
    if elan:
        check_output_path(elan, overwrite=False)
    from signseek.cli.handlers.lookup import LookupOptions, look_up_files

    options = LookupOptions(top, as_json, matcher, hands, start, end, phrase, elan)
    raise typer.Exit(look_up_files(queries, lexicon_path or context.obj, options))


@cli_app.command("import")
def run_import_command(
    context: typer.Context,
    source: Annotated[
        Path,
        typer.Argument(
            help="A folder of clips, a clip, a CSV, TSV or XLSX sheet, a JSON list, an ELAN file,"
            " subtitles or Anki's text export."
        ),
    ],
    preview: Annotated[
        bool, typer.Option("--preview", help="Show each row as it is read, and change nothing.")
    ] = False,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=COLUMN",
            help="Read a field from the column with this heading or number, such as gloss=Begriff."
            " With no column, leave the field out. May be repeated.",
        ),
    ] = None,
    no_header: Annotated[
        bool, typer.Option("--no-header", help="The sheet's first line is a sign already.")
    ] = False,
    times: Annotated[
        str | None,
        typer.Option(metavar="[seconds|ms|frames]", help="What a sheet's start and end count."),
    ] = None,
    sheet: Annotated[str, typer.Option(metavar="NAME", help="Which sheet of a workbook.")] = "",
    tier: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An ELAN tier that holds glosses. May be repeated."),
    ] = None,
    videos: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            exists=True,
            help="The videos' folder, if it is not the source's, or the video of an ELAN or"
            " subtitle file.",
        ),
    ] = None,
    encoding: Annotated[
        str,
        typer.Option(metavar="NAME", help="A text file's encoding, such as cp1252 or mac-roman."),
    ] = "",
    lexicon_path: LexiconPathOption = None,
) -> None:
    """Add signs to the lexicon. A --lexicon that does not exist starts empty."""
    from signseek.cli.handlers.import_ import import_source, parse_import_options

    options = parse_import_options(
        column or [], times, sheet, tier or [], videos, has_header=not no_header
    )
    options = replace(options, encoding=encoding)
    raise typer.Exit(
        import_source(source, lexicon_path or context.obj, options, preview_only=preview)
    )


@cli_app.command()
def download(
    context: typer.Context,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]...", help="Get every video of these.")
    ] = None,
    list_name: Annotated[
        str | None, typer.Option("--list", metavar="NAME", help="Get videos for this list.")
    ] = None,
    whole_lexicon: Annotated[
        bool, typer.Option("--all", help="Get a video for every entry that has none.")
    ] = False,
    new_words: Annotated[
        bool, typer.Option("--new-words", help="Get the whole dictionary, some 24,700 videos.")
    ] = False,
    source: Annotated[
        DownloadSource | None, typer.Option("--source", help="Use only this source.")
    ] = None,
    assume_yes: Annotated[
        bool, typer.Option("--yes", help="Allow downloads from the sources' hosts, from now on.")
    ] = False,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Allow them no longer.")] = False,
    lexicon_path: LexiconPathOption = None,
) -> None:
    """Get ASL example videos. Run it again to resume.

    The hosts are raw.githubusercontent.com for popsign, and archive.org for archive.
    """
    if withdraw == bool(words or list_name or whole_lexicon or new_words):
        context.fail("Name some words, or use --list, --all or --new-words. Or --withdraw alone.")
    from signseek.cli.handlers.download import DownloadOptions, download_videos, withdraw_consent

    if withdraw:
        withdraw_consent(source)
    else:
        options = DownloadOptions(words or [], list_name, whole_lexicon, new_words, source)
        raise typer.Exit(
            download_videos(options, lexicon_path or context.obj, assume_yes=assume_yes)
        )


@cli_app.command()
def export(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(help="Ends in .signseek (a package), .csv, .apkg (an Anki deck) or .pdf."),
    ],
    list_name: Annotated[
        str | None, typer.Option("--list", metavar="NAME", help="Export only this word list.")
    ] = None,
    starred: Annotated[
        bool, typer.Option("--starred", help="Export only the starred signs.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the file if it exists.")
    ] = False,
    lexicon_path: LexiconPathOption = None,
) -> None:
    """Write the lexicon, one of its lists or the starred signs to a file."""
    from signseek.cli.handlers.export import export_lexicon

    if starred and list_name is not None:
        raise typer.BadParameter("Give either --list or --starred, not both.")
    export_lexicon(
        file, list_name, lexicon_path or context.obj, starred=starred, overwrite=overwrite
    )


@cli_app.command()
def evaluate(
    context: typer.Context,
    index: Annotated[Path, typer.Argument(help="A CSV file with the columns file and gloss.")],
    matcher: Annotated[
        list[Matcher] | None,
        typer.Option(case_sensitive=False, help="Rank by this score alone. May be repeated."),
    ] = None,
    hands: Annotated[
        list[HandCountFilter] | None,
        typer.Option(
            parser=_parse_hands_option, metavar=HANDS_METAVAR, help=f"{HANDS_HELP} May be repeated."
        ),
    ] = None,
    as_json: JsonOption = False,
    lexicon_path: LexiconPathOption = None,
) -> None:
    """Measure accuracy, time and memory on labelled videos."""
    from signseek.cli.handlers.evaluate import print_evaluation_report

    methods = list(product(matcher or [Matcher.FUSION], hands or [HandCountFilter.ANY]))
    print_evaluation_report(index, lexicon_path or context.obj, methods, as_json=as_json)
