"""The key, type and default of every user setting. All `QSettings` access goes through here.

Keys and value formats are stored on users' machines, so they must not change.
"""

import hashlib
from dataclasses import dataclass, fields
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from signseek_engine.metadata.credit import Credit


@dataclass(frozen=True)
class Setting[T]:
    key: str
    default: T

    def read_value(self, settings: QSettings) -> T:
        """Return the stored value, or `default` if it is missing or has another type."""
        value_type = type(self.default)
        # INI files store a boolean or a number as text, and a one-element list as its element.
        value = (
            settings.value(self.key, self.default, value_type)
            if isinstance(self.default, int | list)
            else settings.value(self.key)
        )
        return value if isinstance(value, value_type) else self.default

    def write_value(self, settings: QSettings, value: T) -> None:
        settings.setValue(self.key, value)

    def remove_value(self, settings: QSettings) -> None:
        settings.remove(self.key)


APPEARANCE = Setting("appearance", "Like the desktop")
WINDOW_GEOMETRY = Setting("geometry", QByteArray())
CAMERA_DEVICE_ID = Setting("ask/camera", "")
LAST_VIDEO_DIRECTORY = Setting("ask/folder", "")
HANDS_FREE = Setting("ask/hands_free", default=True)
PLAYBACK_SPEED = Setting("player/speed", "Full speed")
PLAYBACK_MIRRORED = Setting("player/mirrored", default=False)
GALLERY_VIEW = Setting("lexicon/gallery", default=False)
RECENT_LEXICONS = Setting[list[str]]("lexicon/recent", [])
DAILY_NEW_CARD_LIMIT = Setting("study/new_cards", 20)  # one starter lesson
DOWNLOADS_DECLINED = Setting("downloads/declined", default=False)
UNFINISHED_DOWNLOAD = Setting("downloads/unfinished", "")
DEFAULT_CREDIT_FIELDS = {
    field.name: Setting(f"credit/{field.name}", "") for field in fields(Credit)
}


def get_pending_lookups_setting(lexicon_path: Path) -> Setting[str]:
    """Return the setting with the lookups, as JSON, not yet written to `lexicon_path`."""
    path_hash = hashlib.sha256(bytes(lexicon_path.resolve())).hexdigest()[:16]
    return Setting(f"pending_lookups/{path_hash}", "[]")


def open_user_settings() -> QSettings:
    return QSettings("SignSeek", "SignSeek")
