#pragma once

#include <ritzkit/deterministic/fem/mesh/cells.hpp>
#include <ritzkit/deterministic/fem/module/space/ranks.hpp>

#include <functional>
#include <memory>

namespace ritzkit::dirichlet::fem {

/// One term of a hanging node's constraint, which is that its value is Σ weight · (value at
/// master). A node on a periodic side hangs on its twin, with the weight 1.
struct Constraint {
  int hanging = 0;
  int master = 0;
  double weight = 0;
};

/// The continuous functions that are a polynomial in each cell, as vectors of nodal values.
///
/// A vector has an entry for every node of this rank's cells. The nodes that the rank owns come
/// first; the rest are copies, which agree with the owner's entries.
struct NodalSpace {
  std::shared_ptr<const Cells> cells;
  Element element;
  Numbering nodes;
  int owned = 0;
  std::vector<Constraint> constraints;  ///< Those of one hanging node are adjacent.
  std::vector<int> fixed;               ///< The nodes where φ = g.
  Ranks ranks;
  std::function<void(Vector&)> copy_from_owners = [](Vector&) {};
  std::function<void(Vector&)> add_to_owners = [](Vector&) {};

  /// Of the coarse mesh, if one rank has it and halving alone has made these cells of it. The
  /// descendants of a cell then follow one another, in the order of `Element::pieces`.
  std::optional<int> halvings;

  [[nodiscard]] int size() const { return nodes.size; }

  /// Sets the hanging values from their masters.
  void distribute(Vector& values) const;

  /// Readies a vector of integrals against the shape functions to have this rank's cells added.
  void open(Vector& integrals) const { integrals.tail(size() - owned).setZero(); }

  /// Afterwards: adds up the ranks, and leaves the integrals against the shape functions of the
  /// free nodes. Hanging and fixed nodes get zero.
  void close(Vector& integrals) const;

  void sum_over_ranks(Vector& values) const;
  [[nodiscard]] double dot(const Vector& a, const Vector& b) const;

  /// The largest absolute value on any rank.
  [[nodiscard]] double largest(const auto& values) const {
    return ranks.max(values.template lpNorm<Eigen::Infinity>());
  }
};

/// Calls `work(begin, size)` on the pieces of a vector, on all threads.
void for_segments(Index size, const std::function<void(Index begin, Index size)>& work);

/// The sum of `work(begin, size)` over those pieces, added in order.
[[nodiscard]] double sum_segments(Index size,
                                  const std::function<double(Index begin, Index size)>& work);

/// These run on all threads too.
void clear(Vector& vector);
void copy(const Vector& from, Vector& to);
[[nodiscard]] Vector zero_vector(Index size);

}  // namespace ritzkit::dirichlet::fem
