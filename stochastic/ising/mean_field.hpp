#pragma once

#include <ritzkit/stochastic/ising/model.hpp>

#include <memory>
#include <optional>

namespace ritzkit::ising {

/// One row for each block size. `minimum` is −ln Z, where it is known.
[[nodiscard]] Series fit(const Problem& problem, std::shared_ptr<const Model> model,
                         const MeanField& method, std::optional<double> minimum,
                         const Monitor& monitor);

/// A row's `diagnostics`, which its details show.
struct Observables {
  double magnetisation = 0;  ///< The mean of ⟨sᵢ⟩.
  double functional_per_spin = 0;
  double beta = 0;
};

[[nodiscard]] inline const Observables& observables(const Row& row) {
  return std::any_cast<const Observables&>(row.diagnostics);
}

/// Adds the details that every Ising row has, given its F and Σ ⟨sᵢ⟩.
void describe(Row& row, const Problem& problem, const Model& model, double total_magnetisation);

}  // namespace ritzkit::ising
