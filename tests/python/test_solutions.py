"""Solutions and matrices of the Dirichlet problem."""

import gc

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse.linalg

import ritzkit
from studies import bar, normal_mean, solve

X = np.linspace(0, 1, 11)


@pytest.fixture(scope="module")
def disk():
    """−∇²φ = 4 on the unit disk has φ = 1 − r²."""
    problem = {"domain": {"ellipse": [1, 1]}, "source": 4, "ritz": {"degree": 0}}
    return solve({"dirichlet": {**problem, "fem": {"degree": 3, "refine": 3}}})


def test_coordinates_broadcast(disk):
    x, y = 0.7 * X[:, None], 0.5 * X[:4]
    assert disk.solution(x, y) == pytest.approx(1 - x**2 - y**2)
    assert isinstance(disk.solution(0, 0.5), float)
    assert disk.solution([], []).shape == (0,)
    along_x, along_y = disk.gradient(x, y)
    assert along_x == pytest.approx(-2 * x + 0 * y)
    assert along_y == pytest.approx(-2 * y + 0 * x)


@pytest.mark.parametrize("method", ["ritz", "fem"])
def test_a_solution_ends_with_its_domain(disk, method):
    x, y = np.random.default_rng(1).uniform(-1.2, 1.2, (2, 40_000))  # Several blocks.
    x[:3] = np.nan, np.inf, 1e300
    with np.errstate(over="ignore"):
        expected = np.where(np.hypot(x, y) <= 1, 1 - x**2 - y**2, np.nan)
    found = disk.row(method).solution(x, y)
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert disk.row(method).solution(np.cos(X), np.sin(X)) == pytest.approx(0, abs=1e-9)


def test_each_row_has_its_own_solution():
    """Linear elements interpolate the solution of −φ″ = q."""
    results = solve(bar(fem={"degree": 1, "cells": [2, 4]}, ritz={"degree": 0}))
    for index, cells in enumerate([2, 4]):
        nodes = np.linspace(0, 1, cells + 1)
        interpolant = np.interp(X, nodes, 4 * nodes * (1 - nodes))
        assert results.row("fem", size=cells).solution(X) == pytest.approx(interpolant)
        assert results.row("fem", index) == results["dirichlet"]["series"][0]["rows"][index]
    assert results.solution(X) == pytest.approx(4 * X * (1 - X))


def test_a_cantilever_has_its_bending_moment():
    results = solve("cantilever")
    assert results.solution(X, derivative="xx") == pytest.approx((1 - X) ** 2 / 2, abs=1e-9)


@pytest.mark.parametrize("method", [{"ritz": {"degree": 3}}, {"fem": {"degree": 1, "cells": 5}}])
def test_the_matrices_give_the_rows_functional(method):
    """At the solution of K A = b, F = AᵀKA − 2bᵀA is −bᵀA."""
    row = solve(bar(source="exp(x)", **method)).row(*method)
    system = row.matrices()
    coefficients = scipy.sparse.linalg.spsolve(system["stiffness"], system["load"])
    assert -system["load"] @ coefficients == pytest.approx(row["functional"])


def test_a_string_has_its_modes_and_their_matrices():
    results = solve({"dirichlet": {"domain": {"box": [[0, 1]]}, "modes": 3}})
    for n in (1, 2, 3):
        mode = np.sqrt(2) * np.sin(n * np.pi * X)
        assert results.solution(X, mode=n) == pytest.approx(mode, abs=1e-4)
    stiffness, mass = (results.matrices()[name].toarray() for name in ("stiffness", "mass"))
    assert scipy.linalg.eigvalsh(stiffness, mass)[:3] == pytest.approx(np.pi**2 * np.r_[1, 4, 9])
    with pytest.raises(ritzkit.InputError, match="from 1 to 3"):
        results.solution(X, mode=4)


def test_a_sweep_has_a_solution_at_every_value():
    results = solve({**bar(), "sweep": {"q": {"from": 0.1, "to": 0.7, "points": 7}, "show": [0.2]}})
    assert results.solution(0.5) == pytest.approx(0.2 / 8)
    for q in (0.1, 0.3, 0.7):
        assert results.row(at=q).solution(0.5) == pytest.approx(q / 8)
    with pytest.raises(ritzkit.InputError, match="skips q = 0.25"):
        results.row(at=0.25)


def test_a_row_outlives_its_results():
    row = solve(bar(fem={"degree": 2, "cells": 2})).row()
    load = row.matrices()["load"]
    gc.collect()
    assert row.solution(0.25) == pytest.approx(0.75)
    assert sorted(load) == pytest.approx([4 / 3, 8 / 3, 8 / 3])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda r: r.solution(0.5), "function of x, y"),
        (lambda r: r.solution(), "function of x, y"),
        (lambda r: r.solution([1, 2], [1, 2, 3]), "broadcast"),
        (lambda r: r.solution(1j, 0), "real number"),
        (lambda r: r.solution(0, 0, derivative="z"), "letters x, y"),
        (lambda r: r.solution(0, 0, mode=2), "no eigenvalue problem"),
        (lambda r: r.draws(10), "no posterior"),
        (lambda r: r.row("trefftz"), "no series 'trefftz'"),
        (lambda r: r.row("ritz", size=5), "Choose from 0"),
        (lambda r: r.row("ritz", 1), "index"),
        (lambda r: r.row(problem="bayes"), "Choose from 'dirichlet'"),
        (lambda r: r.row(at=1), "no sweep"),
        (lambda _: solve(bar(), keep=False).solution(0.5), "keep=True"),
        (lambda _: solve(normal_mean({"y": 1})).solution(0.5), "no solution"),
        (lambda _: solve({**bar(), **normal_mean({"y": 1})}).row("ritz"), "which problem"),
    ],
)
def test_what_cannot_be_had_is_refused(disk, ask, message):
    with pytest.raises(ritzkit.InputError, match=message):
        ask(disk)
