"""The errors, which the compiled module raises too."""

from numbers import Real


class InputError(ValueError):
    """The input is wrong. The message gives the place or the key, the reason and the cure."""

    __module__ = "ritzkit"


class SolveError(RuntimeError):
    """The input was fine, but what was asked for could not be found."""

    __module__ = "ritzkit"


class SolveWarning(RuntimeWarning):
    """A method failed or did not converge, or a setting fits no table or figure."""

    __module__ = "ritzkit"


def whole(name: str, value: float, least: int, most: int) -> int:
    """The value of an argument that must be a whole number within bounds, as 1e3 is."""
    is_number = isinstance(value, Real) or hasattr(value, "__index__")
    if is_number and getattr(value, "ndim", 0) == 0 and least <= value <= most and value % 1 == 0:
        return int(value)
    raise InputError(f"{name} must be a whole number from {least} to {most}, but it is {value!r}.")


def checked_seed(seed: int) -> int:
    return whole("seed", seed, 0, 2**64 - 1)
