"""Notes which panels were used, for the report. Looking is no edit, so this joins the project only when it is saved."""

from desktopml.gui.session.session import Session
from desktopml.views.report.options import Usage


def usage_of(session: Session) -> Usage:
    usage: Usage = session.table_state.get(Usage.KEY, Usage())
    return usage


def note_use(session: Session, section: str) -> None:
    if session.project and section not in (sections := usage_of(session).sections):
        session.table_state[Usage.KEY] = Usage((*sections, section))
