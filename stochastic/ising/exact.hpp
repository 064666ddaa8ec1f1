#pragma once

#include <ritzkit/stochastic/ising/transfer.hpp>

#include <optional>

namespace ritzkit::ising {

/// ln Z and the magnetisation: in closed form on a torus without a field, and otherwise by the
/// transfer matrix.
class ExactSum {
 public:
  ExactSum(const Problem& problem, const Model& model);

  [[nodiscard]] bool quick() const;  ///< Enough to run unasked.

  /// Throws InputError if the sum is past the limit.
  void check(const Location& location) const;

  [[nodiscard]] Transfer::Sums operator()(const std::stop_token& stop) const;

 private:
  std::optional<double> closed_form_;
  std::optional<Transfer> transfer_;
  Array bias_;  ///< In the order of the transfer matrix.
};

}  // namespace ritzkit::ising
