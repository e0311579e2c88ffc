import json
from dataclasses import replace

import numpy as np
import pytest

from desktopml.cli.main import main
from desktopml.engine.modelling.design.design import study_design
from desktopml.engine.modelling.resampling.splits import inner_folds
from desktopml.engine.modelling.study.run import run_study
from desktopml.engine.spec import Columns, ModelSpec, Preparation
from desktopml.text import UserError
from tests.files import SLIPS
from tests.projects import ONE_JOB
from tests.studies import in_time, request, simulated, table_of


@pytest.mark.parametrize("scheme", ["kfold", "loo"])
def test_unrelated_random_walks_are_no_discovery_whatever_the_scheme(scheme, capsys):
    main(["study", str(SLIPS / "drift.csv"), "--target=y", "--order-by=day", f"--validation={scheme}", "--json"])
    found = json.loads(capsys.readouterr().out)
    assert found["validation"] == "holdout"
    assert found["permutation"]["p"] > 0.05
    assert "folds-ignore-time" in [finding["code"] for finding in found["findings"]]


@pytest.mark.parametrize("seed", range(5))
def test_inner_folds_learn_only_from_earlier_days_and_keep_groups_whole(seed):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.arange(90) // 3)
    days = rng.integers(20, size=30)[groups].astype(float)
    folds = inner_folds(groups % 2, groups, 2, seed, order=days)
    assert len(folds) >= 3
    for train, test in folds:
        assert days[train].max() < days[test].min()
        assert not set(groups[train]) & set(groups[test])


def test_tuning_is_not_fooled_by_neighbours_in_time():
    """Among shuffled days the nearest row is yesterday's, so inner folds that ignore time choose k = 1."""
    rng, chosen = np.random.default_rng(0), []
    for _ in range(10):
        walks = rng.normal(size=(150, 6)).cumsum(axis=0)
        table = table_of(walks[:, 1:], np.sin(np.arange(150) / 4), day=np.arange(150.0))
        model = ModelSpec("knn", grid=(("k", (15, 1)),))
        spec = in_time(replace(request(), models=(model,), tune=True))
        chosen += run_study(table, spec, computing=ONE_JOB).models[0].tuning.chosen.tolist()
    assert sum(chosen) <= 3


@pytest.mark.parametrize("model", ["logistic", "tree", "superlearner"])
def test_every_inner_loop_works_in_time_order(model):
    table = table_of(*simulated((90, 90), 3, effect=1.5), day=np.arange(180.0))
    spec = in_time(request(model, steps=Preparation(recalibrate=True)))
    spec = replace(spec, models=(ModelSpec(model, (("forest", False),) * (model == "superlearner")),))
    predictions = run_study(table, spec, computing=ONE_JOB).models[0].predictions
    assert (predictions.decided == predictions.truth).mean() > 0.7


def test_the_order_column_is_neither_the_target_nor_a_predictor():
    table = table_of(*simulated(20, 2), day=np.arange(20.0))
    spec = replace(request("ridge"), columns=Columns("y", features=("day", "x0")))
    assert study_design(table, in_time(spec)).features == ("x0",)
    with pytest.raises(UserError, match="cannot also order the rows"):
        study_design(table, in_time(spec, "y"))
