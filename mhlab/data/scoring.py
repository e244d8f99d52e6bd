"""Step 5: from the items' columns to scores. What cannot be a score is refused, never guessed."""

from collections import Counter

import numpy as np
import pandas as pd

from .._messages import Message, Option, refusal
from .._words import counted, listed
from . import remarks
from .cells import NO_ANSWER, Column, cell_text, fold, parse, plain
from .limits import MAX_CATEGORIES, check_size
from .options import Options, as_missing, bad_option
from .ranges import main_run, pooled
from .table import Table
from .ties import need_key
from .typed import several
from .words import interpret

#: Stands for a missing answer in a matrix of scores, which all lie within `_LARGEST` of 0.
NO_SCORE, _LARGEST = np.iinfo(np.int16).max, 10_000
_LABELS = "list the answers from lowest to highest with ", Option("labels")
_OR_EXCLUDE = ", or leave the column out with ", Option("exclude"), "."


def score(
    columns: list[Column], table: Table, options: Options, as_it_is: bool = False
) -> pd.DataFrame:
    """Give the scores of people by items, and add to the table's notes.

    With `as_it_is`, the table was passed straight to an analysis, which has no option for a code.
    """
    scales = [[c for c in columns if c.name in items] for items in (options.scales or {}).values()]
    rest = [column for column in columns if not any(column in scale for scale in scales)]
    for scale in [*scales, rest]:
        interpret(scale, options)
    _refuse_columns(columns, options)
    if keyed := [column for column in columns if column.name in (options.key or ())]:
        _apply_key(keyed, options, table.notes)
    for column in columns:
        _refuse_non_scores(column, columns, table)
    if options.ranks and not any(column.kind == "labels" for column in columns):
        raise bad_option("labels", "lists none of the answers; correct it, or leave it out.")
    table.notes += [*remarks.coding(columns, options), *remarks.copies(columns)]
    ends: dict[Column, tuple[float, float]] = {}
    for scale in filter(None, [*scales, rest]):
        _screen(scale, options, as_it_is, table.notes)
        ends |= remarks.ranges(scale, table.notes)
    if not scales:
        table.notes[:0] = remarks.several_scales(columns, list(table.names))
    turned = {column: ends[column] for column in columns if column.name in (options.reverse or ())}
    _reverse(turned, options, table.notes)

    x = np.empty((len(columns), len(table.cells)), np.int16)
    for column, row in zip(columns, x, strict=True):
        values = np.array([NO_SCORE if v is None else v for v in column.meanings], np.int16)
        values.take(column.codes, out=row, mode="clip")
    items = [column.name for column in columns]
    if x.max() < NO_SCORE:
        return pd.DataFrame(x.T, table.cells.index, items, copy=False)
    arrays = (pd.arrays.IntegerArray(row, row == NO_SCORE) for row in x)
    return pd.DataFrame(dict(zip(items, arrays, strict=True)), table.cells.index, copy=False)


def _refuse_columns(columns: list[Column], options: Options) -> None:
    check_size(items=len(columns))
    if len(columns) < 2:
        told = "an analysis needs at least two, each in a column of its own."
        raise refusal("too few items", f"Found {counted(len(columns), 'item')}; {told}")
    name, count = Counter(column.name for column in columns).most_common(1)[0]
    if count > 1:
        raise refusal("bad data", f"{count} columns are named {name!r}; give each its own name.")
    for column in columns:
        if not column.tally:
            has = (
                f"values past the limit of {MAX_CATEGORIES} categories"
                if not column.typed
                else "no answers"
            )
            raise refusal("bad data", f"{column.name!r} has {has}; leave it out.")
        for code, label in column.labels.items():
            if code in column.tally and NO_ANSWER.search(label) and options.may_have_codes:
                found = f"{column.name!r} has {plain(code)}, labelled {fold(label)!r}"
                raise _code_or_score(found, [code])
    if all(list(c.tally) == [1] and c.tally[1] < len(c.codes) for c in columns):
        told = "Every answer is 1; if an empty cell or a dash means 0, fill in the 0."
        raise refusal("bad data", told)


