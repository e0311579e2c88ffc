"""The regions that a tree cuts from the plane of two columns, or from the line of one."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from desktopml.engine.analyses.trees.analysis import Pruned
from desktopml.engine.analyses.trees.importance import importances
from desktopml.engine.analyses.trees.options import TreeOptions
from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.modelling.cart.model import Tree
from desktopml.engine.modelling.cart.pruning import fit_tree
from desktopml.engine.modelling.cart.sample import TreeRows
from desktopml.engine.modelling.pipeline.fit import fit_seed
from desktopml.engine.progress import Tick, no_tick

MARGIN = 0.04
# Past this many thresholds along a column, the regions are finer than the screen.
MOST_EDGES = 300


@dataclass(frozen=True, eq=False)
class TreePlane:
    """A tree to step through, and the one or two columns to plot it on."""

    tree: Tree
    columns: tuple[int, ...]
    # Whether the tree was grown afresh on those columns.
    regrown: bool

    @property
    def is_slice(self) -> bool:
        return any(split.column not in self.columns for split in self.tree.splits.values())


@dataclass(frozen=True, eq=False)
class LeafRegions:
    # For each column, the edges of the cells within which nothing changes.
    edges: tuple[Floats, ...]
    # Each cell's place among the tree's leaves, with an axis for each column.
    leaves: Ints


def plane_of(pruned: Pruned, options: TreeOptions, tick: Tick = no_tick) -> TreePlane:
    analysis, columns = pruned.analysis, _plotted_columns(pruned, options)
    plane = TreePlane(pruned.tree, columns, regrown=False)
    if not options.plotted_columns_only or not (plane.is_slice or _names_a_column(options)):
        return plane
    kept = sorted(columns)
    fixed = {
        path: replace(split, column=kept.index(split.column))
        for path, split in analysis.growth.fixed.items()
        if split.column in kept
    }
    growth, sample = replace(analysis.growth, fixed=fixed), analysis.sample.only(tuple(kept))
    tree = fit_tree(sample, growth, pruned.rule, fit_seed(analysis.seed), partial(tick, 0, 1))
    nodes = {
        path: replace(node, split=replace(node.split, column=kept[node.split.column])) if node.split else node
        for path, node in tree.nodes.items()
    }
    return TreePlane(replace(tree, nodes=nodes), columns, regrown=True)


def regions(tree: Tree, sample: TreeRows, columns: tuple[int, ...]) -> LeafRegions:
    """Other columns that the tree asks about are held at their median or commonest level."""
    edges = tuple(_edges(tree, sample, column) for column in columns)
    centres = np.meshgrid(*(each[:-1] / 2 + each[1:] / 2 for each in edges), indexing="ij")
    cells = dict(zip(columns, (each.ravel() for each in centres), strict=True))
    places = {path: place for place, path in enumerate(tree.leaves)}
    others = {split.column for split in tree.splits.values()} - set(columns)
    typical = {column: _typical(sample, column) for column in others}
    leaves = np.empty(centres[0].size, dtype=np.int64)
    for path, members in tree.route_by(
        len(leaves),
        lambda rows, column: cells[column][rows] if column in cells else np.full(len(rows), typical[column]),
    ):
        if path in places:
            leaves[members] = places[path]
    return LeafRegions(edges, leaves.reshape(centres[0].shape))


def _names_a_column(options: TreeOptions) -> bool:
    return options.across is not None or options.up is not None


def _plotted_columns(pruned: Pruned, options: TreeOptions) -> tuple[int, ...]:
    design = pruned.design
    ranked = [each.column for tree in (pruned.tree, pruned.analysis.path.tree) for each in importances(tree)]
    used = {split.column for split in pruned.tree.splits.values()}
    ranked = list(dict.fromkeys([*ranked, *range(min(2, len(design.features)))]))
    # Numbers make the clearer picture, so they come first among the columns that the tree uses.
    ranked.sort(key=lambda column: (column not in used, column in design.levels))
    across, up = (
        design.features.index(name) if name in design.features else None for name in (options.across, options.up)
    )
    if across is None:
        across = next((column for column in ranked if column != up), ranked[0])
    if up is None and options.up != "":
        up = next((column for column in ranked if column != across), None)
    return (across,) if up is None or up == across else (across, up)


def _edges(tree: Tree, sample: TreeRows, column: int) -> Floats:
    if column in sample.level_counts:
        return np.arange(-0.5, sample.level_counts[column], dtype=np.float64)
    cells = sample.values[:, column]
    known = cells[~np.isnan(cells)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    margin = MARGIN * (high - low) or 0.5
    cuts = np.unique([split.threshold for split in tree.splits.values() if split.column == column])
    cuts = cuts[(cuts >= low) & (cuts <= high)]
    return np.concatenate([[low - margin], cuts[:: 1 + len(cuts) // MOST_EDGES], [high + margin]])


def _typical(sample: TreeRows, column: int) -> float:
    cells = sample.values[:, column]
    known = cells[~np.isnan(cells)]
    return float(np.bincount(known.astype(np.int64)).argmax() if column in sample.level_counts else np.median(known))
