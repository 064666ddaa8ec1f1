"""A study in Python's terms, as the entries that a study file would have."""

import math
import os
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from . import _core
from ._errors import InputError

Study = str | os.PathLike[str] | Mapping[str, Any]
Settings = Mapping[str, float | str]

DEEPEST = 32  # As in a study file.
MOST_VALUES = 2_000_000  # Each takes some 600 bytes. Arrays and frames of data are not counted.
LONG_LIST = 10_000


def read(study: Study, settings: Settings | None) -> _core.Study:
    if not isinstance(settings, Mapping | None):
        raise InputError(f"set must be a dict, such as {{'k': 2}}, but it is {settings!r}.")
    given = [_setting(name, value) for name, value in (settings or {}).items()]
    if isinstance(study, Mapping):
        return _core.Study.from_entry(_Translator().root(study), given)
    if isinstance(study, str) and "\n" in study:
        return _core.Study.from_text(checked_text(study, "study"), given)
    if isinstance(study, str | os.PathLike):
        return _core.Study.open(file_name(study), given)
    raise InputError(
        "a study is the name of a file or of a built-in study, the text of one, or a dict; "
        f"but this is of type {type(study).__name__}."
    )


def file_name(path: str | os.PathLike[str]) -> bytes:
    name = os.fsencode(path)
    if not name or b"\0" in name:
        raise InputError(f"{path!r} cannot name a file.")
    return name


def checked_text(text: str, path: str) -> str:
    """The text as a study file would hold it."""
    if "\0" in text or text.encode(errors="replace").decode() != text:
        raise InputError(f"{path}: {text!r} holds something that is no character. Take it out.")
    return text.replace("\r\n", "\n")


def _number(value: Real, path: str) -> float:
    try:
        return float(value)
    except OverflowError:
        raise InputError(f"{path}: the number is too large. The limit is 1e308.") from None


def _setting(name: str, value: object) -> str:
    path = f"set[{name!r}]"
    if isinstance(value, Real) and math.isfinite(_number(value, path)):
        value = repr(float(value))
    if not isinstance(value, str):
        raise InputError(f"{path} must be a finite number or a formula, but it is {value!r}.")
    return checked_text(f"{name}={value}", path)


def _is_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "items")


def _has_fields(value: object) -> bool:
    return bool(getattr(getattr(value, "dtype", None), "names", None))


def _is_array(value: object) -> bool:
    """A long list of numbers counts, since an entry for each would be slow."""
    if isinstance(value, list):
        return len(value) > LONG_LIST and set(map(type, value)) <= {float, int}
    return getattr(value, "ndim", 0) > 0


class _Translator:
    """Each method takes the path of keys to a value, which errors name, and the last of them."""

    def __init__(self) -> None:
        self._values = 0

    def root(self, study: Mapping[str, Any]) -> _core.Entry:
        return _core.Entry.table("study", "a study", self._members("", "", study, 1))

    def _members(
        self, prefix: str, table_key: str, table: Mapping[Any, Any], depth: int
    ) -> list[_core.Entry]:
        self._count(prefix.removesuffix("."), len(table), depth)
        members: dict[str, _core.Entry] = {}
        for name, value in table.items():
            if not isinstance(name, str | Integral):  # A mesh's groups have numbers.
                raise InputError(f"{prefix}{name!r}: a key must be a string.")
            key = checked_text(str(name), f"{prefix}{name!r}")
            path = prefix + key
            if key in members:
                raise InputError(f"{path}: this key is given twice. Give it once.")
            if table_key == "data" and _is_array(value):
                from . import _columns

                members[key] = _columns.array_entry(path, key, value)
            elif value is not None:
                members[key] = self._entry(path, key, value, depth)
        return list(members.values())

    def _items(self, path: str, key: str, items: Sequence[Any], depth: int) -> list[_core.Entry]:
        self._count(path, len(items), depth)
        return [
            self._entry(f"{path}[{i}]", key, math.nan if item is None else item, depth)
            for i, item in enumerate(items)
        ]

    def _entry(self, path: str, key: str, value: Any, depth: int) -> _core.Entry:
        if key == "data" and (_is_frame(value) or _has_fields(value)):
            from . import _columns

            return _columns.frame_entry(path, key, value)
        if _is_frame(value):
            value = dict(value.items())
        if hasattr(value, "tolist"):  # NumPy's arrays and numbers, and pandas' series.
            value = value.tolist()
        if isinstance(value, os.PathLike):
            value = os.fspath(value)

        if isinstance(value, bool):
            return _core.Entry.boolean(path, key, value)
        if isinstance(value, Real):
            return _core.Entry.number(path, key, _number(value, path))
        if isinstance(value, str):
            return _core.Entry.text(path, key, checked_text(value, path))
        if isinstance(value, Mapping):
            return _core.Entry.table(path, key, self._members(path + ".", key, value, depth + 1))
        if isinstance(value, list | tuple | range):
            return _core.Entry.items(path, key, self._items(path, key, value, depth + 1))
        cure = 'Write a formula as a string, such as "sin(pi*x)".'
        if not callable(value):
            cure = "Give a number, a string, a list or a dict."
        raise InputError(f"{path}: a study cannot hold a {type(value).__name__}. {cure}")

    def _count(self, path: str, values: int, depth: int) -> None:
        self._values += values
        if depth > DEEPEST:
            raise InputError(f"{path}: lists and dicts are nested more than {DEEPEST} deep.")
        if self._values > MOST_VALUES:
            raise InputError(
                f"{path}: the study has more than {MOST_VALUES} values, which is the limit. "
                "Give long data as NumPy arrays."
            )
