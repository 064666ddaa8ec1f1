#pragma once

#include <ritzkit/deterministic/outputs/limit.hpp>
#include <ritzkit/deterministic/outputs/meter.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>

#include <cmath>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ritzkit::dirichlet {

/// The outputs of a run, and their errors.
///
/// As with F, there is one best value of each for the whole run, and every row's error comes from
/// that. It is the exact solution's, or else the last of the series that has best settled.
class Outputs {
 public:
  /// The problem must outlive this.
  Outputs(const PosedProblem& problem, const KnownPart& singular);

  /// Takes in what a series, whose gaps are settled, says of the true values.
  void learn_from(const Fit& fit);

  /// Whether a better solution could tell more than is known of some output.
  [[nodiscard]] bool need_reference() const;

  /// Adds `outputs`, `output_errors` and `output_orders` to the details of each row.
  void describe(Series& series);

  /// The names of those that a row is not known to have right.
  [[nodiscard]] std::vector<std::string> unconfirmed(const Row& row);

 private:
  [[nodiscard]] Measured reading(const Row& row, std::size_t output);
  [[nodiscard]] std::optional<double> error(const Row& row, std::size_t output);

  const PosedProblem& problem_;
  std::vector<Meter> meters_;
  std::vector<Limit> limits_;
  bool exact_ = false;
  std::map<std::pair<std::shared_ptr<const TrialFunction>, std::size_t>, Measured> readings_;
};

}  // namespace ritzkit::dirichlet
