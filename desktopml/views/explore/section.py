"""The report's section on components and clusters."""

from desktopml.engine.progress import Tick, no_tick, part_of
from desktopml.project.model import Project
from desktopml.text import UserError, msg
from desktopml.views.blocks import Block, Findings, Heading, Paragraph, Section
from desktopml.views.explore.clusters import cluster_blocks, clustering_of, count_blocks
from desktopml.views.explore.components import component_blocks
from desktopml.views.explore.options import ExploreOptions
from desktopml.views.points import table_source


def explore_section(project: Project, tick: Tick = no_tick) -> Section:
    """Always about the project's table, even while the panel shows generated points."""
    source, options = table_source(project), project.options(ExploreOptions)
    blocks: list[Block] = [Heading(msg("Principal components"))]
    try:
        blocks += component_blocks(source, options, part_of(tick, 0, 1, 4))
        blocks += [Heading(msg("Clusters")), *count_blocks(source, options, part_of(tick, 1, 3, 4))]
        if options.k or clustering_of(source, options).suggested_k > 1:
            # Without the user's own k, its verdict would repeat the one above.
            blocks += cluster_blocks(source, options)[0 if options.k else 1 :]
    except UserError as error:
        blocks.append(Paragraph(error.message, muted=True))
    findings = (finding for block in blocks if isinstance(block, Findings) for finding in block.findings)
    shown = (block for block in blocks if not isinstance(block, Findings))
    return Section(msg("Explore"), (*shown, Findings(tuple(dict.fromkeys(findings)))))
