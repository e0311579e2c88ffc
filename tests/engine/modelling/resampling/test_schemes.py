"""What every declared scheme must do, on every kind of design that it accepts."""

from contextlib import suppress
from itertools import product

import numpy as np
import pytest

from desktopml.engine.modelling.design.design import study_design
from desktopml.engine.modelling.resampling.plan import Plan
from desktopml.engine.modelling.resampling.schemes.registry import (
    SCHEMES,
    allowed_shuffles,
    make_plan,
    permutation_plan,
)
from desktopml.engine.spec import Columns, StudySpec, Validation, roles_of
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.engine.tables.data.roles.registry import fitted_roles
from desktopml.project.file import load
from desktopml.text import UserError, tr
from tests.projects import FIXTURES

ROWS = np.arange(24)
TABLE = Dataset.from_columns(
    {
        "x": np.sin(ROWS),
        "two": np.array(["a", "b"])[ROWS // 2 % 2],
        "mixed": np.array(["a", "b"])[ROWS % 2],
        "three": np.array(["a", "b", "c"])[ROWS // 2 % 3],
        "number": np.cos(ROWS // 2),
        "subject": ROWS // 2,
        "period": ROWS // 6,
    }
)
every_scheme = pytest.mark.parametrize("key", SCHEMES)


def plans(key, seed=0):
    """Each target, with and without a group, and with each other role in turn."""
    others = [{}, *({role.key: "period"} for role in fitted_roles() if role.key != "group")]
    found = []
    for target, group, other in product(("two", "mixed", "three", "number"), (None, "subject"), others):
        columns = Columns(target, features=("x",), roles=roles_of(group=group, **other))
        design = study_design(TABLE, StudySpec(columns))
        with suppress(UserError):
            found.append((design, make_plan(design, Validation(key), seed), columns))
    own = [each for each in found if each[1].scheme == key]
    assert own
    return own


def folds_of(key):
    for design, real, _ in plans(key):
        for plan in (real, permutation_plan(design, real)):
            yield from ((design, plan.train_rows(fold), plan.test_rows(fold)) for fold in range(plan.fold_count))


@every_scheme
def test_no_row_or_group_both_trains_and_tests(key):
    for design, train, test in folds_of(key):
        assert len(train) > 0 < len(test)
        assert not set(design.units.of_row[train]) & set(design.units.of_row[test])


@every_scheme
def test_no_later_row_predicts_an_earlier_one(key):
    ordered = [
        (design.order[train], design.order[test]) for design, train, test in folds_of(key) if design.order is not None
    ]
    assert bool(ordered) == SCHEMES[key].follows_time
    assert all(train.max() < test.min() for train, test in ordered)


@every_scheme
def test_a_seed_fixes_the_folds_and_each_held_out_row_weighs_one(key):
    for (design, plan, _), (_, again, _) in zip(plans(key, 3), plans(key, 3), strict=True):
        assert (plan.rows.tolist(), plan.folds.tolist()) == (again.rows.tolist(), again.folds.tolist())
        np.testing.assert_allclose(np.bincount(plan.rows, plan.weights(design.labels[None])[0])[plan.rows], 1)


@every_scheme
def test_the_counts_are_those_of_the_training_rows(key):
    for design, plan, _ in plans(key):
        training = [design.labels[plan.train_rows(fold)] for fold in range(plan.fold_count)]
        assert plan.train_counts.tolist() == list(map(len, training))
        if classes := len(design.classes):
            expected = [np.bincount(labels, minlength=classes).tolist() for labels in training]
            assert plan.train_class_counts(design.labels, classes).tolist() == expected


@every_scheme
def test_the_real_labeling_is_among_the_shuffles(key):
    for design, plan, _ in plans(key):
        shuffles = allowed_shuffles(design, plan)
        if shuffles.count < 10**12:
            assert shuffles.at(np.array([shuffles.observed_rank]))[0].tolist() == design.labels.tolist()
        for labels in shuffles.sample(0, 0, 5):
            assert sorted(labels) == sorted(design.labels)
            if design.units.labels is not None:
                assert len(set(zip(design.units.of_row, labels, strict=True))) == design.units.count


@every_scheme
def test_it_describes_itself(key):
    scheme = SCHEMES[key]
    for design, plan, columns in plans(key):
        said = (scheme.describe(plan), *scheme.sentences(design, columns), scheme.shuffling_caption(columns))
        assert not any("—" in tr(each) or not tr(each) for each in said)


def test_no_two_schemes_share_a_parameter():
    names = [parameter.name for scheme in SCHEMES.values() for parameter in scheme.parameters]
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    "path", [FIXTURES / "format-1.dml", *sorted(FIXTURES.glob("format-1/*.dml"))], ids=lambda path: path.stem
)
def test_a_seed_deals_the_folds_that_it_dealt_in_the_first_release(path):
    saved = load(path)
    for result in saved.results:
        if result.spec.columns.order is None or result.plan.scheme == "holdout":
            plan = make_plan(study_design(saved.project.dataset, result.spec), result.spec.validation, result.spec.seed)
            assert (plan.rows.tolist(), plan.folds.tolist()) == (result.plan.rows.tolist(), result.plan.folds.tolist())
            assert (plan.scheme, plan.paired) == (result.plan.scheme, result.plan.paired)


def test_a_part_of_a_plan_keeps_each_folds_training_rows():
    plan = Plan.of("any", 6, [ROWS[2:4], ROWS[4:5], ROWS[5:6]], training=[ROWS[:2], ROWS[:3], ROWS[1:5]])
    part = plan.part(1, 3)
    assert [part.train_rows(fold).tolist() for fold in range(2)] == [[0, 1, 2], [1, 2, 3, 4]]
    assert part.train_class_counts(ROWS[:6] % 2, 2).tolist() == [[2, 1], [2, 2]]
    assert (part.test_rows(0).tolist(), part.train_counts.tolist()) == ([4], [3, 4])
