"""The batches or sites of an independent test. They need not be those of the training rows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from desktopml.engine.analyses.batches.findings import within_batch_findings
from desktopml.engine.analyses.batches.scores import BatchScores, scores_by_batch
from desktopml.engine.analyses.predict.external_test import Truth, edited_column
from desktopml.engine.analyses.predict.matching import Matching
from desktopml.engine.analyses.predict.predictor import Predictor
from desktopml.engine.arrays import Ints
from desktopml.engine.findings import Finding, Severity
from desktopml.engine.modelling.scores.metrics import headline_metric
from desktopml.engine.modelling.scores.predictions import Predictions
from desktopml.engine.progress import Tick
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.text import msg


@dataclass(frozen=True, eq=False)
class NewBatches:
    """The scored rows of a file that names its batches."""

    table: Dataset
    column: str
    predictions: Predictions
    # The places in the table that `predictions.rows` index.
    rows: Ints

    def scores(self, seed: int, tick: Tick) -> BatchScores:
        return scores_by_batch(self.predictions, self.table, self.column, self.rows, seed, tick)


def new_batches(predictor: Predictor, table: Dataset, matching: Matching, truth: Truth) -> NewBatches | None:
    """Return None unless the study has a batch, and the new rows bring both it and their true values."""
    name = predictor.spec.columns.batch
    if name is None or truth.predictions is None or truth.rows is None:
        return None
    # The file's own column is taken as it was read: after plates 1 and 2 may come plate “B7”.
    column = matching.found((name,), table).get(name)
    source, column = (table, column) if column else (edited_column(predictor, name, table, matching), name)
    if source is None or np.isnan(cells := source.as_codes(column)[truth.rows]).all():
        return None
    batched = replace(truth.predictions, batches=np.unique(cells, return_inverse=True)[1])
    return NewBatches(source, column, batched, truth.rows)


def within_batches(truth: Truth, batches: NewBatches | None) -> Truth:
    """Return the truth with its rows scored within their batches, as the study's were, where they can be."""
    if batches is None or not np.ptp(np.asarray(batches.predictions.batches)):
        return truth
    scored, name = batches.predictions, batches.column
    metric = headline_metric(len(scored.classes))
    if math.isnan(metric.compute(scored)):
        message = msg(
            "No rows of one batch of “{name}” differ in the target, so this test compares rows of different batches. "
            "Its scores may be those of the batch.",
            name=name,
        )
        return replace(truth, findings=(Finding("batch-not-adjusted", Severity.WARNING, message), *truth.findings))
    return replace(
        truth, predictions=scored, findings=truth.findings + within_batch_findings(name, len(scored.classes))
    )
