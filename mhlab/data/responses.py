"""Item scores, with a record of whatever was decided in obtaining them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .. import _validate
from .._messages import Message, refusal
from .._patterns import patterns
from .._results import Result
from .._types import Bools
from .._words import counted, item_names, listed
from .limits import MAX_ITEMS, check_size
from .options import Options
from .scoring import score
from .table import Table
from .typed import select

#: Once this share of the people is dropped, the items that cost the most are named.
_MANY = 0.1


@dataclass(frozen=True, repr=False, eq=False)
class Responses(Result):
    """The scores of N people on J items, from `read_responses` or `load_dataset`.

    ``Responses(table)`` takes every column of a DataFrame as an item, and checks its scores.

    Attributes
    ----------
    scores : DataFrame
        People by items, in the data's own codes, with NA where an answer is missing.
    notes : tuple of str
        All that was decided for you. Every analysis repeats them.
    source : Path or None
        The file that was read.
    options : dict
        The options that were applied, as plain values that `read_responses` takes.
    ids, groups : Series or None
        Each person's id as it was typed, and their group, indexed like `scores`.
    scales : dict
        The items of each scale, if several were declared.
    n_dropped : int
        The people who were left out for having no answer, or by `complete`.
    missing_found : tuple
        The codes in ``missing=`` that occurred among the answers.
    steps : tuple
        The calls that made these responses, each as its name and its argument, if it has one.

    Examples
    --------
    >>> mhlab.load_dataset("lsat7")
    1,000 people by 5 items, scored 0 to 1: Q1, Q2, Q3, Q4 and Q5.
    """

    scores: pd.DataFrame
    notes: tuple[str, ...] = ()
    source: Path | None = None
    options: dict[str, Any] = field(default_factory=dict)
    ids: pd.Series | None = None
    groups: pd.Series | None = None
    scales: dict[str, tuple[str, ...]] = field(default_factory=dict)
    n_dropped: int = 0
    missing_found: tuple[Any, ...] = ()
    steps: tuple[tuple[str, Any], ...] = ()
    #: The scores come from `score`, and need no second look.
    _scored: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        if not self._scored:
            table = Table(as_table(self.scores), has_names=True, notes=list(self.notes))
            object.__setattr__(self, "scores", _as_it_is(table))
            object.__setattr__(self, "notes", tuple(dict.fromkeys(table.notes)))
            object.__setattr__(self, "_scored", True)

    @property
    def items(self) -> tuple[str, ...]:
        """The names of the items."""
        return tuple(self.scores.columns)

    @classmethod
    def from_counts(cls, counts: ArrayLike, items: Iterable[str] | None = None) -> Responses:
        """Give one row to each person in a table of binary response patterns.

        Parameters
        ----------
        counts : array_like of shape (2**J,)
            The number of people with each pattern, the last item changing fastest.
        items : list of str, optional
            By default X1, X2, and so on.

        Examples
        --------
        >>> mhlab.Responses.from_counts([1, 0, 2, 1]).scores.to_numpy().tolist()
        [[0, 0], [1, 0], [1, 0], [1, 1]]
        """
        array = _validate.numbers(counts, "counts", low=0)
        if array.ndim != 1:
            raise ValueError(f"counts has shape {array.shape}; pass one flat list of counts.")
        n_items = _validate.items_in(len(array), "counts")
        if (fractions := array[array % 1 > 0]).size:
            raise ValueError(f"counts contains {fractions[0]:g}; pass whole numbers of people.")
        check_size(people=int(array.sum()))
        x = np.repeat(patterns(n_items).astype(np.int16), array.astype(int), axis=0)
        if items is None:
            return as_responses(x)
        if len(names := list(items)) != n_items:
            raise ValueError(f"items has {counted(len(names), 'name')}; pass {n_items}.")
        return as_responses(pd.DataFrame(x, columns=names))

    def complete(self) -> Responses:
        """Keep only the people who answered every item, as R's mokken requires."""
        gaps = self.scores.isna().to_numpy()
        if (kept := ~gaps.any(axis=1)).all():
            return self
        return replace(
            self,
            scores=self.scores[kept],
            notes=(*self.notes, _dropped(gaps, kept, self.scores.columns)),
            ids=None if self.ids is None else self.ids[kept],
            groups=None if self.groups is None else self.groups[kept],
            n_dropped=self.n_dropped + int((~kept).sum()),
            steps=(*self.steps, ("complete", None)),
        )

    def select(self, items: str | Iterable[str]) -> Responses:
        """Keep some of the items, such as one scale, and all the people."""
        chosen = select(items, {name: name for name in self.items}, "items")
        steps = *self.steps, ("select", chosen)
        return replace(self, scores=self.scores[chosen], scales={}, steps=steps)

    def to_frame(self) -> pd.DataFrame:
        """Give a copy of the scores."""
        return self.scores.copy()

    def _lines(self) -> list[str]:
        size = f"{counted(len(self.scores), 'person', 'people')} by {len(self.items)} items"
        span = f"scored {self.scores.min().min()} to {self.scores.max().max()}"
        return [f"{size}, {span}: {listed(self.items, 12)}.", *self.notes]


