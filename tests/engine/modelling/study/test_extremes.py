import numpy as np
import pytest

from desktopml.engine.modelling.scores.intervals import estimates_of
from desktopml.engine.modelling.scores.metrics import METRICS
from desktopml.engine.modelling.scores.predictions import single_predictions
from desktopml.engine.modelling.study.run import run_study
from desktopml.text import UserError
from tests.studies import request, simulated, table_of


@pytest.mark.parametrize("name", ["x1", "y"])
def test_a_number_whose_square_overflows_is_refused_by_its_column(name):
    values, labels = simulated(10, 2)
    values[0, 1] = np.nan
    (labels if name == "y" else values[:, 1])[3] = -9.99e307
    with pytest.raises(UserError, match=f"“{name}” holds a number"):
        run_study(table_of(values, labels), request("ridge"))


def test_a_threshold_score_alone_has_no_interval_when_one_class_is_never_predicted():
    predictions = single_predictions(np.arange(60) % 2, np.tile([0.9, 0.1], (60, 1)), ("a", "b"), 1, True)
    estimate = estimates_of(predictions, [METRICS["f1"]])["f1"]
    assert (estimate.value, estimate.low, estimate.high) == (0, None, None)
