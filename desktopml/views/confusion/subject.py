"""What a page judges: a study's model, a column of scores, or predictions for an independent test set."""

from dataclasses import dataclass, replace

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.data.dataset import Dataset
from desktopml.engine.decisions.existing import ExistingScores, existing_scores
from desktopml.engine.decisions.rule import miss_costs_of
from desktopml.engine.findings import Finding
from desktopml.engine.learners.table import model_name
from desktopml.engine.progress import Tick
from desktopml.engine.spec import Decision, Preparation
from desktopml.engine.study.predictions import Predictions
from desktopml.engine.study.result import StudyResult
from desktopml.engine.study.sealing import without_sealed_rows
from desktopml.project.model import Project
from desktopml.project.target import target_of
from desktopml.text import Text, msg
from desktopml.views.confusion.options import ConfusionOptions

# The study's findings that could make a good verdict false, and so must stand beside it.
UNDERMINING = ("give-away", "likely-subject", "duplicated-rows", "mixed-target", "coded-target")


@dataclass(frozen=True, eq=False)
class Subject:
    name: Text
    predictions: Predictions
    preparation: Preparation = Preparation()
    # No model was fitted to any of these rows.
    fixed: bool = True
    seed: int = 0
    # The table, and the ids in it that `predictions.rows` index.
    source: tuple[Dataset, Ints] | None = None
    # For a column: itself and those it is compared with.
    existing: ExistingScores | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def decides(self) -> bool:
        """A model has a boundary of its own, but a column that holds no risks has none."""
        return self.existing is None or self.predictions.has_probabilities

    def miss_costs(self, decision: Decision) -> Floats | None:
        if self.source is None or self.predictions.positive is None:
            return None
        dataset, row_ids = self.source
        return miss_costs_of(dataset, decision, row_ids[self.predictions.rows])


def chosen_model(result: StudyResult, options: ConfusionOptions) -> int:
    return options.model if 0 <= options.model < len(result.working_models) else 0


def study_subject(project: Project, result: StudyResult) -> Subject:
    model, predictions = result.working_models[chosen_model(result, project.options(ConfusionOptions))]
    spec, source = result.spec, (project.dataset, result.row_ids)
    findings = tuple(finding for finding in result.findings if finding.code in UNDERMINING)
    return Subject(model_name(model.spec), predictions, spec.preparation, False, spec.seed, source, None, findings)


def score_columns(project: Project) -> tuple[str, ...]:
    """The chosen columns that the table still has."""
    return tuple(name for name in project.options(ConfusionOptions).score_columns if name in project.dataset.positions)


def column_subjects(project: Project, names: tuple[str, ...], tick: Tick) -> list[Subject]:
    dataset, notes = without_sealed_rows(project.dataset, project.spec)
    # The event is settled on the whole table, as in the study.
    event = project.spec.columns.positive or target_of(project).event
    existing = existing_scores(dataset, replace(project.spec.columns, positive=event), names, tick)
    source, findings = (project.dataset, existing.row_ids), notes + existing.findings
    return [
        Subject(msg("“{name}”", name=name), predictions, source=source, existing=existing, findings=findings)
        for name, predictions in existing.predictions.items()
    ]
