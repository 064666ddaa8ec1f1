#include <ritzkit/stochastic/factors/piece.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

constexpr int top_level = static_cast<int>(gauss_sizes.size()) - 1;

/// Operations of one piece in a sweep, and in the one pass that judges the result.
constexpr double operations_in_sweep = 5e7, operations_in_check = 1e9;
constexpr double values_in_update = 20;  ///< About as many as a coarse grid has.

/// Up to this degree a polynomial gets the sparse grid that is exact for it.
constexpr int highest_exact_degree = 5;

constexpr Index values_at_once = 1 << 15;  ///< Of all inputs together; they stay in the cache.

}  // namespace

Piece::Piece(const Formula& f, const Rows& line) : line_(&line) {
  const std::set<std::string> used = variables(f);
  std::vector<std::string> inputs;
  const auto first_column = static_cast<int>(line.inputs.size());
  for (int k = 0; k < std::ssize(line.names); ++k) {
    if (!used.contains(line.names[k])) continue;
    inputs.push_back(line.names[k]);
    if (k < first_column) {
      unknowns_.push_back(k);
      same_unknowns_ = same_unknowns_ && line.inputs[k].size() == 1;
    } else {
      columns_.push_back(k - first_column);
    }
  }
  const Program program({f}, inputs);
  values_ = [program](const Points& x) -> Array { return program(x).col(0); };
  operations_ = program.operations();
  inputs.resize(unknowns_.size());
  degree_ = degree(f, {inputs.begin(), inputs.end()});
  for (const std::string& name : inputs)
    degrees_.push_back(degree_ <= 2 ? degree_ : degree(f, {name}));
  choose_levels();
}

Piece::Piece(Energy energy, const std::vector<int>& gaussian, const Rows& line)
    : line_(&line), operations_(energy.cost()) {
  constexpr int no_polynomial = 1000;
  degree_ = energy.is_quadratic() ? 2 : no_polynomial;
  std::vector<int> coordinates;
  for (const std::vector<int>& input : line.inputs) {
    unknowns_.push_back(static_cast<int>(coordinates.size()));
    coordinates.push_back(input[0]);
    degrees_.push_back(std::ranges::binary_search(gaussian, input[0]) ? 2 : degree_);
  }
  values_ = [energy = std::move(energy), coordinates](const Points& x) {
    Points u = Points::Zero(x.rows(), energy.dimension());
    u(Eigen::all, coordinates) = x;
    return energy(u);
  };
  choose_levels();
}

void Piece::choose_levels() {
  exact_ = unknowns_.size() <= 1 || degree_ <= highest_exact_degree;
  working_level_ = finest_level_ = std::min(degree_ / 2, top_level);
  if (exact_) return;
  const double per_point = static_cast<double>(line_->count) *
                           (operations_ + static_cast<double>(unknowns_.size() + columns_.size()));
  const double passes = values_in_update * static_cast<double>(unknowns_.size());
  working_level_ = std::min(level_within(operations_in_sweep / passes / per_point), top_level - 2);
  finest_level_ = std::max(level_within(operations_in_check / per_point), working_level_ + 1);
}

/// At least the first, whose points give every variance its due.
int Piece::level_within(double points) const {
  constexpr double most_points = 2e4;  // More take longer to list than they are worth.
  const auto axes = static_cast<double>(unknowns_.size());
  int level = 1;
  for (; level < top_level; ++level) {
    const double growth = 1 + 2 * axes / (level + 1);
    if (growth * static_cast<double>(grid(none, level).size()) > std::min(points, most_points))
      break;
  }
  return level;
}

/// Of a polynomial, the terms with the held unknown are of one degree less in the others.
int Piece::level_given() const {
  return exact_ ? std::min((degree_ - 1) / 2, top_level) : working_level_;
}

const std::vector<GridPoint>& Piece::grid(int held, int level) const {
  const auto [entry, is_new] = grids_.try_emplace({level == 0 ? none : held, level});
  if (is_new) {
    std::vector<int> caps;
    for (const int degree : degrees_) caps.push_back(degree / 2);
    if (held != none) caps[held] = 0;
    entry->second = sparse_grid(caps, level);
  }
  return entry->second;
}

double Piece::cost_given(int axis, Index rows) const {
  if (degrees_[axis] <= 2) return 0;
  const Index points = (same_in_all_rows() ? 1 : rows) * std::ssize(grid(axis, level_given()));
  return static_cast<double>(points) * operations_;
}

