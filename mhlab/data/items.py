"""Step 4: which columns are the items.

They are the columns that share a series in their names, if there is one, and a range. What stands
outside is left out and named, and what may belong raises a question. A small sample leaves scores
unused and correlations unclear; neither is held against a column on the items' range.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import takewhile

from .._messages import Message, Option, refusal
from .._words import counted, listed
from . import ties
from .cells import Column
from .limits import MAX_CATEGORIES, check_size
from .names import BACKGROUND, COUNT, PERSON, PERSONAL, is_named
from .ranges import is_off_range, looks_foreign, pooled, usual_ends, without_codes
from .table import Table
from .typed import in_brief

#: These stand in place of the reason to leave a column out, if it may yet be an item.
_DOUBT, _OTHER_RANGE = "?", "~"
#: REDCap writes a question's boxes as race___1, and Qualtrics its order of display as Q1_DO_1.
_NO_RATINGS = ("___", "_DO_")


def choose(columns: list[Column], table: Table, is_keyed: bool = False) -> list[Column]:
    """Leave out the columns that are not items, and say why."""
    out = {column: no_item(column) for column in columns}
    out |= _by_text([column for column in columns if not out[column]], is_keyed)
    out |= _by_name([column for column in columns if not out[column]])
    if not (is_keyed and series(columns)):  # Options are no scores, and need not share a range.
        out |= _by_range([column for column in columns if not out[column]])
    sure, others = ([c for c in columns if out[c] == why] for why in ("", _OTHER_RANGE))
    check_size(items=len(sure))
    out |= dict.fromkeys(others, "" if _are_a_format(others, sure, columns) else _DOUBT)
    out |= dict.fromkeys(_strangers(sure, others), _DOUBT)
    items = [column for column in columns if not out[column]]
    if doubtful := [column for column in columns if out[column] == _DOUBT]:
        raise _question(items, doubtful, list(table.names))
    for name in (c.name for c in columns if out[c] and not c.words and is_named(c.name, COUNT)):
        told = f"{name!r} seems to count the people with each pattern; repeat each row that often"
        raise refusal("pattern counts", f"{told}, or pass ", Option("exclude", name), ".")
    out |= {c: "an identifier" for c in columns if out[c] and is_named(c.name, PERSON)}
    reasons = [f"{column.name} ({why})" for column, why in out.items() if why]
    if len(items) < 2 and reasons:
        told = (
            f"Found {counted(len(items), 'item')} after leaving out {listed(reasons, 4)}; an "
            f"analysis needs two columns of whole-number scores in at most {MAX_CATEGORIES} "
            "categories. Name them with "
        )
        raise refusal("too few items", told, Option("items"), ".")
    if reasons:
        told = f"Left out as not items: {listed(reasons, 30)}. To choose the items yourself, pass "
        table.notes.append(Message("left out", told, Option("items"), "."))
    return items


def no_item(column: Column) -> str:
    """Say why a column cannot be an item, whatever the others are."""
    if not column.typed or len(column.tally) > MAX_CATEGORIES + 3:  # Three may be missing codes.
        return f"more than {MAX_CATEGORIES} different values"
    if column.share(score for score in column.scores if score % 1 != 0) > 0.6:
        return "not whole numbers"
    return "" if column.tally else "empty"


def series(columns: list[Column], least: int = 3) -> dict[Column, str]:
    """Give the series of each column that is numbered like others, or is a row of their grid."""
    spellings = {c.stem.lower(): c.stem for c in columns[::-1] if c.stem is not None}
    stems = {c: spellings[c.stem.lower()] for c in columns if c.stem is not None}
    found = {stem for stem, size in Counter(stems.values()).items() if size >= least}
    # Beside a grid Q2_1, Q2_2, ..., the columns Q1 and Q3 are questions of their own.
    found -= {stem[:k] for stem in found for k, char in enumerate(stem) if char.isdigit()}
    found = {stem for stem in found if not stem.endswith(_NO_RATINGS)} or found
    return {column: stem for column, stem in stems.items() if stem in found}


def _by_text(columns: list[Column], is_keyed: bool) -> dict[Column, str]:
    """Leave out free text. Words are answers if columns share them, or they recur in a quiz."""
    text = [column for column in columns if column.kind == "words"]
    users = Counter(word for column in text for word in column.words)
    quiz = [c for c in (text if is_keyed else series(text)) if 2 * len(c.tally) <= c.tally.total()]
    own = (c for c in text if c.share(word for word in c.words if users[word] > 1) <= 0.5)
    # Among items with the user's labels, one with as many words of its own may be an item too.
    n_labels = max((len(c.tally) for c in columns if c.kind == "labels"), default=0)
    return {c: _DOUBT if len(c.tally) == n_labels > 2 else "text" for c in own if c not in quiz}


def _by_name(columns: list[Column]) -> dict[Column, str]:
    """Leave out the columns outside the series or, with no series, ids and the like."""
    numbered = series(columns)
    loose = [column for column in columns if column not in numbered]
    out = {c: _values(c) for c in loose if is_named(c.name, PERSON, PERSONAL)}
    if not numbered or not loose:
        return out
    # B1 and B2 beside A1 to A9 are too few for a series, but count if they have its range.
    pairs, trios = series(columns, 2), zip(columns, columns[1:], columns[2:], strict=False)
    between = [b for a, b, c in trios if b in loose and numbered.get(a, 0) == numbered.get(c)]
    misfits = _by_range([c for c in columns if c in numbered or c in pairs or c in between])
    outside = [column for column in loose if column not in out and misfits.get(column, True)]
    out |= dict.fromkeys(outside, "outside the items' series")
    out |= {column: _DOUBT for column in between if column not in out and column not in pairs}
    # The scale that is meant may be among these: as many on one range, or three unnumbered ratings.
    varying = [c for c in outside if len(c.tally) > 1 and not (c.stem or "").endswith(_NO_RATINGS)]
    rivals = [column for column, why in _by_range(varying).items() if not why]
    n_ratings = sum(column.stem is None and len(column.scores) > 2 for column in rivals)
    are_rivals = len(rivals) >= len(numbered) or n_ratings > 2
    return out | dict.fromkeys(rivals if are_rivals else (), _DOUBT)


def _by_range(columns: list[Column]) -> dict[Column, str]:
    """Judge each column against the commonest kind of answers, and their usual range."""
    kinds = Counter(column.kind for column in columns if len(column.tally) > 1)
    kind = max(kinds, key=lambda kind: (kinds[kind], kind == "numbers"), default=None)
    alike, numbered = [column for column in columns if column.kind == kind], series(columns)
    out = {c: _DOUBT if c in numbered and len(c.tally) > 1 else _values(c) for c in columns}
    if kind in ("words", None):  # Scoring says what is wrong with these.
        return out | dict.fromkeys(alike or columns, "")
    low, high = usual_ends([column for column in alike if len(column.tally) > 1])
    on_range = [column for column in alike if not is_off_range(column, low, high)]
    # Background questions come before the items or after them, so there less evidence will do.
    tally = pooled(on_range)
    at_edge = _outermost(on_range, lambda column: looks_foreign(column, low, high, tally))
    for column in alike:
        first, last = min(scores := without_codes(column)), max(scores)
        is_off = column in at_edge or column not in on_range
        is_background = column not in numbered and is_named(column.name, BACKGROUND)
        is_wide = column not in numbered and last - first > max(10, 2 * (high - low))
        # Scores from 0 to 10 may be an item's, though these people avoid the others' scores.
        is_far = column.scores[0] > max(high + 1, 10) or column.scores[-1] < min(low - 1, 0)
        if last > high and (parts := ties.parts_of(column, on_range)):
            # Among a few people, an item on the range can equal a sum of others by chance.
            out[column] = f"the total of {listed(parts, 4)}" if is_off else _DOUBT
        elif (is_off and (is_far or is_wide)) or sum([is_off, is_background, first == last]) > 1:
            out[column] = _values(column)
        else:
            out[column] = _OTHER_RANGE if is_off else _DOUBT if is_background else ""
    # With few people an item may not vary, but then it is numbered or stands between others.
    kept = [column for column in alike if out[column] in ("", _OTHER_RANGE)]
    constant = _outermost(kept, lambda column: len(column.tally) < 2 and column not in numbered)
    return out | dict.fromkeys(constant, "constant")


def _are_a_format(others: list[Column], items: list[Column], columns: list[Column]) -> bool:
    """Tell whether `others`, on another range, are items of a test that mixes formats."""
    if not others or len(items) < 2 or not {c.stem for c in others} <= {c.stem for c in items}:
        return False
    if series(columns) and ties.need_key(items + others):  # Options need not share a range.
        return True
    # Gender and education differ in form, and a diagnosis stands alone, before the items or after.
    are_points = min(column.scores[0] for column in others) == 0
    are_alike = are_points or len({len(column.scores) > 2 for column in others}) == 1
    is_inside = columns.index(items[0]) < columns.index(others[0]) < columns.index(items[-1])
    if not (are_alike and (len(others) > 1 or is_inside) and ties.go_with(others, items)):
        return False
    return {*others}.isdisjoint(ties.unrelated(items + others) + ties.pass_marks(others, items))


def _strangers(items: list[Column], others: list[Column]) -> list[Column]:
    """Give the columns on the items' range that seem derived from them, or unrelated to them."""
    if numbered := series(items + others):
        # Beside gad7, a gad7_severity is more likely derived from the items than one of them.
        names, head = {column.name for column in numbered}, partial(re.sub, r"(?<=\d)\D+$", "")
        return [column for column in numbered if column.name != head(column.name) in names]
    if len(items) < 4:
        return []
    suspects = ties.unrelated(items) + ties.pass_marks(items, items)
    return _outermost(items, lambda column: column in suspects)


