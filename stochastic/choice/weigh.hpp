#pragma once

#include <ritzkit/stochastic/choice/choice.hpp>
#include <ritzkit/stochastic/model/model.hpp>

/// The steps of `compare_models`, which a study takes one by one.
namespace ritzkit::bayes {

/// What a model has to share with another if their evidence is to be compared.
struct Entrant {
  std::string label;
  std::vector<Outcomes> samples;
  bool has_energy = false;  ///< Which may hide more data.
  Location location;
};

/// A sharp hypothesis has no parameters, and its evidence is its likelihood.
[[nodiscard]] inline bool is_sharp(const Problem& problem) { return problem.parameters.empty(); }

/// Its model has this one coordinate, on which nothing depends.
inline constexpr const char* idle_parameter = "0 < `no parameter` < 1";

/// Throws InputError if there are methods to run or values to predict.
[[nodiscard]] Model pose_sharp(Problem problem, const std::vector<Method>& methods);
[[nodiscard]] Comparison solve_sharp(const Model& model, const Monitor& monitor);

/// Throws InputError if the model's evidence has an arbitrary constant.
[[nodiscard]] Entrant enter(const std::string& label, const Problem& problem, const Model& model);

/// Throws InputError unless the two explain the same data, as far as can be seen.
void require_same_data(const Entrant& earlier, const Entrant& later);

/// ln Z of a solved model, divided by the mass that its bounds leave of its prior; a note tells of
/// that. Nothing if ln Z is only bounded.
[[nodiscard]] std::optional<Measured> normalised_evidence(const Problem& problem,
                                                          const Model& model, Comparison& fit,
                                                          std::uint64_t seed);

/// Fills in the Bayes factors and the probabilities, with errors to first order.
void weigh(std::vector<Standing>& standings);

}  // namespace ritzkit::bayes
