"""Translation of the fixed terms that the engine, which has no Qt, passes to the window."""

from PySide6.QtCore import QT_TRANSLATE_NOOP, QCoreApplication

from signseek_engine.metadata.description import Aspect

# Declared here for lupdate only.
_TERMS = (
    # Aspects, and their values
    QT_TRANSLATE_NOOP("Terms", "Hands"),
    QT_TRANSLATE_NOOP("Terms", "Location"),
    QT_TRANSLATE_NOOP("Terms", "Handshape"),
    QT_TRANSLATE_NOOP("Terms", "Movement"),
    QT_TRANSLATE_NOOP("Terms", "One hand"),
    QT_TRANSLATE_NOOP("Terms", "Two hands"),
    QT_TRANSLATE_NOOP("Terms", "Head or face"),
    QT_TRANSLATE_NOOP("Terms", "Neck or torso"),
    QT_TRANSLATE_NOOP("Terms", "Other hand or arm"),
    QT_TRANSLATE_NOOP("Terms", "In the air"),
    QT_TRANSLATE_NOOP("Terms", "Fist"),
    QT_TRANSLATE_NOOP("Terms", "Flat hand"),
    QT_TRANSLATE_NOOP("Terms", "Spread fingers"),
    QT_TRANSLATE_NOOP("Terms", "Curved or claw"),
    QT_TRANSLATE_NOOP("Terms", "Fingertips together"),
    QT_TRANSLATE_NOOP("Terms", "Index finger"),
    QT_TRANSLATE_NOOP("Terms", "Thumb and index"),
    QT_TRANSLATE_NOOP("Terms", "Two or three fingers"),
    QT_TRANSLATE_NOOP("Terms", "F or 8"),
    QT_TRANSLATE_NOOP("Terms", "Little finger out"),
    QT_TRANSLATE_NOOP("Terms", "Straight"),
    QT_TRANSLATE_NOOP("Terms", "Arc"),
    QT_TRANSLATE_NOOP("Terms", "Circle"),
    QT_TRANSLATE_NOOP("Terms", "In place"),
    # Likelihoods
    QT_TRANSLATE_NOOP("Terms", "Likely"),
    QT_TRANSLATE_NOOP("Terms", "Possible"),
    QT_TRANSLATE_NOOP("Terms", "Long shot"),
    # Fields and table headings
    QT_TRANSLATE_NOOP("Terms", "Gloss"),
    QT_TRANSLATE_NOOP("Terms", "Words"),
    QT_TRANSLATE_NOOP("Terms", "Topics"),
    QT_TRANSLATE_NOOP("Terms", "Notes"),
    QT_TRANSLATE_NOOP("Terms", "Videos"),
    QT_TRANSLATE_NOOP("Terms", "Part of speech"),
    QT_TRANSLATE_NOOP("Terms", "Definition"),
    QT_TRANSLATE_NOOP("Terms", "Example sentence"),
    QT_TRANSLATE_NOOP("Terms", "Sense"),
    QT_TRANSLATE_NOOP("Terms", "Signer"),
    QT_TRANSLATE_NOOP("Terms", "Source"),
    QT_TRANSLATE_NOOP("Terms", "Licence"),
    QT_TRANSLATE_NOOP("Terms", "Start"),
    QT_TRANSLATE_NOOP("Terms", "End"),
    QT_TRANSLATE_NOOP("Terms", "Duration"),
    QT_TRANSLATE_NOOP("Terms", "Handedness"),
    QT_TRANSLATE_NOOP("Terms", "Unconfirmed"),
    QT_TRANSLATE_NOOP("Terms", "File"),
    QT_TRANSLATE_NOOP("Terms", "Stretch"),
    QT_TRANSLATE_NOOP("Terms", "View"),
    QT_TRANSLATE_NOOP("Terms", "Lists"),
    QT_TRANSLATE_NOOP("Terms", "Code"),
    QT_TRANSLATE_NOOP("Terms", "Where"),
    QT_TRANSLATE_NOOP("Terms", "Why"),
    # Export formats
    QT_TRANSLATE_NOOP("Terms", "SignSeek package"),
    QT_TRANSLATE_NOOP("Terms", "Everything, for students to open or merge."),
    QT_TRANSLATE_NOOP("Terms", "Spreadsheet"),
    QT_TRANSLATE_NOOP("Terms", "Glosses, words, topics, notes and descriptions."),
    QT_TRANSLATE_NOOP("Terms", "Anki deck"),
    QT_TRANSLATE_NOOP("Terms", "Flashcards with the videos, or with figures."),
    QT_TRANSLATE_NOOP("Terms", "Printable sheet"),
    QT_TRANSLATE_NOOP("Terms", "A PDF with four frames of each sign, and credits."),
    # Messages that the command line shares
    QT_TRANSLATE_NOOP(
        "Terms",
        "This replaces all backups of this lexicon with one of its current "
        "state. Deleted videos, entries and notes can then no longer be "
        "restored.",
    ),
    QT_TRANSLATE_NOOP("Terms", "The backups now hold only what is in the lexicon."),
    QT_TRANSLATE_NOOP(
        "Terms", "Restore a backup from the window's menu, or with `signseek restore`."
    ),
    QT_TRANSLATE_NOOP(
        "Terms",
        "The sign runs into the last frame and may be cut off. If so, these "
        "matches are unreliable.",
    ),
    QT_TRANSLATE_NOOP(
        "Terms", "The example videos are in ASL, and this lexicon is not marked as ASL."
    ),
)


def translate_term(term: str) -> str:
    return QCoreApplication.translate("Terms", term)


def get_any_value_text(aspect: Aspect) -> str:
    """Return the label of a filter that accepts every value of `aspect`."""
    return {
        Aspect.HANDS: QCoreApplication.translate("Terms", "Any hands"),
        Aspect.LOCATION: QCoreApplication.translate("Terms", "Any location"),
        Aspect.HANDSHAPE: QCoreApplication.translate("Terms", "Any handshape"),
        Aspect.MOVEMENT: QCoreApplication.translate("Terms", "Any movement"),
    }[aspect]


def mark_model_labelled(heading: str, *, model_labelled: bool) -> str:
    template = QCoreApplication.translate("Terms", "{heading} (model-labelled)")
    return template.format(heading=heading) if model_labelled else heading
