#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/deterministic/outputs/read.hpp>
#include <ritzkit/deterministic/problem/potential.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/study/outputs.hpp>
#include <ritzkit/deterministic/study/rows.hpp>
#include <ritzkit/deterministic/study/statement.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

constexpr std::size_t shown_columns = 3;  ///< Of outputs or probes, in the table of a series.
constexpr int table_points = 11, curve_points = 401;

Table probe_table(const PosedProblem& problem, const Comparison& comparison) {
  Table table{"probes",
              renamed(problem, "φ and its slope at the probes, from the last row of each method"),
              {{"method"}}};
  const std::vector<std::string> axes = coordinates(problem.domain);
  for (const std::string& x : axes) table.columns.push_back({x});
  table.columns.push_back({renamed(problem, "φ"), 10});
  for (const std::string& x : axes) table.columns.push_back({renamed(problem, "∂φ/∂") + x, 7});
  if (problem.exact) table.columns.push_back({"error", 3, Column::Notation::scientific});
  for (const Series& series : comparison.series) {
    if (series.rows.empty()) continue;
    const Value& found = series.rows.back().details;
    for (std::size_t i = 0; i < found["probes"].items().size(); ++i) {
      std::vector<Value>& line =
          table.rows.emplace_back(1, title_with_state(series, series.rows.back()));
      for (const double x : problem.probes.row(static_cast<Index>(i))) line.emplace_back(x);
      const double phi = found["probes"][i].number();
      line.emplace_back(phi);
      for (const Value& slope : found["probe_gradients"][i].items()) {
        constexpr double round_off = 1e-10;  // A gradient has fewer digits than the values.
        const bool noise =
            std::abs(slope.number()) * diameter(problem.domain) < round_off * std::abs(phi);
        line.push_back(noise ? Value(0) : slope);
      }
      if (problem.exact) line.push_back(found["probe_errors"][i]);
    }
  }
  return table;
}

Table output_table(const PosedOutput& output, std::size_t number, const Comparison& comparison) {
  constexpr std::size_t value_column = 2;
  Table table{fmt::format("output-{}", number),
              fmt::format("{} = {} as the basis grows, with its estimated error", output.name,
                          typeset(output.syntax).text),
              {{"method"},
               {"unknowns"},
               {output.name, 10},
               {"error", 2, Column::Notation::scientific},
               {"order", 2, Column::Notation::fixed},
               {"remarks"}}};
  for (const Series& series : comparison.series) {
    for (const Row& row : series.rows) {
      const auto cell = [&](const char* name) { return row.details[name][output.name]; };
      table.rows.push_back({row_text(series, row), free_unknowns(row), cell("outputs"),
                            cell("output_errors"), cell("output_orders"),
                            row.converged ? Value() : std::string(not_converged)});
      table.columns[value_column].errors.push_back(cell("output_errors").number());
    }
  }
  return table;
}

/// The values at those points that are in the domain, and NaN at the rest.
Array values_at(const Domain& domain, const Points& points,
                const std::function<Array(const Points&)>& f) {
  const std::vector<bool> inside = contains(domain, points, hair(domain));
  std::vector<Index> rows;
  for (Index i = 0; i < points.rows(); ++i) {
    if (inside[i]) rows.push_back(i);
  }
  Array values = Array::Constant(points.rows(), NAN);
  values(rows) = f(points(rows, Eigen::all));
  return values.isFinite().select(values, NAN);
}

struct Profile {
  std::string label;
  Array values;
  Curve::Style style = Curve::Style::line;
};

/// The first rows of a series and its last, and then the exact solution or else the best one.
std::vector<Profile> profiles(const PosedProblem& problem, const Comparison& comparison,
                              const Series& series, const Points& points) {
  const auto of = [&](const Row& row) {
    return values_at(problem.domain, points, std::cref(*row.trial));
  };
  const Row* best = comparison.best_row();
  std::vector<const Row*> rows = first_distinct(series, 3);
  if (!rows.empty() && rows.back() != kept(series).back()) rows.push_back(kept(series).back());
  std::vector<Profile> all;
  for (const Row* row : rows) {
    if (row->converged) all.push_back({fmt::format("N = {}", free_unknowns(*row)), of(*row)});
  }
  if (all.empty()) return all;
  if (problem.exact) {
    const auto exact = [&](const Points& at) {
      return evaluate(*problem.exact, problem.domain, at);
    };
    all.push_back({"exact", values_at(problem.domain, points, exact), Curve::Style::exact});
  } else if (best && best->trial && std::ranges::count(rows, best) == 0) {
    all.push_back({"best solution", of(*best), Curve::Style::exact});
  }
  return all;
}

