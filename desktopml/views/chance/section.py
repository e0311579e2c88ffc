"""The test against chance, as a section of the report."""

from desktopml.engine.progress import Tick
from desktopml.engine.study.result import StudyResult
from desktopml.project.model import Project
from desktopml.text import msg
from desktopml.views.blocks import Section
from desktopml.views.chance.null import facts_table, verdict_blocks
from desktopml.views.chance.rows import selection_blocks


def chance_section(project: Project, result: StudyResult, tick: Tick) -> Section:
    blocks = verdict_blocks(result, tick=tick)
    if result.permutation is not None and result.permutation.done:
        blocks.append(facts_table(result, result.permutation))
    if result.selection:
        blocks += selection_blocks(result)[:2]
    return Section(msg("Test against chance"), tuple(blocks))
