from dataclasses import replace

import numpy as np
import pytest

from desktopml.engine.modelling.learners.registry import LEARNERS
from desktopml.engine.spec import Columns, ModelSpec, Task
from desktopml.engine.tables.data.dataset import Dataset
from desktopml.views.blocks import Verdict
from desktopml.views.chart import Chart, Grid
from desktopml.views.geometry.heat_map import heat_map
from desktopml.views.geometry.options import GeometryOptions
from desktopml.views.geometry.regions import region_blocks
from desktopml.views.geometry.section import geometry_section
from desktopml.views.points import PointsOptions, Source, own_source
from tests.gui.driver import drag


def chart_view(driver, topic, place=0):
    return driver.show("geometry", topic).pages[topic].chart_views()[place]


def test_dragging_a_point_fills_in_the_formulas_with_no_table_open(driver):
    drag(chart_view(driver, "pair"), (1, 4), (2, 0), (3, -1.5))
    driver.wait()
    assert driver.session.options(GeometryOptions).pair == ((-3, 1), (3, -1.5))
    assert "6.50 in a straight line, and 8.50 along the grid" in driver.text()


def test_bits_flip_and_rules_break(driver):
    drag(chart_view(driver, "bits"), (2, 0))
    driver.wait()
    assert "Hamming distance 4, Jaccard distance 0.57" in driver.text()
    driver.show("geometry", "rules")
    assert "all four rules hold" in driver.text()
    driver.click("Break a rule")
    assert "12.00 directly, but only 6.00 by way of C" in driver.text()


def test_the_vote_follows_the_query_and_one_undo_takes_the_drag_back(driver):
    driver.open_sample("iris")
    view = chart_view(driver, "neighbours")
    handle, steps = view.chart.marks[-1], driver.session.undo_stack.count()
    drag(view, (handle.x, handle.y), (6, 3), (7.5, 3))
    driver.wait()
    assert "vote for “virginica”" in driver.text()
    assert driver.session.undo_stack.count() == steps + 1
    driver.session.undo_stack.undo()
    driver.wait()
    assert view.chart.marks[-1].x == handle.x


def test_scaling_changes_the_neighbours(driver):
    driver.session.edit_options("", PointsOptions(source="noise", stretch=50))
    view = chart_view(driver, "neighbours")
    scaled = view.chart.marks[-2]
    driver.click("Scale the columns")
    # Unscaled, the stretched y decides alone, so the neighbours come from far across.
    assert np.ptp(view.chart.marks[-2].x) > 1.5 * np.ptp(scaled.x)


def test_drawn_points_get_a_boundary_that_follows_the_depth_slider(driver):
    view, panel = chart_view(driver, "draw"), driver.panel
    driver.click("Clear the points")
    for brush, x in (("A", -4), ("B", -2), ("A", 3)):
        driver.click(brush)
        drag(view, (x, 3))
        driver.wait()
    drag(view, (0, 0), (1, 0), (2, 0))
    driver.wait()
    assert len(driver.session.options(PointsOptions).drawn) == 20
    tree = chart_view(driver, "regions", 1)
    assert "Right on 100%" in str(tree.chart.caption)
    panel.learner_forms[1].parameters.controls["max_depth"].track.setValue(0)
    driver.wait()
    assert "Right on 80%" in str(tree.chart.caption)
    assert "two dimensions only" in driver.text()


def test_the_heat_map_selects_a_pair_and_enters_the_report(driver):
    driver.open_sample("iris")
    drag(chart_view(driver, "map"), (10, 140))
    driver.wait()
    assert [row // 50 for row in driver.session.selection] == [0, 2]
    blocks = geometry_section(driver.session.project).blocks
    assert [type(block) for block in blocks[:2]] == [Verdict, Chart]
    driver.session.edit_options("", replace(driver.panel.options, map_distance="jaccard"))
    driver.wait()
    assert "Jaccard does not apply" in driver.text()


def test_a_numeric_target_leaves_similar_rows_side_by_side_in_the_heat_map():
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=30)
    table = Dataset.from_columns({"x": 50 * groups + rng.normal(size=30), "y": rng.normal(size=30)})
    rows = heat_map(Source(table, Columns(target="y")), GeometryOptions()).rows
    assert np.count_nonzero(np.diff(groups[rows])) == 1


@pytest.mark.parametrize("learner", [key for key, each in LEARNERS.items() if Task.CLASSIFICATION in each.tasks])
def test_every_learner_draws_its_regions(learner):
    options = GeometryOptions(models=(ModelSpec(learner), ModelSpec("centroid")))
    regions = region_blocks(own_source(PointsOptions(count=60)), options)[1].blocks[0].marks[0]
    assert isinstance(regions, Grid)
    assert np.unique(regions.values).tolist() == [0, 1, 2]
