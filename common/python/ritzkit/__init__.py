"""The Ritz method for the Dirichlet problem and for variational Bayes.

>>> results = ritzkit.run({"dirichlet": {"domain": {"box": [0, 1]}, "source": 8}})
>>> results["dirichlet"]["summary"]["functional"]
>>> results.solution(0.5)
"""

import warnings

from . import _core, _study
from ._errors import InputError, SolveError, SolveWarning, checked_seed, whole
from ._results import Results
from ._row import Row
from ._study import Settings, Study
from ._waiting import interruptibly

__all__ = [
    "InputError",
    "Results",
    "Row",
    "SolveError",
    "SolveWarning",
    "check",
    "example",
    "examples",
    "limit_threads",
    "run",
]
__version__: str = _core.version

_MOST_THREADS = 1024


def run(
    study: Study,
    set: Settings | None = None,
    *,
    seed: int = 1,
    figures: bool = True,
    fields: bool = False,
    keep: bool = True,
) -> Results:
    """Solves a study: a file, a built-in name, the text of a file, or a dict of the same shape.

    `set` changes names in [define], or single numbers in the data. `seed` is that of MCMC. Without
    `figures` none is prepared, which is quicker. With `fields`, `Results.write` adds files for
    ParaView. Without `keep` the solutions are let go, which saves memory in a long sweep.

    Raises InputError. A method that fails leaves the others' results, and a SolveWarning. So does
    a setting that turns out to fit no table or figure.
    """
    read, seed = _study.read(study, set), checked_seed(seed)
    solved = interruptibly(lambda stop: read.solve(stop, figures, fields, seed, keep))
    results = Results(solved, figures)
    if not solved.succeeded():
        notes = "".join(f"\n  {note}" for note in results["notes"])
        warnings.warn(f"not every solve succeeded.{notes}", SolveWarning, stacklevel=2)
    for mistake in results.mistakes:
        warnings.warn(f"a setting was left out: {mistake}", SolveWarning, stacklevel=2)
    return results


def check(study: Study, set: Settings | None = None) -> None:
    """Raises InputError for any mistake that shows without solving the study."""
    interruptibly(_study.read(study, set).check)


def examples() -> dict[str, str]:
    """The names of the built-in studies, with their titles."""
    return {name: _core.example_title(name) for name in _core.example_names()}


def example(name: str) -> str:
    """The text of a built-in study, or of a data file that one of them uses."""
    return _core.example_text(name)


def limit_threads(count: int) -> None:
    """Caps the threads of Ritzkit, and of any other user of oneTBB in this process."""
    _core.limit_threads(whole("count", count, 1, _MOST_THREADS))
