"""Loading of Qt's and SignSeek's translation catalogues."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from signseek_resources import TRANSLATIONS_DIRECTORY


def install_translators(application: QCoreApplication, locale: QLocale) -> list[QTranslator]:
    """Install and return the catalogues for `locale`. Call this before any widget is created."""
    qt_directory = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    translators = []
    # Qt searches the last one first. The English catalogue turns "%n sign(s)" into "2 signs".
    for catalogue_locale, name, directory in [
        (QLocale(QLocale.Language.English), "signseek", str(TRANSLATIONS_DIRECTORY)),
        (locale, "qtbase", qt_directory),
        (locale, "signseek", str(TRANSLATIONS_DIRECTORY)),
    ]:
        translator = QTranslator(application)
        if translator.load(catalogue_locale, name, "_", directory):
            application.installTranslator(translator)
            translators.append(translator)
    return translators
