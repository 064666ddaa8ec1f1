#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/stochastic/study/curves.hpp>
#include <ritzkit/stochastic/study/estimates.hpp>
#include <ritzkit/stochastic/study/forward.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// The first few of the parameters that the forward problem has, or else of all.
std::vector<std::string> telling_parameters(const Model& model, std::size_t most) {
  const std::vector<std::string>& theta = model.forward->problem->parameters;
  std::vector<Reported> chosen;
  std::ranges::copy_if(model.parameters, std::back_inserter(chosen),
                       [&](const Reported& p) { return std::ranges::count(theta, p.name) > 0; });
  return leading(chosen.empty() ? model.parameters : chosen, most);
}

Table forward_table(const Inversion& inversion) {
  constexpr std::size_t most_parameters_shown = 3;
  const Model& model = *inversion.rows[inversion.best].model;
  const std::vector<std::string> names = telling_parameters(model, most_parameters_shown);
  Table table{"forward",
              "The posterior under each forward basis. The gap is its divergence from the "
              "posterior under the best one.",
              {{"forward basis"}, {"unknowns"}}};
  for (const std::string& name : names) {
    const std::string label = display_name(model.label(name));
    table.columns.push_back({.heading = "mean of " + label, .digits = 5, .unit_of = name});
    table.columns.push_back({.heading = "sd of " + label, .digits = 3, .unit_of = name});
  }
  table.columns.insert(table.columns.end(), {{"gap", 2, Column::Notation::scientific}, {"remark"}});
  for (const ForwardRow& row : inversion.rows) {
    std::vector<Value>& cells = table.rows.emplace_back();
    cells = {basis_title(row.basis().label), row.map()->free_unknowns()};
    for (const std::string& name : names)
      cells.insert(cells.end(), {row.summary["mean"][name], row.summary["sd"][name]});
    const bool is_best = &row == &inversion.rows[inversion.best];
    std::string remark = is_best ? "best" : "";
    if (!row.trustworthy) remark += is_best ? ", not checked" : "not checked";
    cells.insert(cells.end(), {is_best ? Value() : Value(row.gap), remark});
  }
  return table;
}

/// The best posterior, and those of the smallest bases of each series, which differ most from it.
Panel posteriors_panel(const Inversion& inversion, const std::string& name) {
  constexpr int most_of_a_series = 2, most_curves = 5;
  const ForwardRow& best = inversion.rows[inversion.best];
  std::vector<const ForwardRow*> shown{&best};
  std::vector<const Row*> answers{&*best.answer};
  std::map<std::string, int> taken;
  for (const ForwardRow& row : inversion.rows) {
    if (&row == &best || !row.answer || !density_of(*row.answer)) continue;
    if (++taken[row.basis().series] > most_of_a_series || std::ssize(shown) == most_curves)
      continue;
    shown.push_back(&row);
    answers.push_back(&*row.answer);
  }
  const Model& model = *best.model;
  const auto parameter = std::ranges::find(model.parameters, name, &Reported::name);
  const bool is_coordinate = parameter->quantity < model.dimension;
  const Range view = view_of(
      name, is_coordinate ? model.coordinates[parameter->quantity].bounds : Bounds(), answers);
  Panel panel{.x = {display_name(model.label(name)), false, view}, .y = {"density"}};
  for (const ForwardRow* row : shown) {
    Curve& curve = panel.curves.emplace_back(
        marginal_curve(*row->answer, static_cast<int>(parameter - model.parameters.begin()), view));
    curve.label = basis_title(row->basis().label);
    curve.style = row == &best ? Curve::Style::exact : Curve::Style::line;
  }
  return panel;
}

Panel gaps_panel(const Inversion& inversion) {
  Panel panel{.x = {"unknowns of the forward basis", true}, .y = {"gap to the best basis", true}};
  for (const ForwardRow& row : inversion.rows) {
    if (!(row.gap > 0)) continue;
    const std::string title = basis_title(row.basis().series);
    if (panel.curves.empty() || panel.curves.back().label != title)
      panel.curves.push_back({.label = title, .style = Curve::Style::marked});
    Curve& curve = panel.curves.back();
    const Index n = curve.x.size();
    curve.x.conservativeResize(n + 1);
    curve.y.conservativeResize(n + 1);
    curve.x(n) = static_cast<double>(row.map()->free_unknowns());
    curve.y(n) = *row.gap;
  }
  return panel;
}

Figure forward_figure(const Inversion& inversion) {
  const ForwardRow& best = inversion.rows[inversion.best];
  Figure figure{"forward",
                "The posterior under each forward basis. A coarse basis can be as sure as a fine "
                "one, and of another value."};
  if (!best.answer || !density_of(*best.answer)) return figure;
  const Panel gaps = gaps_panel(inversion);
  const bool converges =
      std::ranges::any_of(gaps.curves, [](const Curve& c) { return c.x.size() > 1; });
  for (const std::string& name : telling_parameters(*best.model, converges ? 3 : 4))
    figure.panels.push_back(posteriors_panel(inversion, name));
  if (!converges) return figure;
  figure.panels.push_back(gaps);
  figure.caption += " The gap, its divergence from the best, falls as the basis grows.";
  return figure;
}

