"""What the Models panel keeps in the project, beyond the study's own settings."""

import hashlib
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import ClassVar

from desktopml.engine.spec import Chance, ModelSpec
from desktopml.project.model import Project


class Explanation(StrEnum):
    COEFFICIENTS = "coefficients"
    IMPORTANCE = "importance"
    DEPENDENCE = "dependence"
    LEARNING = "learning"
    WEIGHTS = "weights"


@dataclass(frozen=True)
class ModelsOptions:
    KEY: ClassVar[str] = "models"

    # The score to compare by. None is AUROC, or R² for a number.
    metric: str | None = None
    all_scores: bool = False
    # None is coefficients for a model that has them, and otherwise importance.
    explanation: Explanation | None = None
    # Give the coefficients of ordinary linear or logistic regression, in place of the model's own.
    unpenalised: bool = False
    # (column, level)
    references: tuple[tuple[str, str], ...] = ()
    # The column whose effect is drawn. None picks a strong one.
    column: str | None = None


@dataclass(frozen=True)
class Look:
    """One opening of the sealed test part."""

    # Of everything that the score depends on; see `look_digest`.
    digest: str
    when: str
    target: str
    model: ModelSpec
    rows: int
    metric: str
    score: float | None


@dataclass(frozen=True)
class SealRecord:
    """It only ever grows: undo leaves it alone, and so does sealing another part of the same table."""

    KEY: ClassVar[str] = "seal-record"

    looks: tuple[Look, ...] = ()


def looks_at_target(project: Project) -> tuple[Look, ...]:
    return tuple(look for look in project.options(SealRecord).looks if look.target == project.spec.columns.target)


def look_digest(project: Project) -> str:
    """Seeing the same answer again is no new look."""
    spec = replace(project.spec, models=project.spec.models[:1], chance=Chance())
    return hashlib.sha256(repr((project.dataset.fingerprint, spec, project.decision)).encode()).hexdigest()


def is_open(project: Project) -> bool:
    return bool(project.spec.validation.sealed_share) and look_digest(project) in {
        look.digest for look in looks_at_target(project)
    }
