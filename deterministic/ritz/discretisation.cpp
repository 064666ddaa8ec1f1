#include <ritzkit/deterministic/ritz/dirichlet_integral.hpp>
#include <ritzkit/deterministic/ritz/general.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {

std::unique_ptr<Discretisation> discretise(const PosedProblem& problem, const TrialSpace& space,
                                           Principle principle, int level,
                                           const std::stop_token& stop) {
  if (problem.functional)
    return std::make_unique<GeneralDiscretisation>(problem, space, level, stop);
  return std::make_unique<DirichletIntegral>(problem, space, principle, level, stop);
}

Resolution resolution_for(const PosedProblem& problem, const std::vector<Resolution>& needs,
                          int level) {
  const int d = dimension(problem.domain);
  const bool box = std::holds_alternative<Box>(problem.domain);
  Resolution all{.points = 0, .switches = interfaces(problem), .features = problem.features};
  const auto append = [](auto& list, const auto& more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  for (const Resolution& each : needs) {
    append(all.switches, each.switches);
    append(all.singularities, each.singularities);
    all.points = std::max(all.points, each.points);
    all.graded = all.graded || each.graded;
  }
  if (problem.exact) append(all.switches, switches(*problem.exact));
  for (const PointLoad& load : problem.loads)
    all.switches.push_back(Formula::variable("x") - load.at);

  // Points come cheap where sums are taken axis by axis, so the data get more of them there.
  const int least = std::array{96, box ? 32 : 16, 14}[d - 1];
  const int for_data = box && !problem.functional ? 8 : 3;
  const int points = std::max(least, all.points + for_data);

  // If more points have not helped, the data may be singular on the boundary.
  constexpr int first_graded_level = 3;
  int growths = level;
  if (level >= first_graded_level && !all.graded && (all.singularities.empty() || !box)) {
    all.graded = true;
    --growths;
  }
  all.points = static_cast<int>(points * std::pow(d == 3 ? 1.3 : 1.5, growths));
  return all;
}

Vector padded(const Vector& coefficients, Index count) {
  Vector longer = Vector::Zero(count);
  longer.head(coefficients.size()) = coefficients;
  return longer;
}

Matrix as_columns(const std::vector<Vector>& coefficients) {
  Matrix columns(std::ranges::max(coefficients, {}, &Vector::size).size(),
                 std::ssize(coefficients));
  for (Index j = 0; j < columns.cols(); ++j)
    columns.col(j) = padded(coefficients[j], columns.rows());
  return columns;
}

}  // namespace ritzkit::dirichlet
