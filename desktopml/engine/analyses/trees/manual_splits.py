"""Splits chosen by hand, between their saved form and the tree's own."""

from dataclasses import replace

from desktopml.engine.analyses.trees.options import HandSplit, TreeOptions
from desktopml.engine.modelling.cart.model import Split, Tree
from desktopml.engine.modelling.design.design import Design


def fixed_splits(hand: tuple[HandSplit, ...], design: Design) -> dict[str, Split]:
    """Those whose column is still a predictor of the same kind."""
    fixed = {}
    for saved in hand:
        if saved.column not in design.features:
            continue
        column = design.features.index(saved.column)
        split = Split(column, margin=saved.margin, missing_left=saved.missing_left, unseen_left=saved.unseen_left)
        if saved.threshold is not None and column not in design.levels:
            fixed[saved.path] = replace(split, threshold=saved.threshold)
        elif saved.threshold is None and column in design.levels:
            left, right = (
                tuple(code for code, level in enumerate(design.levels[column]) if level in names)
                for names in (set(saved.left_levels), set(saved.right_levels))
            )
            fixed[saved.path] = replace(split, left_levels=left, right_levels=right)
    return fixed


def with_hand_split(options: TreeOptions, tree: Tree, design: Design, path: str, split: Split) -> TreeOptions:
    """The splits above the node are held, since they define its rows. Earlier choices below it are dropped."""
    kept = {saved.path: saved for saved in options.hand if saved.path in tree.fixed and not saved.path.startswith(path)}
    for above in (path[:depth] for depth in range(len(path))):
        kept.setdefault(above, _saved(above, tree.splits[above], design, chosen=False))
    kept[path] = _saved(path, split, design, chosen=True)
    return replace(options, hand=tuple(kept[key] for key in sorted(kept)))


def _saved(path: str, split: Split, design: Design, chosen: bool) -> HandSplit:
    levels = design.levels.get(split.column, ())
    return HandSplit(
        path,
        design.features[split.column],
        None if split.categorical else split.threshold,
        split.margin,
        tuple(levels[code] for code in split.left_levels),
        tuple(levels[code] for code in split.right_levels),
        split.missing_left,
        split.unseen_left,
        chosen,
    )
