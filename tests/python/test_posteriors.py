"""Densities and draws."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ritzkit
from studies import normal_mean, solve

# Kolmogorov and Smirnov's test refuses right draws this seldom. The seeds are fixed.
LEVEL = 1e-3


def bayes(parameters, model, **keys):
    return solve({"bayes": {"parameters": parameters, "model": model, **keys}})


@pytest.fixture(scope="module")
def rate():
    """Counts 3 and 1 under a gamma(2, 1) prior leave gamma(6, 3)."""
    model = "r ~ gamma(2, 1) \n n ~ poisson(r) \n wait = 1 / r"
    methods = {"exact": {}, "ritz": {"degree": 16}, "gaussian": {}, "mcmc": {}, "delta": {}}
    return bayes(["r > 0"], model, data={"n": [3, 1]}, **methods)


POSTERIOR = stats.gamma(6, scale=1 / 3)


@pytest.mark.parametrize("method", ["exact", "ritz"])
def test_a_density_is_in_the_parameters_own_terms(rate, method):
    r = np.linspace(-1, 6, 15).reshape(3, 5)
    assert rate.row(method).density(r) == pytest.approx(POSTERIOR.pdf(r), abs=1e-4)
    values, density = rate.row(method).marginal("r")
    assert density == pytest.approx(POSTERIOR.pdf(values), abs=1e-4)


@pytest.mark.parametrize("method", ["exact", "ritz"])
def test_draws_follow_the_density_and_carry_derived_quantities(rate, method):
    draws = rate.row(method).draws(100_000)
    assert list(draws) == ["r", "wait"]
    assert stats.kstest(draws["r"], POSTERIOR.cdf).pvalue > LEVEL
    assert draws["wait"] == pytest.approx(1 / draws["r"])


def test_the_gaussian_rows_draws_are_its_own(rate):
    """The least F among lognormals has σ² = 1/6 and the posterior's mean, 2."""
    fit = stats.lognorm(np.sqrt(1 / 6), scale=2 * np.exp(-1 / 12))
    assert stats.kstest(rate.row("gaussian").draws(20_000)["r"], fit.cdf).pvalue > LEVEL


def test_the_seed_decides_the_draws(rate):
    first, again, other = (rate.draws(5, seed=seed)["r"] for seed in (3, 3, 4))
    assert (first == again).all()
    assert (first != other).all()


