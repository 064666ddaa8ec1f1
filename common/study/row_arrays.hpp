#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>
#include <ritzkit/common/core/error.hpp>

#include <Eigen/SparseCore>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace ritzkit {

/// What one row found, as arrays, for a caller that knows no side. Each side's `study/arrays.hpp`
/// makes them. Whatever a row does not have throws InputError. Threads may share one.
class RowArrays {
 public:
  virtual ~RowArrays() = default;

  /// What the columns of `points` are below: "x", "y"; or "mu", "z[1]".
  [[nodiscard]] virtual std::vector<std::string> variables() const { return {}; }

  /// A column for each of the `derivatives` of φ: "" for φ itself, "x", "xy". It is NaN outside the
  /// domain. The modes of an eigenvalue problem count from 1.
  [[nodiscard]] virtual Points solution(const Points& /*points*/,
                                        const std::vector<std::string>& /*derivatives*/,
                                        int /*mode*/) const {
    throw lacks("solution on a domain");
  }

  [[nodiscard]] virtual Array density(const Points& /*points*/) const { throw lacks("density"); }

  /// One parameter's own density, as the figures draw it: a column of values and one of q.
  [[nodiscard]] virtual Points marginal(const std::string& /*parameter*/) const {
    throw lacks("parameters");
  }

  struct Sample {
    std::vector<std::string> names;  ///< Of the columns: parameters, then derived quantities.
    Points values;                   ///< The chains follow each other, and are of one length.
    Index chains = 1;
  };

  /// At least `count` draws, and as few more as the chains allow. With no count, those at hand.
  [[nodiscard]] virtual Sample draws(std::optional<Index> /*count*/, std::uint64_t /*seed*/) const {
    throw lacks("posterior to draw from");
  }

  using AnyMatrix = std::variant<Vector, Matrix, Eigen::SparseMatrix<double>>;
  using NamedMatrices = std::vector<std::pair<std::string, AnyMatrix>>;

  [[nodiscard]] virtual NamedMatrices matrices() const { throw lacks("matrices"); }

 protected:
  [[nodiscard]] static InputError lacks(const std::string& what) {
    return {{}, "this row has no " + what + "."};
  }
};

}  // namespace ritzkit
