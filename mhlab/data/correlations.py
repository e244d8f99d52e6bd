"""The correlation of each two items, among the people who answered both."""

import numpy as np

from .._types import Floats, Ints
from .cells import Column

#: Stands for a missing answer among scores that are counted from 0.
GAP = -1
#: A z that chance hardly reaches, as a note on every thousandth data set would be a nuisance.
CLEAR = 3.5
#: People are turned into floats this many at a time.
_BLOCK = 2**14


def pairwise_correlations(x: Ints) -> tuple[Floats, Floats, Floats]:
    """Give each pair's correlation and its number of people, and each item's variance.

    A pair has 0 if either item is constant among its people. The diagonal of the correlations is 1.
    """
    n, sums, squares, products = np.zeros((4, x.shape[1], x.shape[1]))
    for start in range(0, len(x), _BLOCK):
        block = x[start : start + _BLOCK]
        # Single precision is exact for a block's sums of whole numbers.
        scores, answered = block.clip(0).astype(np.float32), (block != GAP).astype(np.float32)
        n += answered.T @ answered
        sums += scores.T @ answered
        squares += (scores**2).T @ answered
        products += scores.T @ scores
    scatter = n * squares - sums**2
    r = (n * products - sums * sums.T) / np.sqrt(np.maximum(scatter * scatter.T, 1))
    np.fill_diagonal(r, 1)
    return r, n, scatter.diagonal() / np.maximum(n.diagonal(), 1) ** 2


def sample(columns: list[Column]) -> Floats:
    """Give the scores of some thousands of people, taken at even steps, with NaN for a gap."""
    step = len(columns[0].codes) // 3000 + 1
    return np.array([column.numbers(step) for column in columns]).T.clip(-1e6, 1e6)


def correlate(x: Floats) -> tuple[Floats, Floats]:
    """Give the correlations in a `sample`, and the number of people behind each."""
    return pairwise_correlations(np.nan_to_num(x - np.nanmin(x, initial=0), nan=GAP))[:2]
