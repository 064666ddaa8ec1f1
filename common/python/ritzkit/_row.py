"""One solve, with what it found as arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import InputError, checked_seed, whole
from ._waiting import interruptibly

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._arrays import Floats

LARGEST = 2**31 - 1  # The library knows the true limits.


class Row(dict[str, Any]):
    """One method on one basis: a row of results.json, and its solution or density."""

    __module__ = "ritzkit"

    def __init__(self, record: dict[str, Any], arrays: _core.RowArrays | None) -> None:
        super().__init__(record)
        self._kept = arrays

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    @property
    def _arrays(self) -> _core.RowArrays:
        if self._kept is None:
            raise InputError("the solutions were not kept. Run the study with keep=True.")
        return self._kept

    @property
    def variables(self) -> list[str]:
        """What `solution` or `density` takes, in order: ["x", "y"], or ["mu", "sigma"]."""
        return self._arrays.variables()

    def solution(self, *coordinates: ArrayLike, derivative: str = "", mode: int = 1) -> Floats:
        """The solution at x, y, z, which broadcast. It is NaN outside the domain.

        A `derivative` is named by its axes: "x", "xy". Modes count from 1.
        """
        from . import _arrays

        mode = whole("mode", mode, 1, LARGEST)
        values: Floats = _arrays.solution(self._arrays, coordinates, [str(derivative)], mode)[0]
        return values

    def gradient(self, *coordinates: ArrayLike, mode: int = 1) -> Floats:
        """The gradient, with a first axis for its components: `ux, uy = row.gradient(x, y)`."""
        from . import _arrays

        mode = whole("mode", mode, 1, LARGEST)
        return _arrays.solution(self._arrays, coordinates, self.variables, mode)

    def density(self, *parameters: ArrayLike) -> Floats:
        """The joint density at the parameters, which broadcast, in the order of `variables`."""
        from . import _arrays

        return _arrays.density(self._arrays, parameters)

    def marginal(self, parameter: str) -> tuple[Floats, Floats]:
        """Values of one parameter and its own density at them, as the figures draw it.

        An element of a vector goes by its number, "a[2]", or as in the report, "a[Ulm]".
        """
        from . import _arrays

        values, density = _arrays.view(self._arrays.marginal(str(parameter))).T
        return values, density

    def draws(
        self, count: float | None = None, *, seed: int = 1, chains: bool = False
    ) -> dict[str, Floats]:
        """Draws of the parameters and the derived quantities, by their names in the results.

        A density gives independent draws, 4000 by default. MCMC gives those that it has: all, or
        `count` of them at even steps. With `chains` the arrays have ArviZ's axes, which are the
        chain, the draw and the element of a vector.

        The elements of a vector `a` are numbered. Their groups, in that order, are in
        `results["bayes"]["summary"]["groups"]["a"]`.
        """
        from . import _arrays

        wanted = None if count is None else whole("count", count, 1, LARGEST)
        seed, arrays = checked_seed(seed), self._arrays
        sample = interruptibly(lambda _: arrays.draws(wanted, seed))
        return _arrays.draws_by_chain(sample) if chains else _arrays.flat_draws(sample, wanted)

    def matrices(self) -> dict[str, Any]:
        """SciPy's sparse "stiffness", with "load" or "mass"; or "mean" and "covariance"."""
        from . import _arrays

        return {name: _arrays.matrix(found) for name, found in self._arrays.matrices()}
