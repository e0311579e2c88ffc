"""Saves the tree as a figure of its own size, or as if-then rules."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFileDialog

from desktopml.engine.trees.analysis import Pruned
from desktopml.gui.panel import Panel
from desktopml.render.export import save_chart
from desktopml.text import Message, UserError, msg, tr
from desktopml.views.tree.drawing import Look, draw_tree
from desktopml.views.tree.words import rules_text

SAVE_FIGURE, SAVE_RULES = msg("Save the figure…"), msg("Save the rules…")


def save_figure(panel: Panel, pruned: Pruned, opened: frozenset[str] | None) -> None:
    """The whole tree, unless the user has folded some of it."""

    def write(path: Path) -> None:
        drawing = draw_tree(pruned.tree, pruned.design, Look(opened=opened, by_hand=pruned.by_hand))
        save_chart(drawing.chart, path, QSize(*drawing.size))

    if path := _ask(panel, SAVE_FIGURE, ("svg", "pdf", "png")):
        panel.session.run_task(SAVE_FIGURE, lambda tick: write(path), lambda _: None)


def save_rules(panel: Panel, pruned: Pruned) -> None:
    def write(path: Path) -> None:
        try:
            path.write_text(rules_text(pruned.tree, pruned.design) + "\n", encoding="utf-8")
        except OSError as error:
            message = msg(
                "“{name}” could not be written ({why}). Choose another folder.", name=str(path), why=error.strerror
            )
            raise UserError(message) from error

    if path := _ask(panel, SAVE_RULES, ("txt",)):
        panel.session.run_task(SAVE_RULES, lambda tick: write(path), lambda _: None)


def _ask(panel: Panel, title: Message, endings: tuple[str, ...]) -> Path | None:
    kinds = {f"{ending.upper()} (*.{ending})": ending for ending in endings}
    chosen, kind = QFileDialog.getSaveFileName(panel, tr(title), tr(msg("tree")), ";;".join(kinds))
    if not chosen:
        return None
    has_ending = Path(chosen).suffix.lower().removeprefix(".") in endings
    return Path(chosen if has_ending else f"{chosen}.{kinds.get(kind, endings[0])}")
