"""Folders of lessons. A folder is a unit, and so is each folder directly inside it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from desktopml.engine.progress import Tick, no_tick
from desktopml.paths import RESOURCES
from desktopml.text import Message, UserError, msg
from desktopml.views.learn.lesson import Lesson, file_fault, in_language, read_lesson, read_titles

Content = TypeVar("Content")
BUILT_IN = RESOURCES / "lessons"
UNIT_FILE = "unit.toml"
MOST_FILES = 200


@dataclass(frozen=True, eq=False)
class Unit:
    titles: Mapping[str, str]
    lessons: tuple[Lesson, ...]

    @property
    def title(self) -> str:
        return in_language(self.titles)


@dataclass(frozen=True)
class Course:
    units: tuple[Unit, ...] = ()
    # One for each file that was left out.
    faults: tuple[Message, ...] = ()

    def __add__(self, other: "Course") -> "Course":
        return Course(self.units + other.units, self.faults + other.faults)

    @property
    def numbered(self) -> dict[Lesson, str]:
        return {
            lesson: f"{major}.{minor}"
            for major, unit in enumerate(self.units, start=1)
            for minor, lesson in enumerate(unit.lessons, start=1)
        }

    def unit_of(self, lesson: Lesson) -> Unit:
        return next(unit for unit in self.units if lesson in unit.lessons)


def read_course(folder: Path, tick: Tick = no_tick) -> Course:
    """A faulty file costs that file alone."""
    try:
        files = {place: _files(place) for place in (folder, *(each for each in _entries(folder) if each.is_dir()))}
    except OSError as error:
        cause = msg(
            "The lesson folder “{folder}” cannot be read: {reason}.", folder=str(error.filename), reason=error.strerror
        )
        return Course(faults=(cause,))
    if not 0 < (count := sum(map(len, files.values()))) <= MOST_FILES:
        cause = msg(
            "“{folder}” holds {count} lesson files. Choose a folder with 1 to {most} files whose names end in .toml.",
            folder=str(folder),
            count=count,
            most=MOST_FILES,
        )
        return Course(faults=(cause,))
    return sum((_read_unit(place, paths, tick) for place, paths in files.items()), Course())


def _read_unit(folder: Path, paths: list[Path], tick: Tick) -> Course:
    faults: list[Message] = []

    def read_all(read: Callable[[Path], Content], chosen: list[Path]) -> list[Content]:
        found = []
        for path in chosen:
            tick(0, 1)
            try:
                found.append(read(path))
            except UserError as error:
                faults.append(file_fault(path, error.message))
        return found

    titles = read_all(read_titles, [path for path in paths if path.name == UNIT_FILE])
    lessons = read_all(read_lesson, [path for path in paths if path.name != UNIT_FILE])
    unit = Unit(titles[0] if titles else {"en": folder.name}, tuple(lessons))
    return Course((unit,) if lessons else (), tuple(faults))


def _entries(folder: Path) -> list[Path]:
    """In the order of a file manager, with 2 before 10. Hidden files are editors' and systems' own."""
    shown = (path for path in folder.iterdir() if not path.name.startswith((".", "~")))
    return sorted(shown, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name.casefold()))


def _files(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if path.suffix.lower() == ".toml" and path.is_file()]
