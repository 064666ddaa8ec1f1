#include <ritzkit/common/core/hash_map.hpp>
#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/rows.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

namespace ritzkit::bayes {
namespace {

/// The largest subexpressions that depend on data alone become the columns.
Rows with_features(const Line& line, const Variables& variables) {
  enum Dependence { on_data = 1, on_vectors = 2, on_scalars = 4 };
  HashMap<const void*, int> dependence;
  std::vector<Formula> features;
  std::vector<std::string> columns;
  const auto column_for = [&](const Formula& f) {
    const auto same = std::ranges::find_if(features, [&](const Formula& g) {
      return f.id() == g.id() ||
             (f.op() == Op::variable && g.op() == Op::variable && f.name() == g.name());
    });
    const std::size_t i = same - features.begin();
    if (i == features.size()) {
      features.push_back(f);
      columns.push_back("column #" + std::to_string(i));
    }
    return Formula::variable(columns[i]);
  };

  Rows rows{.count = line.rows};
  rows.term = rewrite(line.term, [&](const Formula& old, const Formula& now) {
    int& mine = dependence[old.id()];
    if (old.op() == Op::variable) {
      const Variable& v = variables.at(old.name());
      mine = v.rows() > 1 ? on_vectors : on_scalars;
      if (v.is_data()) mine = on_data;
    }
    for (const Formula& argument : old.arguments()) mine |= dependence.at(argument.id());
    if (mine == on_data) return column_for(old);
    // A divisor that is the same in all rows is inverted once.
    if (old.op() == Op::divide && now.op() == Op::divide && (mine & ~on_scalars) != 0 &&
        (dependence.at(old.arguments()[1].id()) & ~on_scalars) == 0) {
      return now.arguments()[0] * (1 / now.arguments()[1]);
    }
    return now;
  });

  const std::set<std::string> used = ritzkit::variables(rows.term);
  std::vector<std::string> raw;
  for (const std::string& name : ritzkit::variables(line.term)) {
    const Variable& variable = variables.at(name);
    (variable.is_data() ? raw : rows.names).push_back(name);
    if (!variable.is_data()) rows.inputs.push_back(variable.inputs);
  }
  std::vector<Formula> kept;
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (!used.contains(columns[i])) continue;
    kept.push_back(features[i]);
    rows.names.push_back(columns[i]);
  }
  rows.data.resize(line.rows, std::ssize(raw));
  for (Index j = 0; j < rows.data.cols(); ++j) rows.data.col(j) = variables.at(raw[j]).values;
  rows.data = kept.empty() ? Points(line.rows, 0) : Program(kept, raw)(rows.data);
  return rows;
}

/// As many columns as can be found in which the term is a quadratic.
std::vector<int> quadratic_columns(const Rows& rows) {
  std::vector<int> columns;
  std::set<std::string> names;
  for (int j = 0; j < rows.data.cols(); ++j) {
    const std::string& name = rows.names[rows.inputs.size() + j];
    names.insert(name);
    if (degree(rows.term, names) <= 2 && rows.data.col(j).allFinite()) {
      columns.push_back(j);
    } else {
      names.erase(name);
    }
  }
  return columns;
}

/// The rows that agree in their inputs and in all columns but the `free` ones.
std::vector<std::vector<int>> equal_rows(const Rows& rows, const std::vector<int>& free) {
  std::vector<int> keys;
  for (int j = 0; j < rows.data.cols(); ++j) {
    if (std::ranges::count(free, j) == 0) keys.push_back(j);
  }
  const auto before = [&](int a, int b) {
    for (const std::vector<int>& input : rows.inputs) {
      if (input.size() > 1 && input[a] != input[b]) return input[a] < input[b];
    }
    for (const int j : keys) {  // By their bits, which puts NaN in order too.
      const auto x = std::bit_cast<std::int64_t>(rows.data(a, j));
      const auto y = std::bit_cast<std::int64_t>(rows.data(b, j));
      if (x != y) return x < y;
    }
    return false;
  };
  std::vector<int> order(rows.count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, before);

  std::vector<std::vector<int>> groups;
  for (const int row : order) {
    if (groups.empty() || before(groups.back().front(), row)) groups.emplace_back();
    groups.back().push_back(row);
  }
  return groups;
}

/// 2k points with the mean and covariance of the rows of `x`: the mean ± √(k/n) times each row of
/// R, where the centred rows are Q R. Gram–Schmidt keeps the digits that the covariance would lose.
Points matching_points(Points x) {
  const Index k = x.cols();
  const double stretch = std::sqrt(static_cast<double>(k) / static_cast<double>(x.rows()));
  Points points(2 * k, k);
  for (Index j = 0; j < k; ++j) {
    points.col(j) = x.col(j).mean();
    x.col(j) -= points(0, j);
  }
  for (Index i = 0; i < k; ++i) {
    const double norm = std::sqrt(x.col(i).square().sum());
    if (norm == 0) continue;
    const Array q = x.col(i) / norm;
    for (Index j = i; j < k; ++j) {
      const double r = (q * x.col(j)).sum();
      x.col(j) -= r * q;
      points(2 * i, j) += stretch * r;
      points(2 * i + 1, j) -= stretch * r;
    }
  }
  return points;
}

Rows collapse(Rows rows) {
  const std::vector<int> free = quadratic_columns(rows);
  const Index needed = std::max<Index>(1, 2 * std::ssize(free));
  if (rows.count <= 2 * needed) return rows;
  const std::vector<std::vector<int>> groups = equal_rows(rows, free);

  std::vector<int> kept;
  for (const std::vector<int>& group : groups) {
    kept.insert(kept.end(), group.begin(), group.begin() + std::min(needed, std::ssize(group)));
  }
  if (10 * std::ssize(kept) > 9 * rows.count) return rows;

  Points data(std::ssize(kept), rows.data.cols() + 1);
  data.leftCols(rows.data.cols()) = rows.data(kept, Eigen::all);
  for (Index first = 0; const std::vector<int>& group : groups) {
    const Index n = std::min(needed, std::ssize(group));
    data.rightCols(1).middleRows(first, n) =
        static_cast<double>(group.size()) / static_cast<double>(n);
    if (n < std::ssize(group) && !free.empty()) {
      data(Eigen::seqN(first, n), free) = matching_points(rows.data(group, free));
    }
    first += n;
  }
  for (std::vector<int>& input : rows.inputs) {
    if (input.size() == 1) continue;
    std::vector<int> fewer;
    for (const int row : kept) fewer.push_back(input[row]);
    input = std::move(fewer);
  }
  rows.names.emplace_back("weight #");
  return {Formula::variable(rows.names.back()) * rows.term, data.rows(), rows.names, rows.inputs,
          data};
}

}  // namespace

Rows prepare(const Line& line, const Variables& variables) {
  if (line.rows > 1) return collapse(with_features(line, variables));
  Rows rows{.term = line.term, .data = Points(1, 0)};
  for (const std::string& name : ritzkit::variables(line.term)) {
    rows.names.push_back(name);
    rows.inputs.push_back(variables.at(name).inputs);
  }
  return rows;
}

}  // namespace ritzkit::bayes
