#pragma once

#include <ritzkit/stochastic/peaks/survey.hpp>

#include <optional>
#include <string>

/// Data that fix a product of parameters far better than its factors leave a posterior on a thin
/// curved ridge, which neither a lattice nor a chain follows cheaply. If the crest is v = g(u) in
/// the free coordinates, and has the width w, then
///
///     z = (v − g(u)) / w
///
/// in place of v makes it straight. The Jacobian is constant, so the posterior and the evidence
/// stay what they were whatever g is: a poor fit of the crest costs only time.
namespace ritzkit::bayes {

struct Straightened {
  Model model;
  std::string note;
};

/// Nothing unless all the peaks of the survey lie on one such ridge. Only a scalar parameter is
/// replaced.
[[nodiscard]] std::optional<Straightened> straighten(const Model& model, const Survey& survey);

}  // namespace ritzkit::bayes