def _outermost(columns: list[Column], test: Callable[[Column], object]) -> list[Column]:
    return [*takewhile(test, columns), *takewhile(test, columns[::-1])]


def _values(column: Column) -> str:
    if len(column.tally) < 2:
        return "constant"
    if column.kind != "numbers":
        return "other answers than the items'"
    return f"values from {column.scores[0]:g} to {column.scores[-1]:g}"


def _question(items: list[Column], doubtful: list[Column], names: list[str]) -> ValueError:
    """Offer each way to settle which columns are items."""
    sure, unsure = ([column.name for column in each] for each in (items, doubtful))
    rest = f"belong with the items {listed(sure, 4)}" if sure else "be items"
    parts: list[str | Option] = [f"{listed(unsure, 4)} may or may not {rest}. Pass "]
    if sure:
        parts += [Option("items", in_brief(sure, names)), " or "]
        parts += [Option("exclude", in_brief(unsure, names)), " to leave that out, "]
    if sure and len(unsure) > 2:
        parts += [Option("items", in_brief(unsure, names)), " to use that alone, "]
    parts += [Option("items", in_brief(sure + unsure, names)), " for all as one scale"]
    if series(doubtful) and len({*(found := series(items + doubtful)).values()}) > 1:
        parts += [", or ", as_scales(found, names), " for each on its own"]
    return refusal("which items", *parts, ".")


def as_scales(found: dict[Column, str], names: list[str]) -> Option:
    """Write series as the option that declares them."""
    stems = list(dict.fromkeys(found.values()))
    titles = ["".join(ch for ch in s if ch not in ",;=").strip(" _.-")[:30].strip() for s in stems]
    if len(set(titles) - {""}) < len(titles):
        titles = [f"scale{k + 1}" for k in range(len(titles))]
    members = (in_brief([c.name for c in found if found[c] == stem], names) for stem in stems)
    return Option("scales", dict(zip(titles, members, strict=True)))
