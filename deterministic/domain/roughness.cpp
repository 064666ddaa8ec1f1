#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/domain/roughness.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

namespace ritzkit::dirichlet {
namespace {

constexpr int per_axis = 8;  ///< Chebyshev points.

/// A function is plain if its last two Chebyshev coefficients are below this fraction of its
/// spread. That is up to one wavelength in a box, which 8 Gauss points integrate to eight digits.
constexpr double plain_tail = 5e-3;

/// The samples stay this far inside the box, off any singularity on its sides.
constexpr double sample_inset = 1e-7;

/// Round-off, against the size of the terms of a sum, in a formula and in the differences that
/// stand for the derivatives of a C++ function.
constexpr double formula_noise = 1e-11, difference_noise = 1e-5;

/// Bounds are wider than the samples even where nothing hides: by this factor, and by this share of
/// the function's size where it happens to be constant.
constexpr double loose_bounds = 3, slight_change = 1e-3;

constexpr std::size_t most_outcomes = 8;  ///< That are inspected in one box.

/// The same function with the branch cut of each atan2 as a comparison.
Formula with_branch_cuts(const Formula& f) {
  return rewrite(f, [](const Formula& old, const Formula& now) {
    if (old.op() != Op::atan2 || now.op() != Op::atan2) return now;
    const Formula &y = now.arguments()[0], &x = now.arguments()[1];
    constexpr double pi = std::numbers::pi;
    const Formula left = less(x, 0), sign = select(left, -1, 1);
    return Formula::apply(Op::atan2, {sign * y, sign * x}) +
           select(left, select(less(y, 0), -pi, pi), 0);
  });
}

/// The size below which the values of an operation are lost in its rounding: 0 for those that keep
/// their digits however small they get, and 1 for such as the sine.
double unit_of(Op op) {
  // clang-format off
  switch (op) {
    case Op::constant: case Op::variable: case Op::divide: case Op::power: case Op::sqrt:
    case Op::exp: case Op::logistic: case Op::softplus: case Op::external:
      return 0;
    default:
      return 1;
  }
  // clang-format on
}

/// The scale of the round-off in `f`.
Formula size_of_terms(const Formula& f) {
  return without_cancellation(f, [](const Formula& node, std::span<const Formula> sizes) {
    if (node.op() == Op::select) return select(node.arguments()[0], sizes[1], sizes[2]);
    return call("abs", {node}) + unit_of(node.op());
  });
}

/// The function by which an operation can have a sharper peak than its arguments, if there is one.
std::optional<Formula> narrowing(const Formula& node) {
  constexpr double low_power = 4;
  // clang-format off
  switch (node.op()) {
    case Op::constant: case Op::variable: case Op::add: case Op::subtract: case Op::multiply:
    case Op::negate: case Op::select: case Op::equal: case Op::less: case Op::less_equal:
    case Op::sqrt:
      return {};
    case Op::divide:
      return node.arguments()[1].constant() ? std::nullopt : std::optional(1 / node.arguments()[1]);
    case Op::power: {
      const double n = node.arguments()[1].constant().value_or(-1);
      return n > 0 && n <= low_power ? std::nullopt : std::optional(node);
    }
    default:
      return node;
  }
  // clang-format on
}

/// The rows that give the last two Chebyshev coefficients from the values at the extrema.
const Matrix& tail_weights() {
  static const Matrix weights = [] {
    constexpr int n = per_axis - 1;
    Matrix rows(2, per_axis);
    for (int j = 0; j <= n; ++j) {
      const double half = j == 0 || j == n ? 0.5 : 1;
      rows(0, j) = half * 2 / n * std::cos(std::numbers::pi * j * (n - 1) / n);
      rows(1, j) = half / n * std::cos(std::numbers::pi * j);
    }
    return rows;
  }();
  return weights;
}

Interval finite_range(const Eigen::Ref<const Array>& values) {
  Interval range{HUGE_VAL, -HUGE_VAL};
  for (const double value : values) {
    if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return range.low <= range.high ? range : Interval();
}

}  // namespace

/// One look at one box.
class Roughness::Inspection {
 public:
  Inspection(const Roughness& owner, const Extent& box, const Extent& whole, bool blind)
      : owner_(owner), box_(box), whole_(whole), blind_(blind) {
    const Array angles = Array::LinSpaced(per_axis, 0, std::numbers::pi);
    const Array unit = 0.5 - (0.5 - sample_inset) * angles.cos();
    std::vector<Rule> factors;
    for (Index a = 0, stride = 1; a < owner.dimension_; ++a) {
      const Index count = box.size()[a] > 0 ? per_axis : 1;
      factors.push_back({box.from[a] + box.size()[a] * unit.head(count), Array::Ones(count)});
      if (count > 1) strides_[a] = stride;
      stride *= count;
      sides_.push_back({box.from[a], box.to[a]});
    }
    points_ = tensor_product(factors).points;
  }

