import json
from dataclasses import replace

import numpy as np
import pytest

from desktopml.cli.main import main
from desktopml.engine.modelling.study.run import run_study
from desktopml.engine.spec import Preparation, Validation
from desktopml.text import tr
from desktopml.views.verdict import verdict
from tests.files import SLIPS
from tests.projects import ONE_JOB
from tests.studies import request, simulated, table_of

UNSCALED = Preparation().with_steps(scale=False)


def outputs(values, labels, spec):
    spec = replace(spec, validation=Validation.by(folds=2))
    return run_study(table_of(values, labels), spec, computing=ONE_JOB).models[0].predictions.outputs


def test_unpenalised_logistic_regression_on_nanomolar_values(capsys):
    words = ["--target=event", "--no-scale", "--model=logistic:penalty=none", "--validation=loo", "--permutations=0"]
    main(["study", str(SLIPS / "m3_tiny_units.csv"), *words, "--json"])
    auroc = json.loads(capsys.readouterr().out)["models"][0]["scores"]["auroc"]["value"]
    assert auroc == pytest.approx(0.9144, abs=1e-4)


@pytest.mark.parametrize(
    ("model", "sizes", "parameters", "units"),
    [
        ("logistic", (30, 30), {"penalty": "none"}, (1e-9, 1e9, 1)),
        ("linear", 60, {}, (1e-9, 1e9, 1)),
        ("lda", (40, 40), {}, (1e-9, 1e9, 1)),
        ("tree", (30, 30), {}, (1e-9, 1e9, 1)),
        ("forest", (30, 30), {"trees": 10}, (1e-9, 1e9, 1)),
        ("boosting", (30, 30), {"rounds": 5}, (1e-9, 1e9, 1)),
        ("knn", (30, 30), {}, 1e-9),
        ("centroid", (30, 30), {}, 1e-9),
        ("naive-bayes", (30, 30), {}, 1e-9),
        ("svm", (30, 30), {"kernel": "rbf"}, 1e-9),
        ("neural-net", (30, 30), {"passes": 10}, 1e-9),
    ],
)
def test_units_that_cannot_matter_do_not(model, sizes, parameters, units):
    values, labels = simulated(sizes, 3, effect=0.5)
    spec = request(model, steps=UNSCALED, **parameters)
    np.testing.assert_allclose(outputs(values * units, labels, spec), outputs(values, labels, spec), atol=1e-5)


def test_a_model_that_its_penalty_flattens_is_blamed_on_the_units():
    values, labels = simulated((10, 10), 2, effect=2)
    spec = request(steps=UNSCALED, scheme="loo", permutations=19)
    assert "Turn scaling on" in tr(verdict(run_study(table_of(values * 1e-9, labels), spec)).detail)
    assert "tiny-units" not in [finding.code for finding in run_study(table_of(values, labels), spec).findings]
