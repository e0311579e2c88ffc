"""The report's section on geometry."""

from desktopml.engine.progress import Tick, no_tick, part_of
from desktopml.project.model import Project
from desktopml.text import UserError, msg
from desktopml.views.blocks import Block, Paragraph, Section
from desktopml.views.geometry.heat_map import heat_map_blocks
from desktopml.views.geometry.options import GeometryOptions
from desktopml.views.geometry.regions import region_blocks
from desktopml.views.points import table_source


def geometry_section(project: Project, tick: Tick = no_tick) -> Section:
    """Always about the project's table, even while the panel shows generated points."""
    source, options = table_source(project), project.options(GeometryOptions)
    blocks: tuple[Block, ...] = ()
    try:
        blocks += heat_map_blocks(source, options, part_of(tick, 0, 1, 2))
        if source.columns.target:
            blocks += region_blocks(source, options, part_of(tick, 1, 1, 2))
    except UserError as error:
        blocks += (Paragraph(error.message, muted=True),)
    return Section(msg("Geometry"), blocks)
