"""Whether acting on a model beats acting on every row, and on none."""

from enum import IntEnum

import numpy as np

from desktopml.engine.analyses.decisions.costs import Costs
from desktopml.engine.analyses.decisions.sweep import NET_BENEFIT_THRESHOLDS, Sweep
from desktopml.engine.modelling.scores.intervals import Z, wilson
from desktopml.engine.modelling.scores.predictions import Predictions

# Rare events are acted on at risks far below 0.01.
THRESHOLDS = np.concatenate([np.arange(1, 10) / 10_000, np.arange(1, 10) / 1000, NET_BENEFIT_THRESHOLDS])
# A lone threshold at which the model wins is too easily luck, when more than a hundred were tried.
FEWEST_IN_RANGE = 2


class Standing(IntEnum):
    NO_BETTER = 0
    # Ahead on these rows, by no more than luck could give.
    AHEAD = 1
    CLEARLY_BETTER = 2


def standing_at(sweep: Sweep, found: float, false_alarms: float, break_even: float, share: float) -> Standing:
    """`break_even` is the risk at which acting and waiting cost the same, and `share` the independent share of rows.

    Net benefit is above that of acting on none exactly when the flagged rows' share of events is above `break_even`,
    and above that of acting on all when the other rows' share is below it. So Wilson's limits decide both.
    """
    flagged = found + false_alarms
    spared = sweep.events + sweep.others - flagged
    if min(flagged, spared) < 1e-9:
        return Standing.NO_BETTER
    among_flagged, among_spared = found / flagged, (sweep.events - found) / spared
    if wilson(among_spared, spared * share)[1] < break_even < wilson(among_flagged, flagged * share)[0]:
        return Standing.CLEARLY_BETTER
    return Standing.AHEAD if among_spared < break_even < among_flagged else Standing.NO_BETTER


def useful_range(sweep: Sweep, share: float) -> tuple[float, float] | None:
    """The longest unbroken run of thresholds at which the model is clearly better."""
    counts = zip(*(each.tolist() for each in (*sweep.counts_at(THRESHOLDS), THRESHOLDS)), strict=True)
    standings = [standing_at(sweep, found, false_alarms, at, share) for found, false_alarms, at in counts]
    clear = [standing is Standing.CLEARLY_BETTER for standing in standings]
    starts, stops = np.flatnonzero(np.diff([0, *clear, 0])).reshape(-1, 2).T
    if not len(starts) or (stops - starts).max() < FEWEST_IN_RANGE:
        return None
    longest = (stops - starts).argmax()
    return float(THRESHOLDS[starts[longest]]), float(THRESHOLDS[stops[longest] - 1])


def standing_by_cost(ruled: Predictions, costs: Costs, rivals: list[int]) -> Standing:
    """Against always choosing one of these classes, from the saving on each independent unit."""
    own, standings = costs.of_entries(ruled, ruled.decided), []
    for rival in rivals:
        savings = np.bincount(ruled.units, costs.of_entries(ruled, rival) - own)
        spread = float(np.linalg.norm(savings))
        standings.append(Standing(int(savings.sum() > 1e-9 * spread) + int(savings.sum() > Z * spread)))
    return min(standings)
