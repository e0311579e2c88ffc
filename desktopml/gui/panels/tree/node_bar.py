"""The selected node in words, with the buttons that walk the tree from it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from desktopml.engine.analyses.trees.analysis import Pruned
from desktopml.engine.modelling.cart.model import ROOT
from desktopml.gui.notices import selectable
from desktopml.gui.widgets import button, column, label, link, row, set_tip
from desktopml.render.theme import theme
from desktopml.text import msg, tr
from desktopml.views.tree.words import contents, rule_sentence

# Fixed, so that the drawing above does not move as rules of different lengths are shown.
BAR_PIXELS = 66


class NodeBar(QWidget):
    chosen = Signal(str)
    rows_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._path = ROOT
        self.rule, self._contents = selectable(label(style="strong")), selectable(label(style="small"))
        self._steps = {
            way: button("", partial(self._walk, way), icon, tip=tip)
            for way, icon, tip in (
                ("L", "arrow-bottom-left", msg("Go to the left branch")),
                ("", "arrow-up", msg("Go to the node above")),
                ("R", "arrow-bottom-right", msg("Go to the right branch")),
            )
        }
        layout = QHBoxLayout(self)
        layout.setContentsMargins(22, 2, 16, 4)
        layout.setSpacing(14)
        layout.addWidget(row(*self._steps.values(), spacing=3))
        layout.addWidget(column(None, self.rule, self._contents, None, spacing=1), 1)
        layout.addWidget(link(msg("See its rows"), self.rows_wanted.emit, "table-large"))
        self.setFixedHeight(theme().pixels(BAR_PIXELS))

    def show_node(self, pruned: Pruned, path: str) -> None:
        self._path, tree = path, pruned.tree
        self.rule.setText(tr(rule_sentence(tree, path, pruned.design, most_levels=4)))
        set_tip(self.rule, rule_sentence(tree, path, pruned.design, most_levels=30))
        self._contents.setText(tr(contents(tree.nodes[path], pruned.design)))
        for way, step in self._steps.items():
            step.setEnabled(path in tree.splits if way else path != ROOT)

    def _walk(self, way: str) -> None:
        self.chosen.emit(self._path + way if way else self._path[:-1])
