"""Whatever a project has saved, an option can change or take back."""

import argparse

import numpy as np
import pytest

from desktopml.cli.main import main
from desktopml.cli.study_request import add_study_options, requested
from desktopml.engine.analyses.trees.options import TreeOptions
from desktopml.engine.spec import Validation
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.project.file import load, save
from desktopml.project.model import Project
from desktopml.text import UserError
from desktopml.views.explore.options import ExploreOptions

RANDOM = np.random.default_rng(0)
TABLE = Dataset.from_columns(
    {name: RANDOM.random(40) for name in "abc"}
    | {"day": np.arange(40), "ward": np.arange(40) // 2, "sick": ["no", "yes"] * 20}
)


def after(*lines):
    """The project that these commands leave, one after the other."""
    parser, project = argparse.ArgumentParser(), Project("table", TABLE, TABLE)
    add_study_options(parser)
    for line in ("--target sick", *lines):
        project, design = requested(parser.parse_args(line.split()), project)
    return project, design


@pytest.mark.parametrize(
    ("on", "off"),
    [
        ("--tune", "--no-tune"),
        ("--recalibrate", "--no-recalibrate"),
        ("--prepare-inner-folds", "--no-prepare-inner-folds"),
        ("--no-scale", "--scale"),
        ("--select 2", "--no-select"),
        ("--components 2", "--no-components"),
        ("--best-of-models", "--no-best-of-models"),
        ("--group ward", "--no-group"),
        ("--order-by day", "--no-order-by"),
        ("--sealed-share 0.2", "--sealed-share 0"),
        ("--threshold 0.2", "--no-threshold"),
        ("--cost-fp 1 --cost-fn 3 --imbalance costs", "--no-costs"),
        ("--imbalance balanced", "--imbalance none"),
        ("--features a", "--all-features"),
        ("--ignore a", "--use a"),
        ("--folds 3 --repeats 2", "--validation auto"),
        ("--permutations 5 --reruns 2 --statistic brier", "--permutations auto --reruns auto --statistic auto"),
    ],
)
def test_a_setting_lasts_until_it_is_taken_back(on, off):
    plain, changed = after()[0], after(on)[0]
    assert after(on, "")[0] == changed != plain
    assert after(on, off)[0] == plain


@pytest.mark.parametrize(
    ("lines", "features"),
    [
        (("--ignore a ward", "--ignore b"), ("c", "day")),
        (("--ignore a b ward", "--use b"), ("b", "c", "day")),
        (("--ignore a", "--features a b"), ("a", "b")),
        (("--features a b", "--ignore a", "--use c"), ("b", "c")),
        (("--features a b --ignore a",), ("b",)),
        (("--features a b", "--target a"), ("b",)),
    ],
)
def test_the_predictors(lines, features):
    assert after(*lines)[1].features == features


@pytest.mark.parametrize(
    ("lines", "validation"),
    [
        (("--holdout-share 0.2",), Validation.by("holdout", holdout_share=0.2)),
        (("--validation kfold --folds 3", "--holdout-share 0.2"), Validation.by("holdout", holdout_share=0.2)),
        (("--validation loo", "--folds 3"), Validation.by(folds=3)),
        (("--validation kfold --repeats 2", "--folds 3"), Validation.by("kfold", folds=3, repeats=2)),
        (("--validation kfold --folds 3", "--order-by day"), Validation()),
        (("--validation holdout", "--order-by day"), Validation("holdout")),
        (("--order-by day", "--no-order-by --folds 3"), Validation.by(folds=3)),
    ],
)
def test_a_saved_validation_gives_way(lines, validation):
    assert after(*lines)[0].spec.validation == validation


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (("--holdout-share 0.2 --validation loo",), "--holdout-share cannot go with --validation loo"),
        (("--holdout-share 0.2 --folds 3",), "--holdout-share cannot go with --folds"),
        (("--model knn:k=1/3 --no-tune",), "--no-tune"),
        (("--cost-fp 1 --cost-fn 2 --no-costs",), "contradicts"),
        (("--use a --ignore a",), "another role"),
        (("--group ward", "--use ward"), "another role"),
        (("--use aa",), "no column"),
    ],
)
def test_contradictions_are_refused(lines, cause):
    with pytest.raises(UserError, match=cause):
        after(*lines)


def test_the_other_commands_take_settings_back(tmp_path):
    def run(line):
        assert main([str(path) if word == "FILE" else word for word in f"{line} --save FILE".split()]) == 0
        return load(path).project

    path = tmp_path / "work.dml"
    save(path, after()[0])
    assert run("tree FILE --balanced --all-rows").options(TreeOptions).balanced
    tree = run("tree FILE --no-balanced").options(TreeOptions)
    assert (tree.balanced, tree.all_rows) == (False, True)
    score = "score FILE --target sick --risk a"
    run(f"{score} --group ward --cost-fp 1 --cost-fn 3")
    decision = run(f"{score} --threshold 0.4").decision
    assert (decision.threshold, len(decision.costs)) == (0.4, 2)
    plain = run(f"{score} --no-group --no-costs --no-threshold")
    assert (plain.decision, plain.spec.columns.group) == (after()[0].decision, None)
    assert run("explore kmeans FILE --no-scale --k 2 --max-k 2 --target ward").options(ExploreOptions).k == 2
    explored = run("explore kmeans FILE --scale --k auto --no-target")
    assert (explored.options(ExploreOptions), explored.spec.columns.target) == (ExploreOptions(most_clusters=2), None)
