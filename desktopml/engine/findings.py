"""Things the user should know about a table or a result."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from desktopml.text import Message


class Severity(StrEnum):
    """How much a finding matters, the most serious first."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True)
class Finding:
    """Something that the user should know about a table or a result.

    `code` is stable: scripts, the glossary and the button that acts on a finding all go by it.
    """

    code: str
    severity: Severity
    message: Message
    # The names or values that an action on this finding needs, such as a column and one of its levels.
    subjects: tuple[str, ...] = ()


def most_serious_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Return the findings in order of severity, each once."""
    return tuple(sorted(dict.fromkeys(findings), key=lambda finding: list(Severity).index(finding.severity)))
