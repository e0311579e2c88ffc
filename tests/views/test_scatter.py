import numpy as np

from desktopml.render.plot.shades import chart_shading
from desktopml.views.chart import Axis, Chart
from desktopml.views.scatter import coloured_points


def test_no_class_hides_another_in_a_dense_cloud():
    count = 30_000
    classes = (np.arange(count) >= 10_000).astype(float)
    marks = coloured_points(np.zeros((count, 2)), classes, ("rare", "common"), row_ids=np.arange(count))
    assert [mark.name for mark in marks[:2]] == ["rare", "common"]
    assert all((classes[mark.row_ids] == mark.colour).all() for mark in marks)
    painted = np.concatenate([mark.row_ids for mark in marks])
    assert np.array_equal(np.sort(painted), np.arange(count))
    assert 0.6 < classes[painted[-1000:]].mean() < 0.73
    assert marks[-1].name == "rare"


def test_one_extreme_value_does_not_use_up_the_colour_scale():
    values = np.r_[np.linspace(0, 1, 99), 1000]
    chart = Chart("", Axis("x"), Axis("y"), coloured_points(np.zeros((100, 2)), values, ()))
    assert chart_shading(chart).limits[1] <= 1
