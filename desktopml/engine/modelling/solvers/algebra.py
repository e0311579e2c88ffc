"""Matrix steps that several batched paths share. The first axis is always the set of columns."""

import numpy as np
from scipy import special

from desktopml.engine.arrays import Floats, Labels
from desktopml.engine.modelling.solvers.contract import Stack

# Eigenvalues of a Gram matrix below this share of the largest are rounding error.
RANK_TOLERANCE = 1e-12


def targets(labels: Labels, class_count: int) -> Floats:
    """S × L × K × rows: one indicator per class, or the values themselves for regression."""
    if not class_count:
        return labels[:, :, None, :].astype(np.float64)
    indicators: Floats = (labels[:, :, None, :] == np.arange(class_count)[:, None]).astype(np.float64)
    return indicators


def times(rows: Floats, matrix: Floats) -> Floats:
    """(S × L × K × a) times (S × a × b), as one large product for each set."""
    sets, labelings, outputs, width = rows.shape
    return (rows.reshape(sets, labelings * outputs, width) @ matrix).reshape(sets, labelings, outputs, -1)


def centred(stack: Stack) -> tuple[Floats, Floats]:
    if stack.centred:
        return stack.train, stack.test
    centre = stack.train.mean(axis=1, keepdims=True)
    return stack.train - centre, stack.test - centre


def softmax(scores: Floats, axis: int = 2) -> Floats:
    shares: Floats = special.softmax(scores, axis)
    return shares


def class_means(labels: Labels, class_count: int) -> tuple[Floats, Floats, Floats]:
    """The row weights that average each class, the classes' shares, and the logarithm of those (-inf if absent)."""
    members = targets(labels, class_count)
    sizes = members.sum(axis=-1, keepdims=True)
    shares = sizes / labels.shape[-1]
    return members / np.maximum(sizes, 1), shares, np.log(shares, out=np.full(shares.shape, -np.inf), where=sizes > 0)


def principal_axes(stack: Stack) -> tuple[Floats, Floats]:
    """Training and held-out rows, centred and turned so that the columns are orthogonal and no more than the rows.

    Inner products with training rows are kept, so any model with a round penalty predicts the same.
    """
    train, test = centred(stack)
    if train.shape[2] <= train.shape[1]:
        axes = np.linalg.eigh(train.mT @ train).eigenvectors
        return train @ axes, test @ axes
    if not stack.centred:
        # Unscaled columns can differ so much in size that a Gram matrix would round the small ones away.
        left, lengths, axes = np.linalg.svd(train, full_matrices=False)
        return left * lengths[:, None, :], test @ axes.mT
    squares, vectors = np.linalg.eigh(train @ train.mT)
    real = squares > RANK_TOLERANCE * squares[:, -1:]
    lengths = np.sqrt(np.where(real, squares, 1.0))[:, None, :]
    vectors = vectors * real[:, None, :]
    return vectors * lengths, (test @ train.mT) @ vectors / lengths
