"""The columns beside the items that say who a row is: an id and a group."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._messages import Message
from .._words import counted
from .cells import BLANKS, cell_text, parse
from .long_form import distinct
from .names import PERSON, UNNAMED, is_named


def find_id(table: pd.DataFrame, items: list[str], notes: list[str]) -> pd.Series | None:
    """Give the column of ids: one that is named so, or else the first, if it has no repeat."""
    named = [name for name in table if name not in items and is_named(name, PERSON)]
    repeats = {
        name: table[name].count() - table[name].astype(str).nunique()
        for name in named
        if table[name].count()
    }
    # The id of a class repeats, and row numbers that a program added say least.
    best = min(repeats, key=lambda name: (repeats[name], bool(UNNAMED.match(name))), default=None)
    if best and 2 * repeats[best] <= len(table):
        if repeats[best]:
            told = f"The id {best} is repeated in {counted(repeats[best], 'row')}"
            notes.append(Message("repeated ids", f"{told}; each row counts as a person."))
        return as_typed(table[best])
    if (first := table.columns[0]) in items or not (ids := as_typed(table[first])).is_unique:
        return None
    # A time or a measurement differs from row to row too, but names nobody.
    is_no_id = ids[:100].fillna("0.0").str.fullmatch(r".*\d:\d\d.*|-?\d*[.,]\d+|\d{4}-\d\d-\d\d")
    return None if is_no_id.any() else ids


def as_typed(cells: pd.Series) -> pd.Series:
    """Give a column as text, so that 007 stays 007."""
    return cells.astype(object).map(cell_text, na_action="ignore").astype(object)


def group_labels(cells: pd.Series, value_labels: Mapping[Any, str]) -> pd.Series:
    """Give each person's group as text, taking "Male" and "male " as one."""
    codes, typed = distinct(cells)
    known = {parse(code): label for code, label in value_labels.items()}
    labels = [np.nan if parse(text) in BLANKS else known.get(parse(text), text) for text in typed]
    return pd.Series(np.array([*labels, np.nan], object)[codes], cells.index, object, cells.name)
