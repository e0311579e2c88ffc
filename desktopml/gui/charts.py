"""A chart in the window."""

import re
from pathlib import Path

from PySide6.QtCore import QSize

from desktopml.gui.export_job import write_file
from desktopml.gui.question_dialog import path_to_save
from desktopml.gui.session.session import Session
from desktopml.render.export import save_chart
from desktopml.render.plot import ChartView
from desktopml.text import msg, tr
from desktopml.views.chart import Chart

LONGEST_NAME = 60


class SessionChart(ChartView):
    """Its menu saves it on the worker, since a large tree takes seconds to draw."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tools.save_requested.connect(self._save)

    def _save(self, chart: Chart, size: QSize, kind: str) -> None:
        name = re.sub(r"\W+", "-", tr(chart.title) or tr(msg("chart"))).strip("-")[:LONGEST_NAME]
        suffix = f".{kind.lower()}"
        if path := path_to_save(self, msg("Save the chart"), Path(name + suffix), {suffix: kind}):
            write_file(self._session, path, lambda tick: save_chart(chart, path, size))
