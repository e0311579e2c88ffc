"""Picked predictors, tried seeds, and the list of analyses."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import f_classif, f_regression
from sklearn.tree import DecisionTreeClassifier

from desktopml.engine.modelling.design.design import feature_names
from desktopml.engine.modelling.study.run import run_study
from desktopml.engine.progress import no_tick
from desktopml.engine.spec import Chance, Columns, ModelSpec, StudySpec, Validation
from desktopml.engine.tables.data.dataset import Kind
from desktopml.engine.tables.edits import ChangeKind, ExcludeRows, apply_edits
from desktopml.engine.tables.health.doubts.picked import PICKED
from desktopml.engine.tables.health.picking import find_picking
from desktopml.project.model import Project
from desktopml.project.narrowing import choosing_in_folds
from desktopml.text import tr
from desktopml.views.looks import analyses_blocks, analyses_text, look_findings
from desktopml.views.report.redaction import redacted
from tests.projects import ONE_JOB
from tests.studies import simulated, table_of

VALUES, LABELS = simulated((20, 20), 200)
NOISE = table_of(VALUES, LABELS)
SPEC = StudySpec(
    Columns("y"), models=(ModelSpec("centroid"),), validation=Validation.by(folds=4, repeats=1), chance=Chance(39)
)


def named(places):
    return tuple(f"x{place}" for place in places)


def best_first(values, labels):
    return named(np.argsort(-(f_regression if labels.dtype.kind == "f" else f_classif)(values, labels)[0]))


RANKED = best_first(VALUES, LABELS)
BEST = Columns("y", features=RANKED[:5])


def start(table=NOISE):
    return Project("t", table, table, spec=SPEC)


def run(project, edits=(), **changes):
    table, spec = apply_edits(project.source, edits), replace(project.spec, **changes)
    result = run_study(table, spec, computing=ONE_JOB)
    records = project.records.with_studies([result])
    return replace(project, dataset=table, edits=edits, spec=spec, records=records), result


def codes(project, result):
    return {finding.code for finding in look_findings(project, result)}


@pytest.mark.parametrize(
    "changes",
    [
        {"columns": BEST},
        {"columns": Columns("y", ignore=RANKED[5:])},
        {"columns": Columns("y", ignore=RANKED[100:])},
        {"columns": Columns("y", features=RANKED[2:3])},
        {"columns": BEST, "edits": (ExcludeRows(tuple(range(8))),)},
        {"edits": tuple(ChangeKind(name, Kind.TEXT) for name in RANKED[5:])},
    ],
)
def test_narrowing_to_the_best_is_found_and_can_be_moved_inside_the_folds(changes):
    before, first = run(start())
    project, result = run(before, **changes)
    assert codes(project, result) == {"hand-picked"}
    assert look_findings(replace(project, records=before.records), result) == look_findings(project, result)
    assert look_findings(*redacted(project, result)) == look_findings(project, result)
    assert not look_findings(replace(before, records=project.records), first)

    mended = choosing_in_folds(project, result)
    assert feature_names(mended.dataset, mended.spec.columns) == named(range(200))
    assert dict(mended.spec.preparation.steps)["select"] == result.feature_count
    assert "hand-picked" not in codes(*run(mended, mended.edits))


@pytest.mark.parametrize(
    "columns",
    [Columns("y", ignore=RANKED[:1]), Columns("y", ignore=RANKED[-8:]), Columns("y", features=named(range(5)))],
)
def test_innocent_narrowing_is_left_alone(columns):
    assert "hand-picked" not in codes(*run(run(start())[0], columns=columns))


def test_columns_that_were_named_first_are_not_picked_later():
    project = run(run(start(), columns=BEST)[0], columns=Columns("y"))[0]
    assert "hand-picked" not in codes(*run(project, columns=BEST, models=(ModelSpec("lda"),)))


def test_rows_that_the_choice_never_saw_are_a_fair_test():
    project = run(start(), (ExcludeRows(tuple(range(20))),))[0]
    columns = Columns("y", features=best_first(VALUES[:20], LABELS[:20])[:5])
    assert "hand-picked" not in codes(*run(project, (ExcludeRows(tuple(range(20, 40))),), columns=columns))


def test_a_give_away_that_was_left_out_is_not_brought_back():
    project = run(start(table_of(VALUES, LABELS, leak=LABELS + 0.0)))[0]
    project, result = run(run(project, columns=Columns("y", ignore=("leak",)))[0], columns=BEST)
    assert choosing_in_folds(project, result).spec.columns.ignore == ("leak",)


@pytest.mark.parametrize("sizes", [(20, 20), (14, 13, 13), 40])
def test_random_sets_are_seldom_taken_for_picked_and_the_best_always(sizes):
    values, labels = simulated(sizes, 60, seed=3)
    table, ranked, rng = table_of(values, labels), best_first(values, labels), np.random.default_rng(0)

    def picking(names):
        return find_picking(table, "y", np.arange(40), names[:4], names[4:])

    assert picking(ranked).by_luck == pytest.approx(1 / 487_635)
    assert sum(picking(named(rng.permutation(60))) is not None for _ in range(100)) <= 5


def test_categories_rank_by_their_chi_square():
    codes = np.random.default_rng(1).integers(0, 3, (40, 20))
    table = table_of(np.array(list("uvw"))[codes], LABELS)
    p = [stats.chi2_contingency(stats.contingency.crosstab(column, LABELS).count).pvalue for column in codes.T]
    ranked = named(np.argsort(p))
    assert find_picking(table, "y", np.arange(40), ranked[1:3], (ranked[0], *ranked[3:])).passed_over == ranked[:1]


def test_the_columns_of_a_tree_are_found():
    split_on = DecisionTreeClassifier(random_state=5).fit(VALUES, LABELS).tree_.feature
    columns = Columns("y", features=named(np.unique(split_on[split_on >= 0])))
    assert "hand-picked" in codes(*run(run(start())[0], columns=columns))


def test_without_a_record_it_asks_only_where_noise_could_explain_the_columns():
    assert [doubt.code for doubt in PICKED.find(NOISE, BEST, no_tick)] == ["picked-columns"]
    assert not PICKED.find(NOISE, Columns("y", features=named(range(5))), no_tick)
    real = table_of(VALUES + 3.0 * np.outer(LABELS, np.arange(200) < 5), LABELS)
    assert not PICKED.find(real, Columns("y", features=named(range(5))), no_tick)


def with_p(result, seed, p):
    """The result under another seed, with this p value from 39 permutations."""
    test = result.permutation
    null = np.where(np.arange(39) < round(40 * p) - 1, 2.0, -2.0)[:, None]
    test = replace(test, null_reruns={test.statistic: null})
    return replace(result, spec=replace(result.spec, seed=seed), permutation=test)


@pytest.mark.parametrize(
    ("ps", "doubted"),
    [((0.3, 0.025), True), ((0.075, 0.025, 0.025), True), ((0.025, 0.3, 0.05), False), ((0.3, 0.2), False)],
)
def test_the_first_seed_stands(ps, doubted):
    result = run(start())[1]
    results = [with_p(result, seed, p) for seed, p in enumerate(ps, 7)]
    project = replace(start(), records=start().records.with_studies(results))
    found = [each.subjects for each in look_findings(project, results[-1]) if each.code == "other-seeds"]
    assert found == [("7",)] * doubted
    assert not look_findings(project, results[0])


def test_a_seed_that_was_scored_but_not_tested_is_still_the_first():
    project = run(start(), chance=Chance(0))[0]
    assert "other-seeds" in codes(project, with_p(run(start())[1], 1, 0.025))


def test_the_count_of_analyses_is_stated_and_listed():
    project = run(run(start(), models=(ModelSpec("knn"),))[0], validation=Validation.by(folds=5))[0]
    result = with_p(run(start())[1], 0, 0.025)
    (note,) = look_findings(project, result)
    assert tr(note.message).startswith(
        "This is analysis 3 of this target. Allowing for that many tries, p is at most 0.075."
    )
    assert "3 analyses of this target, of which this is number 3" in tr(analyses_text(project, result))
    (table,) = analyses_blocks(project, result)
    assert [row[-1].bold for row in table.cells] == [False, False, True]
    assert table.cells[-1][-1].value == 0.025


@pytest.mark.parametrize(
    ("first", "last", "severity"), [(0.5, 0.05, "warning"), (0.5, 0.025, "note"), (0.05, 0.05, "note")]
)
def test_a_second_try_must_pass_with_both_allowed_for_unless_the_first_did(first, last, severity):
    results = with_p(run(start(), models=(ModelSpec("knn"),))[1], 0, first), with_p(run(start())[1], 0, last)
    (finding,) = look_findings(replace(start(), records=start().records.with_studies(results)), results[1])
    assert (finding.code, finding.severity) == ("many-analyses", severity)
