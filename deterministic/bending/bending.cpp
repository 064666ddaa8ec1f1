#include <ritzkit/deterministic/bending/admissible.hpp>
#include <ritzkit/deterministic/bending/bending.hpp>
#include <ritzkit/deterministic/bending/mesh.hpp>
#include <ritzkit/deterministic/bending/plan.hpp>
#include <ritzkit/deterministic/bending/reference.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
#include <ritzkit/deterministic/ritz/plans.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ritzkit::dirichlet::bending {
namespace {

/// Shares of F. An answer that Ritzkit chooses should be as good as the first. A plate's reference
/// stops at the second, and for a check of coarse rows at the third.
constexpr double good_share = 1e-6, finest_share = 1e-9, fair_share = 1e-4;

bool on_box(const PosedProblem& problem) { return std::holds_alternative<Box>(problem.domain); }

/// A beam's reference costs next to nothing, and goes on to round-off.
Accuracy accuracy_for(const PosedProblem& problem, const std::vector<Fit>& fits, bool named) {
  constexpr double margin = 20;  // A reference this much better gives a gap to a few percent.
  if (dimension(problem.domain) == 1) return {[](double, double) { return 0; }, finest_share};
  double lowest = HUGE_VAL;
  Index largest = 0;
  for (const Fit& fit : fits) {
    for (const Row& row : fit.series.rows) largest = std::max(largest, row.unknowns);
    for (const Audit& audit : fit.audits) lowest = std::min(lowest, audit.level.value_or(HUGE_VAL));
  }
  // Each eigenvalue has an error of its own to give, and the first may be far less than the sum's.
  const bool several = problem.eigenproblem && problem.eigenproblem->modes > 1;
  const double most = named && !several ? fair_share : good_share;
  const auto share = [=](double functional, double size) {
    return std::fmin(std::fmax((lowest - functional) / margin / size, finest_share), most);
  };
  return {share, most, largest};
}

SharedBasis built_in_basis(const PosedProblem& problem, const Ritz& method, const Formula& lift,
                           int degree) {
  const Family written = family_of(method);
  if (!on_box(problem)) return weighted_basis(problem, lift, written, degree, method.corners);
  // The monomials span what Legendre's polynomials do, so Newton's method gets those instead.
  const bool replaced = written == Family::monomial && method.solver.solver == Solver::newton;
  return product_basis(problem, lift, replaced ? Family::legendre : written, written, degree + 1);
}

/// Whether the last two rows gained next to nothing.
bool has_levelled_off(const Rows& rows) {
  constexpr double of_a_beam = 1e-12, of_a_plate = 1e-8;  // Shares of F; a plate's rows cost more.
  const double share = dimension(rows.problem().domain) == 1 ? of_a_beam : of_a_plate;
  const Index last = rows.count() - 1;
  const Array now = rows.levels(last), earlier = rows.levels(last - 2);
  return earlier.size() > 0 && now.size() > 0 && (earlier - now <= share * rows.sizes()).all();
}

void climb_built_in(Rows& rows, const Ritz& method) {
  const PosedProblem& problem = rows.problem();
  const bool sized = !method.degree.empty() || !method.terms.empty();
  const bool as_reference = family_of(method) == Family::legendre && method.corners && !method.lift;
  if (!sized && !on_box(problem) && as_reference)
    return climb_weighted_bases(rows,
                                {[](double, double) { return 10 * finest_share; }, good_share});

  const int first = method.terms.empty() ? 0 : 1;  // Degree 0 is one term.
  std::vector<int> sizes = method.terms.empty() ? method.degree : method.terms;
  if (!sized) sizes = default_degrees(problem);
  for (const int size : sizes) {
    const auto basis = [&] {
      return built_in_basis(problem, method, method.lift ? *method.lift : default_lift(problem),
                            size - first);
    };
    if (!rows.add(basis, size) || (!sized && has_levelled_off(rows))) return;
  }
}

void climb_listed(Rows& rows, const Ritz& method) {
  const PosedProblem& problem = rows.problem();
  std::vector<int> sizes = method.terms;
  if (sizes.empty()) {
    sizes.resize(method.functions.size());
    std::iota(sizes.begin(), sizes.end(), 1);
  }
  for (const int size : sizes) {
    const auto basis = [&] {
      return listed_basis(problem, method.lift ? *method.lift : default_lift(problem),
                          {method.functions.begin(), method.functions.begin() + size});
    };
    if (!rows.add(basis, size)) return;
  }
}

Fit fit_trial_formula(const PosedProblem& problem, const Ritz& method, const Monitor& monitor) {
  Fit found = fit_formula(problem, method, empty_series(method), monitor);
  if (found.series.rows.empty()) return found;
  try {
    const Vector coefficients = found.series.rows[0].details["coefficients"].vector();
    require_admissible(problem, trial_at(method, coefficients), "trial function",
                       AtSupports::as_prescribed);
  } catch (const InputError& error) {
    found = {empty_series(method)};
    found.series.failure = "at the coefficients that were found, " + error.message();
  }
  return found;
}

Series element_series(const Fem& method, const std::string& label, const std::string& size_name) {
  return {.method = "fem",
          .label = method.label.empty() ? label : method.label,
          .size_name = size_name};
}

std::string element_label(int degree) {
  return degree == 3 ? "Hermite" : fmt::format("Hermite, degree {}", degree);
}

Fit fit_adaptively(const PosedProblem& problem, const Fem& method, const Monitor& monitor) {
  const double wanted = std::pow(*method.adapt, 2);
  const bool has_mesh = !method.cells.empty() || !method.refine.empty() || !method.nodes.empty();
  Rows rows(problem, element_series(method, "Hermite adaptive", "step"), method.solver, monitor);
  climb_adaptive_elements(rows, has_mesh ? meshes_of(problem, method)[0].grid : first_grid(problem),
                          {[=](double, double size) { return wanted / size; }});
  Fit fit = rows.finish();
  if (fit.series.succeeded() &&
      !(fit.minimum && fit.minimum->doubt <= wanted + fit.minimum->scale.round_off())) {
    fit.series.failure = fmt::format(
        "the energy error could not be shown to be below {:g} within the limits of Hermite "
        "elements. Ask for a larger one.",
        *method.adapt);
  }
  return fit;
}

std::vector<Fit> fit_ritz(const PosedProblem& problem, const Ritz& method, const Monitor& monitor) {
  if (method.trial) return {fit_trial_formula(problem, method, monitor)};
  Rows rows(problem, empty_series(method), method.solver, monitor);
  if (method.functions.empty()) {
    climb_built_in(rows, method);
  } else {
    climb_listed(rows, method);
  }
  return {rows.finish()};
}

std::vector<Fit> fit_elements(const PosedProblem& problem, const Fem& method,
                              const Monitor& monitor) {
  if (method.adapt) return {fit_adaptively(problem, method, monitor)};
  const std::vector<SizedGrid> meshes = meshes_of(problem, method);
  const std::vector<int> degrees = element_degrees(method);
  if (meshes.size() == 1 && degrees.size() > 1) {
    Rows rows(problem, element_series(method, "Hermite p-series", "degree"), method.solver,
              monitor);
    for (const int degree : degrees) {
      if (!rows.add([&] { return hermite_basis(problem, meshes[0].grid, degree); }, degree)) break;
    }
    return {rows.finish()};
  }
  const bool by_cells = !method.cells.empty() || !method.nodes.empty();
  std::vector<Fit> fits;
  for (const int degree : degrees) {
    Series series = element_series(method, element_label(degree), by_cells ? "cells" : "refine");
    series.uniform = true;
    if (std::ranges::any_of(meshes, &SizedGrid::has_added_nodes)) {
      series.notes.emplace_back(
          "The mesh also has nodes at the supports, point loads and jumps of the data that lie "
          "between those asked for.");
    }
    Rows rows(problem, std::move(series), method.solver, monitor);
    for (const SizedGrid& mesh : meshes) {
      if (!rows.add([&] { return hermite_basis(problem, mesh.grid, degree); }, mesh.size)) break;
    }
    fits.push_back(rows.finish());
  }
  return fits;
}

}  // namespace

