"""All that a run found."""

from __future__ import annotations

import json
import math
import os
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import InputError, SolveError, whole
from ._row import Row
from ._study import file_name

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._arrays import Floats

Record = dict[str, Any]

FORMATS = ("svg", "pdf", "png")
SAME_VALUE = 1e-9  # Of the sweep's range: a computed value need not be typed to its last bit.


def _text(rendered: bytes) -> str:
    return rendered.decode(errors="replace")


def _listed(names: Sequence[object]) -> str:
    most = 24
    return ", ".join(map(repr, names[:most])) + (", …" if len(names) > most else ".")


class Results(dict[str, Any]):
    """The contents of results.json, with the solutions behind them.

    `solution`, `draws` and the like are those of the best row, which the summary is of. `row` gives
    any other. A notebook shows the answers and the figures, and `print` shows the tables.
    """

    __module__ = "ritzkit"

    def __init__(self, solved: _core.Solved, figures: bool) -> None:
        super().__init__(json.loads(solved.json()))
        self._solved = solved
        self._figures = figures
        self._html: str | None = None
        self._sweep: Record | None = self.get("sweep")
        self._problems: dict[str, Record] = {
            key: part for key, part in self.items() if isinstance(part, dict) and "series" in part
        }
        self._compared = solved.compared()
        for key, members in self._compared.items():
            self._problems.update(zip(members, self[key], strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        """The solutions cannot leave the process, so a pickle or a copy is the plain dict."""
        return dict, (dict(self),)

    def __repr__(self) -> str:
        return _text(self._solved.brief()) + self._notes()

    def __str__(self) -> str:
        return _text(self._solved.tables()) + self._notes()

    def _repr_html_(self) -> str:
        if self._html is None:
            self._html = _text(self._solved.html())
        return self._html

    def _notes(self) -> str:
        left_out = [f"A setting was left out: {mistake}" for mistake in self.mistakes]
        return "".join(f"\nnote: {note}" for note in [*self.get("notes", []), *left_out])

    @property
    def mistakes(self) -> list[str]:
        """What is wrong with each setting that fits no table or figure, and so was left out."""
        return [_text(mistake) for mistake in self._solved.mistakes()]

    @property
    def succeeded(self) -> bool:
        """Whether every solve converged, every problem has an answer and every setting fits."""
        return self._solved.succeeded() and not self.mistakes

    def write(self, folder: str | os.PathLike[str], formats: Sequence[str] | None = None) -> None:
        """Writes the command's folder of results, with figures in these formats; by default all."""
        if formats is None:
            formats = FORMATS if self._figures else ()
        listed = [formats] if isinstance(formats, str) else list(formats)
        for note in self._solved.write(file_name(folder), listed):
            warnings.warn(note, stacklevel=2)

    def solution(self, *coordinates: ArrayLike, derivative: str = "", mode: int = 1) -> Floats:
        """The best solution at x, y, z. See `Row.solution`."""
        return self._best("dirichlet").solution(*coordinates, derivative=derivative, mode=mode)

    def gradient(self, *coordinates: ArrayLike, mode: int = 1) -> Floats:
        """The gradient of the best solution. See `Row.gradient`."""
        return self._best("dirichlet").gradient(*coordinates, mode=mode)

    def matrices(self) -> dict[str, Any]:
        """Those of the best solution, or else of the best posterior. See `Row.matrices`."""
        return self._best("dirichlet").matrices()

    def density(self, *parameters: ArrayLike) -> Floats:
        """The best posterior's joint density. See `Row.density`."""
        return self._best("bayes").density(*parameters)

    def marginal(self, parameter: str) -> tuple[Floats, Floats]:
        """The best posterior's density of one parameter. See `Row.marginal`."""
        return self._best("bayes").marginal(parameter)

    def draws(
        self, count: float | None = None, *, seed: int = 1, chains: bool = False
    ) -> dict[str, Floats]:
        """Draws from the best posterior. See `Row.draws`."""
        return self._best("bayes").draws(count, seed=seed, chains=chains)

    def row(
        self,
        series: str | None = None,
        index: int = -1,
        *,
        size: float | None = None,
        problem: str | None = None,
        at: float | None = None,
    ) -> Row:
        """A row of the series with this label or method; with no series, the best row.

        It is the one with this `size` (its degree, say), or else at this `index`, by default the
        last. `problem` is "dirichlet", "bayes", "ising" or the label of a model; of several
        models the default is the first. `at` is a swept value, by default the first that is shown.
        """
        value = self._swept_value(at)
        key = self._key(problem, series)
        case = self._solved.case(key, value or 0)
        if series is None:
            if index != -1 or size is not None:
                raise InputError("name the series too, as in row('ritz', size=4).")
            series, index = self._best_of(key, case)
        found = self._series(key, series)
        if found is None:
            choices = self._series_names(list(self._problems) if problem is None else [key])
            raise InputError(f"there is no series {series!r}. Choose from {choices}")
        rows = [row for row in found["rows"] if row["at"] == value]
        place = self._place(found, rows, index, size)
        return Row(rows[place], case.arrays(found["label"], place) if case else None)

    def _best(self, problem: str) -> Row:
        """The row of another problem says for itself what it lacks."""
        return self.row(
            problem=problem if problem in self._problems else next(iter(self._problems))
        )

    def _best_of(self, key: str, case: _core.Case | None) -> tuple[str, int]:
        if case is None:
            raise InputError("the solutions were not kept. Run the study with keep=True.")
        if best := case.best():
            return best
        raise SolveError(
            f"no row of {key} is the best. Take one with row(), from {self._series_names([key])}"
            + self._notes()
        )

    def _swept_value(self, at: float | None) -> float | None:
        if self._sweep is None:
            if at is not None:
                raise InputError("the study has no sweep, so at means nothing. Leave it out.")
            return None
        if at is None:
            return float(self._sweep["shown"][0])
        values: list[float] = self._sweep["values"]
        wanted = at
        nearest = min(values, key=lambda value: abs(value - wanted))
        if not math.isclose(nearest, at, abs_tol=SAME_VALUE * (max(values) - min(values))):
            name = self._sweep["name"]
            raise InputError(f"the sweep skips {name} = {at}. The nearest value is {nearest}.")
        return nearest

    def _key(self, problem: str | None, series: str | None) -> str:
        names = {key: part.get("label", key) for key, part in self._problems.items()}
        if problem is None:
            keys = [key for key in names if series is None or self._series(key, series)]
            for first, *others in self._compared.values():
                if first in keys:
                    keys = [key for key in keys if key not in others]
            if len(keys) <= 1:
                return (keys or list(names))[0]
            raise InputError(f"say which problem: one of {_listed([names[k] for k in keys])}")
        for key, name in names.items():
            if name == problem:
                return key
        if problem in names:
            return problem
        choices = _listed(list(names.values()))
        raise InputError(f"there is no problem {problem!r}. Choose from {choices}")

    def _series(self, key: str, name: str) -> Record | None:
        every: list[Record] = self._problems[key]["series"]
        named = (each for field in ("label", "method") for each in every if each[field] == name)
        return next(named, None)

    def _series_names(self, keys: list[str]) -> str:
        """All that `row` takes for these problems: the methods, and then the labels."""
        every = [each for key in keys for each in self._problems[key]["series"]]
        names = (each[field] for field in ("method", "label") for each in every)
        return _listed(list(dict.fromkeys(names)))

    @staticmethod
    def _place(series: Record, rows: list[Record], index: int, size: float | None) -> int:
        if not rows:
            raise SolveError(f"{series['label']} has no row here: {series['failure']}")
        if size is None:
            return whole("index", index, -len(rows), len(rows) - 1) % len(rows)
        sizes = [row["size"] for row in rows]
        if size not in sizes:
            raise InputError(
                f"{series['label']} has no row of size {size!r}. Choose from {_listed(sizes)}"
            )
        return sizes.index(size)
