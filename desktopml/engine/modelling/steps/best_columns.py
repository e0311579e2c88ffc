"""Choosing the k terms most related to the target, by the F statistic, for many labelings at once."""

import numpy as np

from desktopml.engine.arrays import Floats, Ints, Labels

# Shares of explained variance that agree to this many bits are tied, and the earlier column wins.
SHARE_BITS = 32
FLOAT_BITS = 52


class Selector:
    def __init__(self, terms: Floats, class_count: int) -> None:
        self._class_count = class_count
        self._width = terms.shape[1]
        # A rank is a whole number of steps, with the column in its fraction: sorting values alone is much quicker.
        column_bits = self._width.bit_length()
        self._fractions = np.arange(self._width, 0, -1) / 2**column_bits
        self._places = 2**column_bits
        self._terms = terms - terms.mean(axis=0)
        lengths = np.sqrt(np.einsum("np,np->p", self._terms, self._terms))
        steps = 2.0 ** min(SHARE_BITS, FLOAT_BITS - column_bits)
        self._terms *= np.sqrt(steps) / np.where(lengths > 0, lengths, 1.0)

    def best(self, labelings: Labels, count: int) -> Ints:
        """Labelings × count: the chosen terms, in column order."""
        first = max(0, self._width - count)
        ranks = self._explained_steps(labelings)
        np.rint(ranks, out=ranks)
        ranks += self._fractions
        ranks.partition(first, axis=1)
        return np.sort(self._width - (ranks[:, first:] % 1 * self._places).astype(np.int64), axis=1)

    def _explained_steps(self, labelings: Labels) -> Floats:
        """F rises with the share of a term's variance that the target explains, which is a matrix product."""
        if self._class_count <= 2:
            deviations = labelings - labelings.mean(axis=1, keepdims=True)
            lengths = np.linalg.norm(deviations, axis=1, keepdims=True)
            correlations: Floats = (deviations / np.where(lengths > 0, lengths, 1.0)) @ self._terms
            return np.square(correlations, out=correlations)
        steps = np.zeros((len(labelings), self._width))
        for code in range(self._class_count):
            members = labelings == code
            sums = (members / np.sqrt(np.maximum(members.sum(axis=1, keepdims=True), 1))) @ self._terms
            steps += np.square(sums, out=sums)
        return steps
