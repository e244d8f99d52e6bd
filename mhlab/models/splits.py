r"""Split variables: :math:`Y^{(r)}` is 1 where :math:`Y \ge r`, and 0 elsewhere.

Those of one item are always some ones followed by zeros. The m + 1 such patterns are the Guttman
space, which belongs to the scores and not to any model of them.
"""

from __future__ import annotations

import numpy as np
import pandas as pd

from .. import _validate
from .._splits import every_split, passed
from ..data.limits import MAX_BANK
from ..data.responses import Data, as_responses

MAX_STEPS = 100


def guttman_space(m: int) -> pd.DataFrame:
    """Tabulate the split variables of an item scored 0 to `m`, a row a score.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> mhlab.models.guttman_space(2).to_numpy().tolist()
    [[0, 0], [1, 0], [1, 1]]
    """
    m = _validate.whole(m, "m", 1, MAX_STEPS)
    table = passed(np.arange(m + 1)[:, None], every_split(1, m)).T.astype(int)
    return pd.DataFrame(table, pd.RangeIndex(m + 1, name="Y"), [f"Y≥{r + 1}" for r in range(m)])


def split_variables(data: Data, at: int | None = None) -> pd.DataFrame:
    """Cut items into binary variables that say whether a score was reached.

    Parameters
    ----------
    data : Responses, DataFrame or array_like of shape (N, J)
    at : int, optional
        Cut every item once, at this score in the data's own codes, and keep the items' names.
        That is the form for `mhlab.check`: two splits of one item are not locally independent. By
        default there is a column for each score that an item takes, above its lowest.

    Returns
    -------
    DataFrame
        0, 1, or NA where the answer is missing.

    Examples
    --------
    >>> scores = [[1, 2], [3, 1], [2, 2]]
    >>> list(mhlab.models.split_variables(scores))
    ['X1≥2', 'X1≥3', 'X2≥2']
    >>> mhlab.models.split_variables(scores, at=2).to_numpy().tolist()
    [[0, 1], [1, 0], [1, 1]]
    """
    scores = as_responses(data, MAX_BANK).scores
    if at is None:
        used = [sorted(column.dropna().unique()) for _, column in scores.items()]
        splits = [(i, cut) for i, own in enumerate(used) for cut in own[1:]]
        names = [f"{scores.columns[i]}≥{cut}" for i, cut in splits]
    else:
        at = _validate.whole(at, "at", int(scores.min().min()) + 1, int(scores.max().max()))
        splits, names = [(i, at) for i in range(scores.shape[1])], list(scores.columns)
    reached, gaps = passed(scores.to_numpy(np.int32, na_value=0), splits), scores.isna().to_numpy()
    columns = {
        name: pd.arrays.IntegerArray(row.astype(np.int8), gaps[:, i].copy())
        for name, row, (i, _) in zip(names, reached, splits, strict=True)
    }
    return pd.DataFrame(columns, index=scores.index)
