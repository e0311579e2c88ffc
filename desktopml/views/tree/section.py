"""The tree of a project, for the report."""

from dataclasses import replace

from desktopml.engine.data.dataset import Kind
from desktopml.engine.learners.tree import TREE
from desktopml.engine.progress import Tick, no_tick, part_of
from desktopml.engine.trees.analysis import analyse, outer_score
from desktopml.engine.trees.criteria import criteria_for
from desktopml.engine.trees.options import TreeOptions
from desktopml.project.model import Project
from desktopml.text import msg
from desktopml.views.blocks import Findings, Section, Verdict
from desktopml.views.tree.drawing import tree_chart
from desktopml.views.tree.importance import importance_blocks
from desktopml.views.tree.pruning import pruning_chart
from desktopml.views.tree.summary import score_table, tree_findings, tree_verdict
from desktopml.views.tree.words import rules_table, tree_design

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


def tree_section(project: Project, tick: Tick = no_tick) -> Section:
    design, options = tree_design(project), tree_options(project)
    pruned = analyse(design, project.spec, options, part_of(tick, 0, 1, 6)).pruned(options)
    score = outer_score(pruned, part_of(tick, 1, 5, 6))
    figure = tree_chart(pruned.tree, design, msg("Decision tree for “{target}”", target=design.target), pruned.by_hand)
    blocks = (
        tree_verdict(pruned, score),
        Findings(tree_findings(pruned)),
        replace(figure, caption=FIGURE_CAPTION),
        rules_table(pruned),
        pruning_chart(pruned),
        score_table(pruned, score),
        *(block for block in importance_blocks(pruned) if not isinstance(block, Verdict)),
    )
    return Section(msg("Decision tree"), blocks)