/// The textbook's table: a line for each point, and a column for each size N of the basis.
void add_value_tables(const PosedProblem& problem, const Comparison& comparison,
                      const Points& points, const std::string& name, const std::string& where,
                      Section& section) {
  constexpr double round_off = 1e-13;  // Of the largest value; a smaller one is shown as 0.
  for (int number = 0; const Series& series : comparison.series) {
    const std::vector<Profile> columns = profiles(problem, comparison, series, points);
    if (columns.empty()) continue;
    Table table{fmt::format("{}-{}", name, ++number),
                fmt::format("{} {}, by {} with N unknowns", renamed(problem, "φ"), where,
                            series_title(series))};
    for (const std::string& axis : coordinates(problem.domain)) table.columns.push_back({axis});
    for (const auto& point : points.rowwise()) table.rows.emplace_back(point.begin(), point.end());
    for (const Profile& column : columns) {
      table.columns.push_back({column.label, 7});
      table.columns.back().unit_of = renamed(problem, "φ");
      const double zero =
          round_off * column.values.isNaN().select(0, column.values.abs()).maxCoeff();
      for (std::size_t i = 0; const double value : column.values) {
        const double shown = std::abs(value) <= zero ? 0 : value;
        table.rows[i++].push_back(std::isnan(value) ? Value() : Value(shown));
      }
    }
    section.tables.push_back(std::move(table));
    define_term(section, "N", "The number of unknowns of the solution in that column or curve.");
    if (!problem.exact)
      define_term(section, "best solution",
                  "The most accurate one of the run, which gives the answer.");
  }
}

std::string cut_text(const Cut& cut) {
  return fmt::format("from {} to {}", tuple(cut.from), tuple(cut.to));
}

/// Whether some series begins with a system that is solved by hand.
bool has_hand_calculation(const Comparison& comparison) {
  constexpr Index by_hand = 3;
  return std::ranges::any_of(comparison.series, [](const Series& series) {
    return !series.rows.empty() && free_unknowns(series.rows.front()) <= by_hand;
  });
}

Figure cut_figure(const PosedProblem& problem, const Comparison& comparison, const Cut& cut,
                  int number) {
  const std::string unknown = renamed(problem, "φ");
  Figure figure{fmt::format("cut-{}", number),
                fmt::format("{} along the cut {}, with N unknowns.", unknown, cut_text(cut))};
  const Points points = points_along(cut, curve_points);
  // A cut that is parallel to an axis is drawn against that coordinate.
  Array along = (points.rowwise() - points.row(0)).square().rowwise().sum().sqrt();
  std::string label = "distance along the cut";
  const auto varies = (points.row(0) != points.row(curve_points - 1)).eval();
  for (Index a = 0; a < points.cols(); ++a) {
    if (!varies(a) || varies.count() > 1) continue;
    along = points.col(a);
    label = coordinates(problem.domain)[a];
  }
  for (const Series& series : comparison.series) {
    Panel panel{series_title(series), {label}, {unknown}};
    for (const Profile& each : profiles(problem, comparison, series, points)) {
      panel.curves.push_back({each.label, along, each.values, each.style});
    }
    if (!panel.curves.empty()) figure.panels.push_back(std::move(panel));
  }
  return figure;
}

Figure output_figure(const PosedProblem& problem, const Comparison& comparison) {
  Figure figure{"outputs",
                "The estimated error of each output. An integral or a flux converges "
                "faster than a gradient."};
  for (const PosedOutput& output : problem.outputs) {
    Panel panel{output.name,
                {"unknowns", true},
                {.label = "error", .logarithmic = true, .unit_of = output.name}};
    for (int look = 0; const Series& series : comparison.series) {
      const Index n = std::ssize(series.rows);
      if (n == 0) continue;
      Curve curve{series_title(series), Array(n), Array(n), Curve::Style::marked, look++};
      for (Index i = 0; const Row& row : series.rows) {
        curve.x(i) = static_cast<double>(free_unknowns(row));
        curve.y(i++) = row.converged ? row.details["output_errors"][output.name].number() : NAN;
      }
      // An output that is exact in every row has no curve worth drawing.
      if ((curve.y.isNaN().select(0, curve.y).maxCoeff() > 2 * curve.y).any())
        panel.curves.push_back(std::move(curve));
    }
    if (!panel.curves.empty()) figure.panels.push_back(std::move(panel));
  }
  return figure;
}

Panel swept_panel(std::string title, std::string label, const Sweep& sweep, const Section& section,
                  const std::function<double(const Row&)>& number) {
  Panel panel{std::move(title), sweep_axis(sweep), {std::move(label)}};
  for (int look = 0; const Series& series : section.series) {
    panel.curves.push_back(against_sweep(series, look++, number));
  }
  return panel;
}

