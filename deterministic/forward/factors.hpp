#pragma once

#include <ritzkit/deterministic/forward/elimination.hpp>
#include <ritzkit/deterministic/forward/lanes.hpp>

#include <span>
#include <vector>

namespace ritzkit::forward {

/// K = L D Uᵀ, with no exchange of rows: for a matrix in each lane, or for one that serves all.
class Factors {
 public:
  explicit Factors(const Elimination& plan) : plan_(&plan) {}

  /// Returns the lanes in which no pivot vanishes and, if K is symmetric, all are positive. With
  /// `only`, the matrix of that lane is taken for all, at an eighth of the memory.
  Mask factorise(std::span<const Lanes> matrix, std::optional<int> only = {});

  enum class Inverse {
    plain,       ///< K⁻¹ x
    transposed,  ///< K⁻ᵀ x
    positive,    ///< With |D| for D, so that a Newton step leads downhill.
    escape,      ///< Not of x: a direction of negative curvature, or 0 if there is none.
  };

  /// In place. `room` is for the work, so that threads may share the factors.
  void solve(std::span<Lanes> x, Inverse inverse, std::vector<Lanes>& room) const;

 private:
  template <class Number>
  struct Panels {
    std::vector<Number> lower, upper, pivots, reciprocals;
  };

  const Elimination* plan_;
  bool shared_ = false;  ///< Whether one matrix serves all lanes.
  Panels<double> one_;
  Panels<Lanes> each_;
  std::vector<int> row_in_panel_;
};

}  // namespace ritzkit::forward
