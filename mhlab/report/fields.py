"""The fields of the upload form: one for every option that a message can ask for."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as widgets

from .._messages import Option
from ..data.typed import select
from .outline import Outline
from .spelling import FIELDS, HEADER_CHOICES, as_typed

_HINTS = {
    "missing": "codes for no answer, such as 99",
    "labels": "from low to high: never, sometimes, often",
    "key": "the right options, such as B, D, A",
    "scales": "such as A=A1:A5; E=E1:E5",
    "long": "the columns of person, item and score",
    "encoding": "such as cp1251",
}
_COLUMNS = ("group", "nested_in", "id")
#: These change which columns the file has.
LAYOUT = ("header", "sheet", "encoding")


class Fields(widgets.VBox):
    """Calls `changed` with an option's name whenever the user alters it."""

    def __init__(self, changed: Callable[[str], None]):
        super().__init__()
        self._changed, self._is_quiet = changed, False
        #: Until an item's tick is touched, the items are chosen as they are for the command.
        self._chose_items = False
        self.ticks: dict[str, tuple[widgets.Checkbox, widgets.Checkbox]] = {}
        self.fields = {name: self._field(name) for name in FIELDS}
        self._grid = widgets.GridBox(
            layout={"grid_template_columns": "fit-content(75%) 7em", "max_height": "20em"}
        )
        self._heads = [widgets.HTML(f"<strong>{head}</strong>") for head in ("Items", "Reverse")]
        self.children = [self._grid, *self.fields.values()]

    def _field(self, name: str) -> widgets.Widget:
        look = {"description": FIELDS[name], "layout": {"width": "auto"}}
        if name in _HINTS:
            field = widgets.Text(placeholder=_HINTS[name], **look)
        elif name == "complete":
            field = widgets.Checkbox(**look)
        elif name == "header":
            field = widgets.Dropdown(options=[(v, k) for k, v in HEADER_CHOICES.items()], **look)
        else:
            field = widgets.Dropdown(options=[""], **look)
        field.observe(lambda _: self._tell(name), "value")
        return field

    def _tell(self, name: str) -> None:
        if not self._is_quiet:
            self._chose_items |= name == "items"
            self._changed(name)

    def _quietly(self, widget: widgets.Widget, **traits: Any) -> None:
        self._is_quiet = True
        try:
            for trait, value in traits.items():
                setattr(widget, trait, value)
        finally:
            self._is_quiet = False

    def reset(self) -> None:
        """Forget every choice, as for a new file."""
        for name, field in self.fields.items():
            if name == "header":
                self._quietly(field, index=0)
            else:
                self._quietly(field, value=False if name == "complete" else "")
        self.offer(Outline((), (), (), ()))

    def offer(self, found: Outline) -> None:
        """Offer a file's sheets and columns."""
        for name in ("sheet", *_COLUMNS):
            field = self.fields[name]
            choices = ["", *(found.sheets if name == "sheet" else found.columns)]
            self._quietly(
                field, options=choices, value=field.value if field.value in choices else ""
            )
        for pair in self.ticks.values():
            for tick in pair:
                tick.close()
        self.ticks, self._chose_items = {}, False
        self._list(found.candidates)
        self.show_items(found.items)

    def show_items(self, items: Iterable[str]) -> None:
        """Tick just the items that are used."""
        used = list(items)
        self._list(used)
        for name, (use, _) in self.ticks.items():
            self._quietly(use, value=name in used)

    def _list(self, names: Iterable[str]) -> None:
        look = {"indent": False, "layout": {"width": "auto"}}
        for name in names:
            if name not in self.ticks:
                use = widgets.Checkbox(description=name, tooltip=name, **look)
                turn = widgets.Checkbox(description="reverse", tooltip=f"Reverse {name}", **look)
                use.observe(lambda _: self._tell("items"), "value")
                turn.observe(lambda _: self._tell("reverse"), "value")
                self.ticks[name] = use, turn
        rows = [tick for pair in self.ticks.values() for tick in pair]
        self._grid.children = [*self._heads, *rows] if rows else []

    def options(self) -> dict[str, Any]:
        """Give what is filled in, as arguments."""
        values = {name: field.value for name, field in self.fields.items()}
        given = {name: value for name, value in values.items() if str(value).strip()}
        beside = [given.get(name) for name in _COLUMNS]
        used = [name for name, (use, _) in self.ticks.items() if use.value and name not in beside]
        if self._chose_items:
            if len(used) < 2:
                raise ValueError("Tick at least two columns under “Items”.")
            given["items"] = used
        turned = [name for name, (_, turn) in self.ticks.items() if turn.value]
        # With no item ticked, the reader has yet to choose, and any column may be one.
        given["reverse"] = [name for name in turned if name in used or not used]
        return given

    def fill_in(self, option: Option) -> None:
        """Do what a message suggests."""
        if option.name in self.fields:
            field = self.fields[option.name]
            text = as_typed(option) if option.name in _HINTS else None
            if option.name == "missing" and option.value != "" and field.value.strip('" '):
                text = f"{field.value}, {text}"
            field.value = option.value if text is None else text
            return
        named = select(option.value, {name: name for name in self.ticks}, option.name)
        none_ticked = not any(use.value for use, _ in self.ticks.values())
        for name, (use, turn) in self.ticks.items():
            if option.name == "reverse":
                turn.value = name in named
            elif option.name == "items":
                use.value = name in named
            else:
                use.value = (use.value or none_ticked) and name not in named
