"""The errors, which the compiled module raises too."""

import operator


class InputError(ValueError):
    """The input is wrong. The message gives the place or the key, the reason and the cure."""

    __module__ = "ritzkit"


class SolveError(RuntimeError):
    """The input was fine, but what was asked for could not be found."""

    __module__ = "ritzkit"


class SolveWarning(RuntimeWarning):
    """A method failed or did not converge, so the command would have ended with status 1."""

    __module__ = "ritzkit"


def whole(name: str, value: int, least: int, most: int) -> int:
    """The value of an argument that must be a whole number within bounds."""
    if hasattr(value, "__index__") and least <= operator.index(value) <= most:
        return operator.index(value)
    raise InputError(f"{name} must be a whole number from {least} to {most}, but it is {value!r}.")


def checked_seed(seed: int) -> int:
    return whole("seed", seed, 0, 2**64 - 1)
