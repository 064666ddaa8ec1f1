#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/divergence.hpp>
#include <ritzkit/stochastic/families/methods.hpp>
#include <ritzkit/stochastic/model/problem.hpp>

/// Variational Bayes: the one header that a program includes.
///
///     const bayes::Problem problem{.parameters = {"theta"},
///                                  .data = {{"phi", 2}},
///                                  .model = "theta ~ normal(3, 1) \n phi ~ normal(theta^2, 1)"};
///     const Comparison result = bayes::solve(problem, {bayes::Gaussian{}, bayes::Ritz{}});
///     result["ritz"].rows.back().details["mean"]["theta"].number();
namespace ritzkit::bayes {

/// Runs the methods, or a quick set that suits the problem, and the exact posterior where the
/// problem's `reference` asks for it and there are at most three parameters. Each row's `trial` is
/// its density q(θ). Throws InputError for a wrong problem or an improper posterior; a method
/// that fails says so in its series. If no method is named and none gives a trustworthy answer, the
/// comparison is `unanswered`.
[[nodiscard]] Comparison solve(const Problem& problem, std::vector<Method> methods = {},
                               const Monitor& monitor = {});

/// Of a row's density, exactly for a Gaussian without bounds. Throws InputError for a point mass.
[[nodiscard]] Moments moments(const Row& row);

/// The draws of a row of `Mcmc`, one a row, in the user's coordinates.
[[nodiscard]] Points draws(const Row& row);

}  // namespace ritzkit::bayes
