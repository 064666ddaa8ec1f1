#include <ritzkit/deterministic/bending/deflection.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/study/bending.hpp>
#include <ritzkit/deterministic/study/canvas.hpp>
#include <ritzkit/deterministic/study/rows.hpp>
#include <ritzkit/deterministic/study/statement.hpp>
#include <ritzkit/deterministic/study/worked.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

/// A moment or a shear force, as a formula in the jet.
struct Resultant {
  std::string title, symbol;
  Formula formula;
};

/// The integrand of the potential energy Π. An equation's F is 2Π, and a typed one counts as Π.
Formula potential_energy_density(const PosedProblem& problem) {
  const Functional& functional = *problem.functional;
  const Vector weights = OuterFormula(functional)(Vector::Zero(functional.terms())).gradient;
  return combined_integrand(functional, weights) / (problem.equation ? 2 : 1);
}

std::vector<Resultant> resultants(const PosedProblem& problem) {
  const Formula density = potential_energy_density(problem);
  const Formula along_x = -derivative(density, "u_xx");
  if (dimension(problem.domain) == 1)
    return {{"Bending moment", "M", along_x}, {"Shear force", "V", total_derivative(along_x, 0)}};
  const Formula along_y = -derivative(density, "u_yy"), twist = -derivative(density, "u_xy") / 2;
  const Formula shear_x = total_derivative(along_x, 0) + total_derivative(twist, 1);
  const Formula shear_y = total_derivative(twist, 0) + total_derivative(along_y, 1);
  const Resultant shear{"Shear force", "|Q|",
                        call("sqrt", {shear_x * shear_x + shear_y * shear_y})};
  // The energy (Δw)² has no Poisson's ratio. The shear and the sum of the moments need none.
  if (twist.is(0)) return {{"Moment sum (Mx + My) / (1 + ν)", "M", along_x}, shear};
  return {{"Bending moment along x", "Mx", along_x},
          {"Bending moment along y", "My", along_y},
          {"Twisting moment", "Mxy", twist},
          shear};
}

Sampler resultant_of(const Resultant& resultant, const Row& row, int dimension) {
  constexpr int order = 3;
  std::vector<std::string> names = position_variables(dimension);
  std::ranges::copy(jet_variables(dimension, order), std::back_inserter(names));
  return [program = Program({resultant.formula}, names),
          w = std::static_pointer_cast<const Potential>(row.trial)](const Points& points) -> Array {
    Points inputs(points.rows(), program.inputs());
    inputs << points, w->jet(points, order);
    return program(inputs).col(0);
  };
}

/// Equal steps along the beam, and a point on each side of every node, where a diagram may jump.
Points diagram_points(const Domain& domain, const Row& row) {
  constexpr int steps = 400;
  const auto [from, to] = bounds(domain).axes[0];
  std::vector<double> x;
  for (int i = 0; i <= steps; ++i) x.push_back(std::lerp(from, to, static_cast<double>(i) / steps));
  for (const std::vector<double>& nodes : static_cast<const Potential&>(*row.trial).breaks()) {
    for (const double node : nodes) x.insert(x.end(), {node - hair(domain), node + hair(domain)});
  }
  std::ranges::sort(x);
  return Points::Map(x.data(), std::ssize(x), 1);
}

/// The best row, and before it the first of each series, whose errors the eye can see.
Panel beam_diagram(const PosedProblem& problem, const Comparison& comparison,
                   const Resultant& resultant) {
  constexpr std::size_t most_curves = 4;
  Panel panel{resultant.title, {"x"}, {resultant.symbol}};
  const auto draw = [&](const Series& series, const Row& row, Curve::Style style) {
    const Points points = diagram_points(problem.domain, row);
    panel.curves.push_back(
        {row_text(series, row), points.col(0), resultant_of(resultant, row, 1)(points), style});
  };
  const Series& best_series = comparison.series[comparison.best->series];
  const Row& best = best_series.rows[comparison.best->row];
  draw(best_series, best, Curve::Style::exact);
  for (const Series& series : comparison.series) {
    const auto first = std::ranges::find_if(series.rows, [](const Row& row) {
      return row.trial && row.converged && free_unknowns(row) > 0;
    });
    if (first == series.rows.end() || &*first == &best || first->round_off) continue;
    if (panel.curves.size() < most_curves) draw(series, *first, Curve::Style::line);
  }
  return panel;
}

/// Under a point load or at a corner a resultant may be infinite. Its peak is then left off the
/// colour scale.
Panel plate_map(const PosedProblem& problem, const Row& row, const Resultant& resultant) {
  constexpr double most_points = 0.99, peak = 2, slight = 1e-3;
  Panel panel = map(problem.domain, resultant.title, resultant.symbol,
                    resultant_of(resultant, row, 2), {.points = 65});
  Points& values = panel.fill->values;
  std::vector<double> sizes;
  for (const double value : values.reshaped()) {
    if (std::isfinite(value)) sizes.push_back(std::abs(value));
  }
  if (sizes.empty()) return panel;
  std::ranges::sort(sizes);
  const double usual =
      sizes[static_cast<std::size_t>(most_points * static_cast<double>(sizes.size() - 1))];
  panel.signed_fill = (values < -slight * usual).any();
  if (usual > 0 && sizes.back() > peak * usual) {
    values = (values.abs() > usual).select(usual * values.sign(), values);
    panel.fill->label += ", peaks cut off";
  }
  return panel;
}

