#pragma once

#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/forward/discretised.hpp>

#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <utility>

/// Small bases made by hand, for the tests and benchmarks of the forward solver.
namespace ritzkit::forward::by_hand {

struct Basis {
  int dimension = 1, free = 0, prescribed = 0;
  std::shared_ptr<const PointSet> inside;
  std::function<std::shared_ptr<const PointSet>(const std::vector<double>&)> point;
};

/// On [0, 1]: the integrals of Legendre's P₁ … Pₙ, and then 1 − x and x, whose coefficients are
/// prescribed unless the ends are free.
inline Basis polynomials(int n, int points, bool free_ends = false) {
  const auto tabulate = [n](const Rule& rule) {
    Shapes shapes(2, Matrix(rule.size(), n + 2));
    for (Index q = 0; q < rule.size(); ++q) {
      const double x = rule.points(q, 0), s = 2 * x - 1;
      double before = 1, legendre = s;
      for (int k = 1; k <= n; ++k) {
        const double next = ((2 * k + 1) * s * legendre - k * before) / (k + 1);
        shapes[0](q, k - 1) = (next - before) / (4 * k + 2);
        shapes[1](q, k - 1) = legendre;
        before = std::exchange(legendre, next);
      }
      for (const int end : {0, 1}) {
        shapes[0](q, n + end) = end == 0 ? 1 - x : x;
        shapes[1](q, n + end) = 2 * end - 1;
      }
    }
    Cell cell{std::vector<int>(n + 2), rule.size(), std::make_shared<const Shapes>(shapes)};
    std::iota(cell.functions.begin(), cell.functions.end(), 0);
    return std::make_shared<const PointSet>(PointSet{{"x"}, rule.points, rule.weights, {cell}});
  };
  const int prescribed = free_ends ? 0 : 2;
  return {1, n + 2 - prescribed, prescribed, tabulate(gauss_legendre(points, 0, 1)),
          [=](const std::vector<double>& at) {
            return tabulate({Points::Constant(1, 1, at[0]), Array::Ones(1)});
          }};
}

/// Products of Lagrange's polynomials, on a grid of the unit box. The nodes on its boundary come
/// last.
class Grid {
 public:
  Grid(int dimension, int cells, int degree)
      : dimension_(dimension), cells_(cells), degree_(degree) {
    const int side = cells * degree + 1;
    numbers_.resize(power(side));
    for (const bool on_boundary : {false, true}) {
      free_ = count_;
      for (int node = 0; node < power(side); ++node) {
        bool is_outer = false;
        for (int a = 0; a < dimension; ++a) is_outer |= digit(node, side, a) % (side - 1) == 0;
        if (is_outer == on_boundary) numbers_[node] = count_++;
      }
    }
  }

  [[nodiscard]] Basis basis() const {
    const Rule rule = tensor_product(std::vector(dimension_, gauss_legendre(degree_ + 1, 0, 1)));
    const auto shapes = tabulate(rule.points);
    PointSet set{position_variables(dimension_), Points(power(cells_) * rule.size(), dimension_),
                 rule.weights.replicate(power(cells_), 1) / power(cells_)};
    for (int cell = 0; cell < power(cells_); ++cell) {
      for (int a = 0; a < dimension_; ++a) {
        for (Index q = 0; q < rule.size(); ++q)
          set.data(cell * rule.size() + q, a) =
              (rule.points(q, a) + digit(cell, cells_, a)) / cells_;
      }
      set.cells.push_back({functions(cell), rule.size(), shapes});
    }
    return {dimension_, free_, count_ - free_, std::make_shared<const PointSet>(std::move(set)),
            [*this](const std::vector<double>& at) { return point(at); }};
  }

 private:
  [[nodiscard]] int power(int base) const { return static_cast<int>(std::pow(base, dimension_)); }
  static int digit(int number, int base, int place) {
    return place == 0 ? number % base : digit(number / base, base, place - 1);
  }

  [[nodiscard]] std::vector<int> functions(int cell) const {
    std::vector<int> all;
    for (int local = 0; local < power(degree_ + 1); ++local) {
      int node = 0;
      for (int a = dimension_ - 1; a >= 0; --a) {
        node = node * (cells_ * degree_ + 1) + digit(cell, cells_, a) * degree_ +
               digit(local, degree_ + 1, a);
      }
      all.push_back(numbers_[node]);
    }
    return all;
  }

