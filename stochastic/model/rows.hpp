#pragma once

#include <ritzkit/stochastic/model/model.hpp>

#include <string>
#include <vector>

namespace ritzkit::bayes {

/// A line and its data, made ready to be summed many times.
struct Rows {
  Formula term;
  Index count = 1;
  std::vector<std::string> names;  ///< Of the variables of the term: the unknowns, then the data.
  std::vector<std::vector<int>> inputs;  ///< For each unknown: its input by row, or one for all.
  Points data;                           ///< count × columns

  [[nodiscard]] int input(int unknown, Index row) const {
    return inputs[unknown][inputs[unknown].size() == 1 ? 0 : row];
  }
};

/// Computes what depends on the data alone, and replaces the rows by as few as give the same sum.
///
/// Where the term is a quadratic in k of its columns, as that of a normal regression is, its sum
/// over rows that agree in the other columns depends only on the mean and covariance of those k.
/// Then 2k weighted rows with that mean and covariance are an exact quadrature rule for the data.
[[nodiscard]] Rows prepare(const Line& line, const Variables& variables);

}  // namespace ritzkit::bayes
