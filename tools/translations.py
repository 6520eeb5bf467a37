"""python -m tools.translations [LANGUAGE...]

Extract the labels into every catalogue, create one for each LANGUAGE (such as `de`), and compile
them all. The English catalogue holds only plurals, which are filled in from their source texts.
"""

import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from signseek_resources import TRANSLATIONS_DIRECTORY

SOURCE_DIRECTORY = Path(__file__).parent.parent / "app" / "signseek"
ENGLISH_CATALOGUE_PATH = TRANSLATIONS_DIRECTORY / "signseek_en.ts"


def extract_labels(catalogue_path: Path, *options: str) -> None:
    source_paths = sorted(str(path) for path in SOURCE_DIRECTORY.rglob("*.py"))
    _run_qt_tool(
        "lupdate",
        *("-no-obsolete", "-locations", "none", *options),
        *source_paths,
        *("-ts", str(catalogue_path)),
    )


def expand_english_plural(source_text: str) -> tuple[str, str]:
    """Return the singular and plural of a text with "sign(s)", "entry(ies)" or "(is|are)"."""
    forms = [source_text, source_text]
    for pattern, *replacements in [
        (r"\((e?s)\)", "", r"\1"),
        (r"y\(ies\)", "y", "ies"),
        (r"\(([^()|]*)\|([^()|]*)\)", r"\1", r"\2"),
    ]:
        forms = [re.sub(pattern, new, form) for new, form in zip(replacements, forms, strict=True)]
    return forms[0], forms[1]


def write_english_catalogue(path: Path) -> None:
    path.unlink(missing_ok=True)
    extract_labels(path, "-pluralonly", "-target-language", "en")
    tree = ElementTree.parse(path)
    for message in tree.iter("message"):
        forms = expand_english_plural(message.findtext("source", ""))
        for element, form in zip(message.iter("numerusform"), forms, strict=True):
            element.text = form
    for translation in tree.iter("translation"):
        translation.attrib.clear()  # removes type="unfinished"
    tree.write(path, encoding="utf-8", xml_declaration=True)


def compile_catalogues(paths: Iterable[Path]) -> None:
    _run_qt_tool("lrelease", *map(str, paths))


def main() -> None:
    paths = {TRANSLATIONS_DIRECTORY / f"signseek_{language}.ts" for language in sys.argv[1:]}
    paths.update(TRANSLATIONS_DIRECTORY.glob("*.ts"))
    for path in paths - {ENGLISH_CATALOGUE_PATH}:
        extract_labels(path)
    write_english_catalogue(ENGLISH_CATALOGUE_PATH)
    compile_catalogues({*paths, ENGLISH_CATALOGUE_PATH})


def _run_qt_tool(name: str, *arguments: str) -> None:
    executable = Path(sys.executable).with_name(f"pyside6-{name}")
    subprocess.run([executable, "-silent", *arguments], check=True)


if __name__ == "__main__":
    main()
