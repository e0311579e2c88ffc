"""What the Report panel keeps in the project. The notes are `Project.notes`."""

from dataclasses import dataclass, replace
from typing import ClassVar


@dataclass(frozen=True)
class ReportOptions:
    KEY: ClassVar[str] = "report"

    # Empty takes a title from the target.
    title: str = ""
    # (section, wanted). A section that is not listed is in the report if its panel was used.
    choices: tuple[tuple[str, bool], ...] = ()

    def choosing(self, key: str, wanted: bool) -> "ReportOptions":
        return replace(self, choices=tuple(sorted((dict(self.choices) | {key: wanted}).items())))