  Look run() {
    const Points found = owner_.values_(points_);
    const Interval range = finite_range(found.col(0));
    look_.least = range.low;
    look_.spread = range.width();
    look_.size = found.col(0).isFinite().select(found.col(0).abs(), 0).mean();
    std::set<std::vector<double>> outcomes;
    for (const auto& row : found.rightCols(owner_.levels_).rowwise()) {
      if (outcomes.size() < most_outcomes) outcomes.emplace(row.begin(), row.end());
    }
    for (const std::vector<double>& outcome : outcomes) inspect(outcome);
    return look_;
  }

 private:
  [[nodiscard]] Points with_outcome(const Points& points) const {
    Points inputs(points.rows(), points.cols() + outcome_.size());
    inputs.leftCols(points.cols()) = points;
    inputs.rightCols(outcome_.size()).rowwise() = outcome_.transpose();
    return inputs;
  }

  void inspect(const std::vector<double>& outcome) {
    outcome_ = Array::Map(outcome.data(), std::ssize(outcome));
    std::vector<Interval> inputs = sides_;
    for (const double each : outcome) inputs.push_back({each, each});
    samples_ = owner_.pieces_(with_outcome(points_));
    const std::vector<Interval> bounds = owner_.piece_bounds_(inputs);

    const double noise = owner_.noise_ * finite_range(samples_.col(1)).high;
    Index axis = 0;
    const double tail = tails(0).maxCoeff(&axis);
    // Where a formula ends, as √(1 − r²) does, it is singular at every scale and no rule misses it.
    const bool ends_here = !samples_.col(0).allFinite();
    if (!ends_here && tail > std::max(noise, plain_tail * finite_range(samples_.col(0)).width())) {
      // The piece may be far larger beyond its jump than f ever is.
      note(axis, std::min(tail, look_.spread), true);
      look_.rough_piece = true;
    }
    if (blind_ && ends_here) suspect(longest_axis(0), HUGE_VAL);
    for (int i = 0; i < owner_.watched_; ++i) watch(2 + i, bounds[i]);

    std::map<std::vector<bool>, std::vector<int>> by_partition;
    for (int i = 0; i < owner_.levels_; ++i) {
      const auto level = std::span(bounds).subspan(owner_.watched_ + i * (1 + owner_.dimension_));
      if (const auto sides = flat_jump(level_column(i), level)) by_partition[*sides].push_back(i);
    }
    for (const auto& [sides, levels] : by_partition) look_for_layer(sides, levels);
  }

  /// Along each axis, the largest of the last Chebyshev coefficients on any line of samples.
  [[nodiscard]] Eigen::Array3d tails(Index column) const {
    Eigen::Array3d largest = Eigen::Array3d::Zero();
    for (Index a = 0; a < 3; ++a) {
      for (Index first = 0; strides_[a] > 0 && first < samples_.rows(); ++first) {
        if (first / strides_[a] % per_axis != 0) continue;
        double before_last = 0, last = 0;
        for (Index j = 0; j < per_axis; ++j) {
          const double value = samples_(first + j * strides_[a], column);
          before_last += weights_(0, j) * value;
          last += weights_(1, j) * value;
        }
        const double tail = std::abs(before_last) + std::abs(last);
        if (std::isfinite(tail)) largest[a] = std::max(largest[a], tail);
      }
    }
    return largest;
  }

