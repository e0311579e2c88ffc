"""Experiments on structure that is not there."""

from dataclasses import replace

import numpy as np

from desktopml.engine.analyses.geometry.generators import PATTERNS, REACH
from desktopml.engine.analyses.geometry.neighbours import neighbourhood
from desktopml.engine.analyses.lessons import structure
from desktopml.engine.analyses.lessons.fitting import CLASSES, TARGET, remembered, table_of
from desktopml.engine.modelling.solvers.distances import DISTANCES
from desktopml.engine.parameters import Parameter
from desktopml.engine.progress import Pulse
from desktopml.engine.spec import Columns, StudySpec
from desktopml.text import msg
from desktopml.views.chart import Axis, Chart, Role
from desktopml.views.explore.clusters import cluster_names, clustering_of, elbow_chart
from desktopml.views.explore.options import ExploreOptions
from desktopml.views.geometry.board import path
from desktopml.views.geometry.neighbours import neighbour_chart
from desktopml.views.geometry.options import GeometryOptions
from desktopml.views.geometry.scene import scene_of
from desktopml.views.learn.drawing import (
    EFFECT,
    NEIGHBOURS,
    class_points,
    floats,
    marker,
    names_across,
    points_set_up,
    square_chart,
)
from desktopml.views.learn.experiment import Door, Experiment, Given, Outcome, SetUp, numbers_of, whole
from desktopml.views.points import PointsOptions, Source, own_source
from desktopml.views.scatter import coloured_points

COMPONENTS = (msg("First component"), msg("Second component"))


def _moons(given: Given) -> PointsOptions:
    return PointsOptions("moons", structure.ROWS, structure.NOISE, given.seed, structure.STRETCH)


def _distance(given: Given) -> Outcome:
    source, distance, k = own_source(_moons(given)), given["distance"], given["k"]
    query = floats([given["query_x"], given["query_y"]])
    charts, numbers = [], {"stretch": structure.STRETCH}
    for scale, name, title in ((False, "raw", msg("Columns as recorded")), (True, "scaled", msg("Columns scaled"))):
        scene = scene_of(source, GeometryOptions(scale=scale))
        chart = neighbour_chart(scene, query, distance, 2.0, neighbourhood(scene.plane, query, k, distance))
        charts.append(replace(chart, title=title, y=Axis("y", (-_HEIGHT, _HEIGHT)), zoomable=False, equal_units=False))
        numbers[f"{name}_accuracy"] = structure.distance_accuracy(given.pulse, distance, k, scale, given.seed)
    return Outcome(numbers, (charts[0], charts[1]))


def _distance_set_up(given: Given) -> SetUp:
    return points_set_up(_moons(given), GeometryOptions(scale=False, k=given["k"], distance=given["distance"]))


def _cloud(pattern: str, seed: int) -> PointsOptions:
    return PointsOptions(pattern, structure.ROWS, 0.2, seed)


@remembered
def _cloud_source(pulse: Pulse, pattern: str, seed: int) -> Source:
    """A source remembers its clusters."""
    return own_source(_cloud(pattern, seed))


def _elbow(given: Given) -> Outcome:
    source, k = _cloud_source(given.pulse, given["pattern"], given.seed), given["k"]
    found = clustering_of(source, ExploreOptions(), lambda done, total: given.pulse())
    pieces = coloured_points(source.dataset.values[:, :2], floats(found.solution(k).labels), cluster_names(k))
    plane = square_chart(msg("What k-means makes of it"), *(replace(mark, name=None) for mark in pieces))
    curve = elbow_chart(found)
    verdict = msg("no clear clusters") if found.suggested_k == 1 else msg("{k} clusters", k=found.suggested_k)
    numbers = numbers_of(found, elbow=structure.elbow_of(found), verdict=verdict)
    return Outcome(numbers, (plane, replace(curve, marks=(*curve.marks, marker(k, "k")))))


def _elbow_set_up(given: Given) -> SetUp:
    return points_set_up(_cloud(given["pattern"], given.seed))


def _component(given: Given) -> Outcome:
    found = structure.hidden_factor(given["nuisance"], given["effect"], given.seed)
    reach = float(np.ceil(np.abs(found.points).max()))
    first, second = (np.outer([-2 * reach, 2 * reach], direction) for direction in found.directions)
    lines = path(first, Role.TEXT, COMPONENTS[0], 2.5), path(second, Role.MUTED, COMPONENTS[1], dashed=True)
    plane = square_chart(msg("Two measurements"), *class_points(found.points, found.labels), *lines, reach=reach)
    offsets = np.linspace(-0.28, 0.28, len(found.labels))
    strips = np.vstack([np.column_stack([place + offsets, scores]) for place, scores in enumerate(found.scores.T)])
    marks = tuple(replace(mark, size=6) for mark in coloured_points(strips, floats(np.tile(found.labels, 2)), CLASSES))
    along = Chart(msg("Each component on its own"), names_across(COMPONENTS), Axis(msg("Position along it")), marks)
    return Outcome(numbers_of(found), (plane, along))


def _component_set_up(given: Given) -> SetUp:
    found = structure.hidden_factor(given["nuisance"], given["effect"], given.seed)
    return SetUp(
        table_of(found.points, found.labels), StudySpec(Columns(TARGET)), options=(ExploreOptions(scale=False),)
    )


_MEASURES = tuple((key, DISTANCES[key].name) for key in ("euclidean", "manhattan", "chebyshev", "cosine"))
_QUERY, _HEIGHT = msg("The point whose neighbours are sought. Drag it in the chart too."), 4 * structure.STRETCH
_DISTANCE = (
    Parameter("distance", msg("Distance"), msg("What counts as near."), "euclidean", choices=_MEASURES),
    replace(NEIGHBOURS, default=15, limits=(1, 40)),
    Parameter("query_x", msg("The point's x"), _QUERY, -3.8, (-REACH, REACH)),
    Parameter("query_y", msg("The point's y"), _QUERY, -5.0, (-_HEIGHT, _HEIGHT)),
)
_CLOUDS = tuple((key, PATTERNS[key].name) for key in ("noise", "blobs"))
_ELBOW = (
    Parameter("pattern", msg("Pattern"), msg("Whether there are real groups."), "noise", choices=_CLOUDS),
    whole("k", msg("Clusters (k)"), msg("How many pieces k-means is told to cut."), 3, 2, 8),
)
_NUISANCE = Parameter(
    "nuisance", msg("Unrelated variation"), msg("Such as the amount of material in each sample."), 2.0, (0.1, 3)
)

EXPERIMENTS = {
    "distance": Experiment(_DISTANCE, _distance, Door("geometry", "neighbours", _distance_set_up)),
    "elbow": Experiment(_ELBOW, _elbow, Door("explore", "count", _elbow_set_up)),
    "component": Experiment(
        (_NUISANCE, replace(EFFECT, default=1.6)), _component, Door("explore", "components", _component_set_up)
    ),
}
