"""What the user has said about a table."""

import re
from collections.abc import Mapping, Set
from dataclasses import asdict, dataclass
from typing import Any

from .. import _validate
from .._messages import Option, refusal
from .._words import listed
from .cells import Cell, parse, plain
from .typed import Names, by_name, native, select, several, unquoted

_YES_OR_NO = {"none": None, "": None, "true": True, "yes": True, "false": False, "no": False}


@dataclass
class Options:
    """The arguments of `read_responses`, made plain as the table's names become known."""

    items: Any = None
    missing: Any = None
    reverse: Any = None
    exclude: Any = None
    labels: Any = None
    key: Any = None
    scales: Any = None
    group: Any = None
    id: Any = None
    long: Any = None
    header: Any = None
    sheet: Any = None
    encoding: Any = None

    def __post_init__(self) -> None:
        self.sheet, self.encoding = unquoted(self.sheet), unquoted(self.encoding)
        if (word := str(self.header).lower()) not in _YES_OR_NO and self.header not in (0, 1):
            raise bad_option("header", f"is {self.header!r}; pass True or False.")
        self.header = _YES_OR_NO.get(word, self.header == 1)

        #: The cells that mean no answer. With ``missing=""``, the user says that no number does.
        self.codes: set[Cell] = {parse(code) for code in several(self.missing)}
        self.may_have_codes = self.missing is None or bool(self.codes)
        self.missing = None if self.missing is None else sorted(map(plain, self.codes), key=str)
        for code in self.codes:
            if isinstance(code, str) and re.fullmatch(r"missing ?=.*|[-\d\W]*\d[-\d\W]*", code):
                raise bad_option("missing", f"has {code!r}; pass codes with commas between them.")

        if isinstance(self.labels, Set):
            raise bad_option("labels", "is a set, which has no order; pass a list, lowest first.")
        if isinstance(self.labels, Mapping):
            self.labels = {native(label): native(score) for label, score in self.labels.items()}
            scores = [
                _validate.whole(s, "A score in labels", -100, 100) for s in self.labels.values()
            ]
        else:
            self.labels = several(self.labels)
            scores = list(range(1, len(self.labels) + 1))
        #: The score of each answer.
        self.ranks = dict(zip(map(parse, self.labels), scores, strict=True))
        if len(self.ranks) < len(scores):
            raise bad_option("labels", "has an answer twice; list each once.")

    def resolve(self, names: Names) -> list[str]:
        """Replace patterns by the columns' names, and give the items if any option names them."""
        self.group, self.id = _one(self.group, names, "group"), _one(self.id, names, "id")
        self.items = select(self.items, names, "items")
        self.exclude = select(self.exclude, names, "exclude")
        self.scales, usable = by_name(self.scales, "scales"), {*(self.items or names)}
        for scale, wanted in self.scales.items():
            members = [name for name in select(wanted, names, "scales") if name not in self.exclude]
            if len(members) < 2 or not {*members} <= usable - {self.group, self.id}:
                fault = f"needs two items or more in {scale!r}, which no other option leaves out."
                raise bad_option("scales", fault)
            self.scales[scale] = members
        keyed = {}
        if hasattr(self.key, "items") or any("=" in str(entry) for entry in several(self.key)):
            entries = by_name(self.key, "key").items()
            self.key = keyed = {n: right for at, right in entries for n in select(at, names, "key")}
        in_scales = [name for members in self.scales.values() for name in members]
        return self.items or list(dict.fromkeys(in_scales or keyed))

    def resolve_for_items(self, items: Names) -> None:
        """Settle the items to reverse, and pair a key such as ``B,D,A`` with the items."""
        self.items = self.items and list(items)
        self.reverse = select(self.reverse, items, "reverse")
        if not isinstance(self.key, dict):
            if len(entries := several(self.key)) == 1:
                entries = text.split() if " " in (text := str(entries[0])) else list(text)
            if entries and len(entries) != len(items):
                fault = f"has {len(entries)} answers for the {len(items)} items {listed(items, 4)}"
                raise bad_option("key", f"{fault}; give one for each.")
            self.key = dict(zip(items, entries, strict=False))
        self.key = {name: native(self.key[name]) for name in items if name in self.key}

    def applied(self) -> dict[str, Any]:
        """Give the options that were passed, as values that can be passed again."""
        may_be_empty = ("missing", "long", "header")
        return {k: v for k, v in asdict(self).items() if v or (k in may_be_empty and v is not None)}


def bad_option(name: str, fault: str) -> ValueError:
    """Make the error for an option that cannot work."""
    return refusal("bad option", Option(name), f" {fault}")


def as_missing(codes: list[Any]) -> Option:
    """Write codes as the option that declares them."""
    return Option("missing", plain(codes[0]) if len(codes) == 1 else [*map(plain, codes)])


def _one(wanted: Any, names: Names, option: str) -> str | None:
    if len(chosen := select(wanted, names, option)) > 1:
        raise bad_option(option, f"names {listed(chosen)}; pass one column.")
    return chosen[0] if chosen else None
