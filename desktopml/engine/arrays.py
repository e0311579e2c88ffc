"""Array types shared by the engine."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
# Class codes (integers) or the values of a numeric target.
Labels: TypeAlias = NDArray[Any]

Array = TypeVar("Array", bound=NDArray[Any])


def read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


def distinct(indexes: Ints) -> Ints:
    """Sorted, each once. On a million rows `np.unique` hashes them, which is many times slower."""
    ordered = np.sort(indexes, axis=None)
    return ordered[np.diff(ordered, prepend=-1) != 0]
