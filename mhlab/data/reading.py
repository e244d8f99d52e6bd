"""Reading responses as they were saved, in one pass: files, header, cells, items, scoring."""

import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .._messages import Message
from .._types import Bools
from .._words import listed
from .beside import as_typed, find_id, group_labels
from .files import expanded, read_file
from .header import find_people
from .items import choose
from .limits import check_size
from .long_form import long_columns, widen
from .names import shortened
from .options import Options
from .remarks import codes_found
from .responses import Responses, as_table, check_table, no_answers
from .scoring import score
from .table import Table
from .typed import Several, select, several
from .words import interpret

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | np.ndarray


def read_responses(
    path: Source,
    items: Several = None,
    missing: Several = None,
    reverse: Several = None,
    *,
    exclude: Several = None,
    labels: Several | Mapping[str, int] = None,
    key: Several | Mapping[str, Any] = None,
    scales: Several | Mapping[str, Several] = None,
    group: str | None = None,
    id: str | None = None,
    long: Several = None,
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Responses:
    """Read item scores from text, a spreadsheet, an SPSS, Stata or SAS file, or a DataFrame.

    The items are the columns that belong together, by their range and the series in their names.
    All else is left out and named in the result's `notes`. Where a guess could change the result,
    as with a 99 among scores from 1 to 5, an error says what to pass.

    An option that takes several values takes a list, or one string with commas between them.

    Parameters
    ----------
    path : str, path, DataFrame or array
        One row a person, or one row an answer. At most a million people, 1,000 items and
        20 categories. It is never changed.
    items : str or list of str, optional
        The columns to use: names, ranges such as ``"N1:N5"`` or wildcards such as ``"N*"``.
    missing : number, str or list, optional
        The codes and words that mean no answer. ``""`` says that every number is a score.
    reverse : str or list of str, optional
        The reverse-keyed items. A score becomes the scale's lowest plus its highest, minus itself.
    exclude : str or list of str, optional
        Columns to leave out.
    labels : str, list or dict, optional
        The answers from lowest to highest, to be scored 1, 2, ...; or a score for each answer.
    key : str, list or dict, optional
        The right answer to each multiple-choice item, in the items' order (``"B,D,A"``) or by
        name. It is scored 1, and any other answer 0.
    scales : dict or str, optional
        The items of each scale, as ``{"A": "A1:A5", "E": "E*"}`` or ``"A=A1:A5; E=E*"``.
    group : str, optional
        The column of each person's group or class.
    id : str, optional
        The column of each person's id, if it is not found unasked.
    long : str or list of str, optional
        With one row an answer, the columns that hold the person, the item and the score.
    header : bool, optional
        Whether the first row holds names, where the cells do not show it.
    sheet : str, optional
        The sheet of a workbook that has several tables.
    encoding : str, optional
        The encoding of a file that is not in UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    Responses
        Indexed by each person's position in the file, counted from 0. A DataFrame keeps its own
        index, and a table with one row an answer is indexed by person.

    Examples
    --------
    >>> table = pd.DataFrame({"id": [7, 8, 9], "calm": [1, 99, 3], "tense": [3, 2, 1]})
    >>> responses = mhlab.read_responses(table, missing=99, reverse="tense")
    >>> responses.scores
       calm  tense
    0     1      1
    1  <NA>      2
    2     3      3
    >>> responses.notes[1:]
    ('Read as missing: "99" (1 answer).', 'Reversed, as 4 minus the score: tense.')
    """
    options = Options(
        items,
        missing,
        reverse,
        exclude,
        labels,
        key,
        scales,
        group,
        id,
        long,
        header,
        sheet,
        encoding,
    )
    table = read_table(path, options)
    names = table.names
    check_size(items=len(wanted := options.resolve(names)))
    beside = [options.group, options.id, table.person]
    asked = [name for name in wanted or names if name not in options.exclude + beside]
    if left_out := [name for name in names if name not in asked and name not in beside]:
        table.notes.append(Message("left out", f"Left out, as asked: {listed(left_out, 3)}."))

    columns = table.columns(asked)
    if not wanted:
        columns = choose(interpret(columns, options), table, is_keyed=bool(several(options.key)))
    options.resolve_for_items({column.name: names[column.name] for column in columns})
    scores = score(columns, table, options)

    is_kept, n_empty = _people(table, scores)
    cells, group = table.cells.loc[is_kept, ~table.cells.columns.duplicated()], options.group
    id = options.id or table.person
    ids = as_typed(cells[id]) if id else find_id(cells, [*scores, group], table.notes)
    return Responses(
        scores if is_kept.all() else scores[is_kept],
        tuple(table.notes),
        table.source,
        options.applied(),
        ids=ids,
        groups=group_labels(cells[group], table.value_labels.get(group, {})) if group else None,
        scales={name: tuple(members) for name, members in options.scales.items()},
        n_dropped=n_empty,
        missing_found=tuple(codes_found(columns, options)),
        steps=(("read_responses", None),),
        _scored=True,
    )


def read_table(path: Source, options: Options) -> Table:
    """Give a table with named columns and a row a person, indexed as the scores will be."""
    if isinstance(path, str | os.PathLike):
        table = read_file(file := expanded(path), options)
        table.source, positions = file.absolute(), find_people(table, options)
    else:
        find_people(table := Table(as_table(path), has_names=True), options)
        positions = table.cells.index
    names, table.rows = table.names, table.cells.index
    options.long = None if options.long is None else select(options.long, names, "long")
    if three := long_columns(table.cells) if options.long is None else options.long:
        widen(table, three, select(options.group, names, "group") + select(options.id, names, "id"))
    else:
        table.cells = table.cells.set_axis(positions)
    check_table(table.cells)
    short = shortened(list(table.cells.columns), table.notes)
    table.full_names = dict(zip(short, table.cells.columns, strict=True))
    table.cells = table.cells.set_axis(short, axis=1)
    return table


def _people(table: Table, scores: pd.DataFrame) -> tuple[Bools, int]:
    """Mark the rows to keep, and count the others. A file's empty row only holds a position."""
    is_answered = scores.notna().to_numpy().any(axis=1)
    # A row with an id and no answer is still somebody.
    others = table.cells.drop(columns=scores.columns)
    is_kept = is_answered | others.notna().to_numpy().any(axis=1) | (table.source is None)
    end = np.flatnonzero(is_kept)[-1] + 1  # The empty rows below are a spreadsheet's padding.
    if n_blank := int((~is_answered[:end]).sum()):
        table.notes.append(no_answers(n_blank))
    return is_kept, int((~is_kept[:end]).sum())