/// A panel for each probe or, if there are many, for each series.
std::vector<Panel> swept_probes(const PosedProblem& problem, const Sweep& sweep,
                                const Section& section) {
  constexpr Index most_panels = 6, most_labels = 10;
  const std::string unknown = renamed(problem, "φ");
  const auto at = [](Index probe) {
    return [probe](const Row& row) { return row.details["probes"][probe].number(); };
  };
  const Index count = problem.probes.rows();
  std::vector<Panel> panels;
  if (count <= most_panels) {
    for (Index i = 0; i < count; ++i) {
      panels.push_back(swept_panel(point_text(problem.probes, i), unknown, sweep, section, at(i)));
    }
    return panels;
  }
  for (const Series& series : section.series) {
    Panel& panel = panels.emplace_back(Panel{series_title(series), sweep_axis(sweep), {unknown}});
    for (int i = 0; i < count; ++i) {
      panel.curves.push_back(against_sweep(series, i, at(i)));
      panel.curves.back().label = count <= most_labels ? point_text(problem.probes, i) : "";
    }
  }
  return panels;
}

void add_if_drawn(Figure figure, Section& section) {
  if (!figure.panels.empty()) section.figures.push_back(std::move(figure));
}

}  // namespace

std::string probe_name(const PosedProblem& problem, Index probe) {
  const Array point = problem.probes.row(probe);
  return renamed(problem, "φ") + tuple({point.data(), point.data() + point.size()});
}

void present_outputs(const PosedProblem& problem, const Comparison& comparison, Section& section) {
  const std::size_t probes = problem.probes.rows();
  if (probes > 0) {
    section.tables.push_back(probe_table(problem, comparison));
    define_term(section, renamed(problem, "φ(…)"),
                "The solution at a probe, a point that the study names. For its error in every "
                "row, list it under outputs.");
    define_term(section, renamed(problem, "∂φ/∂x"),
                "Its slope there along x; likewise along any other axis.");
  }
  if (!problem.outputs.empty() || (probes > 0 && problem.exact)) {
    define_term(section, "error",
                "How far the number before it is from the true one: estimated, or at a probe the "
                "value less the exact one.");
  }
  if (!problem.outputs.empty())
    define_term(section, "order", "Like the rate, but of an output's error.");
  for (std::size_t i = 0; i < probes; ++i) {
    section.details.push_back({{.heading = probe_name(problem, static_cast<Index>(i)),
                                .digits = 9,
                                .unit_of = renamed(problem, "φ")},
                               [i](const Row& row) { return row.details["probes"][i]; },
                               probes > shown_columns});
  }
  for (std::size_t number = 0; const PosedOutput& output : problem.outputs) {
    const std::string& name = output.name;
    section.details.push_back(
        {{name, 9}, [name](const Row& row) { return row.details["outputs"][name]; }, true});
    section.tables.push_back(output_table(output, ++number, comparison));
    define_term(section, name, "The output " + typeset(output.syntax).text + ".");
  }

  if (probes > shown_columns) {
    add_value_tables(problem, comparison, problem.probes, "values", "at the probes", section);
  } else if (dimension(problem.domain) == 1 && problem.cuts.empty() && !problem.eigenproblem &&
             has_hand_calculation(comparison)) {
    const auto [from, to] = bounds(problem.domain).axes[0];
    add_value_tables(problem, comparison, points_along({{from}, {to}}, table_points), "values",
                     "against x", section);
  }
  for (int number = 0; const Cut& cut : problem.cuts) {
    add_value_tables(problem, comparison, points_along(cut, table_points),
                     fmt::format("cut-{}", ++number), "along the cut " + cut_text(cut), section);
  }
}

void add_output_figures(const PosedProblem& problem, const Comparison& comparison,
                        Section& section) {
  add_if_drawn(output_figure(problem, comparison), section);
  for (int number = 0; const Cut& cut : problem.cuts) {
    add_if_drawn(cut_figure(problem, comparison, cut, ++number), section);
  }
}

void add_sweep_figures(const PosedProblem& problem, const Sweep& sweep, Section& section) {
  if (sweep.values.size() < 2) return;
  add_if_drawn(
      {"probes",
       renamed(problem, "φ at the probes across the sweep, from the last row of each series.") +
           sweep_axis_remark(sweep),
       swept_probes(problem, sweep, section)},
      section);
  Figure figure{"outputs-swept", "The outputs across the sweep, from the last row of each series." +
                                     sweep_axis_remark(sweep)};
  for (const PosedOutput& output : problem.outputs) {
    const auto value = [&](const Row& row) { return row.details["outputs"][output.name].number(); };
    figure.panels.push_back(swept_panel("", output.name, sweep, section, value));
  }
  add_if_drawn(std::move(figure), section);
}

}  // namespace ritzkit::dirichlet
