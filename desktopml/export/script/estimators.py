"""Each learner in scikit-learn's terms: an expression in `rows`, `columns` and `seed`."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from desktopml.engine.modelling.design.shape import Shape
from desktopml.engine.modelling.learners import boosting, forest, neural_net, svm
from desktopml.engine.modelling.pipeline.pipeline import Recipe
from desktopml.engine.modelling.solvers.least_squares import COLLINEAR
from desktopml.engine.modelling.solvers.smo import TOLERANCE
from desktopml.engine.parameters import Settings
from desktopml.export.script.code import bracketed, literal
from desktopml.text import Message, msg

# Ties for the last place are looked for among this many further neighbours.
TIED_NEIGHBOURS = 2000
SLOW_COVARIANCE_COLUMNS = 2000
TREE_CRITERIA = {"gini": "gini", "entropy": "entropy", "squared": "squared_error", "absolute": "absolute_error"}


class Unmatched(Exception):
    """scikit-learn has nothing that would give the same scores."""

    def __init__(self, reason: Message) -> None:
        self.reason = reason


@dataclass(frozen=True)
class Estimator:
    name: str
    arguments: dict[str, object]
    # How its scores may differ from the study's.
    caveat: Message | None = None
    # A call that takes it in place of `{}`.
    wrapper: str = "{}"

    def code(self, indent: str) -> str:
        opening, closing = self.wrapper.split("{}")
        given = (f"{name}={value}" for name, value in self.arguments.items() if value is not None)
        return bracketed(f"lambda rows, columns, seed: {opening}{self.name}(", given, f"){closing}", indent)


def estimators_of(recipe: Recipe) -> list[Estimator]:
    """One for each candidate of the grid."""
    if recipe.learner_key not in _TRANSLATIONS:
        raise Unmatched(msg("scikit-learn has no such model"))
    return [_TRANSLATIONS[recipe.learner_key](settings, recipe.shape) for settings in recipe.candidates]


def _for_task(stem: str, shape: Shape) -> str:
    return stem + ("Classifier" if shape.class_count else "Regressor")


def _unit_free(shape: Shape) -> str:
    return "{}" if shape.class_count else "TransformedTargetRegressor({}, transformer=StandardScaler())"


def _sparse_logistic(freedom: object, share: float) -> Estimator:
    arguments = {"C": freedom, "l1_ratio": share, "solver": '"saga"', "tol": 1e-6, "max_iter": 20_000}
    caveat = msg("scikit-learn reaches the same optimum by a slower solver, so the last digits may differ")
    return Estimator("LogisticRegression", {**arguments, "random_state": "seed"}, caveat)


def _logistic(settings: Settings, shape: Shape) -> Estimator:
    penalty = settings["penalty"]
    if penalty in ("l1", "elasticnet"):
        return _sparse_logistic(settings["C"], 1.0 if penalty == "l1" else settings["l1_ratio"])
    tolerance = 1e-9
    arguments = {"C": settings["C"], "solver": '"newton-cg"', "tol": tolerance}
    if penalty == "none":
        caveat = msg("without a penalty, classes that separate have no single best fit, so the scores may differ")
        return Estimator("LogisticRegression", {**arguments, "C": "np.inf"}, caveat)
    return Estimator("LogisticRegression", arguments)


def _elastic_net(settings: Settings, shape: Shape) -> Estimator:
    alpha, share, count = settings["alpha"], settings.get("l1_ratio", 1.0), shape.class_count
    if count:
        return _sparse_logistic(f"{count / math.sqrt(count - 1):.10g} / ({alpha} * rows)", share)
    arguments = {"alpha": alpha, "l1_ratio": share, "precompute": "rows > columns", "max_iter": 20_000}
    return Estimator("ElasticNet", {**arguments, "tol": "1e-4 if rows > columns else 1e-3"}, wrapper=_unit_free(shape))


def _discriminant(settings: Settings, shape: Shape) -> Estimator:
    slow = msg("scikit-learn needs minutes or hours for this many columns")
    arguments = {"solver": '"lsqr"', "shrinkage": settings["shrinkage"] or 1e-9}
    return Estimator("LinearDiscriminantAnalysis", arguments, slow if shape.columns > SLOW_COVARIANCE_COLUMNS else None)


def _neighbours(settings: Settings, shape: Shape) -> Estimator:
    k, distance = settings["k"], settings["distance"]
    arguments = {
        "n_neighbors": f"min(rows, {k + TIED_NEIGHBOURS})",
        "weights": f"lambda distances: shared_votes(distances, k={k})",
        "metric": literal(distance),
        "p": settings["p"] if distance == "minkowski" else None,
        "algorithm": '"brute"',
    }
    many_ties = msg("scores differ if more than {count} rows tie for the last place", count=TIED_NEIGHBOURS)
    sets = "make_pipeline(FunctionTransformer(lambda terms: terms > 0), {})" if distance == "jaccard" else "{}"
    return Estimator(
        _for_task("KNeighbors", shape), arguments, many_ties if shape.rows > TIED_NEIGHBOURS else None, sets
    )


def _support_vectors(settings: Settings, shape: Shape) -> Estimator:
    arguments = {
        "kernel": literal(settings["kernel"]),
        "C": settings["C"],
        "gamma": settings["gamma"],
        "tol": TOLERANCE if shape.rows <= svm.BATCHED_ROWS else None,
        "max_iter": svm.MOST_STEPS,
    }
    caveat = msg("the solver stops within a tolerance, so the last digits may differ")
    return Estimator("SVC" if shape.class_count else "SVR", arguments, caveat, _unit_free(shape))


def _tree(settings: Settings, shape: Shape) -> Estimator:
    if not shape.plain_numbers:
        raise Unmatched(msg("scikit-learn's trees treat categories and missing cells differently"))
    if settings["criterion"] not in TREE_CRITERIA:
        raise Unmatched(msg("scikit-learn's trees lack this criterion"))
    # scikit-learn's entropy is in bits.
    unit, prune = math.log(2) if settings["criterion"] == "entropy" else 1.0, settings["prune"]
    arguments = {
        "criterion": literal(TREE_CRITERIA[settings["criterion"]]),
        "max_depth": settings["max_depth"],
        "min_samples_leaf": settings["min_leaf"],
        "min_samples_split": settings["min_split"],
        "min_impurity_decrease": settings["min_gain"] / unit or None,
        "ccp_alpha": None if isinstance(prune, str) else prune / unit or None,
        "max_leaf_nodes": settings["max_leaves"],
        "random_state": "seed",
    }
    caveat = msg("scikit-learn picks at random among equally good splits, so the scores may differ")
    wrapper = f"Pruned({{}}, rule={literal(prune)})" if isinstance(prune, str) else "{}"
    return Estimator(_for_task("DecisionTree", shape), arguments, caveat, wrapper)


def _rounding_caveat() -> Message:
    return msg("rounding can tip the choice between equally good splits, so the scores may differ slightly")


def _forest(settings: Settings, shape: Shape) -> Estimator:
    arguments = {
        "n_estimators": settings["trees"],
        "max_features": f"max(1, round({settings['column_share']} * columns))",
        "min_samples_leaf": settings["min_leaf"],
        "max_depth": settings["max_depth"],
        "max_samples": forest.ROWS_PER_TREE if shape.rows > forest.ROWS_PER_TREE else None,
        "random_state": "seed",
    }
    return Estimator(_for_task("RandomForest", shape), arguments, _rounding_caveat(), _unit_free(shape))


def _boosting(settings: Settings, shape: Shape) -> Estimator:
    shared = {
        "learning_rate": settings["learning_rate"],
        "max_depth": settings["max_depth"],
        "min_samples_leaf": "max(1, min(20, rows // 20))",
        "random_state": "seed",
    }
    tried = f"min(columns, max({boosting.FEW_COLUMNS}, round(columns**0.5)))"
    stem, own = "GradientBoosting", {"n_estimators": settings["rounds"], "max_features": tried}
    if shape.rows > boosting.BINNED_ROWS and shape.columns <= boosting.BINNED_COLUMNS:
        stem, own = f"Hist{stem}", {"max_iter": settings["rounds"], "early_stopping": False, "l2_regularization": 1.0}
    return Estimator(_for_task(stem, shape), own | shared, _rounding_caveat(), _unit_free(shape))


def _network(settings: Settings, shape: Shape) -> Estimator:
    if shape.columns > shape.rows:
        raise Unmatched(msg("with more columns than rows, the network is trained in a way that scikit-learn lacks"))
    batch, stages = f"int(np.ceil(rows / np.ceil(rows / {neural_net.BATCH_ROWS})))", len(neural_net.RATES)
    arguments = {
        "hidden_layer_sizes": (settings["units"],) * settings["layers"],
        "batch_size": f"(batch := {batch})",
        "alpha": f"{settings['alpha']} * batch / rows",
        "max_iter": math.ceil(settings["passes"] / stages),
        "n_iter_no_change": settings["passes"] + stages,
        "random_state": "np.random.RandomState(seed)",
        "warm_start": True,
    }
    caveat = msg("rounding adds up during training, so the scores may differ slightly")
    return Estimator("Network", arguments, caveat, _unit_free(shape))


_TRANSLATIONS: dict[str, Callable[[Settings, Shape], Estimator]] = {
    "logistic": _logistic,
    "linear": lambda settings, shape: Estimator("LinearRegression", {"tol": COLLINEAR}),
    "ridge": lambda settings, shape: Estimator("RidgeClassifier" if shape.class_count else "Ridge", dict(settings)),
    "lasso": _elastic_net,
    "elasticnet": _elastic_net,
    "lda": _discriminant,
    "naive-bayes": lambda settings, shape: Estimator("GaussianNB", {"var_smoothing": settings["smoothing"]}),
    "centroid": lambda settings, shape: Estimator("Centroids", {}),
    "knn": _neighbours,
    "svm": _support_vectors,
    "tree": _tree,
    "forest": _forest,
    "boosting": _boosting,
    "neural-net": _network,
}
