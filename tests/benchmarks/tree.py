"""Growing one large tree, and a permutation study of small ones, beside scikit-learn.

    python -m tests.benchmarks.tree

Times are processor seconds. In the study, the peer's time on one process is halved to stand for a perfect two.
"""

import time
from functools import partial

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from desktopml.engine.modelling.cart.growing import Growth, grow
from desktopml.engine.modelling.cart.sample import TreeRows
from desktopml.engine.modelling.compute.workers import Workers
from desktopml.engine.modelling.design.design import study_design
from desktopml.engine.modelling.pipeline.pipeline import pipeline_for, training_shape
from desktopml.engine.modelling.resampling.schemes.registry import make_plan
from desktopml.engine.modelling.study.validator import Validator
from desktopml.engine.progress import no_tick
from desktopml.engine.spec import Preparation
from tests.studies import request, simulated, table_of

LABELINGS = 200


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def one_large_tree():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(100_000, 20))
    numbers = values[:, 0] + values[:, 1] * values[:, 2] + rng.normal(size=len(values))
    for criterion, labels, classes, peer in (
        ("gini", (numbers > 0).astype(int), 2, DecisionTreeClassifier(max_depth=8)),
        ("entropy", np.digitize(numbers, [-1, 0, 1]), 4, DecisionTreeClassifier(criterion="entropy", max_depth=8)),
        ("squared", numbers, 0, DecisionTreeRegressor(max_depth=8)),
    ):
        ours = seconds(partial(grow, TreeRows(values, labels, np.ones(classes)), Growth(criterion, max_depth=8)))
        theirs = seconds(partial(peer.fit, values, labels))
        print(f"100,000 x 20, depth 8, {criterion}: {ours:.2f} s, peer {theirs:.2f} s, {ours / theirs:.2f} of its time")


def many_small_trees(sizes, select=None):
    values, labels = simulated(sizes, 5000)
    spec = request("tree", "loo", steps=Preparation().with_steps(select=select))
    design = study_design(table_of(values, labels), spec)
    plan = make_plan(design, spec.validation, 0)
    pipeline = pipeline_for(design, spec, spec.models[0], training_shape(design, spec.preparation, plan))
    labelings = np.random.default_rng(0).permuted(np.tile(labels, (LABELINGS, 1)), axis=1)
    ours = seconds(partial(Validator(design, pipeline, 0, Workers(1)).predict, plan, labelings, 1, no_tick)) / LABELINGS
    peer = DecisionTreeClassifier(
        max_depth=pipeline.settings["max_depth"], min_samples_leaf=pipeline.settings["min_leaf"]
    )
    peer = make_pipeline(SelectKBest(k=select), peer) if select else peer
    theirs = seconds(partial(cross_val_predict, peer, values, labelings[0], cv=LeaveOneOut())) / 2
    work = f"60 x 5,000, leave-one-out, {len(sizes)} classes" + (f", best {select}" if select else "")
    print(f"{work}: {1000 * ours:.0f} ms a labeling, peer {1000 * theirs:.0f} ms, {theirs / ours:.0f} times faster")


if __name__ == "__main__":
    one_large_tree()
    many_small_trees((30, 30))
    many_small_trees((15, 15, 15, 15))
    many_small_trees((30, 30), select=50)
