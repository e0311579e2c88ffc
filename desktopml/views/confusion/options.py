"""The Confusion panel's settings, which are saved with the project. The rule itself is `Project.decision`."""

from dataclasses import dataclass
from typing import ClassVar

from desktopml.engine.spec import ModelSpec
from desktopml.project.model import Checks, between
from desktopml.views.confusion.matrix import Shares

BETA_LIMITS = (0.01, 100)


@dataclass(frozen=True)
class ConfusionOptions:
    KEY: ClassVar[str] = "confusion"
    ALLOWED: ClassVar[Checks] = {"beta": between(*BETA_LIMITS)}

    # A model that is looked at in place of the primary one. It changes nothing outside this panel.
    other_model: ModelSpec | None = None
    # Judge columns of the table in place of the study. The first gets the page, and the others are compared with it.
    judges_columns: bool = False
    score_columns: tuple[str, ...] = ()
    shares: Shares = Shares.COUNTS
    precision_recall: bool = False
    beta: float = 2.0
    # With more than two classes, the one that the charts set against the rest.
    charted_class: str | None = None
    baseline_score: str = "balanced_accuracy"
