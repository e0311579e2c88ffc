"""Saves the tree as a figure of its own size, or as if-then rules."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFileDialog

from desktopml.engine.trees.analysis import Pruned
from desktopml.gui.panel import Panel
from desktopml.project.atomic import replacing
from desktopml.render.export import save_chart
from desktopml.text import Message, msg, tr
from desktopml.views.tree.drawing import Look, draw_tree
from desktopml.views.tree.words import rules_text

SAVE_FIGURE, SAVE_RULES = msg("Save the figure…"), msg("Save the rules…")


def save_figure(panel: Panel, pruned: Pruned, opened: frozenset[str] | None) -> None:
    """The whole tree, unless the user has folded some of it."""

    def write(path: Path) -> None:
        drawing = draw_tree(pruned.tree, pruned.design, Look(opened=opened, by_hand=pruned.by_hand))
        save_chart(drawing.chart, path, QSize(*drawing.size))

    _ask_and_write(panel, SAVE_FIGURE, ("svg", "pdf", "png"), write)


def save_rules(panel: Panel, pruned: Pruned) -> None:
    def write(path: Path) -> None:
        with replacing(path) as file:
            file.write(f"{rules_text(pruned.tree, pruned.design)}\n".encode())

    _ask_and_write(panel, SAVE_RULES, ("txt",), write)


def _ask_and_write(panel: Panel, title: Message, endings: tuple[str, ...], write: Callable[[Path], None]) -> None:
    session, kinds = panel.session, {f"{ending.upper()} (*.{ending})": ending for ending in endings}
    dialog = QFileDialog(panel, tr(title), filter=";;".join(kinds))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the ending itself, so that it asks before replacing the file that will really be written.
    dialog.setDefaultSuffix(endings[0])
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
    dialog.selectFile(tr(msg("tree")))
    dialog.fileSelected.connect(lambda name: session.run_task(title, lambda tick: write(Path(name)), lambda _: None))
    dialog.open()
