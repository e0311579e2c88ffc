"""Choosing the k terms most related to the target, by the F statistic, for many labelings at once."""

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels

# Shares of explained variance that agree to this many steps are tied, and the earlier column wins.
RESOLUTION = 1e10


class Selector:
    def __init__(self, terms: Floats, class_count: int) -> None:
        deviations = terms - terms.mean(axis=0)
        lengths = np.sqrt(np.einsum("np,np->p", deviations, deviations))
        self._unit_terms = deviations / np.where(lengths > 0, lengths, 1.0)
        self._class_count = class_count

    def best(self, labelings: Labels, count: int) -> Ints:
        """Labelings × count: the chosen terms, in column order."""
        width = self._unit_terms.shape[1]
        count = min(count, width)
        rank = self._explained_shares(labelings)
        rank *= -RESOLUTION
        np.rint(rank, out=rank)
        rank += np.arange(width) / width
        return np.sort(np.argpartition(rank, count - 1, axis=1)[:, :count], axis=1)

    def _explained_shares(self, labelings: Labels) -> Floats:
        """F rises with the share of a term's variance that the target explains, which is a matrix product."""
        if self._class_count <= 2:
            deviations = labelings - labelings.mean(axis=1, keepdims=True)
            lengths = np.linalg.norm(deviations, axis=1, keepdims=True)
            correlations: Floats = (deviations / np.where(lengths > 0, lengths, 1.0)) @ self._unit_terms
            return np.square(correlations, out=correlations)
        shares = np.zeros((len(labelings), self._unit_terms.shape[1]))
        for code in range(self._class_count):
            members = labelings == code
            shares += ((members / np.sqrt(np.maximum(members.sum(axis=1, keepdims=True), 1))) @ self._unit_terms) ** 2
        return shares
