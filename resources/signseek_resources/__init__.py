"""Paths of the bundled resource files, in a checkout and in an installation."""

from pathlib import Path

_RESOURCES_DIRECTORY = Path(__file__).parent

MEDIAPIPE_DIRECTORY = _RESOURCES_DIRECTORY / "mediapipe"
SIGN_NETWORK_DIRECTORY = _RESOURCES_DIRECTORY / "sign-network"
ALPHABET_FIGURES_PATH = _RESOURCES_DIRECTORY / "alphabet.npz"
FIGURES_PATH = _RESOURCES_DIRECTORY / "figures.npz"
FUSION_WEIGHTS_PATH = _RESOURCES_DIRECTORY / "fusion.json"
INSTRUCTIONS_PATH = _RESOURCES_DIRECTORY / "instructions.tsv"
PHRASE_WEIGHTS_PATH = _RESOURCES_DIRECTORY / "phrases.json"
POPSIGN_TABLE_PATH = _RESOURCES_DIRECTORY / "popsign-clips.tsv"
PRACTICE_WORDS_PATH = _RESOURCES_DIRECTORY / "practice-words.txt"
SAMPLE_QUERY_PATH = _RESOURCES_DIRECTORY / "generated-sample.pose"
SPELLING_NETWORK_PATH = _RESOURCES_DIRECTORY / "spelling-network.npz"
SPELLING_WORDS_PATH = _RESOURCES_DIRECTORY / "spelling-words.tsv.gz"
STARTER_LESSONS_PATH = _RESOURCES_DIRECTORY / "starter-lessons.tsv"
TERMS_PATH = _RESOURCES_DIRECTORY / "terms.txt"
# Exists only in the bundle. In other installations, each library ships its own licence.
LICENCES_PATH = _RESOURCES_DIRECTORY / "licences.txt"
ICON_PATH = _RESOURCES_DIRECTORY / "icon.svg"
ICONS_DIRECTORY = _RESOURCES_DIRECTORY / "icons"
TRANSLATIONS_DIRECTORY = _RESOURCES_DIRECTORY / "translations"
CHEVRON_ICON_PATH = _RESOURCES_DIRECTORY / "chevron.svg"

# lexicon.db is in this package in the wheel and the bundle, and at the root in a checkout.
_PACKAGED_LEXICON_PATH = _RESOURCES_DIRECTORY / "lexicon.db"
BUILT_IN_LEXICON_PATH = (
    _PACKAGED_LEXICON_PATH
    if _PACKAGED_LEXICON_PATH.is_file()
    else _RESOURCES_DIRECTORY.parent.parent / "lexicon.db"
)
# Likewise for the docs, which the Help menu shows.
DOCS_DIRECTORY = (
    _RESOURCES_DIRECTORY / "docs"
    if (_RESOURCES_DIRECTORY / "docs").is_dir()
    else _RESOURCES_DIRECTORY.parent.parent / "docs"
)