Rule Piece::rule(const Factors& factors, int row, int held, int level) const {
  const auto factor = [&](Index axis) -> const Factor& {
    return factors[line_->input(unknowns_[axis], row)];
  };
  if (unknowns_.size() == 1 && held == none)
    return degree_ <= 2 ? factor(0).gauss(level) : factor(0).masses();
  const std::vector<GridPoint>& points = grid(held, level);
  Rule rule{Points(std::ssize(points), std::ssize(unknowns_)), Array(std::ssize(points))};
  for (Index axis = 0; axis < rule.points.cols(); ++axis)
    rule.points.col(axis) = factor(axis).mean();
  for (Index i = 0; i < rule.size(); ++i) {
    rule.weights(i) = points[i].coefficient;
    for (const auto& [axis, l, index] : points[i].nodes) {
      const Rule& gauss = factor(axis).gauss(l);
      rule.points(i, axis) = gauss.points(index, 0);
      rule.weights(i) *= gauss.weights(index);
    }
  }
  return rule;
}

Points Piece::integrate(const Factors& factors, std::span<const int> rows, int level, int held,
                        const Array& values) const {
  const Index n = values.size(), axes = std::ssize(unknowns_), inputs = axes + std::ssize(columns_);
  Points means(n, std::ssize(rows));
  for (Index first = 0, count = 0; first < means.cols(); first += count) {
    std::vector<Rule> rules;
    Index lanes = 0;
    for (count = 0; first + count < means.cols() && lanes * inputs < values_at_once; ++count) {
      if (count == 0 || !same_unknowns_)
        rules.push_back(rule(factors, rows[first + count], held, level));
      lanes += n * rules.back().size();
    }
    const auto rule_of = [&](Index r) -> const Rule& { return rules[same_unknowns_ ? 0 : r]; };

    // For each row a block, in which the held values run fastest.
    Points x(lanes, inputs);
    for (Index r = 0, at = 0; r < count; at += n * rule_of(r++).size()) {
      const Rule& rule = rule_of(r);
      const auto block = [&](Index input) { return Points::Map(&x(at, input), n, rule.size()); };
      for (Index axis = 0; axis < axes; ++axis) {
        if (axis == held) {
          block(axis).colwise() = values;
        } else {
          for (Index i = 0; i < rule.size(); ++i) block(axis).col(i) = rule.points(i, axis);
        }
      }
      for (Index j = 0; j < std::ssize(columns_); ++j)
        block(axes + j).setConstant(line_->data(rows[first + r], columns_[j]));
    }
    const Array f = values_(x);
    for (Index r = 0, at = 0; r < count; at += n * rule_of(r++).size()) {
      const Rule& rule = rule_of(r);
      means.col(first + r) = Matrix::Map(&f(at), n, rule.size()).lazyProduct(rule.weights.matrix());
    }
  }
  return means;
}

Array Piece::means(const Factors& factors, std::span<const int> rows, Accuracy accuracy) const {
  int level = working_level_;
  if (!exact_ && accuracy != Accuracy::working)
    level = accuracy == Accuracy::finest ? finest_level_ : finest_level_ - 1;
  const Array one_pass = Array::Zero(1);
  if (same_in_all_rows())
    return Array::Constant(std::ssize(rows),
                           integrate(factors, rows.first(1), level, none, one_pass)(0, 0));
  return integrate(factors, rows, level, none, one_pass).transpose();
}

Array Piece::given(int axis, const Array& values, const Factors& factors, std::span<const int> rows,
                   const Array& weights) const {
  const auto at = [&](const Array& held) -> Array {
    if (same_in_all_rows())
      return weights.sum() * integrate(factors, rows.first(1), level_given(), axis, held);
    Array sum = Array::Zero(held.size());
    for (Index first = 0; first < weights.size(); first += values_at_once) {
      const Index n = std::min(values_at_once, weights.size() - first);
      const Points means = integrate(factors, rows.subspan(first, n), level_given(), axis, held);
      sum += (means.matrix() * weights.segment(first, n).matrix()).array();
    }
    return sum;
  };
  if (degrees_[axis] > 2) return at(values);
  const double middle = (values(0) + values(Eigen::last)) / 2, half = values(Eigen::last) - middle;
  const Array f = at(middle + half * Array::LinSpaced(3, -1, 1));
  const Array s = (values - middle) / half;
  return s * ((f(2) - f(0)) / 2 + s * ((f(2) + f(0)) / 2 - f(1)));
}

}  // namespace ritzkit::bayes
