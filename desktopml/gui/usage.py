"""Notes which panels were used, for the report. Looking is no edit, so this joins the project only when it is saved."""

from desktopml.gui.session import Session
from desktopml.views.report.options import Usage


def usage_of(session: Session) -> Usage:
    table, usage = session.view_state.get(Usage.KEY, (None, Usage()))
    return usage if session.project and table is session.project.source else Usage()


def note_use(session: Session, section: str) -> None:
    if session.project and section not in (sections := usage_of(session).sections):
        session.view_state[Usage.KEY] = (session.project.source, Usage((*sections, section)))
