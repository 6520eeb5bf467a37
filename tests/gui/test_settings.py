import re
from pathlib import Path

import pytest
from PySide6.QtCore import QByteArray, QSettings

import signseek
from signseek.gui.core import settings as app_settings
from signseek.gui.core.settings import DEFAULT_CREDIT_FIELDS, RECENT_LEXICONS, Setting

# The keys and value formats of the first release. Qt caches written values with their types, so
# only a file that this process did not write through QSettings exercises the conversions.
RELEASED_INI = r"""[General]
appearance=Dark
geometry=@ByteArray(\x1\xd9\xd0\xcb\0\x3)

[ask]
camera=0
folder="/videos/a, b"
hands_free=false

[credit]
licence=CC0
signer=true
source="@@home, 2"

[downloads]
declined=true
unfinished=LEXICON /signs/a.db

[lexicon]
gallery=true
recent="/signs/Gebärden, 2.db"

[player]
mirrored=true
speed=½ speed
"""
EXPECTED_VALUES = {
    "appearance": "Dark",
    "geometry": QByteArray(b"\x01\xd9\xd0\xcb\x00\x03"),
    "ask/camera": "0",
    "ask/folder": "/videos/a, b",
    "ask/hands_free": False,
    "credit/licence": "CC0",
    "credit/signer": "true",
    "credit/source": "@home, 2",
    "downloads/declined": True,
    "downloads/unfinished": "LEXICON /signs/a.db",
    "lexicon/gallery": True,
    "lexicon/recent": ["/signs/Gebärden, 2.db"],
    "player/mirrored": True,
    "player/speed": "½ speed",
}
NEW_SETTING_DEFAULTS = {"study/new_cards": 20}  # the keys that the first release did not have
ALL_SETTINGS = [
    *(value for value in vars(app_settings).values() if isinstance(value, Setting)),
    *DEFAULT_CREDIT_FIELDS.values(),
]


@pytest.fixture
def open_settings(tmp_path):
    def open_ini_text(text):
        path = tmp_path / "settings.ini"
        path.write_text(text, encoding="utf-8")
        return QSettings(str(path), QSettings.Format.IniFormat)

    return open_ini_text


def test_released_settings_file_reads_the_same(open_settings):
    settings = open_settings(RELEASED_INI)
    values = {setting.key: setting.read_value(settings) for setting in ALL_SETTINGS}
    assert values == EXPECTED_VALUES | NEW_SETTING_DEFAULTS


def test_written_file_has_the_released_format(open_settings):
    settings = open_settings("")
    for setting in ALL_SETTINGS:
        if setting.key not in NEW_SETTING_DEFAULTS:
            setting.write_value(settings, EXPECTED_VALUES[setting.key])
    settings.sync()
    assert Path(settings.fileName()).read_text(encoding="utf-8") == RELEASED_INI


@pytest.mark.parametrize(
    ("stored_text", "expected_paths"),
    [("@Invalid()", []), ("/a.db", ["/a.db"]), ('"/a, 1.db", /b.db', ["/a, 1.db", "/b.db"])],
)
def test_list_of_any_length_reads_as_a_list(open_settings, stored_text, expected_paths):
    settings = open_settings(f"[lexicon]\nrecent={stored_text}\n")
    assert RECENT_LEXICONS.read_value(settings) == expected_paths


@pytest.mark.parametrize("ini_text", ["", "[General]\ngeometry=wide\nappearance=Dark, Light\n"])
def test_missing_or_mistyped_value_reads_as_the_default(open_settings, ini_text):
    settings = open_settings(ini_text)
    for setting in ALL_SETTINGS:
        assert setting.read_value(settings) == setting.default


def test_only_the_settings_module_accesses_qsettings():
    access_pattern = re.compile(r"QSettings\(|settings\.(value|setValue|contains|remove)\(")
    accessing_paths = [
        path
        for path in Path(signseek.__file__).parent.rglob("*.py")
        if access_pattern.search(path.read_text(encoding="utf-8"))
    ]
    assert accessing_paths == [Path(app_settings.__file__)]