  /// A watched function is suspect if it is rough, or if its bounds are far wider than its samples.
  void watch(Index column, Interval bound) {
    const Interval seen = finite_range(samples_.col(column));
    const double size = std::max({-seen.low, seen.high, owner_.units_[column - 2]});
    const double noise = owner_.noise_ * size;
    Index axis = 0;
    if (!std::isfinite(bound.width())) {
      if (blind_) suspect(longest_axis(column), HUGE_VAL);
    } else if (bound.width() > loose_bounds * seen.width() + slight_change * size) {
      suspect(longest_axis(column), possible_change());
    } else if (samples_.col(column).allFinite() &&
               tails(column).maxCoeff(&axis) > plain_tail * seen.width() + noise) {
      suspect(axis, possible_change());
    }
  }

  [[nodiscard]] Index level_column(int level) const { return 2 + owner_.watched_ + level; }

  /// If a level changes its sign across a nearly flat surface, which samples lie on the other side
  /// than the first. `bounds` are those of the level and of its gradient.
  std::optional<std::vector<bool>> flat_jump(Index column, std::span<const Interval> bounds) {
    if (bounds[0].low >= 0 || bounds[0].high <= 0) return {};
    Eigen::Array3d bend = Eigen::Array3d::Zero();
    double slope = 0;
    for (Index a = 0; a < owner_.dimension_; ++a) {
      if (strides_[a] == 0) continue;
      bend[a] = bounds[1 + a].width() * box_.size()[a];
      slope += std::abs(bounds[1 + a].middle()) * box_.size()[a];
    }
    const Interval seen = finite_range(samples_.col(column));
    const bool crosses = seen.low < 0 && seen.high > 0;
    if (!(bend.sum() <= slope) || !std::isfinite(slope)) {
      if (!std::isfinite(bounds[0].width()) && !blind_) return {};
      if (crosses) note(longest_axis(column), possible_change(), true);
      if (!crosses) suspect(longest_axis(column), possible_change());
      return {};
    }
    if (!crosses) return {};
    std::vector<bool> sides;
    for (const double s : samples_.col(column))
      sides.push_back((s > 0) != (samples_(0, column) > 0));
    return sides;
  }

  /// Levels that part the samples alike may have a thin layer between them, and so may one that
  /// parts off only the samples on the boundary.
  void look_for_layer(const std::vector<bool>& sides, const std::vector<int>& levels) {
    const Index column = level_column(levels[0]);
    if (!hugs_boundary(sides, true) && !hugs_boundary(sides, false) && coincide(sides, levels))
      return;
    const bool along_axes = owner_.depends_[column].sum() == 1;
    if (possible_change() > 0 && (along_axes ? !look_.rough : true)) {
      note(longest_axis(column), possible_change(), true, along_axes);
    }
  }

  /// Whether the samples on one side are just those of a face that the box shares with the whole.
  [[nodiscard]] bool hugs_boundary(const std::vector<bool>& sides, bool side) const {
    for (Index a = 0; a < 3; ++a) {
      for (const Index end : {0, per_axis - 1}) {
        const bool outer = end == 0 ? box_.from[a] == whole_.from[a] : box_.to[a] == whole_.to[a];
        bool hugs = outer && strides_[a] > 0;
        for (Index i = 0; hugs && i < std::ssize(sides); ++i) {
          hugs = (sides[i] == side) == (i / strides_[a] % per_axis == end);
        }
        if (hugs) return true;
      }
    }
    return false;
  }

  /// Whether the levels vanish at one point on the way from one side to the other.
  [[nodiscard]] bool coincide(const std::vector<bool>& sides,
                              const std::vector<int>& levels) const {
    constexpr double same_point = 1e-9;
    if (levels.size() == 1) return true;
    const Index other = std::ranges::find(sides, true) - sides.begin();
    const Path path = [&](const Array& t) {
      const Points span = points_.row(other) - points_.row(0);
      return with_outcome((t.matrix() * span.matrix()).array().rowwise() + points_.row(0));
    };
    Interval met{1, 0};
    for (const auto [t, which] : crossings(owner_.piece_levels_, path)) {
      if (std::ranges::count(levels, which) > 0)
        met = {std::min(met.low, t), std::max(met.high, t)};
    }
    return met.width() < same_point;
  }

