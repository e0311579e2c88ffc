"""A card above the preview that says what an action did."""

from collections.abc import Callable, Sequence

from desktopml.gui.notices import Card, selectable
from desktopml.gui.widgets import button, column, label, link
from desktopml.text import Text, msg, tr
from desktopml.views.chart import Role

# A longer command is on the clipboard whole, but would push the preview out of sight.
LONGEST_SHOWN = 500


class OutcomeCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self._action: Callable[[], object] | None = None
        self._text, self._code = selectable(label()), selectable(label(style="code"))
        self._button = button("", self._act)
        self.row.addWidget(column(self._text, self._code, spacing=6), 1)
        self.row.addWidget(self._button)
        self.row.addWidget(link("", self.hide, "close", msg("Close")))
        self.hide()

    def say(
        self,
        lines: Sequence[Text],
        tone: Role = Role.GOOD,
        code: str = "",
        offer: tuple[Text, Callable[[], object]] | None = None,
    ) -> None:
        self.set_tone(tone)
        self._text.setText("\n".join(map(tr, lines)))
        self._code.setText(code if len(code) <= LONGEST_SHOWN else f"{code[:LONGEST_SHOWN]}…")
        self._code.setVisible(bool(code))
        title, self._action = offer or ("", None)
        self._button.setText(tr(title))
        self._button.setAccessibleName(tr(title))
        self._button.setVisible(offer is not None)
        self.show()

    def _act(self) -> None:
        if self._action:
            self._action()
