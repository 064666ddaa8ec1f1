#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/deterministic/problem/modes.hpp>
#include <ritzkit/deterministic/study/canvas.hpp>
#include <ritzkit/deterministic/study/mode_figures.hpp>
#include <ritzkit/deterministic/study/modes.hpp>
#include <ritzkit/deterministic/study/rows.hpp>
#include <ritzkit/deterministic/study/seams.hpp>
#include <ritzkit/deterministic/study/statement.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

constexpr int most_drawn_modes = 12;
constexpr int most_eigenvalue_curves = 6;  ///< In one panel.
constexpr std::size_t most_series_panels = 4;

/// Of a mode's largest value. Where it stays below this, as far from a well, its sign is error.
constexpr double too_faint = 3e-4;

Sampler mode_sampler(const Potential& modes, int i) {
  return [mode = modes.mode(i)](const Points& points) { return (*mode)(points); };
}

bool is_rigid(const Vector& eigenvalues, int i) {
  constexpr double round_off = 1e-10;  // Of the largest: what a rigid motion may have.
  return std::abs(eigenvalues[i]) < round_off * eigenvalues.cwiseAbs().maxCoeff();
}

std::string mode_title(const Vector& eigenvalues, int i) {
  return fmt::format("{} = {:.6g}", eigenvalue_name(i),
                     is_rigid(eigenvalues, i) ? 0 : eigenvalues[i]);
}

/// The points at which a graph changes its sign, between two lobes that show.
Curve nodes_of(const Curve& graph) {
  const double faint = too_faint * graph.y.abs().maxCoeff();
  std::vector<double> nodes;
  for (Index last = -1, i = 0; i < graph.y.size(); ++i) {
    if (!(std::abs(graph.y[i]) > faint)) continue;
    if (last >= 0 && graph.y[last] * graph.y[i] < 0) {
      nodes.push_back(
          std::lerp(graph.x[last], graph.x[i], graph.y[last] / (graph.y[last] - graph.y[i])));
    }
    last = i;
  }
  if (nodes.size() == 1) nodes.push_back(nodes[0]);  // A lone point would get a larger marker.
  return {"", Array::Map(nodes.data(), std::ssize(nodes)), Array::Zero(std::ssize(nodes)),
          Curve::Style::points, graph.look};
}

std::vector<Panel> mode_graphs(const PosedProblem& problem, const Potential& modes, int count) {
  constexpr int in_a_panel = 3;
  const auto [from, to] = bounds(problem.domain).axes[0];
  std::vector<Panel> panels;
  for (int i = 0; i < count; ++i) {
    if (i % in_a_panel == 0) {
      panels.push_back({"", {"x"}, {renamed(problem, "φ")}});
      panels.back().curves = {
          {"", Array::LinSpaced(2, from, to), Array::Zero(2), Curve::Style::guide}};
    }
    Curve graph = curve(problem.domain, mode_title(modes.eigenvalues(), i), mode_sampler(modes, i));
    graph.look = i % in_a_panel;
    if (Curve nodes = nodes_of(graph); nodes.x.size() > 0) panels.back().curves.push_back(nodes);
    panels.back().curves.push_back(std::move(graph));
  }
  for (Panel& panel : panels) add_seam_lines(problem, panel);
  return panels;
}

/// A field of size 1 without the points whose sign means nothing: faint ones on the boundary, where
/// a fixed mode is round-off, and those that have only faint neighbours.
Field with_sure_signs(Field field) {
  const Points values = field.values;
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index j = 0; j < values.cols(); ++j) {
      if (!(std::abs(values(i, j)) <= too_faint)) continue;
      const bool inner = i > 0 && j > 0 && i + 1 < values.rows() && j + 1 < values.cols() &&
                         values.block<3, 3>(i - 1, j - 1).allFinite();
      if (!inner || values.block<3, 3>(i - 1, j - 1).abs().maxCoeff() <= too_faint)
        field.values(i, j) = NAN;
    }
  }
  field.label.clear();
  return field;
}

double largest_in(const Panel& panel) {
  const Points& values = panel.fill->values;
  return values.isFinite().select(values.abs(), 0).maxCoeff();
}

/// A solid is cut along the middle plane on which the mode is largest. If that of a box is a node
/// too, the plane is moved off the middle.
Panel mode_slice(const Domain& domain, const std::string& title, const Sampler& mode) {
  constexpr int glance = 17;          // Points along each side.
  constexpr double clearly = 1.01;    // So that round-off does not choose among equals.
  constexpr double off_middle = 0.2;  // Of the height, which is on no node of a low mode.
  const auto size_on = [&](const Sampler& f, int normal) {
    return largest_in(map(domain, "", "", f, {.normal = normal, .points = glance}));
  };
  int best = 2;
  for (const int normal : {1, 0}) {
    if (size_on(mode, normal) > clearly * size_on(mode, best)) best = normal;
  }
  const auto [from, to] = bounds(domain).axes[2];
  const double height = (from + to) / 2 + off_middle * (to - from);
  const Sampler raised = [&](Points points) {
    points.col(2) = height;
    return mode(points);
  };
  if (!std::holds_alternative<Box>(domain) || size_on(mode, best) > too_faint * size_on(raised, 2))
    return map(domain, title, "", mode, {.normal = best});
  Panel panel = map(domain, "", "", raised);
  panel.title = fmt::format("{}, z = {:g}", title, height);
  return panel;
}