std::string basis_finding(const ForwardRow& row) {
  const std::string solved =
      fmt::format("The forward problem is solved by {}, with {}.", basis_title(row.basis().label),
                  counted(row.map()->free_unknowns(), "unknown"));
  if (!row.error) return solved;
  constexpr double unseen = 1e-4;
  if (row.error->shift < unseen)
    return fmt::format("{} Its error moves no mean by more than {:g} standard deviations.", solved,
                       unseen);
  return fmt::format("{} Its error moves a mean by up to about {:.2g} standard deviations.", solved,
                     row.error->shift);
}

/// The answer is right to a twentieth of an sd or so, which smaller distances would not show.
void add_distances(const Comparison& comparison, Section& section) {
  constexpr double visible = 0.1;
  if (!comparison.trustworthy()) return;
  const Value& best = comparison.summary;
  for (const Series& series : comparison.series) {
    if (series.rows.empty() || &series == &comparison.series[comparison.best->series]) continue;
    const Row& row = series.rows.back();
    if (!row.converged || !density_of(row)) continue;
    double farthest = 0, least_ratio = infinity, most_ratio = 0;
    for (const Reported& parameter : density_of(row)->model().parameters) {
      const std::string& name = parameter.name;
      const double sd = best["sd"][name].number(), ratio = row.details["sd"][name].number() / sd;
      const double distance = row.details["mean"][name].number() - best["mean"][name].number();
      farthest = std::fmax(farthest, std::abs(distance) / sd);
      least_ratio = std::fmin(least_ratio, ratio);
      most_ratio = std::fmax(most_ratio, ratio);
    }
    if (farthest < visible) continue;
    section.findings.push_back(fmt::format(
        "The means of {} lie up to {:.2g} standard deviations from the answer, and its standard "
        "deviations are {:.2g} to {:.2g} times the answer's.",
        series_title(series), farthest, least_ratio, most_ratio));
  }
}

/// From the lines `data ~ distribution(phi(…), …)`: the observable and the value of each row.
std::multimap<int, double> measurements(const Model& model) {
  std::multimap<int, double> all;
  for (const Line& line : model.likelihood) {
    if (!line.distribution || line.arguments[0].op() != Op::variable) continue;
    const Variable& centre = model.variables.at(line.arguments[0].name());
    const bool is_column = line.outcome.op() == Op::variable;
    const Array values = is_column ? model.variables.at(line.outcome.name()).values
                                   : Array::Constant(1, line.outcome.constant().value_or(NAN));
    if (!centre.is_observable() || values.size() == 0) continue;
    for (Index row = 0; row < line.rows; ++row) {
      all.emplace(centre.inputs[std::min(row, centre.rows() - 1)] - first_observable,
                  values(std::min(row, values.size() - 1)));
    }
  }
  return all;
}

void add_readings(const Model& model, Inferred& found) {
  const std::vector<Observable>& observables = model.forward->observables;
  std::multimap<int, double> readings = measurements(model);
  for (int i = 0; i < std::ssize(observables); ++i) {
    if (observables[i].kind != Observable::point_value || observables[i].component > 0)
      readings.erase(i);
    if (observables[i].kind == Observable::point_value && !readings.contains(i))
      readings.emplace(i, NAN);
  }
  found.readings.resize(std::ssize(readings), found.problem->dimension);
  found.measured.resize(std::ssize(readings));
  for (Index row = 0; const auto& [i, value] : readings) {
    std::ranges::copy(observables[i].at, found.readings.row(row).begin());
    found.measured(row++) = value;
  }
}

}  // namespace

std::string basis_title(std::string label) {
  for (const std::string noun : {"cell", "term"}) {
    const std::string lead = ", " + noun + "s ";
    const std::size_t at = label.rfind(lead);
    const int count = at == label.npos ? 0 : std::atoi(label.c_str() + at + lead.size());
    if (count > 0) label = label.substr(0, at) + ", " + counted(count, noun);
  }
  const std::size_t comma = std::min(label.find(','), label.size());
  const std::string method = label.substr(0, label.find_first_of(" ,"));
  if (method == "fem" && comma > method.size()) {
    const std::size_t element = method.size() + 1;
    return fmt::format("FEM ({}){}", label.substr(element, comma - element), label.substr(comma));
  }
  const std::map<std::string, std::string> titles{
      {"fem", "FEM"}, {"ritz", "Ritz"}, {"galerkin", "Galerkin"}};
  return titles.contains(method) ? titles.at(method) + label.substr(method.size()) : label;
}

void add_forward(const Inversion& inversion, bool figures, Section& section) {
  section.more.emplace_back("forward", inversion.comparison.summary["forward"]);
  add_distances(inversion.comparison, section);
  section.findings.push_back(basis_finding(inversion.rows[inversion.best]));
  if (inversion.rows.size() == 1) return;
  section.tables.insert(section.tables.begin(), forward_table(inversion));
  if (!figures) return;
  Figure figure = forward_figure(inversion);
  if (!figure.panels.empty()) section.figures.push_back(std::move(figure));
}

Inferred inferred(const Inversion& inversion) {
  constexpr Index draws = 512;  // They give a field's spread to 3%, which no eye sees.
  const Model& model = *inversion.rows[inversion.best].model;
  Inferred found{.problem = model.forward->problem,
                 .basis = model.forward->basis,
                 .typical = model.forward->typical,
                 .centre = inversion.sample->centre(),
                 .draws = inversion.sample->draws(draws)};
  add_readings(model, found);
  return found;
}

}  // namespace ritzkit::bayes
