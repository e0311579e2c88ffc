"""Trees grown in a batch equal those grown alone in the corners that the test over all learners does not reach."""

import numpy as np
import pytest

from desktopml.engine.modelling.cart import batched
from desktopml.engine.modelling.cart.growing import Growth, grow
from desktopml.engine.modelling.cart.sample import TreeRows
from desktopml.engine.modelling.solvers.contract import TrainingSet


@pytest.mark.parametrize(
    ("criterion", "classes"), [("gini", 2), ("entropy", 2), ("error", 2), ("gini", 3), ("gini", 6)]
)
@pytest.mark.parametrize(("rows", "min_leaf", "min_gain"), [(5, 1, 0), (23, 1, 0.02), (63, 4, 0), (270, 25, 0)])
def test_batched_trees_equal_plain_ones(criterion, classes, rows, min_leaf, min_gain, monkeypatch):
    monkeypatch.setattr(batched, "CELLS_AT_ONCE", 5 if rows == 23 else 100)
    rng = np.random.default_rng(rows)
    values = np.round(rng.normal(size=(4, rows + 6, 9)) * [1, 1, 2, 2, 0, 5, 5, 100, 100])
    labels, growth = rng.integers(classes, size=(4, rows)), Growth(criterion, 4, min_leaf=min_leaf, min_gain=min_gain)
    for sets in (values[:1], values):
        training = TrainingSet(sets[:, :rows], classes)
        outputs = batched.BatchedTrees(training, batched.class_ranks(training), labels, growth).predict(sets[:, rows:])
        for found, own, cells in zip(outputs, labels, np.broadcast_to(sets, values.shape), strict=True):
            tree = grow(TreeRows(cells[:rows], own, np.ones(classes)), growth)
            np.testing.assert_array_equal(found, tree.predict(cells[rows:]))
