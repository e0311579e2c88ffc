import runpy
import subprocess
import sys
import warnings
from dataclasses import replace

import numpy as np
import pytest

from desktopml.engine.modelling.scores.metrics import METRICS
from desktopml.engine.spec import Columns, Decision, Imbalance, Preparation, Validation
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.engine.tables.edits.rows import FilterLevels
from desktopml.export.script.write import export_script
from desktopml.project.changes import with_edit
from desktopml.text import UserError, tr
from desktopml.views.models.scores import ruled_result
from tests.reports import MARKUP_FILE, mixed_table, result_of, spec_of, studied
from tests.studies import in_time, simulated, table_of

TWO, THREE, NUMBER = (36, 24), (21, 18, 15), 48
COSTS = Decision(costs=(("a", "b", 1.0), ("b", "a", 4.0)))


def parsed(output):
    models = []
    for line in output.splitlines():
        if line.startswith(" "):
            key, value = line.split()
            models[-1][key] = float(value)
        else:
            models.append({})
    return models


def expect_agreement(printed, project, result, tolerance=1e-6):
    models = ruled_result(project, result).working_models
    for scores, (model, predictions) in zip(parsed(printed), models, strict=True):
        assert scores.keys() & {"auroc", "r2"}
        own = {key: float(METRICS[key].compute(predictions)) for key in scores}
        assert scores == pytest.approx(own, abs=tolerance), model.spec


@pytest.fixture
def run_script(tmp_path, capsys):
    def run(project, result):
        export_script(tmp_path / "study.py", project, result)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            runpy.run_path(str(tmp_path / "study.py"))
        return capsys.readouterr().out

    return run


CLASSIFIERS = ("logistic", "ridge:alpha=3", "lda", "naive-bayes", "centroid", "knn:k=4", "knn:distance=manhattan")
REGRESSORS = ("linear", "ridge", "lasso", "elasticnet", "knn:distance=minkowski,p=1.5")
ENSEMBLES = ("forest:trees=5", "boosting:rounds=5", "neural-net:units=3,passes=10")
CASES = {
    "two classes": (TWO, spec_of(*CLASSIFIERS, *ENSEMBLES)),
    "three classes": (THREE, spec_of(*CLASSIFIERS, "lda:shrinkage=0")),
    "a number": (NUMBER, spec_of(*REGRESSORS, *ENSEMBLES)),
    "gaps and levels": (TWO, spec_of("logistic", "forest:trees=5", "knn")),
    "repeats": (TWO, spec_of("lda", validation=Validation.by("kfold", folds=2, repeats=3))),
    "pairs": ((3, 2), spec_of("centroid", "forest:trees=2", validation=Validation())),
    "one group out": ((9, 9), spec_of("logistic", group="subject", validation=Validation("loo"))),
    "latest rows, sealed": (THREE, in_time(spec_of(validation=Validation(sealed_share=0.2)))),
    "hold-out": (NUMBER, spec_of(group="subject", validation=Validation("holdout"))),
    "own units": (TWO, spec_of("knn", "ridge", preparation=Preparation(scale=False))),
    "selection": (THREE, spec_of("lda", preparation=Preparation(select=5, components=2))),
    "selection for a number": (NUMBER, spec_of(preparation=Preparation(select=3))),
    "balanced": (TWO, spec_of("logistic", "lda", "centroid", preparation=Preparation(imbalance=Imbalance.BALANCED))),
    "weights": (
        TWO,
        spec_of("knn", "ridge", preparation=Preparation(imbalance=Imbalance.CUSTOM, class_weights=(("b", 3.0),))),
    ),
    "oversampled": (THREE, spec_of(preparation=Preparation(imbalance=Imbalance.OVERSAMPLE))),
    "undersampled": (TWO, spec_of(preparation=Preparation(imbalance=Imbalance.UNDERSAMPLE))),
    "tuned in groups": (
        TWO,
        spec_of(
            "knn:k=9/1",
            "ridge:alpha=1000/1",
            "centroid",
            group="subject",
            tune=True,
            preparation=Preparation(prepare_inner_folds=True),
        ),
    ),
    "tuned for a number": (NUMBER, spec_of("ridge:alpha=30/10", tune=True)),
    "tuned on one split": ((3100, 3000), spec_of("logistic:C=0.003/0.01/0.03/1", tune=True)),
    "recalibrated": (
        THREE,
        spec_of("ridge", "naive-bayes", preparation=Preparation(recalibrate=True, prepare_inner_folds=True)),
    ),
}


