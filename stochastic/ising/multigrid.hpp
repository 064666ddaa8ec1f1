#pragma once

#include <ritzkit/stochastic/ising/model.hpp>

#include <Eigen/SparseCore>

namespace ritzkit::ising {

/// An approximate inverse of D − K, for bonds K and a diagonal D.
///
/// Near the critical point that matrix is nearly a Laplacian, and conjugate gradients alone need as
/// many steps as a correlation is long. Here strongly bound spins are joined in fours, again and
/// again, and each length is smoothed on the level that it belongs to.
class Multigrid {
 public:
  Multigrid(Index spins, const std::vector<Bond>& bonds);

  /// False if D − K is seen not to be positive definite.
  [[nodiscard]] bool set_diagonal(Vector diagonal);

  /// One W-cycle for (D − K) x = b, from x = 0. It is symmetric.
  [[nodiscard]] Vector cycle(const Vector& b) const { return cycle(0, b); }

 private:
  using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;

  /// Which spin of the next level each is a part of, and whether along it or against.
  struct Joining {
    std::vector<int> group;
    std::vector<signed char> sign;
    int groups = 0;
  };
  struct Level {
    Sparse lower;   ///< K below its diagonal.
    Vector inside;  ///< What the bonds within each spin take from its diagonal entry.
    Vector diagonal, inverse;
    Joining joining;
  };

  [[nodiscard]] static Joining in_pairs(const Sparse& lower);
  [[nodiscard]] static Level joined(const Sparse& lower, const Joining& joining);
  [[nodiscard]] Vector times(std::size_t level, const Vector& v) const;
  [[nodiscard]] Vector cycle(std::size_t level, const Vector& b) const;

  std::vector<Level> levels_;
};

}  // namespace ritzkit::ising
