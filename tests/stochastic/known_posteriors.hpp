#pragma once

#include <ritzkit/stochastic/bayes.hpp>

#include <map>
#include <string>

namespace ritzkit::bayes {

/// A problem with its answer, from a closed form or from a plain grid over one parameter with the
/// others integrated by hand. Nothing of the library goes into the answer.
struct KnownPosterior {
  struct Quantity {
    double mean = 0, sd = 0;
  };
  Problem problem;
  double log_evidence = 0;
  std::map<std::string, Quantity> moments;
};

inline constexpr int known_kinds = 9;

/// Consecutive seeds go through the kinds in turn.
[[nodiscard]] KnownPosterior known_posterior(int seed);

}  // namespace ritzkit::bayes
