"""What the items' answers show about their scale, and what of that is worth a note."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._messages import Message, Option
from .._statistics import first_component
from .._types import Floats
from .._words import counted, listed
from .cells import BLANKS, Column, cell_text, parse, plain
from .correlations import CLEAR, correlate, sample
from .items import as_scales, series
from .limits import MAX_CATEGORIES
from .options import Options, as_missing
from .ranges import ends_at, pooled

KEY = " If these are multiple-choice options, give the right ones with ", Option("key"), "."


def coding(columns: list[Column], options: Options) -> Iterator[Message]:
    """Say what the cells were taken to mean."""
    labelled = (column.labels.items() for column in columns if column.labels)
    wordings = Counter(
        listed((f"{plain(c)} = {text}" for c, text in each), 12) for each in labelled
    )
    if shown := [f"{text} ({counted(n, 'item')})" for text, n in wordings.most_common()]:
        yield Message("value labels", f"The file labels its codes as {_first(shown, 3)}.")
    if blanks := sum((column.blanks() for column in columns), Counter[str]()):
        cells = listed(f'"{cell}"' for cell in blanks)
        yield Message("missing", f"Read as missing: {cells} ({counted(blanks.total(), 'answer')}).")
    if options.codes and not codes_found(columns, options):
        codes = listed(map(repr, options.missing))
        yield Message("missing", f"No item has {codes}, given as meaning no answer.")
    meant = (zip(c.meanings, c.parsed, strict=True) for c in columns if c.kind != "keyed")
    if scored := {(v, cell_text(w)) for each in meant for v, w in each if v not in (w, None)}:
        pairs = listed((f"{word} = {value:g}" for value, word in sorted(scored)), MAX_CATEGORIES)
        yield Message("scored", f"Answers were scored as {pairs}.")
    if len(columns) > len(columns[0].codes) > 2:
        yield Message("few people", "There are more items than people; is each row a person?")


def _first(clauses: list[str], most: int) -> str:
    return "; ".join(clauses[:most] + ["and so on"] * (len(clauses) > most))


def codes_found(columns: list[Column], options: Options) -> list[Any]:
    """List the user's codes for no answer that the items have."""
    blanks = {parse(cell) for column in columns for cell in column.blanks()}
    return sorted(map(plain, blanks - (BLANKS - options.codes)), key=str)


def several_scales(columns: list[Column], names: list[str]) -> list[Message]:
    """Remark on series whose traits seem to correlate less than 0.55."""
    if (n_scales := len({*(found := series(columns)).values()})) < 2:
        return []
    (r, n), scale = correlate(sample(list(found))), np.array(list(found.values()))
    is_within, is_pair = scale[:, None] == scale, np.tri(len(r), k=-1, dtype=bool) & (n > 1)
    # Squares treat a reversed item like any other, and chance gives each 1 / n.
    excess = r**2 - 1 / n.clip(1)
    within, between = (excess[is_pair & side] for side in (is_within, ~is_within))
    is_clear = (excess * n)[is_pair & is_within].sum() > 4 * CLEAR * np.sqrt(within.size)
    if not (is_clear and between.size and between.mean() < 0.55**2 * within.mean()):
        return []
    told = (
        f"The items seem to form {n_scales} scales, by their names and their correlations, but "
        "were taken as one. To analyse each on its own, pass "
    )
    return [Message("several scales", told, as_scales(found, names), ".")]


def copies(columns: list[Column]) -> Iterator[Message]:
    """Remark on columns that divide the people alike. Rare scores can agree by chance."""
    alike: dict[bytes, list[str]] = {}
    for column in columns:
        if column.tally.total() - max(column.tally.values()) >= 20:
            # Cells are numbered as they first occur, so a recoded copy has the same codes.
            alike.setdefault(column.codes[:10_000].tobytes(), []).append(column.name)
    for names in (names for names in alike.values() if len(names) > 1):
        told = f"{listed(names)} hold the same answers, perhaps recoded. If they are one item, "
        yield Message("copies", told, "pass ", Option("exclude", names[1:]), ".")


def _rest_scores(x: Floats) -> Floats:
    """Give, beside each answer, the person's mean on the other items, keyed as that one is."""
    known = ~np.isnan(x)
    z = np.where(known, x - x.sum(axis=0, where=known) / known.sum(axis=0).clip(1), 0)
    keys = np.where(first_component(z.T @ z)[1] < 0, -1, 1)
    return (np.outer(z @ keys, keys) - z) / (known.sum(axis=1, keepdims=True) - known).clip(1)


