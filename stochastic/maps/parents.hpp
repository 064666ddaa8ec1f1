#pragma once

#include <ritzkit/stochastic/sparse/sparse_normal.hpp>

#include <span>
#include <vector>

namespace ritzkit::bayes {

/// An order of the coordinates, and for each *place* in it the earlier places that it depends on:
///
///     q(u) = Π q(uₖ | the parents of k).
///
/// A Gaussian whose precision has a given pattern is of this form. Its parents are the pattern of
/// its Cholesky factor, and any two parents of a place are again parent and child.
class Parents {
 public:
  /// Those of this Gaussian: the places run against its order of elimination.
  explicit Parents(const SparseNormal& normal);

  /// The same order, with no parents but the first `rank` places. The covariance is then a
  /// diagonal matrix plus one of that rank.
  [[nodiscard]] Parents among_first(int rank) const;

  [[nodiscard]] int size() const { return static_cast<int>(coordinates_.size()); }
  [[nodiscard]] int coordinate(int place) const { return coordinates_[place]; }

  /// Ascending.
  [[nodiscard]] std::span<const int> of(int place) const {
    return std::span(parents_).subspan(first_[place], first_[place + 1] - first_[place]);
  }
  [[nodiscard]] int most() const;  ///< The parents of the place that has most.

  [[nodiscard]] Index links() const { return std::ssize(parents_); }  ///< Of all places.

 private:
  Parents() = default;

  std::vector<int> coordinates_;
  std::vector<Index> first_{0};
  std::vector<int> parents_;
};

}  // namespace ritzkit::bayes
