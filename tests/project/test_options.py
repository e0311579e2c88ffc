import json
from dataclasses import replace

import pytest

from desktopml.project.model import Project
from desktopml.views.confusion.options import ConfusionOptions
from desktopml.views.explore.options import ExploreOptions
from desktopml.views.geometry.options import GeometryOptions
from desktopml.views.points import PointsOptions
from tests.projects import option_types
from tests.studies import simulated, table_of


def read(kind, **fields):
    table = table_of(*simulated((3, 3), 2))
    return Project("t", table, table, panel_options=((kind.KEY, json.dumps(fields)),)).options(kind)


@pytest.mark.parametrize(
    ("kind", "impossible", "sound"),
    [
        (ConfusionOptions, {"beta": float("nan")}, {"precision_recall": True}),
        (ExploreOptions, {"most_clusters": 10**9, "k": -1, "x_component": 0, "seed": -1}, {"y_component": 3}),
        (GeometryOptions, {"pair": [], "bits": ["2"], "p": 0, "models": [], "distance": "far"}, {"k": 3}),
        (PointsOptions, {"count": 10**12, "stretch": 0, "drawn": [[0, 0, 9]], "source": "?"}, {"noise": 1.0}),
    ],
)
def test_only_the_impossible_options_get_their_defaults(kind, impossible, sound):
    assert read(kind, **impossible, **sound) == replace(kind(), **sound)


def test_every_default_is_allowed():
    for kind in option_types():
        assert all(check(getattr(kind(), name)) for name, check in getattr(kind, "ALLOWED", {}).items())