def _apply_key(columns: list[Column], options: Options, notes: list[str]) -> None:
    if options.may_have_codes and not any(column.words for column in columns):
        _refuse_codes(columns, False)
    for column in columns:  # A key speaks of the options as they were typed.
        column.meanings = column.as_typed()
    given = {cell for column in columns for cell in column.meanings if cell is not None}
    shown = listed(sorted(map(cell_text, given)), 10)
    for column in columns:
        entry = options.key[column.name]
        right = {parse(answer) for answer in ([entry] if parse(entry) in given else several(entry))}
        if not right or not right <= given:
            raise bad_option("key", f"gives {entry!r} for {column.name!r}; choose from {shown}.")
        column.kind = "keyed"
        column.recode({cell: int(cell in right) for cell in given})
    told = f"Scored against the key: 1 for the right answer, and 0 for any other among {shown}."
    notes.append(Message("keyed", told))


def _refuse_non_scores(column: Column, items: list[Column], table: Table) -> None:
    if column.words and (column.kind != "numbers" or len(column.words) > 1):
        given = {
            cell for each in items if each.words for cell in each.as_typed() if cell is not None
        }
        words = listed(sorted(repr(cell_text(cell)) for cell in given), 12)
        unknown = f"{listed(sorted(map(repr, column.words)), 3)}," if column.scores else "answers"
        told = f"{column.name!r} has {unknown} whose order is not known, among {words}. Give any "
        ways = "that means no answer with ", Option("missing"), "; then ", *_LABELS, *_OR_EXCLUDE
        raise refusal("needs labels", told, *ways, *(() if column.scores else remarks.KEY))
    for cell in [*column.words, *(value for value in column.scores if value % 1 != 0)]:
        rows = table.cells.index if table.rows is None else table.rows
        row = rows[int(np.argmax(column.codes == column.meanings.index(cell)))]
        told = f"{column.name!r} has {listed([repr(cell)])} in row {row}, which is not a whole "
        remedy = "number; correct it, pass ", as_missing([cell]), " if it means no answer, "
        raise refusal("not a score", told, *remedy, *_LABELS, *_OR_EXCLUDE)


def _screen(columns: list[Column], options: Options, as_it_is: bool, notes: list[str]) -> None:
    """Check the numbers of one scale."""
    hint = remarks.KEY if need_key(columns) else ()
    if options.may_have_codes:
        _refuse_codes([column for column in columns if column.kind != "labels"], as_it_is, *hint)
    low, high = min(c.scores[0] for c in columns), max(c.scores[-1] for c in columns)
    if high - low >= MAX_CATEGORIES or max(high, -low) > _LARGEST:
        widest = max(columns, key=lambda column: column.scores[-1]).name
        told = f"The scores run from {low:g} to {high:g} ({widest!r}), past the limit of "
        raise refusal("limit", f"{told}{MAX_CATEGORIES} categories; ", *_LABELS, *_OR_EXCLUDE)
    if hint:
        notes.append(Message("may need key", "The numbers do not behave as scores.", *hint))
    elif options.may_have_codes:
        notes += remarks.doubtful_codes(columns)


def _refuse_codes(columns: list[Column], as_it_is: bool, *hint: str | Option) -> None:
    """Stop at numbers that lie apart from the scores, such as 99, and at a -1 just below 0."""
    run = main_run(tally := pooled(columns))
    if run[:2] == [-1, 0] and len(run) > 2 and not (as_it_is and remarks.is_lowest(columns)):
        run = run[1:]
    if codes := sorted(tally.keys() - set(run)):
        where = listed((c.name for c in columns if c.tally.keys() & codes), 4)
        found = f"Found {listed(map(plain, codes), 4)} in {where}, apart from the scores "
        raise _code_or_score(f"{found}{run[0]:g} to {run[-1]:g}", codes[:10], *hint)


def _code_or_score(found: str, codes: list, *hint: str | Option) -> ValueError:
    code = as_missing(codes), " if that means no answer, or "
    score = Option("missing", ""), " if every number is a score."
    return refusal("missing code", f"{found}; pass ", *code, *score, *hint)


def _reverse(ends: dict[Column, tuple[float, float]], options: Options, notes: list[str]) -> None:
    """Turn each item round between the ends of its scale, or of the user's labels."""
    turned: dict[float, list[str]] = {}
    for column, scores in ends.items():
        scale = options.ranks.values() if column.kind == "labels" else scores
        turned.setdefault(total := min(scale) + max(scale), []).append(column.name)
        column.recode({value: total - value for value in column.scores})
    for total, names in turned.items():
        told = f"Reversed, as {total:g} minus the score: {listed(names, len(names))}."
        notes.append(Message("reversed", told))
