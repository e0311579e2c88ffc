"""Permutation studies beside scikit-learn's `permutation_test_score`, in one run.

    python -m tests.benchmarks.permutations [--only WORD ...] [--table FILE TARGET ...] [--growth] [--options]

DesktopML runs the whole study with 999 permutations. The peer runs on two processes, already started, on as many
permutations as fit in a few seconds, and its time is scaled to 999.
"""

import argparse
import time
import tracemalloc
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import LeaveOneOut, StratifiedKFold, permutation_test_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from desktopml.cli.study_options import parse_model
from desktopml.engine.modelling.design.design import study_design
from desktopml.engine.modelling.learners import boosting, forest, neural_net
from desktopml.engine.modelling.solvers.estimators import Context
from desktopml.engine.modelling.study.run import run_study
from desktopml.engine.spec import Chance, Columns, Imbalance, Preparation, StudySpec, Validation
from desktopml.engine.tables.reading.read import read_table
from tests.peers import logistic_peer
from tests.studies import simulated, table_of

PERMUTATIONS = 999
PEER_SECONDS = 3.0


@dataclass(frozen=True)
class Case:
    work: str
    model: str
    target: float | None
    scheme: str = "loo"
    select: int | None = None
    # Learners that fit one labeling at a time are timed on fewer, like the peer.
    permutations: int = PERMUTATIONS


WIDE = {"knn": 1000, "ridge": 1000, "centroid": 1000, "lda": 1000, "logistic": 150, "naive-bayes": 25}
WIDE |= {"svm": 25, "svm:kernel=rbf": 25, "tree": 15}
SELECTED = {"knn": 75, "naive-bayes": 75, "logistic": 25}
TALL = {"knn": 50, "ridge": 50, "centroid": 50, "lda": 50, "naive-bayes": 50, "logistic": 30}
CASES = [Case("wide", model, target) for model, target in WIDE.items()]
CASES += [Case("wide, best 50", model, target, select=50) for model, target in SELECTED.items()]
CASES += [Case("tall", model, target, "kfold") for model, target in TALL.items()]
CASES += [Case("tall", model, 1, "kfold", permutations=29) for model in ("forest", "boosting", "neural-net")]
CASES += [Case("tall", "svm:kernel=rbf", 1, "kfold", permutations=199)]
OPTIONS = {
    "Class weights": {"imbalance": Imbalance.BALANCED},
    "Oversampling": {"imbalance": Imbalance.OVERSAMPLE},
    "Undersampling": {"imbalance": Imbalance.UNDERSAMPLE},
    "Recalibration": {"recalibrate": True},
}


def peer_estimator(key, settings, design):
    """scikit-learn's own model with the same settings, and otherwise its defaults."""
    rows, columns = design.values.shape
    match key:
        case "knn":
            return KNeighborsClassifier(settings["k"])
        case "ridge":
            return RidgeClassifier(settings["alpha"])
        case "centroid":
            return NearestCentroid()
        case "lda":
            # With shrinkage it is cubic in the columns; the unshrunk form is the far quicker rival on wide tables.
            return LinearDiscriminantAnalysis()
        case "logistic":
            return logistic_peer(C=settings["C"], max_iter=1000)
        case "naive-bayes":
            return GaussianNB(var_smoothing=settings["smoothing"])
        case "svm":
            return SVC(kernel=settings["kernel"], C=settings["C"])
        case "tree":
            return DecisionTreeClassifier(
                max_depth=settings["max_depth"],
                min_samples_split=settings["min_split"],
                min_samples_leaf=settings["min_leaf"],
            )
    own = {"forest": forest, "boosting": boosting, "neural-net": neural_net}[key]._estimator(
        settings, Context(rows, columns, len(design.classes), seed=0)
    )
    # The slow learners wrap scikit-learn's own, so that they can be cancelled; the peer is that one, in a single fit.
    bare = getattr(own, "model", own).set_params(warm_start=False)
    return bare.set_params(max_iter=settings["passes"]) if key == "neural-net" else bare


def spec_of(case, target="y"):
    return StudySpec(
        columns=Columns(target),
        preparation=Preparation().with_steps(select=case.select),
        models=(parse_model(case.model),),
        validation=Validation.by(case.scheme, folds=10 if case.scheme == "kfold" else None),
        chance=Chance(case.permutations, reruns=1),
    )


def timed(work):
    started = time.perf_counter()
    outcome = work()
    return time.perf_counter() - started, outcome


def own_seconds(dataset, spec):
    """The best of up to three runs, and the result."""
    seconds, result = timed(lambda: run_study(dataset, spec))
    again = [timed(lambda: run_study(dataset, spec))[0] for _ in range(2 if seconds < 2 else 0)]
    return min([seconds, *again]), result


