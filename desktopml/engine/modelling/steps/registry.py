"""Every preparation step, and those that a study runs."""

from desktopml.engine.modelling.steps.best_columns import BestColumns
from desktopml.engine.modelling.steps.components import Components
from desktopml.engine.modelling.steps.contract import Step
from desktopml.engine.modelling.steps.encode import Encode
from desktopml.engine.modelling.steps.impute import Impute
from desktopml.engine.modelling.steps.scale import Scale
from desktopml.engine.spec import Preparation

STEPS: list[type[Step]] = [Impute, Encode, Scale, BestColumns, Components]


def steps_of(preparation: Preparation, raw_columns: bool = False) -> tuple[Step, ...]:
    """Return the steps that run, in order. `raw_columns` is for a learner that takes the columns as they are."""
    every = (kind({each.name: getattr(preparation, each.name) for each in kind.parameters}) for kind in STEPS)
    steps = sorted((step for step in every if step.active), key=lambda step: step.stage)
    unencoded = raw_columns and not any(step.needs_encoding for step in steps)
    return tuple(step for step in steps if not (unencoded and step.encodes))
