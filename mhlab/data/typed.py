"""Options as they are typed, in Python, a command or a form: lists, and patterns of names."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Any, TypeAlias

import numpy as np

from .._messages import Option, refusal
from .._words import listed

#: One value, several in a list, or several in a string with commas between them.
Several: TypeAlias = str | float | Iterable[Any] | None
#: Each column's name, and the longer one that it had in the file.
Names: TypeAlias = Mapping[str, str]

_QUOTED = r""""[^"]*"|'[^']*'|“[^”]*”"""


def unquoted(value: Any) -> Any:
    """Take off the quotes that were pasted with a value, as in ``"6"``."""
    if isinstance(value, str) and re.fullmatch(_QUOTED, value.strip()):
        return value.strip()[1:-1]
    return value


def several(value: Several) -> list[Any]:
    """List what an option holds. Text may be ``6,7``, ``"6,7"``, ``"a, b",c`` or ``[6, 7]``."""
    if not isinstance(value, str):
        values = value if isinstance(value, Iterable) else [] if value is None else [value]
        return [unquoted(native(each)) for each in values]
    text = unquoted(value).strip()
    text = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    parts = re.findall(rf"\s*((?:{_QUOTED})(?=\s*(?:,|$))|[^,]+)", text)
    return [unquoted(part.strip()) for part in parts if part.strip()]


def select(wanted: Several, names: Names, option: str) -> list[str]:
    """Resolve names, ranges such as ``N1:N5`` and wildcards such as ``N*``."""
    known = {full: name for name, full in names.items()} | {name: name for name in names}
    order, chosen = list(names), []
    for entry in map(str, [wanted] if isinstance(wanted, str) else several(wanted)):
        for part in [unquoted(entry)] if unquoted(entry) in known else several(entry):
            first, _, last = (unquoted(end.strip()) for end in part.partition(":"))
            if part in known:
                chosen.append(known[part])
            elif first in order and last in order[order.index(first) :]:
                chosen += order[order.index(first) : order.index(last) + 1]
            elif matches := [known[name] for name in known if fnmatchcase(name, part)]:
                chosen += matches
            else:
                close = listed(map(repr, get_close_matches(part, order, 3) or order))
                told = f" is not among the names; choose from, for example, {close}."
                raise refusal("bad option", f"{part!r} in ", Option(option), told)
    return list(dict.fromkeys(chosen))


def in_brief(chosen: list[str], names: Iterable[str]) -> str | list[str]:
    """Write columns as a user would, with a range for those that stand side by side."""
    place = {name: k for k, name in enumerate(names)}
    chosen = sorted(chosen, key=place.__getitem__)
    if any(re.search("[,:;=]", name) for name in chosen):
        return chosen
    runs: list[list[str]] = []
    for name in chosen:
        if runs and place[name] == place[runs[-1][-1]] + 1:
            runs[-1].append(name)
        else:
            runs.append([name])
    return ",".join(f"{run[0]}:{run[-1]}" if len(run) > 2 else ",".join(run) for run in runs)


def by_name(value: Several, option: str) -> dict[str, Any]:
    """Read a dict, or text such as ``A=A1:A5; E=E1,E2,E3``."""
    if value is not None and hasattr(value, "items"):  # A dict or a Series.
        return {str(name): entry for name, entry in value.items()}
    found: dict[str, list[str]] = {}
    for text in [value] if isinstance(value, str) else several(value):
        for part in several(str(text).replace(";", ",").replace("\n", ",")):
            name, equals, entry = (piece.strip() for piece in part.rpartition("="))
            if (equals and name in found) or not (equals or found):
                told = "; write each name once, then = and what belongs to it."
                raise refusal("bad option", f"Cannot read {part!r} in ", Option(option), told)
            found.setdefault(name if equals else list(found)[-1], []).append(unquoted(entry))
    return found


def native(value: Any) -> Any:
    """Give a NumPy value as Python's own, whose repr can be run."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
