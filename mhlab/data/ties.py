"""How columns go with each other, for the few cases that names and ranges leave open."""

from collections import Counter

import numpy as np

from .._statistics import first_component
from .._types import Floats
from .cells import Column
from .correlations import CLEAR, correlate, sample
from .ranges import is_flag, pooled, without_codes


def _sample(columns: list[Column]) -> Floats:
    """Give a sample of the scores, with NaN for codes such as 99 too."""
    x, scores = sample(columns), [without_codes(column) or [np.nan] for column in columns]
    return np.where((x >= [min(s) for s in scores]) & (x <= [max(s) for s in scores]), x, np.nan)


def parts_of(column: Column, others: list[Column]) -> list[str]:
    """Name the `others` that a column adds up, if it does. A reversed one has the weight -1."""
    # An item is a total less its other parts too, so only columns that stay lower are tried.
    others = [other for other in others if without_codes(other)[-1] < column.scores[-1]]
    x = _sample([*others, column])
    x = np.diff(x[np.isfinite(x).all(axis=1)], axis=0)
    weights = np.linalg.lstsq(x[:, :-1], x[:, -1])[0].round().clip(-1, 1)
    parts = [other.name for other, weight in zip(others, weights, strict=True) if weight]
    # With no people to spare, any column can be fitted.
    is_exact = len(x) > len(others) + 2 and np.array_equal(x[:, :-1] @ weights, x[:, -1])
    return parts if is_exact and len(parts) > 1 else []


def pass_marks(columns: list[Column], items: list[Column]) -> list[Column]:
    """Give the columns with two common scores that only say if the other items' sum is high."""
    if not (flags := [column for column in columns if len(column.scores) == 2 and is_flag(column)]):
        return []
    total, found = np.nansum(_sample(items), axis=1), []
    for column, x in zip(flags, _sample(flags).T, strict=True):
        rest = total - x if column in items else total
        low, high = (rest[x == score] for score in column.scores)
        if low.size and high.size and low.max() < high.min():
            found.append(column)
    return found


def unrelated(columns: list[Column]) -> list[Column]:
    """Give the columns whose strongest correlation is clearly under half of a typical one's."""
    r, n = correlate(_sample(columns))
    closest = np.abs(r - np.eye(len(r))).max(axis=1)
    gap = np.median(closest) - closest
    return [columns[k] for k in np.flatnonzero((gap > closest) & (gap**2 * n.diagonal() > 4))]


def go_with(others: list[Column], items: list[Column]) -> bool:
    """Tell whether `others` correlate with the items at least half as strongly as these do.

    Signs are kept and all the pairs are pooled, so that chance cancels among few people too. Items
    that hardly correlate are no measure, so less than 0.1 never counts.
    """
    k, (r, _) = len(items), correlate(_sample(items + others))
    keys = np.sign(first_component(r[:k, :k])[1])
    typical = (keys @ r[:k, :k] @ keys - k) / (k * (k - 1))
    return bool((r[k:, :k] * keys).mean() > max(typical / 2, 0.1))


def need_key(columns: list[Column]) -> bool:
    """Tell whether numbers behave as the options of multiple-choice items, and not as scores.

    Then people who choose one item's most popular option tend to choose another's, and that says
    more than the size of the numbers does.
    """
    modes = [column.tally.most_common(1)[0][0] for column in columns]
    if len(columns) < 5 or Counter(modes).most_common(1)[0][1] > 0.7 * len(columns):
        return False
    if len(pooled(columns)) < 3 or any(c.kind not in ("numbers", "codes") for c in columns):
        return False
    x, pairs = sample(columns), np.tri(len(columns), k=-1, dtype=bool)
    r, n = (each[pairs] for each in correlate(np.where(np.isnan(x), x, x == np.array(modes))))
    is_clear = r @ np.sqrt(n / len(r)) > CLEAR
    # Squares treat a reversed item like any other, and chance adds the same to both sides.
    return bool(is_clear and np.mean(r**2) > np.mean(correlate(x)[0][pairs] ** 2))
