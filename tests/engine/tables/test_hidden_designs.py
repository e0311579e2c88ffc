"""Second batches, batches in dates and names, and replicates that only their labels show."""

import numpy as np
import pytest

from desktopml.engine.spec import Columns, roles_of
from desktopml.engine.tables.data.dataset import Kind
from desktopml.engine.tables.health.doubts.registry import open_doubts
from tests.engine.tables.test_doubts import CASE, FIRST, PLAIN, doubts, noise, shifted, table

BY_SITE = Columns("y", roles=roles_of(batch="site"))
NAMED = {"sample": Kind.IDENTIFIER}
MICE, TURNS = np.divmod(np.arange(72), 3)


@pytest.mark.parametrize(("nested", "code"), [(True, "likely-batch"), (False, "missing-batch")])
def test_a_second_batch_is_an_open_doubt(nested, code):
    site = np.arange(60) % 2
    plate = FIRST + 2 * site * nested
    dataset = table(CASE, shifted(FIRST, 1, 12), site=site, plate=plate)
    assert doubts(dataset, BY_SITE) == [(code, "plate", False)]


def test_a_column_that_goes_with_the_target_only_through_the_batch_is_no_second_one():
    plate = 2 * FIRST + np.arange(60) % 2
    dataset = table(CASE, shifted(FIRST, 1, 12), site=FIRST * 1, plate=plate, lab=FIRST ^ (np.arange(60) % 7 == 0))
    assert doubts(dataset, BY_SITE) == []


def test_a_trait_is_no_second_batch():
    dataset = table(CASE, shifted(FIRST, 1, 250), site=np.arange(60) % 2, sex=np.where(FIRST, "f", "m"))
    assert doubts(dataset, BY_SITE) == []


@pytest.mark.parametrize(("days", "found"), [(FIRST, True), (np.arange(60) % 3, False)])
def test_a_few_dates_are_a_batch_in_a_narrow_table(days, found):
    dataset = table(CASE, shifted(days, columns=4), {"z": Kind.DATE}, z=days + 19_000)
    assert doubts(dataset) == [("likely-batch", "z", True)] * found


@pytest.mark.parametrize("form", ["{}-{:03}", "{}{}", "run{}_{}"])
@pytest.mark.parametrize(
    ("prefix", "shift", "found"), [(FIRST, FIRST, True), (CASE, CASE, False), (FIRST, CASE, False)]
)
def test_a_prefix_is_a_batch_if_it_shifts_rows_of_one_class(form, prefix, shift, found):
    names = [form.format("AB"[int(each)], row) for row, each in enumerate(prefix)]
    dataset = table(CASE, shifted(shift, 1, 12), NAMED, sample=names)
    assert doubts(dataset) == [("missing-batch", "sample", False)] * found


def loose_replicates():
    return noise(24, 20)[MICE] + 1.3 * noise(72, 20, seed=1)


@pytest.mark.parametrize("form", ["M{:02}_r{}", "M{}-{}", "M{}rep{}", "mouse {} ({})", None])
@pytest.mark.parametrize("order", [np.arange(72), np.argsort(TURNS, kind="stable")], ids=["runs", "rounds"])
def test_labelled_replicates_need_only_be_moderately_alike(form, order):
    mice, turns, measured = MICE[order], TURNS[order] + 1, loose_replicates()[order]
    assert doubts(table(mice % 2 == 0, measured)) == []
    labels = {"sample": list(map(form.format, mice, turns))} if form else {"replicate": turns}
    (doubt,) = open_doubts(table(mice % 2 == 0, measured, NAMED if form else None, **labels), PLAIN)
    assert (doubt.code, doubt.clear) == ("replicates", True)
    assert doubt.sets == tuple(tuple(np.flatnonzero(mice == mouse)) for mouse in range(24))


def test_rows_that_share_only_their_treatment_are_not_replicates():
    doubted = 0
    for seed in range(60):
        arm = MICE // (12, 4, 3)[seed % 3]
        target = arm == 0 if seed % 3 == 0 else arm.astype(str) if seed % 2 else 10.0**arm
        measured = noise(72, 20, seed % 4 / 4, seed) + noise(8, 20, seed=seed + 100)[arm]
        stems = arm if seed % 5 else MICE
        names = [f"arm{stem}_{row - np.argmax(stems == stem)}" for row, stem in enumerate(stems)]
        found = doubts(table(target, measured, NAMED, sample=names, replicate=TURNS + 1))
        doubted += any(code != "give-away" for code, _, _ in found)
    assert doubted <= 1


def test_the_cells_of_a_factorial_design_are_not_replicates():
    diet, day = MICE[:36] % 2, MICE[:36] // 2
    measured = noise(36, 20) + 2 * noise(6, 20, seed=1)[day]
    found = doubts(table(diet == 0, measured, stage=day.astype(str), replicate=TURNS[:36] + 1))
    assert found == []
