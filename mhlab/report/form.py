"""The upload form. Whatever changes, the result is cleared first, so that it is never stale."""

import base64
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import ipywidgets as widgets

from .._messages import Message, Option, worded
from .._results import PLAIN_TEXT
from ..data.files import SUFFIXES, expanded
from ..data.responses import Responses
from . import views, writing
from .analysis import Report
from .fields import LAYOUT, Fields
from .inventory import Inventory, analyse
from .outline import outline
from .page import render
from .picker import Picker
from .reading import read
from .saving import tidy_on_termination
from .scores import score_table, scores_as_workbook
from .spelling import FIELDS, as_typed, for_form

_ON_BUTTONS = {"items": "Items", "exclude": "Leave out", "reverse": "Reverse"} | FIELDS


class Form(widgets.VBox):
    """A file, its options, and its analysis."""

    def __init__(self) -> None:
        super().__init__(layout={"max_width": "680px"})
        self._file: Path | None = None
        #: The bytes of an upload. A file in the folder has none.
        self._content: bytes | None = None
        self.picker = Picker(self._wait, self.take_upload)
        self.in_folder = widgets.Combobox(
            description="or name",
            placeholder="a file in this notebook's folder, and press Enter",
            options=sorted(p.name for p in Path().iterdir() if p.suffix.lower() in SUFFIXES),
            continuous_update=False,
            layout={"width": "auto"},
        )
        self.in_folder.observe(self._take_from_folder, "value")
        self.title, self.view, self.downloads = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.fields = Fields(self._changed)
        self.button = widgets.Button(description="Analyse", button_style="primary")
        self.button.on_click(lambda _: self._guarded(self._run))
        self.suggestions = widgets.VBox()
        self._with_file = widgets.VBox([self.title, self.fields, self.button])
        results = self.suggestions, self.downloads, self.view
        self.children = [self.picker, self.in_folder, self._with_file, *results]
        for name in PLAIN_TEXT.split():
            self.add_class(name)
        self._forget()

    def take_upload(self, name: str, content: bytes) -> None:
        """Analyse a file that has arrived."""
        self._open(Path(Path(name).name), content)

    def _wait(self, news: str) -> None:
        self.in_folder.value = ""
        self._forget()
        self._say(news)

    def _take_from_folder(self, change: dict[str, str]) -> None:
        if name := change["new"].strip():
            self.picker.cancel()
            self._open(expanded(name), None)
        else:
            self._forget()

    def _forget(self) -> None:
        self._file = self._content = None
        self._with_file.layout.display = "none"
        self._say("")

    def _open(self, file: Path, content: bytes | None) -> None:
        if content is not None:
            self.in_folder.value = ""
        self._file, self._content = file, content
        self._say(f"Reading {file.name}…")
        self.fields.reset()
        self.title.value = f"<strong>File: {escape(file.name)}</strong>"
        self._with_file.layout.display = None
        self._guarded(self._outline, self._run)

    def _changed(self, option: str) -> None:
        self._say("The settings have changed. Press Analyse.")
        if option in LAYOUT:
            self._guarded(self._outline)

    def _say(self, text: str, role: str = "status") -> None:
        self.view.value = f'<p role="{role}" style="line-height:1.5">{escape(text)}</p>'
        self.downloads.value, self.suggestions.children = "", []

    def _guarded(self, *steps: Callable[[], None]) -> None:
        try:
            for step in steps:
                step()
        except Exception as error:  # Left alone, it would reach only JupyterLab's log.
            told = error.args[0] if isinstance(error, ValueError) and error.args else error
            self._say(worded(told if isinstance(told, str) else repr(told), for_form), "alert")
            self._suggest([told])

    @contextmanager
    def _on_disk(self) -> Iterator[Path]:
        assert self._file is not None
        if self._content is None:
            yield self._file
            return
        with tidy_on_termination(), TemporaryDirectory() as folder:
            (copy := Path(folder) / self._file).write_bytes(self._content)
            yield copy

    def _outline(self) -> None:
        layout = {name: self.fields.fields[name].value for name in LAYOUT}
        with self._on_disk() as file:
            found = outline(file, **{name: v for name, v in layout.items() if v != ""})
        self.fields.offer(found)

    def _run(self) -> None:
        self._say("Working…")
        options = self.fields.options()
        complete = options.pop("complete")
        with self._on_disk() as file:
            data, classes = read(file, **options)
        self.fields.show_items(data.items)
        result = analyse(data, nested_in=classes, complete=complete)
        self.view.value = f'<div style="line-height:1.5">{views.as_html(result, for_form)}</div>'
        self.downloads.value = "Preparing the downloads…"
        self._suggest(each for sentences in result.headline.values() for each in sentences)
        self.downloads.value = _links(result, data)

    def _suggest(self, sentences: Iterable[object]) -> None:
        """Give a button to each option that comes with a value."""
        options = [o for each in sentences if isinstance(each, Message) for o in each.options]
        ready = [o for o in options if o.value is not None and o.name in _ON_BUTTONS]
        self.suggestions.children = [self._button_for(option) for option in ready]

    def _button_for(self, option: Option) -> widgets.Button:
        text = f"Try it with {_ON_BUTTONS[option.name]}: {as_typed(option)}"
        button = widgets.Button(description=text, tooltip=text)
        button.layout = {"width": "max-content", "max_width": "98%"}
        button.on_click(lambda _: self._guarded(lambda: self.fields.fill_in(option), self._run))
        return button


def _links(result: Report | Inventory, data: Responses) -> str:
    drawings, figures = writing.draw_all(result), io.BytesIO()
    with zipfile.ZipFile(figures, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in writing.figure_files(drawings).items():
            archive.writestr(name, content)
    files = {
        "report.html": render(result, drawings, for_form).encode(errors="replace"),
        "tables.xlsx": writing.tables_as_workbook(result),
        "figures.zip": figures.getvalue(),
        "scores.xlsx": scores_as_workbook(score_table(data)[0]),
    }
    links = [
        f'<a download="{name}" href="data:application/octet-stream;base64,'
        f'{base64.b64encode(content).decode()}"><u>{name}</u></a>'
        for name, content in files.items()
    ]
    return f"<strong>Download</strong> {', '.join(links)}"
