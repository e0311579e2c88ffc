"""Nearest centroid."""

from desktopml.engine.modelling.learners.contract import Family, Learner
from desktopml.engine.modelling.solvers.discriminant import CENTROIDS
from desktopml.engine.spec import Task
from desktopml.text import msg

DEFINITION = """
class Centroids(sklearn.base.ClassifierMixin, sklearn.base.BaseEstimator):
    # NearestCentroid, scored by the squared distances that it predicts from.
    def fit(self, X, y):
        self.model_, self.classes_ = sklearn.neighbors.NearestCentroid().fit(X, y), np.unique(y)
        self.variance_ = np.var(X, axis=0).sum()
        return self

    def decision_function(self, X):
        scores = -sklearn.metrics.euclidean_distances(X, self.model_.centroids_, squared=True) / self.variance_
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores
"""

CENTROID = Learner(
    key="centroid",
    name=msg("Nearest centroid"),
    family=Family.DISTANCE,
    when=msg("Compares a row with each class's average. Hard to beat with very few rows and many columns."),
    tasks=(Task.CLASSIFICATION,),
    parameters=(),
    algorithm=lambda settings, shape: CENTROIDS,
    script=lambda settings, shape: "Centroids()",
    script_definition=DEFINITION,
    weighs_by_prior=True,
    gives_probabilities=False,
)
