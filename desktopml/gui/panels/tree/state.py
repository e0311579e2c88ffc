"""Where the user is looking. Unlike the panel's options, it is neither saved nor undone."""

from dataclasses import dataclass

from desktopml.engine.modelling.cart.model import ROOT, Split


@dataclass
class Focus:
    # What the tree was grown from; the rest holds for that alone.
    table: object = None
    selected: str = ROOT
    # None lets the drawing fold what does not fit.
    opened: frozenset[str] | None = None
    # None is the finished tree.
    step: int | None = None
    # A split of the selected node that is being tried out.
    tried: Split | None = None

    def select(self, path: str) -> None:
        if path != self.selected:
            self.selected, self.tried = path, None

    def start_over(self, table: object) -> None:
        self.table, self.selected, self.opened, self.step, self.tried = table, ROOT, None, None, None
