#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/problem/data.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

[[noreturn]] void refuse_conductivity(const PosedProblem& problem, double k, const Points& points,
                                      Index row) {
  throw InputError(place_of(problem.conductivity, problem),
                   fmt::format("the conductivity is {:g} at {}. It must be positive inside the "
                               "domain, or F has no minimum. Check \"{}\" over the whole domain.",
                               k, point_text(points, row), problem.conductivity.text()));
}

/// k may vanish on the boundary, but a value prescribed there has no hold on the solution.
void check_conductivity(PosedProblem& problem, const Samples& samples) {
  const Array k = positive_conductivity(problem, samples.interior);
  Index row = 0;
  constexpr double round_off = 1e-12;  // Of a k that is meant to vanish there.
  const double zero = round_off * k.minCoeff();
  for (const Piece& piece : samples.boundary) {
    const Array edge = evaluate(problem.conductivity, problem.domain, piece.rule.points);
    if (const double least = edge.minCoeff(&row); least < -round_off * k.maxCoeff()) {
      refuse_conductivity(problem, least, piece.rule.points, row);
    }
    if ((edge <= zero).all() && !problem.conditions[piece.part].natural && !problem.exact) {
      problem.notes.push_back(fmt::format(
          "The conductivity vanishes on {0}, so the value prescribed there may have no hold on the "
          "solution, and convergence is then very slow. On an axis or at a tip, write "
          "{0} = {{ flux = 0 }}.",
          parts(problem.domain)[piece.part]));
    }
  }
}

}  // namespace

Array positive_conductivity(const PosedProblem& problem, const Points& points) {
  Array k = finite_values(problem.conductivity, "the conductivity", problem, points);
  Index row = 0;
  if (!(k > 0).all()) {
    const double least = k.minCoeff(&row);
    refuse_conductivity(problem, least, points, row);
  }
  return k;
}

bool has_interface(const PosedProblem& problem, const Samples& samples) {
  return std::ranges::any_of(switches(flux_coefficient(problem)), [&](const Formula& level) {
    const Array s = evaluate(level, problem.domain, samples.interior);
    return (s > 0).any() && (s < 0).any();
  });
}

void check_coefficients(PosedProblem& problem, const Samples& samples) {
  check_conductivity(problem, samples);
  const Array c = finite_values(problem.reaction, "the reaction", problem, samples.interior);
  if (problem.exact) {
    (void)finite_values(*problem.exact, "the exact solution", problem, samples.interior);
  }
  (void)finite_values(problem.source, "the source", problem, samples.interior);

  problem.indefinite = (c < 0).any();
  bool anchored = (c != 0).any();
  const std::vector<std::string> names = parts(problem.domain);
  for (const Piece& piece : samples.boundary) {
    const Condition& condition = problem.conditions[piece.part];
    const std::string on = " on " + names[piece.part];
    if (!condition.natural) {
      (void)finite_values(condition.value, "the boundary value" + on, problem, piece.rule.points);
      anchored = true;
      continue;
    }
    const Points points = with_normals(piece);
    if (piece.normals.size() > 0) {
      (void)finite_values(condition.value, "the flux" + on, problem, points);
    }
    const Array a = finite_values(condition.transfer, "the transfer" + on, problem, points);
    problem.indefinite = problem.indefinite || (a < 0).any();
    anchored = anchored || (a != 0).any();
  }
  problem.floating = !anchored && !problem.eigenproblem;
}

}  // namespace ritzkit::dirichlet
