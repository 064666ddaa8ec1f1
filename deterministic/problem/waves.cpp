#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/problem/waves.hpp>

#include <algorithm>
#include <numeric>

namespace ritzkit::dirichlet {
namespace {

/// A rule on the box that holds the domain, which follows the data's features. It has no weight
/// outside the domain.
Rule crowded_rule(const PosedProblem& problem) {
  const int d = dimension(problem.domain);
  Resolution resolution{.points = std::array{64, 24, 12}[d - 1], .features = problem.features};
  for (const Formula& level : interfaces(problem)) {  // A thin layer gets points of its own.
    if (variables(level).size() == 1) resolution.switches.push_back(level);
  }
  Rule rule = interior_rule(bounds(problem.domain), resolution)[0].rule;
  const std::vector<bool> inside = contains(problem.domain, rule.points);
  for (Index i = 0; i < rule.size(); ++i) {
    if (!inside[i]) rule.weights[i] = 0;
  }
  return rule;
}

}  // namespace

LocalWaves::LocalWaves(const PosedProblem& problem, double eigenvalue)
    : bounds_(bounds(problem.domain)) {
  const Functional form = as_functional(at_eigenvalue(problem, eigenvalue));
  const Formula integrand =
      combined_integrand(form, OuterFormula(form)(Vector::Zero(form.terms())).gradient);
  const std::vector<std::string> jet = form.jet();
  const auto factor_of_square = [&](const std::string& component) {
    const Formula second = derivative(derivative(integrand, component), component);
    return at_jet(second, jet, std::vector<Formula>(jet.size()));
  };
  std::vector<Formula> squares;
  for (int a = 0; a < form.dimension; ++a)
    squares.push_back(-factor_of_square(jet[0]) / factor_of_square(jet[1 + a]));
  if (std::ranges::all_of(squares, [](const Formula& f) { return f.constant().has_value(); }))
    return;

  const auto [points, weights] = crowded_rule(problem);
  Points found = Program(squares, coordinates(problem.domain))(points);
  for (auto square : found.colwise()) {
    square = (square.isFinite() && weights > 0).select(square, 0).eval();
    // What the domain has on average may all go across it, as in a thin strip, and hides nothing.
    square -= std::max(0.0, (weights * square).sum() / weights.sum());
  }
  const Array fastest = found.rowwise().maxCoeff();
  std::vector<Index> order(points.rows());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](Index i) { return !(fastest[i] > 0); });
  std::ranges::stable_sort(order, std::greater(), [&](Index i) { return fastest[i]; });
  points_ = points(order, Eigen::all);
  squares_ = found(order, Eigen::all);
}

bool LocalWaves::followed_on_domain(int degree) const {
  Extent whole;
  for (Index a = 0; const auto& [from, to] : bounds_.axes) {
    whole.from[a] = from;
    whole.to[a++] = to;
  }
  return followed_on(whole, degree);
}

bool LocalWaves::followed_on(const Extent& cell, int degree) const {
  const double most = degree * degree, largest_room = std::pow(cell.size().maxCoeff() / 2, 2);
  for (Index i = 0; i < points_.rows() && squares_.row(i).maxCoeff() * largest_room > most; ++i) {
    bool inside = true, too_fast = false;
    for (Index a = 0; a < points_.cols(); ++a) {
      const double room = (points_(i, a) - cell.from[a]) * (cell.to[a] - points_(i, a));
      inside = inside && room >= 0;
      too_fast = too_fast || squares_(i, a) * room > most;
    }
    if (inside && too_fast) return false;
  }
  return true;
}

}  // namespace ritzkit::dirichlet
