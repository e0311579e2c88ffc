import numpy as np

from desktopml.engine.analyses.explain.coefficients import coefficients
from desktopml.engine.analyses.explain.dependence import logistic_curve
from desktopml.engine.modelling.design.design import study_design
from desktopml.views.chart import Points
from desktopml.views.models.effects import curve_chart
from tests.studies import request, table_of


def test_the_logistic_curve_shows_both_classes_of_a_file_that_alternates():
    labels = np.arange(3000) % 2
    values = np.random.default_rng(0).normal(labels[:, None], 1)
    design = study_design(table_of(values, labels), request())
    chart = curve_chart(design, logistic_curve(design, coefficients(design, request()), None))
    (points,) = (mark for mark in chart.marks if isinstance(mark, Points))
    assert 0.45 < points.y.mean() < 0.55