@pytest.mark.parametrize(("sizes", "spec"), CASES.values(), ids=CASES)
def test_the_script_gives_the_same_scores(run_script, sizes, spec):
    # Gaps and levels make each fit several times dearer, so the cases with many fits go without.
    table = table_of(*simulated(sizes, 4, 0.6), subject=np.arange(np.sum(sizes)) // 3)
    many_fits = spec.tune or spec.preparation.recalibrate or len(spec.models) > 3
    project, result = studied(table if many_fits else mixed_table(sizes), spec)
    expect_agreement(run_script(project, result), project, result, 1e-5)


@pytest.mark.parametrize("sizes", [TWO, THREE, NUMBER])
def test_iterative_solvers_agree_within_their_tolerance(run_script, sizes):
    sparse = () if sizes == NUMBER else ("lasso", "logistic:penalty=elasticnet,C=0.5", "logistic:penalty=none")
    spec = spec_of("svm", "svm:kernel=rbf", "tree:max_depth=1", *sparse)
    project, result = studied(table_of(*simulated(sizes, 4, 0.6)), spec)
    expect_agreement(run_script(project, result), project, result, 5e-3)


@pytest.mark.parametrize(
    ("sizes", "tree", "imbalance"),
    [
        ((110, 90), "tree:min_leaf=20", Imbalance.NONE),
        ((120, 80), "tree:min_leaf=15,prune=1se", Imbalance.BALANCED),
        ((110, 90), "tree:min_leaf=15,criterion=entropy,prune=0.03", Imbalance.NONE),
        ((110, 90), "tree:min_leaf=15,criterion=entropy,prune=0,min_gain=0.03", Imbalance.NONE),
        (200, "tree", Imbalance.NONE),
    ],
)
def test_a_tree_is_pruned_alike(run_script, sizes, tree, imbalance):
    # Large leaves keep splits from tying, which scikit-learn would settle at random.
    spec = spec_of(tree, preparation=Preparation(imbalance=imbalance))
    project, result = studied(table_of(*simulated(sizes, 3, 0.8)), spec)
    expect_agreement(run_script(project, result), project, result, 1e-5)


def test_ties_among_neighbours_and_features_are_broken_alike(run_script):
    values, labels = simulated((15, 15), 30, 0.4)
    spec = spec_of("knn:k=3", "knn:distance=jaccard", "knn:distance=hamming", preparation=Preparation(select=4))
    project, result = studied(table_of((values > 0).astype(float), labels), spec)
    expect_agreement(run_script(project, result), project, result)


@pytest.mark.parametrize(
    ("sizes", "decision"),
    [
        (TWO, COSTS),
        (TWO, Decision(0.7)),
        (THREE, Decision(costs=(*COSTS.costs, ("c", "a", 9.0), ("c", "b", 9.0)))),
        (TWO, replace(COSTS, roles=(("miss-cost", "day"),))),
    ],
)
def test_the_decision_rule_is_repeated(run_script, sizes, decision):
    project, result = studied(mixed_table(sizes, gaps=False), spec_of("lda", "ridge"), decision)
    printed = run_script(project, result)
    expect_agreement(printed, project, result)
    assert ("accuracy" in printed) == (decision.miss_cost_column is None)


def test_the_script_runs_on_its_own_in_another_folder(tmp_path):
    project, result = studied(MARKUP_FILE, spec_of(columns=Columns("estenose")))
    (tmp_path / "here").mkdir()
    exported = export_script(tmp_path / "here" / "study.py", project, result)
    assert [path.name for path in exported.files] == ["study.py", "study_folds.csv", "study_table.csv"]
    assert "import desktopml" not in exported.files[0].read_text("utf-8")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    done = subprocess.run([sys.executable, moved / "study.py"], capture_output=True, text=True, check=True)
    expect_agreement(done.stdout, project, result)


def test_an_edited_table_is_written_beside_the_script_and_holds_no_formula(run_script, tmp_path):
    project, _ = studied(MARKUP_FILE, spec_of(columns=Columns("estenose")))
    project = with_edit(project, FilterLevels("cruzes", ("+",), exclude=True))
    (tmp_path / "study_table.csv").write_text("the user's own")
    result = result_of(project)
    expect_agreement(run_script(project, result), project, result)
    assert (tmp_path / "study_table.csv").read_text() == "the user's own"
    assert (tmp_path / "study_table_2.csv").read_text("utf-8-sig").splitlines()[1] == "33.7,18-65,'+++,>=50%"


def test_a_messy_file_is_written_out_as_it_was_understood(run_script, tmp_path):
    values, labels = simulated(TWO, 1, 1.0)
    lines = [f"{value:.2f};{'ab'[label]}".replace(".", ",") for value, label in zip(values[:, 0], labels, strict=True)]
    (tmp_path / "messy.csv").write_text("\n".join(["dose;y", *lines]))
    project, result = studied(tmp_path / "messy.csv", spec_of())
    expect_agreement(run_script(project, result), project, result)
    assert (tmp_path / "study_table.csv").exists()


def test_names_that_look_like_code_stay_text(run_script):
    values, labels = simulated(TWO, 1, 1.0)
    names = ('"""\n#if classes\n$imports', "\\", "=1+1", "{0}'")
    columns = {names[0]: values[:, 0], names[1]: np.resize(names, len(labels)), names[2]: np.array(names[2:])[labels]}
    project, result = studied(Dataset.from_columns(columns), spec_of(columns=Columns(names[2])))
    expect_agreement(run_script(project, result), project, result)


def test_models_that_scikit_learn_lacks_are_named(tmp_path):
    project, result = studied(mixed_table(TWO), spec_of("logistic", "tree"))
    (limit,) = export_script(tmp_path / "study.py", project, result).limits
    assert tr(limit).startswith("Decision tree is left out")
    assert f"# {tr(limit)}" in (tmp_path / "study.py").read_text("utf-8")
    with pytest.raises(UserError, match=r"No script was written\. Decision tree is left out"):
        export_script(tmp_path / "tree.py", *studied(mixed_table(TWO), spec_of("tree")))
    assert not list(tmp_path.glob("tree*"))
