"""Things the user should know about a table or a result."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from desktopml.text import Message


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True)
class Finding:
    """`code` is stable: scripts, the glossary and the button that acts on a finding all go by it."""

    code: str
    severity: Severity
    message: Message
    # The names or values that an action on this finding needs, such as a column and one of its levels.
    subjects: tuple[str, ...] = ()


def most_serious_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(dict.fromkeys(findings), key=lambda finding: list(Severity).index(finding.severity)))