def peak_megabytes(dataset, spec):
    tracemalloc.start()
    run_study(dataset, spec)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def peer_seconds(case, design, settings):
    steps = [StandardScaler(), *([SelectKBest(k=case.select)] if case.select else [])]
    pipeline = make_pipeline(*steps, peer_estimator(case.model.partition(":")[0], settings, design))
    folds = LeaveOneOut() if case.scheme == "loo" else StratifiedKFold(10, shuffle=True, random_state=0)

    def run(count):
        return timed(
            lambda: permutation_test_score(
                pipeline, design.values, design.labels, cv=folds, n_permutations=count, n_jobs=2
            )
        )[0]

    run(2)
    short = run(2)
    more = 2 * max(1, round(PEER_SECONDS / short))
    # The difference leaves out the peer's one unshuffled pass, which would otherwise be scaled up with the rest.
    return short + (run(2 + more) - short) / more * (PERMUTATIONS - 2)


def compare(case, dataset, target="y"):
    spec = spec_of(case, target)
    if case.permutations < PERMUTATIONS:
        run_study(dataset, replace(spec, chance=Chance(1, reruns=1)))
        fixed = timed(lambda: run_study(dataset, replace(spec, chance=Chance(1, reruns=1))))[0]
        seconds, result = timed(lambda: run_study(dataset, spec))
        seconds = fixed + (seconds - fixed) / (case.permutations - 1) * (PERMUTATIONS - 1)
        memory = "—"
    else:
        seconds, result = own_seconds(dataset, spec)
        memory = f"{peak_megabytes(dataset, spec):.0f} MB"
    peer = peer_seconds(case, study_design(dataset, spec), result.models[0].settings)
    ratio = peer / seconds
    goal = "" if case.target is None else f"{case.target:,}×" + ("" if ratio >= case.target else ", missed")
    shown = f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.2f}"
    print(
        f"| {case.work} | `{case.model}` | {seconds:.3g} s | {peer:,.0f} s | {shown}× | {goal} | {memory} |", flush=True
    )


def growth():
    print("\n| Model | 20 × 500, 999 permutations | Rows × 10 | Columns × 10 | Permutations × 10 | 6 × 20,000, exact |")
    print("|---|---|---|---|---|---|")
    for model in WIDE:
        cells = []
        for rows, columns, permutations in ((20, 500, 999), (200, 500, 999), (20, 5000, 999), (20, 500, 9999)):
            dataset = table_of(*simulated((rows // 2, rows // 2), columns))
            spec = spec_of(Case("", model, None, "kfold", permutations=permutations))
            spec = replace(spec, validation=Validation.by("kfold", folds=2))
            if not run_study(dataset, replace(spec, chance=Chance(0))).models[0].batched:
                cells.append("not batched")
                continue
            cells.append(f"{own_seconds(dataset, spec)[0]:.2g} s, {peak_megabytes(dataset, spec):.0f} MB")
        tiny = own_seconds(table_of(*simulated((3, 3), 20_000)), spec_of(Case("", model, None, "auto")))[0]
        print(f"| `{model}` | {' | '.join(cells)} | {tiny:.2g} s |", flush=True)


def options():
    """What each option multiplies the time of a logistic study by, on the breast tumour sample."""
    dataset, plain = (
        table_of(*load_breast_cancer(return_X_y=True)),
        StudySpec(Columns("y"), chance=Chance(PERMUTATIONS)),
    )
    specs = {"None": plain, "Tuning": replace(plain, tune=True)}
    specs |= {name: replace(plain, preparation=Preparation(**given)) for name, given in OPTIONS.items()}
    seconds = {name: own_seconds(dataset, spec)[0] for name, spec in specs.items()}
    print("| Option | Time | Against none |\n|---|---|---|")
    for name, own in seconds.items():
        print(f"| {name} | {own:.2g} s | {own / seconds['None']:.1f}× |")


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", help="run the cases whose 'work model' holds one of these")
    parser.add_argument("--table", nargs=2, action="append", metavar=("FILE", "TARGET"), help="a table of your own")
    parser.add_argument("--growth", action="store_true", help="only the growth with rows, columns and permutations")
    parser.add_argument("--options", action="store_true", help="only the cost of weights, resampling and inner loops")
    arguments = parser.parse_args()
    if arguments.options:
        return options()
    if arguments.growth:
        return growth()

    def wanted(case):
        return not arguments.only or any(word in f"{case.work} {case.model}" for word in arguments.only)

    print("| Work | Model | DesktopML | scikit-learn | Ratio | Target | Peak memory |\n|---|---|---|---|---|---|---|")
    for path, target in arguments.table or ():
        dataset = read_table(Path(path)).dataset
        for case in filter(wanted, (Case(Path(path).name.partition(".")[0], model, None) for model in WIDE)):
            compare(case, dataset, target)
    if not arguments.table:
        wide, tall = table_of(*simulated((30, 30), 5000)), table_of(*load_breast_cancer(return_X_y=True))
        for case in filter(wanted, CASES):
            compare(case, tall if case.work == "tall" else wide)
    return growth() if not arguments.table and not arguments.only else None


if __name__ == "__main__":
    main()
