"""Everything learned from the training rows before a model sees them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from desktopml.engine.arrays import Floats, Ints
from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.solvers.algebra import RANK_TOLERANCE
from desktopml.engine.modelling.steps.best_columns import Selector
from desktopml.engine.modelling.steps.encode import Encoder, fit_encoder
from desktopml.engine.spec import Preparation


@dataclass(frozen=True, eq=False)
class Projection:
    centre: Floats
    axes: Floats

    def transform(self, terms: Floats) -> Floats:
        return (terms - self.centre) @ self.axes


@dataclass(frozen=True, eq=False)
class Transform:
    """Encoding, then the best terms, then principal components. For a learner of raw columns, only the choice."""

    encoder: Encoder | None
    # Positions among the encoder's terms or, without an encoder, among the features.
    chosen: Ints | None
    projection: Projection | None
    # The categorical columns that remain in the output.
    level_counts: Mapping[int, int]

    def apply(self, values: Floats) -> Floats:
        terms = self.encoder.transform(values) if self.encoder else values
        terms = terms if self.chosen is None else terms[:, self.chosen]
        return self.projection.transform(terms) if self.projection else terms

    @property
    def indicators(self) -> int:
        """After selection or projection, each term is a column in its own right."""
        return self.encoder.indicators if self.encoder and self.chosen is None and not self.projection else 0

    def sources(self, feature_count: int) -> list[tuple[int, int | None]]:
        """The feature, and the level if it is an indicator, of each term before any projection."""
        every: list[tuple[int, int | None]] = [(index, None) for index in range(feature_count)]
        every = self.encoder.sources(feature_count) if self.encoder else every
        return every if self.chosen is None else [every[index] for index in self.chosen]


def level_counts_of(design: Design) -> dict[int, int]:
    return {index: len(levels) for index, levels in design.levels.items()}


def fit_projection(terms: Floats, count: int) -> Projection:
    centre = terms.mean(axis=0)
    deviations = terms - centre
    wide = terms.shape[1] > len(terms)
    squares, vectors = np.linalg.eigh(deviations @ deviations.T if wide else deviations.T @ deviations)
    leading = np.flatnonzero(squares > RANK_TOLERANCE * squares[-1])[::-1][:count]
    if not len(leading):
        return Projection(centre, np.zeros((terms.shape[1], 1)))
    axes = deviations.T @ vectors[:, leading] / np.sqrt(squares[leading]) if wide else vectors[:, leading]
    return Projection(centre, axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(leading))]))


def fit_transform(
    training: Design, preparation: Preparation, raw_columns: bool = False, gaps: Ints | None = None
) -> tuple[Transform, Floats]:
    """The transform, and the training rows after it. For `gaps`, see `fit_encoder`."""
    level_counts = level_counts_of(training)
    if raw_columns and not preparation.select and not preparation.components:
        return Transform(None, None, None, level_counts), training.values
    encoder, terms = fit_encoder(training.values, level_counts, preparation.scale, gaps)
    chosen = None
    if preparation.select:
        chosen = Selector(terms, len(training.classes)).best(training.labels[None], preparation.select)[0]
        terms = terms[:, chosen]
    if preparation.components:
        projection = fit_projection(terms, preparation.components)
        return Transform(encoder, chosen, projection, {}), projection.transform(terms)
    transform = Transform(encoder, chosen, None, {})
    if not raw_columns:
        return transform, terms
    features = np.unique([feature for feature, _ in transform.sources(len(training.features))])
    remaining = {place: level_counts[feature] for place, feature in enumerate(features) if feature in level_counts}
    return Transform(None, features, None, remaining), training.values[:, features]