  /// Of node i on [0, 1], and its derivative on a cell.
  [[nodiscard]] std::pair<double, double> lagrange(int i, double t) const {
    double value = 1, slope = 0;
    for (int j = 0; j <= degree_; ++j) {
      if (j == i) continue;
      slope = (slope * (degree_ * t - j) + value * degree_ * cells_) / (i - j);
      value *= (degree_ * t - j) / (i - j);
    }
    return {value, slope};
  }

  [[nodiscard]] std::shared_ptr<const Shapes> tabulate(const Points& local) const {
    Shapes shapes(1 + dimension_, Matrix::Ones(local.rows(), power(degree_ + 1)));
    for (Index q = 0; q < local.rows(); ++q) {
      for (int i = 0; i < power(degree_ + 1); ++i) {
        for (int a = 0; a < dimension_; ++a) {
          const auto [value, slope] = lagrange(digit(i, degree_ + 1, a), local(q, a));
          for (int c = 0; c <= dimension_; ++c) shapes[c](q, i) *= c == 1 + a ? slope : value;
        }
      }
    }
    return std::make_shared<const Shapes>(std::move(shapes));
  }

  [[nodiscard]] std::shared_ptr<const PointSet> point(const std::vector<double>& at) const {
    Points place(1, dimension_), local(1, dimension_);
    int cell = 0;
    for (int a = dimension_ - 1; a >= 0; --a) {
      const int index = std::min(static_cast<int>(at[a] * cells_), cells_ - 1);
      place(0, a) = at[a];
      local(0, a) = at[a] * cells_ - index;
      cell = cell * cells_ + index;
    }
    return std::make_shared<const PointSet>(PointSet{position_variables(dimension_),
                                                     place,
                                                     Array::Ones(1),
                                                     {{functions(cell), 1, tabulate(local)}}});
  }

  int dimension_, cells_, degree_;
  int free_ = 0, count_ = 0;
  std::vector<int> numbers_;
};

inline Formula term(int k) { return Formula::variable(term_variable(k)); }

inline Form alone(const std::shared_ptr<const PointSet>& points, const Formula& f,
                  Term::Kind kind = Term::sum) {
  return {{{kind, points, f}}, term(0)};
}

/// To minimise ∫ L, with u = 0 where it is prescribed.
inline Discretised minimum_of(const Formula& integrand, const Basis& basis,
                              std::vector<std::string> parameters) {
  return {.dimension = basis.dimension,
          .parameters = std::move(parameters),
          .free = basis.free,
          .prescribed = std::vector<Formula>(basis.prescribed),
          .unknowns = basis.free + basis.prescribed,
          .equation = alone(basis.inside, integrand)};
}

/// On the unit box, with `side` tiles along each axis. The first axis counts fastest.
inline Formula tiled(const std::vector<std::string>& names, int side, int dimension) {
  const std::function<Formula(int, int, int, int)> part = [&](int axis, int before, int from,
                                                              int to) {
    if (axis < 0) return Formula::variable(names[before]);
    if (to == from + 1) return part(axis - 1, before * side + from, 0, side);
    const int middle = (from + to) / 2;
    const Formula x = Formula::variable(position_variables(dimension)[axis]);
    return select(less(x, static_cast<double>(middle) / side), part(axis, before, from, middle),
                  part(axis, before, middle, to));
  };
  return part(dimension - 1, 0, 0, side);
}

/// Aristoff and Bangerth's membrane for (2, 32, 1, 8, 13): k = exp(θ) on tiles, and a grid of
/// readings.
inline Discretised membrane(int dimension, int cells, int degree, int tiles, int readings) {
  const Basis basis = Grid(dimension, cells, degree).basis();
  std::vector<std::string> names;
  for (int i = 0; i < std::pow(tiles, dimension); ++i)
    names.push_back("u[" + std::to_string(i) + "]");
  Formula squared;
  for (const std::string& axis : position_variables(dimension))
    squared = squared + pow(Formula::variable("u_" + axis), 2);
  Discretised problem = minimum_of(
      call("exp", {tiled(names, tiles, dimension)}) * squared - Formula("20*u"), basis, names);
  for (int i = 0; i < std::pow(readings, dimension); ++i) {
    std::vector<double> at;
    for (int a = 0, rest = i; a < dimension; ++a, rest /= readings)
      at.push_back((rest % readings + 1.0) / (readings + 1));
    problem.observables.push_back(alone(basis.point(at), "u"));
  }
  return problem;
}

}  // namespace ritzkit::forward::by_hand