def _z_above(x: Floats, rest: Floats, score: float, other: float) -> float:
    """Say how clearly those who give `score` have a higher `rest` than those who give `other`."""
    users = np.array([x == score, x == other])
    (n_a, n_b), (a, b) = users.sum(axis=1), np.einsum("kij,ij->kj", users, rest)
    n, spread = (n_a + n_b).clip(1), np.einsum("ij,ij->j", rest, rest) / len(x)
    return ((a * n_b - b * n_a) / n).sum() / np.sqrt((n_a * n_b / n) @ spread + 1e-12)


def is_lowest(columns: list[Column]) -> bool:
    """Tell whether -1 behaves as the score below 0, and not as a code for no answer."""
    x = sample(columns)
    if np.mean(x == -1) >= 1 / 4:  # Seldom is a code so common.
        return _z_above(x, _rest_scores(x), -1, 0) < CLEAR
    # Who skips one item skips others, so a -1 on those is no evidence.
    return _z_above(x, _rest_scores(np.where(x == -1, np.nan, x)), -1, 0) <= 1e-6


def _not_extreme(x: Floats, values: list[float]) -> Iterator[tuple[list[float], str]]:
    """Give the scores at either end whose users are not at that end on the other items."""
    rest = _rest_scores(x)
    for sign, end in ((1, "lowest"), (-1, "highest")):
        # There may be two such codes, as with 8 and 9 after 1 to 7.
        for depth in range(min(2, len(values) - 2), 0, -1):
            *codes, score = values[::sign][: depth + 1]
            # Either measure alone is misled: by the codes on other items, or by leaving them out.
            if all(sign * _z_above(x, rest, code, score) > CLEAR for code in codes):
                without = _rest_scores(np.where(np.isin(x, codes), np.nan, x))
                if all(sign * _z_above(x, without, code, score) > CLEAR for code in codes):
                    yield sorted(codes), end
                    break


def doubtful_codes(columns: list[Column]) -> list[Message]:
    """Remark on an end of the scale, such as 6 for "not applicable", that may be no answer."""
    if len(values := sorted(tally := pooled(columns))) < 3:
        return []
    x = sample(columns)
    if 2 < len(columns) < len(x) and (found := list(_not_extreme(x, values))):
        # A code at one end can throw suspicion on the other, which is commoner.
        codes, end = min(found, key=lambda each: (sum(tally[code] for code in each[0]), each))
        shown = " or ".join(f"{code:g}" for code in codes)
        told = f"Those who answer {shown} are not the {end} on the other items. If that is"
    elif values[-1] - values[-2] > values[1] - values[0]:
        codes = values[-1:]
        told = f"No score lies between {values[-2]:g} and {values[-1]:g}. If the latter is"
    elif values[:2] == [-1, 0]:
        codes, told = [-1], "The lowest score was taken to be -1. If that is"
    else:
        return []
    return [Message("doubtful code", f"{told} a code for no answer, pass ", as_missing(codes), ".")]


def ranges(columns: list[Column], notes: list[str]) -> dict[Column, tuple[float, float]]:
    """Give the ends of each item's scale, and remark on scores and ranges that stand out."""
    values, varying = sorted(tally := pooled(columns)), [c for c in columns if len(c.scores) > 1]
    for end, inward in ((0, 1), (-1, -2)) if len(varying) > 2 else ():
        value, users = values[end], [c for c in columns if values[end] in c.tally]
        # A category that is merely unpopular has a neighbour that is unpopular too.
        if len(users) == 1 and len(values) > 2 and tally[value] <= tally[values[inward]] / 20:
            found = f"{users[0].name} has {counted(tally[value], 'answer')} of {values.pop(end):g}"
            told = f"{found}, a score that no other item has. It was kept; if it is a slip, pass "
            notes.append(Message("stray score", told, as_missing([value]), "."))
    # An item whose own highest score is popular, and yet not the scale's, has fewer categories.
    if not any(c.scores[-1] < values[-1] and ends_at(c, c.scores[-1]) for c in varying):
        return dict.fromkeys(columns, (values[0], values[-1]))
    # Items that share their highest score share their lowest, whether or not each has used it.
    alike: dict[float, list[Column]] = {}
    for column in varying:
        alike.setdefault(column.scores[-1], []).append(column)
    lows = {high: min(c.scores[0] for c in members) for high, members in alike.items()}
    spans = [f"{lows[k]:g} to {k:g} for {listed((c.name for c in alike[k]), 3)}" for k in alike]
    told = _first(spans, 4)
    told += ". All were kept; an item with a wider range weighs more in the sum score."
    notes.append(Message("different ranges", f"The items differ in range: {told}"))
    return {c: (lows.get(c.scores[-1], c.scores[0]), c.scores[-1]) for c in columns}