/// The finest grid of elements that print can still show.
void add_grid_figure(const Comparison& comparison, Section& section) {
  constexpr Index most_unknowns = 6000;
  std::optional<Panel> panel;
  for (const Series& series : comparison.series) {
    for (const Row* row : kept(series)) {
      const auto* w = dynamic_cast<const bending::Deflection*>(row->trial.get());
      const bending::Grid grid = w ? w->basis().mesh() : bending::Grid();
      if (grid.size() != 2 || row->unknowns > most_unknowns) continue;
      const std::vector<double>&x = grid[0], &y = grid[1];
      std::vector<double> xs, ys;
      const auto add_line = [&](double x0, double y0, double x1, double y1) {
        xs.insert(xs.end(), {x0, x1, NAN});
        ys.insert(ys.end(), {y0, y1, NAN});
      };
      for (const double each : x) add_line(each, y.front(), each, y.back());
      for (const double each : y) add_line(x.front(), each, x.back(), each);
      const Curve lines{"", Array::Map(xs.data(), std::ssize(xs)),
                        Array::Map(ys.data(), std::ssize(ys)), Curve::Style::mesh};
      panel = {.title = row_text(series, *row),
               .x = {"x"},
               .y = {"y"},
               .curves = {lines},
               .true_shape = true};
    }
  }
  if (panel) section.figures.push_back({"mesh", "The cells of the Hermite elements.", {*panel}});
}

/// "w(0.5), w′(0.5), w′(1)", for cubic elements on a beam.
std::string nodal_unknowns(const PosedProblem& problem, const std::vector<double>& nodes) {
  std::vector<std::string> names;
  for (const double x : nodes) {
    for (const int derivative : {0, 1}) {
      const auto is_here = [&](const Restraint& each) {
        return each.derivative == derivative && std::abs(each.at - x) < hair(problem.domain);
      };
      if (std::ranges::any_of(problem.restraints, is_here)) continue;
      names.push_back(fmt::format("φ{}({:g})", derivative == 0 ? "" : "′", x));
    }
  }
  return renamed(problem, listed(names));
}

}  // namespace

void add_bending_figures(const PosedProblem& problem, const Comparison& comparison,
                         Section& section) {
  add_grid_figure(comparison, section);
  if (problem.eigenproblem || !comparison.best) return;
  const Series& series = comparison.series[comparison.best->series];
  const Row& best = series.rows[comparison.best->row];
  const bool beam = dimension(problem.domain) == 1;
  Figure figure{"moments"};
  figure.caption =
      renamed(problem, beam ? "The bending moment M = −EI φ″ and the shear force V = M′, where EI "
                              "is the bending stiffness. Each derivative loses accuracy, so coarse "
                              "solutions are far worse here than in φ."
                            : "The moments and the shear force per unit length, with Mx = −D (φxx "
                              "+ ν φyy) for the bending stiffness D and Poisson's ratio ν.");
  if (!beam) figure.caption += " " + row_text(series, best) + ".";
  if (!problem.equation) figure.caption += " F is taken to be the potential energy.";
  for (const Resultant& each : resultants(problem)) {
    if (beam) {
      figure.panels.push_back(beam_diagram(problem, comparison, each));
      continue;
    }
    figure.panels.push_back(plate_map(problem, best, each));
  }
  section.figures.push_back(std::move(figure));
}

std::vector<Math> bending_basis_lines(const PosedProblem& problem, const Row& row, Index n) {
  const auto* deflection = dynamic_cast<const bending::Deflection*>(row.trial.get());
  if (!deflection) return {};
  const bending::TrialBasis& basis = deflection->basis();
  const bending::Grid mesh = basis.mesh();
  if (mesh.size() == 1 && row.unknowns == 2 * std::ssize(mesh[0]))
    return {notation("A = (" + nodal_unknowns(problem, mesh[0]) + ")")};
  if (!mesh.empty()) {
    return {
        words("Along each axis the unknowns are the value and then the slope of each node that "
              "is not held, each followed by any bubbles of its cell.")};
  }
  std::vector<Formula> functions = basis.written().functions;
  functions.resize(std::min(n, std::ssize(functions)));
  return basis_lines(basis.lift(), functions);
}

Derivation bending_derivation(const PosedProblem& problem, const Series& series) {
  const Math trial = notation(renamed(problem, "φ = Φ_0 + Σ A_i Φ_i"));
  if (SeriesKind::of(series).method != SeriesKind::elements) {
    return {
        "Ritz",
        {trial,
         words(
             "Φ₀ has the prescribed deflections and slopes. Each Φᵢ extends over the whole domain, "
             "and has none where they are prescribed.")}};
  }
  const bool beam = dimension(problem.domain) == 1;
  return {
      "Finite elements",
      {trial, words(beam ? "Each Φᵢ is a cubic on each cell (Hermite's), with a continuous slope. "
                           "At one node its value or its slope is 1, and all others are 0."
                         : "Each Φᵢ is a product of Hermite's cubics along x and y, so the slope "
                           "is continuous. A node has four unknowns: the value, two slopes and "
                           "the twist (Bogner, Fox and Schmit).")}};
}

}  // namespace ritzkit::dirichlet