  [[nodiscard]] Index longest_axis(Index column) const {
    Index axis = 0;
    const double length = (box_.size() * owner_.depends_[column]).maxCoeff(&axis);
    return length > 0 ? axis : -1;
  }

  /// The width of the bounds on f. Next to a singularity it is infinite, and says less than rough
  /// samples do.
  double possible_change() {
    if (!change_) change_ = owner_.bounds_(sides_)[0].width();
    if (std::isfinite(*change_)) return *change_;
    return look_.rough_piece ? 0 : HUGE_VAL;
  }

  void suspect(Index axis, double doubt) { note(axis, doubt, false); }

  void note(Index axis, double doubt, bool rough, bool layer_along_axes = false) {
    if (axis < 0 || !(doubt > 0)) return;
    // What the samples show decides the axis before what the bounds allow.
    if (rough != look_.rough ? rough : doubt > look_.doubt) look_.axis = static_cast<int>(axis);
    if (rough) look_.layer_along_axes = layer_along_axes;
    look_.doubt = std::max(look_.doubt, doubt);
    look_.rough = look_.rough || rough;
  }

  const Roughness& owner_;
  const Extent &box_, &whole_;
  bool blind_;
  const Matrix& weights_ = tail_weights();
  std::vector<Interval> sides_;
  std::array<Index, 3> strides_{};  ///< From a sample to the next along each axis; 0 if it is flat.
  Points points_, samples_;
  Array outcome_;
  std::optional<double> change_;
  Look look_;
};

Roughness::Roughness(const Formula& given, const std::vector<std::string>& coordinates)
    : dimension_(static_cast<int>(coordinates.size())), noise_(formula_noise) {
  const Formula f = with_branch_cuts(given);
  std::vector<Formula> values{f}, levels;
  std::vector<std::string> inputs = coordinates;
  const Formula piece = rewrite(f, [&](const Formula& old, const Formula& now) {
    if (old.op() == Op::external) noise_ = difference_noise;
    if (old.op() != Op::less && old.op() != Op::less_equal) return now;
    values.push_back(old);
    levels.push_back(now.arguments()[0] - now.arguments()[1]);
    inputs.push_back("outcome " + std::to_string(levels.size()));
    return Formula::variable(inputs.back());
  });
  std::vector<Formula> roots = levels, pieces{piece, size_of_terms(piece)}, bounded;
  roots.push_back(piece);
  for (const Formula& node : nodes(roots)) {
    if (const auto function = narrowing(node)) bounded.push_back(*function);
  }
  for (const Formula& function : bounded) units_.push_back(unit_of(function.op()));
  watched_ = static_cast<int>(bounded.size());
  levels_ = static_cast<int>(levels.size());
  pieces.insert(pieces.end(), bounded.begin(), bounded.end());
  for (const Formula& level : levels) {
    pieces.push_back(level);
    bounded.push_back(level);
    for (const std::string& x : coordinates) bounded.push_back(derivative(level, x));
  }
  const auto uses = fold<Eigen::Array3d>(
      pieces, [&](const Formula& node, std::span<const Eigen::Array3d> arguments) {
        Eigen::Array3d axes = Eigen::Array3d::Zero();
        for (const Eigen::Array3d& each : arguments) axes = axes.max(each);
        for (Index a = 0; a < dimension_; ++a) {
          if (node.op() == Op::variable && node.name() == coordinates[a]) axes[a] = 1;
        }
        return axes;
      });
  depends_.assign(uses.begin(), uses.end());
  values_ = Program(values, coordinates);
  bounds_ = IntervalProgram({f}, coordinates, coordinates.size());
  pieces_ = Program(pieces, inputs);
  piece_levels_ = Program(levels, inputs);
  piece_bounds_ = IntervalProgram(bounded, inputs, coordinates.size());
}

Look Roughness::operator()(const Extent& box, const Extent& whole, bool blind) const {
  return Inspection(*this, box, whole, blind).run();
}

}  // namespace ritzkit::dirichlet
