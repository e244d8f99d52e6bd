"""Delimited text: chardet gives its encoding, CleverCSV its delimiter, and pandas its cells."""

import csv
import io
import re
from functools import partial
from itertools import islice, zip_longest
from statistics import mode

import pandas as pd
from tqdm.utils import CallbackIOWrapper

from .._messages import Message, Option, refusal
from .._progress import progress
from .limits import MAX_BANK, MAX_BYTES, MAX_CATEGORIES, MAX_ITEMS, TOP, check_file, check_size
from .options import Options
from .table import Table
from .typed import several

_USUAL = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]


def read_delimited(content: bytes, options: Options) -> Table:
    """Give the cells as they were typed, indexed by the numbers of their rows."""
    import chardet
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    detect = partial(chardet.detect, max_bytes=MAX_BYTES, include_encodings=_USUAL)
    used = options.encoding or detect(content)["encoding"]
    content = content.decode(used or "utf-8").removeprefix("\ufeff").rstrip("\r\n \x1a").encode()
    lines = list(islice(io.TextIOWrapper(io.BytesIO(content), "utf-8"), TOP))
    # CleverCSV's own list has other quote characters, and gives no answer when two of them tie.
    dialects = [SimpleDialect(sep, '"', "") for sep in ",;\t| "]
    scores = ConsistencyDetector().compute_consistency_scores("".join(lines)[:30_000], dialects)
    if (sep := max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter or ",") == " ":
        lines = [" ".join(line.split()) for line in lines]
        content = re.sub(rb' ""(?![^\r\n])', b' " "', content)  # An empty last cell is a cell.
    top = list(csv.reader(lines, delimiter=sep, skipinitialspace=True))
    _refuse_early(top, options)
    table = Table(_parse(content, sep, top))
    _refuse_shifts(table.cells, sep)
    if used == "Windows-1252" and not options.encoding:
        told = "The text was read as Windows-1252; if names look wrong, pass "
        table.notes.append(Message("encoding", told, Option("encoding"), "."))
    return table


def _refuse_early(top: list[list[str]], options: Options) -> None:
    """Refuse a table that its first rows show to be past a limit."""
    sizes = [len(set(cells)) for cells in zip_longest(*top[len(top) // 2 :])]  # Below any header.
    if len(sizes) > 1 and min(sizes) > 2 * MAX_CATEGORIES:
        told = f"Every column is past the limit of {MAX_CATEGORIES} categories"
        raise refusal("limit", f"{told}; pass whole-number scores, and no measurements.")
    n_few = sum(1 < size <= MAX_CATEGORIES for size in sizes)  # A tenth may be background.
    choices = options.items, options.exclude, options.scales, options.key
    if n_few > 1.1 * MAX_BANK and not any(map(several, choices)):
        check_size(items=n_few)


def _parse(content: bytes, sep: str, top: list[list[str]]) -> pd.DataFrame:
    # pandas must be told the width, as a title may come first. It refuses a longer row.
    lengths = [len(row) for row in top if len(row) > 1] or [1]
    width = max(lengths[: lengths.index(mode(lengths)) + 2])
    check_file(max(content.count(b"\n"), content.count(b"\r")), width)
    body = [row for row in top[1:] if len(row) == width]
    has_row_names = len({row[0] for row in body}) == len(body) and any(row[-1] for row in body)
    if has_row_names and len(top[0]) == width - 1 > 1:
        content = b'""' + sep.encode() + content  # R gives its row names no header.
    content += ("\n" + sep.join("x" * width)).encode()  # With text in a column, 007 is not made 7.
    with progress(None, "Reading", len(content)) as bar:
        cells = pd.read_csv(
            CallbackIOWrapper(bar.update, io.TextIOWrapper(io.BytesIO(content), "utf-8")),
            sep=r"\s+" if sep == " " else sep,
            names=range(width),
            dtype="category",
            keep_default_na=False,
            na_values=[""],
            skipinitialspace=True,
            # In pieces, an item bank takes a third of the memory but ten times as long.
            low_memory=width <= MAX_ITEMS or len(content) > MAX_BYTES / 10,
        )[:-1]
    # pandas passes over blank lines, which a user's editor counts.
    numbers = pd.Index([k for k, row in enumerate(top, 1) if row not in ([], [""])])
    return cells.set_axis(numbers.append(cells.index + len(top) + 1)[: len(cells)])


def _refuse_shifts(cells: pd.DataFrame, sep: str) -> None:
    """Stop where a quotation mark has swallowed a person, or a gap has moved their answers."""
    a_person = re.compile(rf"\n(?=.*\d[{sep}]\d)([^{sep}\n]*[{sep}]){{{cells.shape[1] - 1}}}")
    for _, column in cells.items():
        for cell in (c for c in column.cat.categories.tolist() if "\n" in c and a_person.search(c)):
            raise csv.Error(f"a quotation mark in row {(column == cell).idxmax()} is not closed")
    is_full = cells.iloc[:, -1].notna()
    if sep == " " and (is_short := ~is_full & is_full.cummax() & (cells.count(axis=1) > 1)).any():
        raise csv.Error(f"row {is_short.idxmax()} lacks a cell; between spaces, a gap needs NA")
