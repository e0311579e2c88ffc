"""A dialog that says one thing and offers a few answers."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QVBoxLayout, QWidget

from desktopml.gui.widgets import button, label, row
from desktopml.render.theme import theme
from desktopml.text import Message, Text, msg, tr

WIDTH = 520
CANCEL, REPLACE = msg("Cancel"), msg("Replace")


class QuestionDialog(QDialog):
    """The first answer is the default, and stands on the right. Closing the dialog gives no answer."""

    def __init__(self, parent: QWidget, title: Text, detail: Text, answers: Sequence[Message], *parts: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("DesktopML")
        self.answer: Message | None = None
        self.finished.connect(self.deleteLater)
        buttons = [button(text, partial(self._choose, text), primary=text is answers[0]) for text in answers]
        layout = QVBoxLayout(self)
        layout.setContentsMargins(22, 20, 22, 16)
        layout.setSpacing(10)
        for part in (label(title, "heading"), label(detail, "muted"), *parts):
            layout.addWidget(part)
        layout.addSpacing(8)
        layout.addWidget(row(None, *reversed(buttons)), 1, Qt.AlignmentFlag.AlignBottom)
        buttons[0].setDefault(True)
        buttons[0].setFocus()
        self.resize(theme().pixels(WIDTH), self.heightForWidth(theme().pixels(WIDTH)))

    def ask(self) -> Message | None:
        self.exec()
        return self.answer

    def _choose(self, answer: Message) -> None:
        self.answer = answer
        self.accept()


def path_to_save(parent: QWidget, title: Message, suggestion: Path, kinds: Mapping[str, Text]) -> Path | None:
    """`kinds` names the suffixes that are allowed. A name without one gets that of the chosen kind."""
    filters = {f"{tr(name)} (*{suffix})": suffix for suffix, name in kinds.items()}
    chosen, kind = QFileDialog.getSaveFileName(parent, tr(title), str(suggestion), ";;".join(filters))
    if not chosen or Path(chosen).suffix.lower() in kinds:
        return Path(chosen) if chosen else None
    path = Path(chosen + filters.get(kind, suggestion.suffix))
    if not path.exists():
        return path
    # The file dialog has asked only about the name as it was typed.
    exists, detail = msg("“{name}” already exists", name=path.name), msg("Replacing it would lose what it holds.")
    return path if QuestionDialog(parent, exists, detail, (CANCEL, REPLACE)).ask() == REPLACE else None
