"""k-means one step at a time."""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.analyses.explore.kmeans import Iteration, kmeans_steps
from desktopml.engine.arrays import Floats, spread_rows
from desktopml.engine.progress import Tick, no_tick
from desktopml.text import Text, msg, plural
from desktopml.views.blocks import Block, Row, Verdict
from desktopml.views.chart import Axis, Chart, Line, Mark, Points, Role
from desktopml.views.explore.clusters import HEIGHT, cluster_names, cluster_plane, clustering_of
from desktopml.views.explore.options import ExploreOptions
from desktopml.views.points import Source
from desktopml.views.scatter import coloured_points

MOST_ROWS = 2000
# A result within this share of the best counts as the same.
SAME_RESULT = 1e-3


@dataclass(frozen=True, eq=False)
class Animation:
    steps: tuple[Iteration, ...]
    # The rows as drawn, and the centres of each step likewise: steps × k × 2.
    points: Floats
    centres: Floats
    axes: tuple[Axis, Axis]
    # The sum of squares of these rows in the best solution of many starts.
    best: float
    caption: Text | None


def animation_of(source: Source, options: ExploreOptions, tick: Tick = no_tick) -> Animation:
    space = source.space(options.scale, options.categories)
    solution, plane = clustering_of(source, options, tick).solution(options.k), cluster_plane(source, space)
    rows, flat = spread_rows(len(space.terms), MOST_ROWS), space.terms.shape[1] == 2
    points = (space.terms if flat else source.components(space).scores)[rows]
    steps = kmeans_steps(points, solution.k, options.start)
    centres = np.array([step.centres[:, :2] for step in steps])
    labels = solution.labels[rows]
    best = sum(float(points[labels == label].var(axis=0).sum() * (labels == label).sum()) for label in set(labels))
    note = msg("The animation uses {count} rows drawn at random.", count=len(rows))
    return Animation(
        steps=steps,
        points=plane.points[rows],
        centres=space.in_own_units(centres) if flat else centres,
        axes=(Axis(plane.titles[0]), Axis(plane.titles[1])),
        best=best,
        caption=note if len(rows) < len(space.terms) else None,
    )


def step_blocks(animation: Animation, index: int) -> tuple[Block, ...]:
    step, trails = animation.steps[index], animation.centres[: index + 1]
    names = cluster_names(len(step.centres))
    marks: list[Mark] = [Points(animation.points[:, 0], animation.points[:, 1], size=6, colour=Role.FAINT)]
    if step.labels is not None:
        marks = [*coloured_points(animation.points, step.labels.astype(np.float64), names)]
    for cluster, (x, y) in enumerate(trails.transpose(1, 2, 0)):
        marks.append(Line(x, y, 1.5, colour=Role.TEXT))
        marks.append(Points(x[-1:], y[-1:], size=24, colour=Role.TEXT))
        marks.append(Points(x[-1:], y[-1:], size=14, colour=cluster, name=names[cluster]))
    title = msg("Step {number} of {count}", number=index, count=len(animation.steps) - 1)
    picture = Chart(title, *animation.axes, tuple(marks), animation.caption, height=HEIGHT + 30)
    return _verdict(animation, index), Row((picture, _progress(animation, index)))


def _verdict(animation: Animation, index: int) -> Verdict:
    step = animation.steps[index]
    if step.labels is None:
        text = msg("Start: {k} rows drawn at random become the centres.", k=len(step.centres))
        return Verdict(text, msg("Press Play, or move through the steps with the slider."))
    if step.changed is None:
        return Verdict(msg("Each centre moves to the mean of its rows."), msg("That can only tighten the clusters."))
    if step.changed:
        detail = plural("{count} row changed cluster.", "{count} rows changed cluster.", step.changed)
        return Verdict(msg("Each row joins its nearest centre."), detail)
    text = msg("No row changed cluster, so k-means stops.")
    if step.within <= animation.best * (1 + SAME_RESULT) + 1e-12:
        return Verdict(text, msg("This start found the best solution known."), Role.GOOD)
    return Verdict(text, msg("This start got stuck short of the best. That is why many are tried."), Role.WARNING)


def _progress(animation: Animation, index: int) -> Chart:
    within = np.array([step.within for step in animation.steps])
    numbers, last = np.arange(index + 1.0), len(within) - 1
    best = msg("Best of many starts")
    marks = (
        Line(np.array([0.0, last]), np.full(2, animation.best), 1.5, dashed=True, colour=Role.GOOD, name=best),
        Line(numbers, within[: index + 1], name=msg("This start")),
        Points(numbers[1:], within[1 : index + 1]),
    )
    across = Axis(msg("Step"), (0, last + 0.5), whole_numbers=True)
    up = Axis(msg("Sum of squared distances to the centres"), (0, 1.05 * max(within[1], animation.best) or 1.0))
    return Chart(msg("How tight the clusters are"), across, up, marks, height=HEIGHT + 30)
