from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from desktopml.engine.analyses.batches.scores import scores_by_batch
from desktopml.engine.analyses.batches.study import analyse_batches
from desktopml.engine.analyses.decisions.delong import delong_auroc
from desktopml.engine.modelling.scores.predictions import single_predictions
from desktopml.engine.spec import Validation
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.text import tr
from desktopml.views.blocks import Findings, Table
from desktopml.views.chance.batches import batch_blocks
from desktopml.views.chart import Chart, Role
from desktopml.views.confusion.section import confusion_section
from tests.batches import batched_spec, batched_table
from tests.reports import spec_of, studied
from tests.studies import table_of


def held_out(project, result):
    predictions, rows = result.working_models[0][1], result.plan.rows
    site = np.array(project.dataset.levels["site"])[project.dataset.column("site").astype(int)]
    columns = {"y": predictions.truth, "output": predictions.outputs[:, -1], "fold": result.plan.folds}
    return pd.DataFrame(columns | {"site": site[rows]})


def offers(blocks):
    return [each.code for block in blocks if isinstance(block, Findings) for each in block.findings]


def fixed(truth, scores, batches):
    outputs = np.column_stack([np.zeros(len(scores)), scores])
    return replace(single_predictions(truth, outputs, ("a", "b"), 1, False), batches=batches)


def test_the_batch_alone_and_all_rows_are_scored_on_the_studys_folds():
    project, result = studied(batched_table(), batched_spec("logistic"))
    found, frame = analyse_batches(project.dataset, result), held_out(project, result)
    folds = [(part, frame[frame.fold != fold].groupby("site").y.mean()) for fold, part in frame.groupby("fold")]
    assert found.alone.value == pytest.approx(np.mean([roc_auc_score(p.y, p.site.map(rate)) for p, rate in folds]))
    assert found.overall.value == pytest.approx(np.mean([roc_auc_score(p.y, p.output) for p, _ in folds]))
    assert [list(each.class_counts) for each in found.makeups] == pd.crosstab(frame.site, frame.y).values.tolist()
    assert offers(batch_blocks(project, result)) == ["familiar-batches"]


def test_each_held_out_site_is_scored_under_its_name():
    project, result = studied(batched_table(), batched_spec("logistic", validation=Validation("batch")))
    found, frame = analyse_batches(project.dataset, result), held_out(project, result)
    expected = {site: roc_auc_score(part.y, part.output) for site, part in frame.groupby("site")}
    assert {each.name: each.scores["auroc"].value for each in found.by_batch.batches} == pytest.approx(expected)
    assert found.overall.value == pytest.approx(roc_auc_score(frame.y, frame.output))
    assert found.alone is None
    assert not offers(batch_blocks(project, result))


def test_a_number_has_means_spreads_and_errors_by_site():
    project, result = studied(batched_table(classes=0), batched_spec("linear"))
    found, frame = analyse_batches(project.dataset, result), held_out(project, result)
    described = [(each.mean, each.deviation) for each in found.makeups]
    assert described == pytest.approx(frame.groupby("site").y.agg(["mean", "std"]).values)
    errors = ((frame.y - frame.output) ** 2).groupby(frame.site).mean() ** 0.5
    assert [each.scores["rmse"].value for each in found.by_batch.batches] == pytest.approx(errors.values)


@pytest.mark.parametrize(
    ("sizes", "classes"), [((60,), 2), ((15, 15), 2), ((50, 50, 1), 3), ((8,) * 60, 2), ((3,) * 40, 0)]
)
def test_the_page_stays_short_for_any_number_of_batches(sizes, classes):
    blocks = batch_blocks(*studied(batched_table(sizes, classes), batched_spec()))
    assert "nan" not in tr(blocks[0].text) + tr(blocks[0].detail)
    assert max(len(block.rows) for block in blocks if isinstance(block, Table)) <= 24
    assert all(block.height < 700 for block in blocks if isinstance(block, Chart))


def test_a_study_without_a_batch_has_no_page():
    assert batch_blocks(*studied(batched_table(), spec_of())) == []


def test_a_model_that_knows_only_the_batch_is_not_called_useful():
    rng, batches = np.random.default_rng(0), np.arange(400) % 2
    labels = (rng.random(400) < 0.15 + 0.7 * batches).astype(int)
    table = table_of(rng.normal(size=(400, 2)) + 4 * batches[:, None], labels, site=np.array(["p", "q"])[batches])
    assert confusion_section(*studied(table, batched_spec())).blocks[0].tone is Role.WARNING


@pytest.mark.parametrize(("effects", "least", "most"), [((1, 1, 1, 1), 0, 0.1), ((0.2, 1, 1, 2), 0.9, 1)])
def test_the_spread_is_called_real_only_when_sites_differ(effects, least, most):
    rng, batches, truth = np.random.default_rng(0), np.arange(400) // 100, np.arange(400) % 2
    table, rows = Dataset.from_columns({"site": batches.astype(float)}), np.arange(400)
    draws = (fixed(truth, rng.normal(size=400) + truth * np.take(effects, batches), batches) for _ in range(100))
    assert least <= np.mean([scores_by_batch(each, table, "site", rows).spread.p <= 0.05 for each in draws]) <= most


def test_delongs_interval_within_batches_covers_the_auroc_that_the_batch_does_not_explain():
    rng, batches, covered = np.random.default_rng(0), np.arange(240) % 4, []
    for _ in range(400):
        truth = (rng.random(240) < 0.2 + 0.2 * batches).astype(int)
        scores = rng.normal(size=240) + truth + 3 * batches
        found = delong_auroc(fixed(truth, scores, batches))
        covered.append(found.low < 0.7602 < found.high)
    parts = [(truth[batches == each], scores[batches == each]) for each in range(4)]
    pairs = [own.sum() * (1 - own).sum() for own, _ in parts]
    assert found.value == pytest.approx(np.average([roc_auc_score(*part) for part in parts], weights=pairs))
    assert 0.92 <= np.mean(covered) <= 0.98
