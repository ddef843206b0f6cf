"""Tables, answers and pages, as a terminal or Jupyter shows them."""

import html
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._base import FilePath, Stored, counted

SHOWN_ROWS = 12
# A larger page would slow the notebook that holds it.
SHOWN_FACES = 200_000


class Table(dict[str, NDArray[Any]]):
    """Columns of equal length, by name. `pandas.DataFrame(table)` takes it as it is."""

    def _cells(self) -> tuple[list[list[str]], int]:
        count = len(next(iter(self.values()), ()))
        shown = [[f"{it:.6g}" if isinstance(it, float) else str(it) for it in column[:SHOWN_ROWS].tolist()] for column in self.values()]
        return [list(self), *map(list, zip(*shown))], count

    def __repr__(self) -> str:
        rows, count = self._cells()
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
        return "\n".join(lines + [f"... {counted(count, 'row')} in all"] * (count > SHOWN_ROWS))

    def _repr_html_(self) -> str:
        (header, *rows), count = self._cells()

        def line(cells: list[str], tag: str = "td") -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        return f"<table><thead>{line(header, 'th')}</thead><tbody>{''.join(map(line, rows))}</tbody></table><p>{counted(count, 'row')}</p>"


def table_of_json(text: str) -> Table:
    """Makes a table from a JSON array of rows. An empty cell among numbers becomes NaN."""
    rows = json.loads(text)

    def column(name: str) -> NDArray[Any]:
        cells = [row.get(name) for row in rows]
        kinds = set(map(type, cells))
        if kinds <= {int, float, type(None)} or kinds == {bool}:
            return np.array(cells, dtype=None if kinds in ({int}, {bool}) else float)
        return np.array(cells, dtype=object)

    return Table({name: column(name) for name in dict.fromkeys(name for row in rows for name in row)})


@dataclass(eq=False, repr=False)
class Answer(Stored):
    """A result whose fields are arrays with a row for each input, or plain values if there was one input."""

    def _is_single(self) -> bool:
        return np.ndim(next(iter(vars(self).values()))) == 0

    def _columns(self) -> Iterator[tuple[str, NDArray[Any]]]:
        for name, value in vars(self).items():
            column = np.asarray(value)[np.newaxis] if self._is_single() else value
            if column.ndim == 1:
                yield name, column
            else:
                is_spatial = column.shape[1] == 3 and name != "gradient"
                yield from ((f"{name}_{'xyz'[at] if is_spatial else at}", column[:, at]) for at in range(column.shape[1]))

    def table(self) -> Table:
        """The result's fields as columns. A point takes three, such as `point_a_x`."""
        return Table(self._columns())

    def __bool__(self) -> bool:
        # `if robot.path(a, b):` must not pass for a check.
        raise TypeError(f"a {type(self).__name__} is neither true nor false; test one of its fields: {', '.join(vars(self))}")

    def __repr__(self) -> str:
        with np.printoptions(precision=6, threshold=6, edgeitems=2, linewidth=10_000):
            shown = {name: " ".join(str(it).split()) if isinstance(it, np.ndarray) else repr(it) for name, it in vars(self).items()}
        size = "" if self._is_single() else f", {counted(len(next(iter(vars(self).values()))), 'row')}"
        return f"{type(self).__name__}{size}:" + "".join(f"\n  {name}: {text}" for name, text in shown.items())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


@dataclass(eq=False, repr=False)
class Listing(Answer):
    """A result whose fields are arrays with a row for each thing that was found. It is false if nothing was."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __bool__(self) -> bool:
        return len(self) > 0


@dataclass(eq=False, repr=False)
class Page(Stored):
    """A page of HTML that works offline. Jupyter shows it in place."""

    html: str
    """The whole page."""

    def save(self, path: FilePath) -> None:
        """Writes the page, to be opened in a browser. An earlier file is replaced only once the new one is whole."""
        _native.save_page(path, self.html)

    def __repr__(self) -> str:
        return f"<Page of {counted(len(self.html), 'character')}; save() writes it>"

    def _repr_html_(self) -> str:
        return f'<iframe title="Hullwright" srcdoc="{html.escape(self.html)}" style="width: 100%; height: 560px; border: 0"></iframe>'


class Viewable(Stored, ABC):
    """An object that Jupyter shows in the 3D viewer."""

    @abstractmethod
    def view(self) -> Page:
        """The viewer's page."""

    @abstractmethod
    def _shown_faces(self) -> int:
        """How many faces its page has, or 0 if there is nothing to show."""

    def _repr_html_(self) -> str | None:
        if not 0 < self._shown_faces() <= SHOWN_FACES:
            return None
        return f"<pre>{html.escape(repr(self))}</pre>{self.view()._repr_html_()}"
