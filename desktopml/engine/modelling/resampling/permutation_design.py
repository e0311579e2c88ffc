"""The rows, folds and labelings of a permutation test, which need not be those that the scores come from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from desktopml.engine.arrays import crossed
from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.resampling.group_sizes import common_size, drawn_rows
from desktopml.engine.modelling.resampling.labelings import Labelings
from desktopml.engine.modelling.resampling.plan import Plan
from desktopml.engine.modelling.resampling.schemes.contract import shuffles_within
from desktopml.engine.modelling.resampling.schemes.registry import SCHEMES, allowed_shuffles, permutation_plan
from desktopml.engine.spec import StudySpec


@dataclass(frozen=True, eq=False)
class PermutationDesign:
    """What the real labels and every shuffle of them are put through."""

    design: Design
    # The study's own folds, on these rows.
    study_plan: Plan
    # Folds that were dealt without regard to the labels, if the test has such.
    blind_plan: Plan | None
    # The most rows that were drawn from a group, or None if all rows take part.
    group_rows: int | None

    @property
    def blind_repeats(self) -> int:
        return self.blind_plan.repeats if self.blind_plan else 0

    @cached_property
    def plan(self) -> Plan:
        return self.blind_plan or permutation_plan(self.design, self.study_plan)

    @cached_property
    def shuffles(self) -> Labelings:
        design, plan = self.design, self.study_plan
        if self.blind_plan is None and self.group_rows is None:
            return allowed_shuffles(design, plan)
        blocks = np.zeros(design.units.count, dtype=np.int64)
        if self.blind_plan is None:
            blocks = SCHEMES[plan.scheme].shuffle_blocks(design, plan)
        if self.group_rows is not None:
            blocks = crossed(blocks, np.bincount(design.units.of_row))
        return shuffles_within(design, blocks)


def permutation_design(design: Design, plan: Plan, spec: StudySpec, quick: bool) -> PermutationDesign:
    """Return how a study with these folds is tested. Only `quick` models can afford several repeats of the folds."""
    if (size := common_size(design)) is not None:
        drawn = drawn_rows(design, size, spec.seed)
        design, plan = design.take(drawn), plan.on_rows(drawn)
    settings = dict(spec.validation.parameters)
    blind = SCHEMES[plan.scheme].blind_plan(design, plan, settings, spec.seed) if quick else None
    return PermutationDesign(design, plan, blind, size)
