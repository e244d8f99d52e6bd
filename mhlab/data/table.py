"""A file, a DataFrame or an array as one kind of table, which each step takes further."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from .cells import Column
from .names import stem
from .typed import Names


@dataclass
class Table:
    """Cells, NA where empty, and what is known of them so far."""

    #: Those of a file are indexed by the rows' numbers, until the people have been found.
    cells: pd.DataFrame
    has_names: bool = False
    #: For each column, the labels that an SPSS or Stata file gives to its codes.
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    #: What an error calls each person, if not their index.
    rows: Sequence[Any] | None = None
    #: The names that the columns had before they were shortened.
    full_names: Names = field(default_factory=dict)
    #: The column of people, if there was a row an answer.
    person: str | None = None
    #: The file that was read, if any.
    source: Path | None = None
    #: The visible sheets of a workbook.
    sheets: Sequence[str] = ()

    @property
    def names(self) -> Names:
        return {name: self.full_names.get(name, name) for name in self.cells.columns}

    def columns(self, wanted: list[str] | None = None) -> list[Column]:
        """Code all the columns, or those with these names in this order."""
        names, cells = self.names, self.cells if wanted is None else self.cells[wanted]
        return [Column(n, c, stem(names[n]), self.value_labels.get(n)) for n, c in cells.items()]
