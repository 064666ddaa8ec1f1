"""Times the Python package against the command. Run it with the command's path.

PYTHONPATH=build/python /usr/bin/python3 tests/benchmarks/binding.py build/ritzkit
"""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial

import numpy as np

import ritzkit

MILLION = 1_000_000
REPEATS = 5


def processor_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def report(label: str, work: Callable[[], object]) -> None:
    """The least processor time of all threads and children, which other load hardly changes."""
    times = []
    for _ in range(REPEATS):
        before = processor_seconds()
        work()
        times.append(processor_seconds() - before)
    print(f"{label:48} {1000 * min(times):8.1f} ms, the first time {1000 * times[0]:8.1f} ms")


def run_and_write(study: str, folder: str, figures: bool) -> None:
    ritzkit.run(study, figures=figures).write(folder)


def against_the_command(command: str, folder: str) -> None:
    for study in ("by-hand", "paired", "hierarchy"):
        line = [command, "run", study, "--quiet", "--out", folder]
        run = partial(subprocess.run, check=True, capture_output=True)
        report(f"{study}: command, no figures", partial(run, [*line, "--figures", "none"]))
        report(f"{study}: run and write, no figures", partial(run_and_write, study, folder, False))
        report(f"{study}: run", partial(ritzkit.run, study))
        report(f"{study}: command", partial(run, line))
        report(f"{study}: run and write", partial(run_and_write, study, folder, True))


def a_million_points() -> None:
    """The benchmark SolutionAtAMillionPoints has the same in C++."""
    problem = {"domain": {"box": [[-1, 1], [-1, 1]]}, "source": 2, "reference": False}
    methods = {"ritz": {"degree": 16}, "fem": {"degree": 2, "refine": 6}}
    results = ritzkit.run({"dirichlet": {**problem, **methods}}, figures=False)
    axis = np.linspace(-1, 1, 1000)
    for method in methods:
        solution = results.row(method).solution
        report(f"a million points: {method}", partial(solution, *np.meshgrid(axis, axis)))


def a_million_rows(folder: str) -> None:
    y = np.random.default_rng(1).normal(size=MILLION)
    file = os.path.join(folder, "y.csv")
    np.savetxt(file, y, header="y", comments="")
    for label, data in (("an array", {"y": y}), ("a CSV file", file)):
        study = {"bayes": {"parameters": ["mu"], "data": data, "model": "y ~ normal(mu, 1)"}}
        report(f"reading a million rows from {label}", partial(ritzkit.check, study))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        against_the_command(sys.argv[1], scratch)
        a_million_points()
        a_million_rows(scratch)
