"""Nearest centroid."""

from desktopml.engine.modelling.learners.contract import Family, Learner
from desktopml.engine.modelling.solvers.discriminant import CENTROIDS
from desktopml.engine.spec import Task
from desktopml.text import msg

CENTROID = Learner(
    key="centroid",
    name=msg("Nearest centroid"),
    family=Family.DISTANCE,
    when=msg("Compares a row with each class's average. Hard to beat with very few rows and many columns."),
    tasks=(Task.CLASSIFICATION,),
    parameters=(),
    algorithm=lambda settings, shape: CENTROIDS,
    weighs_by_prior=True,
    gives_probabilities=False,
)