def test_markov_chains_give_the_draws_that_their_row_sums_up(rate):
    row = rate.row("mcmc")
    every = row.draws(chains=True)["r"]
    assert every.mean() == pytest.approx(row["mean"]["r"])
    assert (row.draws()["r"] == every.ravel()).all()
    assert (row.draws(every.size // 2, chains=True)["r"] == every[:, ::2]).all()
    for count in (1, 1001, 3 * every.size):
        assert row.draws(count)["r"].shape == (count,)


def test_draws_from_a_lattice_in_three_dimensions_are_not_too_wide():
    """Independent logarithms of exponential variables, which the lattice covers coarsely."""
    energy = "exp(a) - a + exp(b) - b + exp(c) - c"
    draws = solve({"bayes": {"parameters": ["a", "b", "c"], "energy": energy, "exact": {}}})
    for values in draws.draws(100_000).values():
        assert stats.kstest(np.exp(values), stats.expon.cdf).pvalue > LEVEL


def test_a_vector_has_its_elements_and_arvizs_axes():
    results = bayes(["z[2]"], "z ~ normal(m, 1)", data={"m": [-5, 5]})
    draws = results.draws(4000)
    assert list(draws) == ["z[1]", "z[2]"]
    assert draws["z"].mean(axis=0) == pytest.approx([-5, 5], abs=0.1)
    assert (results.draws(4000, chains=True)["z"] == draws["z"][None]).all()
    assert results.row().variables == ["z[1]", "z[2]"]
    assert results.density(-5, 6) == pytest.approx(np.exp(-0.5) / (2 * np.pi))
    assert results.matrices()["covariance"] == pytest.approx(np.eye(2), abs=1e-9)


def test_a_count_may_be_written_as_a_float(rate):
    assert (rate.draws(1e3)["r"] == rate.draws(1000)["r"]).all()


def grouped(groups):
    """The elements of mu are normal about 1, 2, 3, … in the order of the groups."""
    data = {"g": pd.Categorical(groups), "y": 2.0 * np.arange(1, len(groups) + 1)}
    return bayes(["mu[g]"], "mu ~ normal(0, 1) \n y ~ normal(mu[g], 1)", data=data)


def peak(results, name):
    values, density = results.marginal(name)
    return round(values[density.argmax()])


def test_a_marginal_goes_by_the_key_or_by_the_name_in_the_report():
    results = grouped(["C", "North [a]", "D"])
    names = ["mu[3]", "mu[D]", "μ[D]", "mu[North [a]]"]
    assert [peak(results, name) for name in names] == [3, 3, 3, 2]
    with pytest.raises(ritzkit.InputError, match=r"no element \[E\]. Choose from C, North"):
        results.marginal("mu[E]")
    with pytest.raises(ritzkit.InputError, match=r"as in mu\[C\]"):
        results.marginal("mu")
    with pytest.raises(KeyError, match=r'\["summary"\]\["groups"\]\["mu"\]'):
        results.draws(1)["mu[D]"]


@pytest.mark.parametrize("groups", [[2, 0, 1], ["2", '"1"', "1"]])
def test_a_group_that_is_a_number_never_has_the_name_of_another_element(groups):
    results = grouped(groups)
    assert [peak(results, name) for name in ("mu[1]", 'mu["1"]', 'mu["2"]')] == [1, 3, 1]
    assert '["1"]' in str(results)
    assert "[1] " not in str(results)


def test_a_simplex_has_draws_in_its_own_terms_and_no_joint_density():
    results = bayes(["simplex w[3]"], "w ~ dirichlet(alpha)", data={"alpha": [2, 3, 5]})
    w = results.draws(20_000)["w"]
    assert w.sum(axis=1) == pytest.approx(1)
    assert stats.kstest(w[:, 2], stats.beta(5, 5).cdf).pvalue > LEVEL
    with pytest.raises(ritzkit.InputError, match="other coordinates"):
        results.density(0.2, 0.3, 0.5)


def test_a_moment_that_does_not_exist_is_no_number():
    moments = bayes(["t"], "t ~ cauchy(0, 1)", exact={}).row("exact").matrices()
    assert np.isnan(moments["mean"]).all()
    assert np.isnan(moments["covariance"]).all()


def test_each_model_has_its_own_posterior():
    narrow = {**normal_mean({"y": 6})["bayes"], "label": "narrow"}
    wide = {**narrow, "label": "wide", "model": "mu ~ normal(0, sqrt(5)) \n y ~ normal(mu, 1)"}
    results = solve({"bayes": [narrow, wide]})
    assert results.matrices()["mean"] == pytest.approx([3])
    assert results.row().matrices()["mean"] == pytest.approx([3])
    assert results.row("gaussian").matrices()["mean"] == pytest.approx([3])
    assert results.row(problem="wide").matrices()["mean"] == pytest.approx([5])


def test_free_spins_have_their_magnetisations():
    field = np.array([0.1, 0.5, -1])
    free = {"lattice": [3], "beta": 1, "coupling": 0, "field": field}
    row = solve({"ising": free}).row("mean_field")
    assert row.matrices()["magnetisations"] == pytest.approx(np.tanh(field))
    states = np.array(list(itertools.product([-1, 1], repeat=3)))
    weights = np.exp(states @ field)
    assert row.density(*states.T) == pytest.approx(weights / weights.sum())


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda r: r.draws(0), "count"),
        (lambda r: r.draws(2.5), "count"),
        (lambda r: r.draws(np.nan), "count"),
        (lambda r: r.draws("10"), "count"),
        (lambda r: r.draws(np.array([1, 2])), "count"),
        (lambda r: r.marginal("wait"), r'derived.*histogram of draws\(\)\["wait"\]'),
        (lambda r: r.row("Mcmcs"), "Choose from .*'mcmc'"),
        (lambda r: r.draws(10**9), "from 1 to 50000000"),
        (lambda r: r.density(1, 2), "function of r"),
        (lambda r: r.marginal("s"), 'no parameter "s"'),
        (lambda r: r.row("mcmc").density(1), "only draws"),
        (lambda r: r.row("delta").draws(), "single point"),
    ],
)
def test_what_cannot_be_had_is_refused(rate, ask, message):
    with pytest.raises(ritzkit.InputError, match=message):
        ask(rate)


def test_an_inverse_problem_has_draws_and_the_solution_at_their_mean():
    """φ(1/2) = q/8 is measured as 1 ± 1/8, so with a standard normal prior q is 4 ± √½."""
    results = solve(
        {
            "dirichlet": {"domain": {"box": [[0, 1]]}, "source": "q"},
            "bayes": {
                "parameters": ["q"],
                "data": {"at": np.array([0.5]), "sag": np.array([1.0])},
                "model": "q ~ normal(0, 1) \n sag ~ normal(phi(at), 1/8) \n quarter = phi(0.25)",
            },
        }
    )
    draws = results.draws(4000)
    assert stats.kstest(draws["q"], stats.norm(4, np.sqrt(0.5)).cdf).pvalue > LEVEL
    assert draws["quarter"] == pytest.approx(draws["q"] * 3 / 32)
    assert results.solution(0.5) == pytest.approx(0.5)
