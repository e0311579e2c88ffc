"""Changing a project's decision rule. It is apart from `editing`, which the window loads at start-up."""

from dataclasses import replace

from desktopml.engine.analyses.decisions.costs import in_step_with_costs
from desktopml.engine.spec import Decision
from desktopml.project.model import Project
from desktopml.project.target import target_of


def with_decision(project: Project, decision: Decision) -> Project:
    """The project with this rule. Class weights that come from the costs follow it."""
    preparation = in_step_with_costs(project.spec.preparation, decision, target_of(project).classes)
    return replace(project, spec=replace(project.spec, preparation=preparation), decision=decision)
