"""Between NumPy's arrays and the library's. It is imported only when an array is needed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError

Floats = NDArray[np.float64]
Shape = tuple[int, ...]


def view(dense: object) -> Floats:
    """The memory of one of the library's arrays, which lives as long as this does."""
    return np.asarray(dense)


def as_points(coordinates: Sequence[ArrayLike]) -> tuple[_core.Points, Shape]:
    """A row for each point of the broadcast coordinates, and their common shape."""
    try:
        arrays = [np.asarray(coordinate) for coordinate in coordinates]
        shape: Shape = ()
        for array in arrays:
            shape = np.broadcast_shapes(shape, array.shape)
        points = _core.Points(int(np.prod(shape)), len(arrays))
        for column, array in zip(view(points).T, arrays, strict=True):
            np.copyto(column.reshape(shape), array)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"give a real number or an array for each variable, in shapes that broadcast: {error}"
        ) from None
    return points, shape


def solution(
    arrays: _core.RowArrays, coordinates: Sequence[ArrayLike], derivatives: list[str], mode: int
) -> Floats:
    """The first axis is that of the derivatives."""
    points, shape = as_points(coordinates)
    values = view(arrays.solution(points, derivatives, mode))
    return values.T.reshape((len(derivatives), *shape))


def density(arrays: _core.RowArrays, parameters: Sequence[ArrayLike]) -> Floats:
    points, shape = as_points(parameters)
    return view(arrays.density(points)).reshape(shape)[()]


def matrix(found: _core.Vector | _core.Matrix | _core.Sparse) -> Any:
    if not isinstance(found, _core.Sparse):
        return view(found)
    from scipy.sparse import csc_array

    values, rows, starts = found.compressed_columns()
    parts = np.frombuffer(values), np.frombuffer(rows, np.intc), np.frombuffer(starts, np.intc)
    return csc_array(parts, shape=found.shape)


class Draws(dict[str, Floats]):
    """An array for each name in the results: "mu", "z[1]". Asked for "z", it gives them all."""

    def __missing__(self, name: str) -> Floats:
        elements = [values for key, values in self.items() if key.startswith(f"{name}[")]
        if elements:
            return np.stack(elements, axis=-1)
        vector = str(name).partition("[")[0]
        if f"{vector}[1]" not in self:
            raise KeyError(name)
        raise KeyError(
            f"{name}: draws number the elements, as in {vector}[1]. If they stand for groups, "
            f'results["bayes"]["summary"]["groups"]["{vector}"] lists those in order.'
        )


def flat_draws(sample: _core.Sample, count: int | None) -> Draws:
    return Draws(zip(sample.names, view(sample.values)[:count].T, strict=True))


def draws_by_chain(sample: _core.Sample) -> dict[str, Floats]:
    """The axes are the chain, the draw and, for a vector, the element."""
    values = view(sample.values).T.reshape(len(sample.names), sample.chains, -1)
    columns: dict[str, list[int]] = {}
    for column, name in enumerate(sample.names):
        columns.setdefault(name.partition("[")[0], []).append(column)
    return {
        name: values[own[0]] if sample.names[own[0]] == name else np.moveaxis(values[own], 0, -1)
        for name, own in columns.items()
    }