std::vector<Panel> mode_maps(const PosedProblem& problem, const Potential& modes, int count) {
  const Domain& domain = problem.domain;
  const Curve seams = dimension(domain) == 2 ? seam_lines(problem) : Curve();
  std::vector<Panel> panels;
  for (int i = 0; i < count; ++i) {
    const std::string title = mode_title(modes.eigenvalues(), i);
    const Sampler mode = mode_sampler(modes, i);
    Panel panel =
        dimension(domain) == 3 ? mode_slice(domain, title, mode) : map(domain, title, "", mode);
    if (const double largest = largest_in(panel); largest > 0) panel.fill->values /= largest;
    panel.fill_range = {-1, 1};
    panel.signed_fill = true;
    panel.contours.push_back({with_sure_signs(*panel.fill), {0}, Curve::Style::outline});
    if (seams.x.size() > 0) panel.curves.push_back(seams);
    panels.push_back(std::move(panel));
  }
  return panels;
}

Figure mode_shapes(const PosedProblem& problem, const Series& series, const Row& row) {
  const auto& modes = static_cast<const Potential&>(*row.trial);
  const int count = std::min(static_cast<int>(modes.eigenvalues().size()), most_drawn_modes);
  if (dimension(problem.domain) == 1) {
    return {"modes",
            fmt::format("The modes, by {}. A marker is a node, where a mode changes its sign; "
                        "higher modes have more.",
                        row_text(series, row)),
            mode_graphs(problem, modes, count)};
  }
  return {"modes",
          fmt::format("The modes{}, scaled to 1, by {}. Red and blue move in opposite directions, "
                      "and the solid nodal lines between them stay at rest. Any combination of "
                      "modes with one eigenvalue is a mode too.",
                      dimension(problem.domain) == 3 ? " on a plane" : "", row_text(series, row)),
          mode_maps(problem, modes, count), count <= 2 || count == 4 ? 2 : 3};
}

Panel error_panel(const Series& series, int modes) {
  Panel panel{series_title(series),
              {"unknowns", true},
              {.label = "λ − λ*", .logarithmic = true, .unit_of = "λ"}};
  const Index rows = std::ssize(series.rows);
  for (const std::size_t i : spaced(modes, most_eigenvalue_curves)) {
    Curve errors{eigenvalue_name(static_cast<Index>(i)), Array(rows), Array(rows),
                 Curve::Style::marked, static_cast<int>(panel.curves.size())};
    for (Index r = 0; const Row& row : series.rows) {
      errors.x[r] = static_cast<double>(free_unknowns(row));
      errors.y[r++] = row.converged ? row.details["eigenvalue_errors"][i].number() : NAN;
    }
    if ((errors.y > 0).count() >= 2) panel.curves.push_back(std::move(errors));
  }
  return panel;
}

}  // namespace

int first_elastic_mode(const Row& row) {
  const Vector eigenvalues = eigenvalues_of(row);
  for (int i = 0; i < eigenvalues.size(); ++i) {
    if (!is_rigid(eigenvalues, i)) return i;
  }
  return 0;
}

void add_mode_figures(const PosedProblem& problem, const Comparison& comparison, Section& section) {
  if (!comparison.best) return;
  const Series& best = comparison.series[comparison.best->series];
  const Row& row = best.rows[comparison.best->row];
  if (eigenvalues_of(row).size() > 0) section.figures.push_back(mode_shapes(problem, best, row));

  Figure errors{"eigenvalue-errors",
                "The error of each eigenvalue as the basis grows, where it is known. A higher mode "
                "has finer waves, and as a rule needs a larger basis."};
  for (const Series& series : comparison.series) {
    Panel panel = error_panel(series, problem.eigenproblem->modes);
    if (!panel.curves.empty()) errors.panels.push_back(std::move(panel));
  }
  if (!errors.panels.empty()) section.figures.push_back(std::move(errors));
}

void add_eigenvalue_sweep(const Sweep& sweep, Section& section) {
  Figure figure{"eigenvalues",
                "The eigenvalues across the sweep, from the last row of each series. Where two "
                "curves meet, two modes share an eigenvalue." +
                    sweep_remark(section) + sweep_axis_remark(sweep)};
  for (const Series& series : section.series) {
    Panel panel{series_title(series), sweep_axis(sweep), {"λ"}};
    for (int i = 0; i < most_eigenvalue_curves; ++i) {
      Curve values = against_sweep(series, i, [i](const Row& row) {
        return row.details["eigenvalues"][static_cast<std::size_t>(i)].number();
      });
      values.label = eigenvalue_name(i);
      if (values.y.isFinite().count() >= 2) panel.curves.push_back(std::move(values));
    }
    if (!panel.curves.empty() && figure.panels.size() < most_series_panels)
      figure.panels.push_back(std::move(panel));
  }
  if (!figure.panels.empty()) section.figures.push_back(std::move(figure));
}

}  // namespace ritzkit::dirichlet
