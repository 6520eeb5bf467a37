"""The id, text and shortcuts of every action. No other module defines a window-wide shortcut."""

from enum import Enum, unique

from PySide6.QtCore import QT_TRANSLATE_NOOP, QCoreApplication


@unique
class ActionId(Enum):
    """Each value is the text of the action, followed by its shortcuts."""

    # Main window actions. `gui.actions` has their handlers, buttons and predicates.
    TOGGLE_RECORDING = QT_TRANSLATE_NOOP("ActionId", "Record or stop"), "Space"
    OPEN_VIDEO = QT_TRANSLATE_NOOP("ActionId", "Open a video…"), "Ctrl+O"
    OPEN_SAMPLE = QT_TRANSLATE_NOOP("ActionId", "Try the sample")
    CAPTURE_SCREEN = QT_TRANSLATE_NOOP("ActionId", "Capture the screen…"), "Ctrl+Shift+O"
    LOOK_UP_LAST_SIGN = QT_TRANSLATE_NOOP("ActionId", "Look up the sign I just saw"), "F9"
    FIND_WORD = QT_TRANSLATE_NOOP("ActionId", "Find a word"), "Ctrl+F"
    SHOW_LOOKUP = QT_TRANSLATE_NOOP("ActionId", "Look up"), "Ctrl+1"
    SHOW_STARRED = QT_TRANSLATE_NOOP("ActionId", "Starred"), "Ctrl+2"
    SHOW_HISTORY = QT_TRANSLATE_NOOP("ActionId", "Recent"), "Ctrl+3"
    SHOW_LEXICON = QT_TRANSLATE_NOOP("ActionId", "Lexicon"), "Ctrl+4"
    SHOW_WORD_LISTS = QT_TRANSLATE_NOOP("ActionId", "Lists"), "Ctrl+5"
    SHOW_STUDY = QT_TRANSLATE_NOOP("ActionId", "Study"), "Ctrl+6"
    SHOW_ALPHABET = QT_TRANSLATE_NOOP("ActionId", "Alphabet"), "Ctrl+7"
    GO_BACK = QT_TRANSLATE_NOOP("ActionId", "Back"), "Esc", "Alt+Left"
    ADD_SIGN = QT_TRANSLATE_NOOP("ActionId", "Add a sign"), "Ctrl+N"
    UNDO = QT_TRANSLATE_NOOP("ActionId", "Undo"), "Ctrl+Z"
    REDO = QT_TRANSLATE_NOOP("ActionId", "Redo"), "Ctrl+Shift+Z", "Ctrl+Y"
    NEW_LEXICON = QT_TRANSLATE_NOOP("ActionId", "New lexicon…")
    OPEN_LEXICON = QT_TRANSLATE_NOOP("ActionId", "Open a lexicon…")
    IMPORT_FILE = QT_TRANSLATE_NOOP("ActionId", "Import a sheet, package or other file…"), "Ctrl+I"
    IMPORT_DIRECTORY = QT_TRANSLATE_NOOP("ActionId", "Import a folder of videos…"), "Ctrl+Shift+I"
    EXPORT_LEXICON = QT_TRANSLATE_NOOP("ActionId", "Export the lexicon…"), "Ctrl+E"
    CHECK_INTEGRITY = QT_TRANSLATE_NOOP("ActionId", "Check for damage")
    RESTORE_BACKUP = QT_TRANSLATE_NOOP("ActionId", "Restore a backup…")
    PURGE_BACKUPS = QT_TRANSLATE_NOOP("ActionId", "Remove deleted items from backups…")
    DOWNLOAD_VIDEOS = QT_TRANSLATE_NOOP("ActionId", "Get example videos…")
    DISABLE_DOWNLOADS = QT_TRANSLATE_NOOP("ActionId", "Turn downloads off")
    SHOW_HELP = QT_TRANSLATE_NOOP("ActionId", "SignSeek help"), "F1"
    SHOW_SHORTCUTS = QT_TRANSLATE_NOOP("ActionId", "Keyboard shortcuts")
    SHOW_ABOUT = QT_TRANSLATE_NOOP("ActionId", "About SignSeek")
    QUIT = QT_TRANSLATE_NOOP("ActionId", "Quit"), "Ctrl+Q"

    # Actions of one widget, which binds them with `widgets.shortcuts.bind_shortcuts`.
    TOGGLE_PLAYBACK = QT_TRANSLATE_NOOP("ActionId", "Play or pause"), "K"
    PREVIOUS_FRAME = QT_TRANSLATE_NOOP("ActionId", "Previous frame"), ","
    NEXT_FRAME = QT_TRANSLATE_NOOP("ActionId", "Next frame"), "."
    CYCLE_SPEED = QT_TRANSLATE_NOOP("ActionId", "Speed"), "S"
    TOGGLE_MIRROR = QT_TRANSLATE_NOOP("ActionId", "Mirror"), "M"
    TOGGLE_FULL_SCREEN = QT_TRANSLATE_NOOP("ActionId", "Full screen"), "F", "F11"
    PLAY_MARKED_RANGE = QT_TRANSLATE_NOOP("ActionId", "Play"), "P"
    MARK_START = QT_TRANSLATE_NOOP("ActionId", "Mark start"), "I"
    MARK_END = QT_TRANSLATE_NOOP("ActionId", "Mark end"), "O"
    LOOK_UP_AT_PLAYHEAD = QT_TRANSLATE_NOOP("ActionId", "Look up the sign at the playhead"), "L"
    ZOOM_IN = QT_TRANSLATE_NOOP("ActionId", "Zoom in"), "+", "="
    ZOOM_OUT = QT_TRANSLATE_NOOP("ActionId", "Zoom out"), "-"
    BOX_SIGNER = QT_TRANSLATE_NOOP("ActionId", "Box the signer"), "B"
    TOGGLE_WIDE = QT_TRANSLATE_NOOP("ActionId", "Wide video"), "W"
    CORRECT_GLOSS = QT_TRANSLATE_NOOP("ActionId", "Correct the gloss…"), "G"
    EDIT_LIST_WORD = QT_TRANSLATE_NOOP("ActionId", "Edit the word…"), "F2"
    LINK_LIST_WORD = QT_TRANSLATE_NOOP("ActionId", "Link to an entry…"), "Ctrl+L"
    MOVE_LIST_WORDS_UP = QT_TRANSLATE_NOOP("ActionId", "Move up"), "Ctrl+Shift+Up"
    MOVE_LIST_WORDS_DOWN = QT_TRANSLATE_NOOP("ActionId", "Move down"), "Ctrl+Shift+Down"
    ANSWER_1 = QT_TRANSLATE_NOOP("ActionId", "First answer"), "1"
    ANSWER_2 = QT_TRANSLATE_NOOP("ActionId", "Second answer"), "2"
    ANSWER_3 = QT_TRANSLATE_NOOP("ActionId", "Third answer"), "3"
    ANSWER_4 = QT_TRANSLATE_NOOP("ActionId", "Fourth answer"), "4"
    PAUSE_STUDY = QT_TRANSLATE_NOOP("ActionId", "Hold this card"), "H"
    REGRADE_CARD = QT_TRANSLATE_NOOP("ActionId", "Regrade the last card"), "R"

    def __init__(self, source_text: str, *shortcuts: str) -> None:
        self._source_text = source_text
        self.shortcuts = shortcuts

    @property
    def text(self) -> str:
        return QCoreApplication.translate("ActionId", self._source_text)