Data: TypeAlias = Responses | pd.DataFrame | ArrayLike


def as_responses(data: Data, max_items: int = MAX_ITEMS) -> Responses:
    """Validate `data`, people by items. Unlike in `read_responses`, every column is an item."""
    if isinstance(data, pd.DataFrame | np.ndarray) and data.ndim == 2:
        check_size(items=data.shape[1], max_items=max_items)
    return data if isinstance(data, Responses) else Responses(data)


def as_table(data: pd.DataFrame | ArrayLike) -> pd.DataFrame:
    """Give a DataFrame or an array as a table whose columns are named by text."""
    if isinstance(data, pd.DataFrame):
        levels = (name if isinstance(name, tuple) else [name] for name in data.columns)
        return data.set_axis([" ".join(map(str, name)).strip() for name in levels], axis=1)
    if isinstance(data, str | os.PathLike):
        told = f"data is the name {str(data)!r}; pass mhlab.read_responses of it."
        raise refusal("bad data", told)
    x = data if isinstance(data, np.ndarray) else np.asarray(data, object)
    if x.ndim != 2:
        raise refusal("bad data", f"data has shape {x.shape}; pass a table of people by items.")
    native = x.astype(x.dtype.newbyteorder("="), copy=False)
    return pd.DataFrame(native, columns=item_names(x.shape[1]), copy=False)


def check_table(table: pd.DataFrame) -> None:
    """Refuse a table that is empty or too large."""
    check_size(people=len(table), columns=table.shape[1])
    if not len(table):
        told = "There are no responses; pass one row a person and one column an item."
        raise refusal("bad data", told)


def _as_it_is(table: Table) -> pd.DataFrame:
    """Score every column as a file's items are scored."""
    check_table(table.cells)
    check_size(items=table.cells.shape[1])
    try:
        return score(table.columns(), table, Options(), as_it_is=True)
    except ValueError as error:
        told = error.args[0]
        where = " Such options go in mhlab.read_responses(table, ...)." if told.options else ""
        raise refusal(told.kind, *told.parts, where) from None


def no_answers(n_rows: int) -> Message:
    """Count the rows with no answer."""
    return Message("no answers", f"Left out with no answer: {counted(n_rows, 'row')}.")


def _dropped(gaps: Bools, kept: Bools, names: pd.Index) -> Message:
    """Count the people who are lost, and if they are many, name the items to blame."""
    n, n_kept, lacking = len(kept), int(kept.sum()), gaps.sum(axis=0)
    worst = np.argsort(-lacking, kind="stable")[:3]
    costly = listed(f"{names[k]} ({lacking[k]:,})" for k in worst if lacking[k])
    if n_kept < 2:
        raise refusal(
            "bad data",
            f"{n_kept} of the {n:,} people answered every item, and the most gaps are in "
            f"{costly}; choose items that the same people answered.",
        )
    note = f"Dropped for a missing answer: {n - n_kept:,} of {n:,} people ({1 - n_kept / n:.1%})."
    if n - n_kept >= _MANY * n:
        note += f" The most gaps are in {costly}; leaving an item out keeps more people."
    return Message("incomplete", note)
