"""Leaving out each pair of units that has one from each class."""

from itertools import combinations, product
from math import comb

import numpy as np

from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.resampling.plan import MOST_FOLDS, Plan, check_fold_count
from desktopml.engine.modelling.resampling.schemes.contract import LeaveOut, rows_of_units
from desktopml.engine.parameters import Settings
from desktopml.text import Message, UserError, msg

AUTO_PAIRS = 100


class LeavePairOut(LeaveOut):
    key = "pair"
    name = msg("Leave a pair out")
    scoring = msg("averaged over the held-out pairs")

    def reason(self, design: Design) -> Message | None:
        units = design.units
        if len(design.classes) == 2 and units.labels is not None and units.class_counts.prod() <= AUTO_PAIRS:
            return msg(
                "With so few samples, leaving out only one would make its class the minority and hide a real effect."
            )
        return None

    def plan(self, design: Design, settings: Settings, seed: int) -> Plan:
        units = design.units
        if len(design.classes) != 2:
            raise UserError(msg("Leaving out pairs needs a target with two classes. Choose another validation."))
        if units.labels is None:
            raise UserError(
                msg("Leaving out pairs needs one class in each group. Leave out one group at a time instead.")
            )
        check_fold_count(int(units.class_counts.prod()))
        rows = rows_of_units(design)
        pairs = sorted(map(sorted, product(np.flatnonzero(units.labels == 0), np.flatnonzero(units.labels == 1))))
        tests = [np.concatenate([rows[first], rows[second]]) for first, second in pairs]
        return Plan.of(self.key, design.row_count, tests, paired=True)

    def can_permute(self, design: Design) -> bool:
        return comb(design.units.count, 2) <= MOST_FOLDS

    def permutation_plan(self, design: Design, plan: Plan) -> Plan:
        """Return every pair that some labeling could need."""
        check_fold_count(comb(design.units.count, 2))
        tests = [np.concatenate(pair) for pair in combinations(rows_of_units(design), 2)]
        return Plan.of(self.key, design.row_count, tests, paired=True)

    def describe(self, plan: Plan) -> Message:
        return msg("leaving out each of {count} pairs, one from each class", count=plan.fold_count)