std::vector<Method> first_choice(const PosedProblem& problem) {
  if (!on_box(problem)) return {Ritz{.location = problem.location}};
  const bool beam = dimension(problem.domain) == 1;
  // No global basis of the usual size, and no uniform mesh, resolves less than this.
  if (problem.features.finest() < diameter(problem.domain) / (beam ? 100 : 20)) return {};
  const bool broken =
      break_nodes(problem, 0).size() > 2 || (!beam && break_nodes(problem, 1).size() > 2);
  if (!broken) return {Ritz{.location = problem.location}};
  if (beam) return {Fem{.degree = {3, 4, 5, 6, 8}, .refine = {0}, .location = problem.location}};
  return {};
}

bool serves(const Method& method) {
  return std::holds_alternative<Ritz>(method) || std::holds_alternative<Fem>(method);
}

void check(const PosedProblem& problem, const Method& method) {
  if (const auto* ritz = std::get_if<Ritz>(&method)) return check_ritz(problem, *ritz);
  check_elements(problem, std::get<Fem>(method));
}

std::vector<Fit> fit(const PosedProblem& problem, const Method& method, const Monitor& monitor) {
  if (const auto* ritz = std::get_if<Ritz>(&method)) return fit_ritz(problem, *ritz, monitor);
  return fit_elements(problem, std::get<Fem>(method), monitor);
}

std::optional<Fit> reference_solution(const PosedProblem& problem, const std::vector<Fit>& fits,
                                      bool named, const Monitor& monitor) {
  const Accuracy accuracy = accuracy_for(problem, fits, named);
  if (on_box(problem)) {
    Rows rows(problem, element_series({}, "Hermite adaptive", "step"), {}, monitor, !named);
    climb_adaptive_elements(rows, first_grid(problem), accuracy);
    return rows.finish();
  }
  if (std::ranges::any_of(fits, [](const Fit& fit) { return fit.minimum.has_value(); })) return {};
  if (!named) return {};
  Rows rows(problem, empty_series({}), {}, monitor, false);
  climb_weighted_bases(rows, accuracy);
  return rows.finish();
}

}  // namespace ritzkit::dirichlet::bending
