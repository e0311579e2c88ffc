"""Makes and removes edits on the worker, each as one undo step."""

from desktopml.gui.session import Session
from PySide6.QtWidgets import QWidget

from desktopml.engine.data.dataset import Dataset
from desktopml.engine.data.edits import Edit, apply_edits
from desktopml.project.editing import adopt_edit, without_edit
from desktopml.text import Message, msg


def make_edit(session: Session, owner: QWidget, edit: Edit) -> None:
    assert session.project is not None
    before = session.project.dataset

    def adopt(dataset: Dataset) -> None:
        # An undo or another file may have come in between.
        if session.project is not None and session.project.dataset is before:
            session.edit(edit.describe(), adopt_edit(session.project, edit, dataset))

    session.run_task(msg("Changing the table"), lambda tick: apply_edits(before, (edit,), tick), adopt, owner=owner)


def remove_edit(session: Session, owner: QWidget, index: int) -> None:
    before = session.project
    assert before is not None
    others = before.edits[:index] + before.edits[index + 1 :]

    def adopt(dataset: Dataset) -> None:
        if session.project is not None and session.project.dataset is before.dataset:
            session.edit(msg("Remove a change"), without_edit(session.project, index, dataset))

    def refuse(reason: Message) -> None:
        session.tell(msg("A later change depends on this one, so remove that first. {reason}", reason=reason))

    session.run_task(
        msg("Changing the table"),
        lambda tick: apply_edits(before.source, others, tick),
        adopt,
        owner=owner,
        on_error=refuse,
    )
