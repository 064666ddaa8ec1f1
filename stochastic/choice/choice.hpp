#pragma once

#include <ritzkit/stochastic/bayes.hpp>

#include <optional>
#include <string>
#include <vector>

/// Several models of the same data, weighed by their evidence Z = ∫ likelihood × prior. With equal
/// probabilities beforehand, that of model i is Zᵢ / Σ Zⱼ.
namespace ritzkit::bayes {

struct Candidate {
  std::string label;
  Problem problem;
  std::vector<Method> methods;  ///< If there are none, the default ones.
};

/// A number and its error: two standard errors, where it comes from draws.
struct Measured {
  double value = 0, error = 0;
};

/// The last two are nothing unless the evidence of every model is known.
struct Standing {
  std::string label;
  std::optional<Measured> log_evidence;      ///< With a prior whose integral is 1.
  std::optional<Measured> log_bayes_factor;  ///< Against the model of greatest evidence.
  std::optional<Measured> probability;
};

struct Choice {
  std::vector<Standing> standings;  ///< In the order of the candidates,
  std::vector<Comparison> fits;     ///< and what `solve` gives for each.
};

/// Throws InputError, before any solve, if the evidence would mean nothing: for a flat prior, for
/// an energy whose constant is not known, and for models of different data.
[[nodiscard]] Choice compare_models(const std::vector<Candidate>& candidates,
                                    const Monitor& monitor = {});

}  // namespace ritzkit::bayes
