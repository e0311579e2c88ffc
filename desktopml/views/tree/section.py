"""The tree of a project: its settings, its rows, and its section of the report."""

from dataclasses import replace

from desktopml.engine.analyses.trees.analysis import Analysis, analyse
from desktopml.engine.analyses.trees.options import TreeOptions
from desktopml.engine.analyses.trees.row_sample import drawn_design
from desktopml.engine.analyses.trees.score import outer_score
from desktopml.engine.modelling.cart.criteria import criteria_for
from desktopml.engine.modelling.design.design import Design, study_design
from desktopml.engine.modelling.learners.tree import TREE
from desktopml.engine.progress import Tick, no_tick, part_of
from desktopml.engine.tables.data.dataset import Kind
from desktopml.engine.tables.edits import day_columns
from desktopml.engine.tables.health.doubts.registry import open_doubts
from desktopml.project.model import Project
from desktopml.text import msg
from desktopml.views.blocks import Findings, Section, Verdict
from desktopml.views.confusion.source import log_findings
from desktopml.views.tree.drawing import figure_title, tree_chart
from desktopml.views.tree.importance import importance_blocks
from desktopml.views.tree.pruning import pruning_chart
from desktopml.views.tree.summary import score_table, tree_findings, tree_verdict
from desktopml.views.tree.words import rules_table

SECOND = 1 / 86400
FIGURE_CAPTION = msg(
    "Start at the top and follow the branch that fits a row. Wider branches carry more rows. "
    "A leaf gives the prediction; a node marked + is folded."
)


def tree_options(project: Project) -> TreeOptions:
    """The panel's settings or, until it has any, those of the study's own tree."""
    options, target = project.options(TreeOptions), project.spec.columns.target
    model = next((model for model in project.spec.models if model.learner == TREE.key), None)
    if model and not project.has_options(TreeOptions):
        options = TreeOptions(model.parameters)
    is_number = target is not None and project.dataset.kind(target) is Kind.NUMERIC
    return options.for_target(target, criteria_for(0 if is_number else 2))


def tree_design(project: Project, all_rows: bool = False) -> Design:
    """Return the rows to grow on, with the doubts about them, and told which of their numbers are dates."""
    design = (study_design if all_rows else drawn_design)(project.dataset, project.spec)
    days = day_columns(project.source, project.edits)
    dates = {
        place: SECOND if (design.values[:, place] % 1 > 0).any() else 1.0
        for place, name in enumerate(design.features)
        if name in days
    }
    doubts = (doubt.finding for doubt in open_doubts(project.dataset, project.spec.columns))
    return replace(design, dates=dates, findings=(*design.findings, *doubts))


def tree_analysis(project: Project, options: TreeOptions, tick: Tick = no_tick) -> Analysis:
    return analyse(tree_design(project, options.all_rows), project.spec, options, tick)


def tree_section(project: Project, tick: Tick = no_tick) -> Section:
    options = tree_options(project)
    pruned = tree_analysis(project, options, part_of(tick, 0, 1, 3)).pruned(options)
    design, score = pruned.design, outer_score(pruned, part_of(tick, 1, 2, 3))
    figure = tree_chart(pruned.tree, design, figure_title(design), pruned.by_hand)
    blocks = (
        tree_verdict(pruned, score),
        Findings(tree_findings(pruned) + log_findings(project.edits, design.target.name, design.classes)),
        replace(figure, caption=FIGURE_CAPTION),
        rules_table(pruned),
        pruning_chart(pruned),
        score_table(pruned, score),
        *(block for block in importance_blocks(pruned) if not isinstance(block, Verdict)),
    )
    return Section(msg("Decision tree"), blocks)
