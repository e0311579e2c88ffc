"""What the Report panel keeps in the project. The notes are `Project.notes`."""

from dataclasses import dataclass, replace
from typing import ClassVar

from desktopml.project.model import Project


@dataclass(frozen=True)
class ReportOptions:
    KEY: ClassVar[str] = "report"

    # Empty takes a title from the target.
    title: str = ""
    # (section, wanted). A section that is not listed is in the report if its panel was used.
    choices: tuple[tuple[str, bool], ...] = ()
    # Name rows by their identifiers, and quote what the study did not use.
    identifiers: bool = False

    def choosing(self, key: str, wanted: bool) -> "ReportOptions":
        return replace(self, choices=tuple(sorted((dict(self.choices) | {key: wanted}).items())))


@dataclass(frozen=True)
class Usage:
    """The sections whose results the user has had in view."""

    KEY: ClassVar[str] = "usage"

    sections: tuple[str, ...] = ()

    def added_to(self, project: Project) -> Project:
        known = set(project.options(Usage).sections)
        if known.issuperset(self.sections):
            return project
        return project.with_options(Usage(tuple(sorted({*known, *self.sections}))))
