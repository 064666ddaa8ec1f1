#pragma once

#include <ritzkit/stochastic/maps/sparse_map.hpp>

namespace ritzkit::bayes {

/// What one place of a map is regressed on, at some draws, as X = Q R with orthonormal columns in
/// Q. Neighbouring places begin with the same regressors, and that part is kept.
class Regressors {
 public:
  /// With `odd_parts`, the draws come in opposite pairs, first halves first, and X has half their
  /// differences. It has at most `most` columns. The arrays must outlive it.
  Regressors(const Matrix& features, const Points& deviations, Index most, bool odd_parts);

  /// Makes X the first so many `features`, and the deviations of the place's parents.
  void choose(Index features, const Parents& parents, int place);

  /// The part of v that is orthogonal to X.
  [[nodiscard]] Vector residual(const Vector& v) const;

  /// (XᵀX)⁻¹ v
  [[nodiscard]] Vector solve_gram(Vector v) const;

 private:
  void append(Index column);

  const Matrix& features_;
  const Points& deviations_;
  bool odd_parts_;
  std::vector<Index> columns_;  ///< Of the features and the deviations side by side.
  Matrix q_, r_;
};

}  // namespace ritzkit::bayes
