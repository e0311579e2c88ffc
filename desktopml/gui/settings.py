"""The user's preferences, over the defaults that a lab may set for a whole installation.

Where the home folder cannot be written, the one QSettings keeps the values in memory until the application ends.
"""

from configparser import ConfigParser, Error
from contextlib import suppress
from functools import cache
from pathlib import Path

from PySide6.QtCore import QLocale, QSettings

from desktopml import paths
from desktopml.engine.spec import Computing
from desktopml.text import LANGUAGES

MOST_RECENT_FILES = 8


@cache
def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "DesktopML", "DesktopML")


def preference(name: str) -> str:
    return str(preferences().value(name) or "")


def set_preference(name: str, value: str) -> None:
    preferences().setValue(name, value)
    preferences().sync()


def lab_setting(name: str) -> str:
    parser = ConfigParser(interpolation=None)
    # A damaged file must not keep a whole classroom from starting.
    with suppress(Error, UnicodeError):
        parser.read(paths.LAB_SETTINGS, encoding="utf-8-sig")
    return parser.get("lab", name, fallback="")


def lesson_folder() -> Path | None:
    named = lab_setting("lessons")
    return paths.LAB_SETTINGS.parent / named if named else None


def starting_language() -> str:
    by_prefix = {language[:2]: language for language in LANGUAGES}
    wishes = (preference("language"), lab_setting("language"), *QLocale.system().uiLanguages())
    return next((by_prefix[wish[:2].lower()] for wish in wishes if wish[:2].lower() in by_prefix), "en")


def recent_files() -> list[Path]:
    return [Path(line) for line in preference("recent").split("\n") if line]


def remember_file(path: Path) -> None:
    files = list(dict.fromkeys([path.absolute(), *recent_files()]))
    set_preference("recent", "\n".join(map(str, files[:MOST_RECENT_FILES])))


def saved_computing() -> Computing:
    jobs = preference("jobs")
    return Computing(int(jobs) if jobs.isdecimal() else None, preference("scheduler") or None)


def save_computing(computing: Computing) -> None:
    set_preference("jobs", str(computing.jobs or ""))
    set_preference("scheduler", computing.scheduler or "")
