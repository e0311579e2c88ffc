"""The pages as one run of blocks, for a report and for an independent test set."""

from collections.abc import Iterator

from desktopml.engine.arrays import Floats
from desktopml.engine.modelling.scores.predictions import Predictions
from desktopml.engine.modelling.study.result import StudyResult
from desktopml.engine.progress import Tick, no_tick
from desktopml.engine.spec import Decision, Preparation
from desktopml.project.model import Project
from desktopml.text import msg
from desktopml.views.blocks import Block, Heading, Section
from desktopml.views.confusion.analysis import analyse_errors, rule_free_analysis
from desktopml.views.confusion.baselines import baseline_blocks
from desktopml.views.confusion.costs import cost_blocks
from desktopml.views.confusion.options import ConfusionOptions
from desktopml.views.confusion.overview import overview_blocks
from desktopml.views.confusion.regression import regression_blocks
from desktopml.views.confusion.source import ScoredRows, column_subjects, score_columns, study_subject


def confusion_section(project: Project, result: StudyResult | None, tick: Tick = no_tick) -> Section:
    """The primary model, and then any columns of scores. With neither, the section has no blocks."""
    options = project.options(ConfusionOptions)
    blocks = [*_subject_blocks(study_subject(project, result), project.decision, options, tick)] if result else []
    if options.judges_columns and (names := score_columns(project)):
        blocks.append(Heading(msg("Existing scores")))
        blocks += _subject_blocks(column_subjects(project, names, tick)[0], project.decision, options, tick)
    return Section(msg("Errors and usefulness"), tuple(blocks))


def judging_blocks(
    predictions: Predictions,
    decision: Decision,
    preparation: Preparation,
    miss_costs: Floats | None = None,
    tick: Tick = no_tick,
) -> tuple[Block, ...]:
    """For rows that the model has never seen, each predicted once."""
    subject = ScoredRows(msg("On these rows"), predictions, preparation)
    return tuple(_subject_blocks(subject, decision, ConfusionOptions(), tick, miss_costs))


def _subject_blocks(
    subject: ScoredRows, decision: Decision, options: ConfusionOptions, tick: Tick, miss_costs: Floats | None = None
) -> Iterator[Block]:
    if not subject.predictions.classes:
        yield from regression_blocks(subject, tick)
        return
    analysis = analyse_errors(rule_free_analysis(subject, tick), decision, options, tick, miss_costs=miss_costs)
    yield from overview_blocks(analysis)
    if subject.decides and analysis.costs.given:
        yield Heading(msg("Costs"))
        yield from cost_blocks(analysis)
    if not subject.fixed:
        yield Heading(msg("Baselines"))
        yield from baseline_blocks(analysis)
