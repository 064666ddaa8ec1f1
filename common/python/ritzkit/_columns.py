"""NumPy's arrays and pandas' frames as data. Numbers are handed over whole, never as text."""

from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, as_points
from ._errors import InputError

NUMBER_KINDS = "biuf"  # NumPy's and pandas' letters for truth values, integers and floats.
REFUSED_KINDS = "cmM"  # Complex numbers, and times, whose unit is the user's to choose.


def array_entry(path: str, key: str, values: Any) -> _core.Entry:
    """A column of numbers or of groups, or a matrix."""
    if not hasattr(values, "isna") or values.ndim > 1:
        values = values if isinstance(values, np.ma.MaskedArray) else np.asarray(values)
    numbers, groups = _numbers_or_groups(values if values.ndim == 1 else values.ravel())
    if values.ndim > 2 or (values.ndim == 2 and groups) or values.dtype.kind in REFUSED_KINDS:
        raise InputError(
            f"{path}: data must be a column of real numbers or of names, or a matrix of real "
            f"numbers; but this has the shape {values.shape} and the type {values.dtype}."
        )
    matrix_columns = values.shape[1] if values.ndim == 2 else 0
    return _core.Entry.array(path, key, _column(numbers, groups), matrix_columns)


def frame_entry(path: str, key: str, frame: Any) -> _core.Entry:
    """Like a CSV file, a frame may hold anything in a column that the model does not use."""
    if isinstance(frame, np.ndarray):  # With named fields, as from `np.genfromtxt`.
        named = [(name, frame[name].ravel()) for name in frame.dtype.names]
    else:
        named = list(frame.items())
    headers = [_printable(header) for header, _ in named]
    columns = [_column(*_numbers_or_groups(values)) for _, values in named]
    return _core.Entry.frame(path, key, headers, columns)


def _printable(name: object) -> str:
    return str(name).encode(errors="replace").decode().replace("\0", "?")


def _column(numbers: Floats, groups: list[str]) -> _core.Column:
    return _core.Column(as_points([numbers])[0], groups)


def _numbers_or_groups(values: Any) -> tuple[Floats, list[str]]:
    """Groups count from 1 as they first appear. A missing value is NaN."""
    from_pandas = hasattr(values, "isna")
    if values.dtype.kind in NUMBER_KINDS:
        if from_pandas:
            return values.to_numpy(dtype=float, na_value=np.nan), []
        floats = values.astype(float, copy=False)
        return floats.filled(np.nan) if hasattr(floats, "filled") else floats, []

    if from_pandas:
        items = values.to_numpy(dtype=object, na_value=None).tolist()
    else:
        items = (values.astype(str) if values.dtype.kind in "SmM" else values).tolist()
    items = [None if _is_missing(item) else item for item in items]
    are_names = str(values.dtype) == "category" and not _count_from_one(values.dtype.categories)
    if not are_names and all(item is None or isinstance(item, Real | Decimal) for item in items):
        return np.array(items, dtype=float), []
    known: dict[str, int] = {}
    numbers = [
        np.nan if item is None else known.setdefault(str(item), len(known) + 1) for item in items
    ]
    return np.array(numbers, dtype=float), [_printable(name) for name in known]


def _count_from_one(categories: Any) -> bool:
    """The categories 1 to n number the elements themselves, so `a[1]` is that of category 1."""
    return categories.dtype.kind in "iuf" and set(categories) == set(range(1, len(categories) + 1))


def _is_missing(item: object) -> bool:
    if isinstance(item, str):
        return not item
    return item is None or (isinstance(item, float) and item != item)
