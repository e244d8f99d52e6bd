"""The range of scores that columns share, seen through missing codes and unused categories."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from .cells import Column

#: So many answers are no luck of a small sample.
_MANY = 8


def main_run(tally: Mapping[float, int]) -> list[float]:
    """Give the unbroken run of scores that holds the most answers. Codes such as 99 lie apart."""
    values = sorted(tally)
    # Even steps, as in 0, 5, 10, and a scale that is symmetric round 0 leave no score apart.
    is_even = len(values) > 2 and len({b - a for a, b in pairwise(values)}) == 1
    if is_even or values == [-value for value in reversed(values)]:
        return values
    runs = [values[:1]]
    for below, value in pairwise(values):
        if value - below <= 1 or 0 <= below < value < 7:  # Nobody uses so small a code.
            runs[-1].append(value)
        else:
            runs.append([value])
    return max(runs, key=lambda run: (len(run) > 1, sum(tally[value] for value in run)))


def without_codes(column: Column) -> list[float]:
    """Give a column's scores without the few numbers that may lie apart from them."""
    run = main_run({score: column.tally[score] for score in column.scores})
    most_codes = 4 if column.share(run) > 0.5 else 2
    return run if len(run) > 1 and len(column.scores) - len(run) <= most_codes else column.scores


def usual_ends(columns: list[Column]) -> tuple[float, float]:
    """Give the ends of the scale that most of the columns are on."""
    ends = np.clip([(s[0], s[-1]) for s in map(without_codes, columns)], -1e6, 1e6)
    low, high = np.quantile(ends, 0.5, axis=0, method="lower")
    # With few people most items miss an end, so an end that a quarter of them reach is the scale's.
    shifts = ends - (low, high)
    is_near = (np.abs(shifts).sum(axis=1) <= max(2, high - low)) & (shifts.prod(axis=1) <= 0)
    near = np.sort(ends[is_near], axis=0)
    if (k := max(1, len(near) // 4)) < len(near):
        low, high = min(low, near[k, 0]), max(high, near[-1 - k, 1])
    return low, high


def are_many(column: Column, scores: list[float], least: int = _MANY) -> bool:
    """Tell whether these scores are too common to be slips, or the luck of a small sample."""
    return sum(column.tally[score] for score in scores) >= max(least, column.tally.total() / 10)


def ends_at(column: Column, highest: float) -> bool:
    """Tell whether a column's highest score is popular. An item on a longer scale thins out."""
    return are_many(column, [highest], 15)


def is_off_range(column: Column, low: float, high: float) -> bool:
    """Tell whether a column is clearly not on the scale from `low` to `high`."""
    scores, slack = without_codes(column), max(1, (high - low) // 3) if high - low > 1 else 0
    outside = [score for score in scores if not low <= score <= high]
    far_outside = [score for score in outside if not low - slack <= score <= high + slack]
    stops_short = len(scores) > 2 and scores[-1] < high - 1 and ends_at(column, scores[-1])
    stops_short |= _is_low_flag(column, low, high)
    return stops_short or are_many(column, outside) or are_many(column, far_outside, 3)


def looks_foreign(column: Column, low: float, high: float, tally: Counter[float]) -> bool:
    """Tell whether a few answers suggest another range: only two scores, or some of its own."""
    scores = without_codes(column)
    own = [s for s in scores if not low <= s <= high and tally[s] <= column.tally[s]]
    return are_many(column, own, 2) or _is_low_flag(column, low, high, 2)


def _is_low_flag(column: Column, low: float, high: float, least: int = _MANY) -> bool:
    """Tell whether a column is a flag that stays below the top of a longer scale."""
    return high - low > 1 and without_codes(column)[-1] < high and is_flag(column, least)


def is_flag(column: Column, least: int = _MANY) -> bool:
    """Tell whether a column has just two scores, and both are common."""
    scores = without_codes(column)
    return len(scores) == 2 and all(are_many(column, [score], least) for score in scores)


def pooled(columns: list[Column]) -> Counter[float]:
    """Count each score over all the columns."""
    tally: Counter[float] = Counter()
    for column in columns:
        tally.update(column.tally)
    return tally
