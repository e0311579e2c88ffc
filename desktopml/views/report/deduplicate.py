"""Each panel stands alone and so repeats the others. A report says each thing once, where it first comes up."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from desktopml.engine.findings import Finding
from desktopml.views.blocks import Block, Findings, Heading, Row, Table, Verdict, as_cell
from desktopml.views.chart import Chart
from desktopml.views.numbers import chart_numbers


class Said:
    def __init__(self) -> None:
        self._verdicts: set[Verdict] = set()
        self._findings: set[Finding] = set()
        self._charts: list[Chart] = []
        self._model_tables: list[set[str]] = []

    def fresh(self, section: str, blocks: Iterable[Block]) -> tuple[Block, ...]:
        """What no earlier section has said, without headings that this leaves empty."""
        left = list(self._unsaid(section, blocks))
        pairs = zip_longest(left, left[1:])
        return tuple(
            block for block, after in pairs if not (isinstance(block, Heading) and isinstance(after, Heading | None))
        )

    def _unsaid(self, section: str, blocks: Iterable[Block]) -> Iterator[Block]:
        # The study checks its own rows and Data the whole table, so one finding may come with two counts.
        subjects = {(finding.code, finding.subjects) for finding in self._findings if section == "data"}
        for block in blocks:
            if isinstance(block, Findings):
                unsaid = (each for each in block.findings if each not in self._findings)
                if new := tuple(each for each in unsaid if (each.code, each.subjects) not in subjects):
                    self._findings.update(new)
                    yield Findings(new)
            elif isinstance(block, Row):
                if parts := tuple(part for part in block.blocks if self._is_new(section, part)):
                    yield Row(parts)
            elif self._is_new(section, block):
                yield block

    def _is_new(self, section: str, block: Block) -> bool:
        new = True
        match block:
            case Verdict():
                new = block not in self._verdicts
                self._verdicts.add(block)
            case Chart():
                new = all(_numbers(chart) != _numbers(block) for chart in self._charts if chart.title == block.title)
                self._charts.append(block)
            case Table() if section == "models":
                self._model_tables.append(_scores(block))
            case Table() if section == "confusion":
                new = not any(_scores(block) <= earlier for earlier in self._model_tables)
        return new


def _numbers(chart: Chart) -> str:
    """As text, since NaN equals nothing."""
    return repr(chart_numbers(chart).rows)


def _scores(table: Table) -> set[str]:
    """Each row's name and first value."""
    return {repr([as_cell(entry).value for entry in row[:2]]) for row in table.rows}
