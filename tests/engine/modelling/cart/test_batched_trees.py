"""The batched path equals the plain tree in the corners that the test over all learners does not reach."""

import numpy as np
import pytest

from desktopml.engine.modelling.cart import batched
from desktopml.engine.modelling.cart.growing import Growth, grow
from desktopml.engine.modelling.cart.sample import Sample
from desktopml.engine.modelling.solvers.contract import Stack


@pytest.mark.parametrize(
    ("criterion", "classes"), [("gini", 2), ("entropy", 2), ("error", 2), ("gini", 3), ("gini", 6)]
)
@pytest.mark.parametrize(("rows", "min_leaf", "min_gain"), [(5, 1, 0), (23, 1, 0.02), (63, 4, 0), (270, 25, 0)])
def test_batched_trees_equal_plain_ones(criterion, classes, rows, min_leaf, min_gain, monkeypatch):
    monkeypatch.setattr(batched, "CELLS_AT_ONCE", 5 if rows == 23 else 100)
    rng = np.random.default_rng(rows)
    values = np.round(rng.normal(size=(2, rows + 6, 9)) * [1, 1, 2, 2, 0, 5, 5, 100, 100])
    labels = rng.integers(classes, size=(2, 3, rows))
    growth = Growth(criterion, max_depth=4, min_leaf=min_leaf, min_gain=min_gain)
    outputs = batched.BatchedTrees(Stack(values[:, :rows], values[:, rows:], classes), growth)(labels)
    for chosen, labeling in np.ndindex(2, 3):
        tree = grow(Sample(values[chosen, :rows], labels[chosen, labeling], np.ones(classes)), growth)
        np.testing.assert_array_equal(outputs[chosen, labeling], tree.predict(values[chosen, rows:]))
