"""A tidy layout: each parent midway above its children, and branches as close as their outlines allow."""

from collections.abc import Mapping

from desktopml.engine.modelling.cart.model import ROOT


def tidy_positions(widths: Mapping[str, float], gap: float, tails: Mapping[str, float]) -> dict[str, float]:
    """The centre of each node, with the root at 0. Parents come before their children in `widths`.

    `tails` gives the width of anything that hangs below a childless node, which other branches then keep clear of.
    """
    outlines: dict[str, list[tuple[float, float]]] = {}
    reach: dict[str, float] = {}
    for path in reversed(list(widths)):
        outline = [(-widths[path] / 2, widths[path] / 2)]
        if path + "L" in widths:
            left, right = outlines.pop(path + "L"), outlines.pop(path + "R")
            half = reach[path] = (max(one[1] - other[0] for one, other in zip(left, right, strict=False)) + gap) / 2
            for depth in range(max(len(left), len(right))):
                start = left[depth][0] - half if depth < len(left) else right[depth][0] + half
                end = right[depth][1] + half if depth < len(right) else left[depth][1] - half
                outline.append((start, end))
        elif path in tails:
            outline.append((-tails[path] / 2, tails[path] / 2))
        outlines[path] = outline
    positions = {ROOT: 0.0}
    for path in filter(None, widths):
        positions[path] = positions[path[:-1]] + reach[path[:-1]] * (1 if path[-1] == "R" else -1)
    return positions
