#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/study/curves.hpp>
#include <ritzkit/stochastic/study/estimates.hpp>
#include <ritzkit/stochastic/study/figures.hpp>
#include <ritzkit/stochastic/study/present.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

using Style = Curve::Style;

constexpr std::size_t most_panels = 6;

/// The last row of a series.
struct Answer {
  const Series* series;
  const Row* row;
  int look;

  [[nodiscard]] bool exact() const { return series->reference; }
  [[nodiscard]] std::string title() const { return with_outcome(series_title(*series), *row); }
};

LogDensity log_density_of(const Row& row) {
  return [&density = *density_of(row)](const Points& u) { return density.log_density(u); };
}

class Figures {
 public:
  Figures(const Model& model, const Comparison& comparison) : model_(model) {
    for (int look = 0; const Series& series : comparison.series) {
      if (!series.rows.empty()) answers_.push_back({&series, &series.rows.back(), look});
      if (!series.rows.empty() && series.reference) exact_ = &series.rows.back();
      ++look;
    }
    std::vector<const Row*> rows;
    for (const Answer& answer : answers_) {
      if (answer.row->converged || rows.empty()) rows.push_back(answer.row);
    }
    for (const std::string& name : leading(model.parameters, most_panels)) {
      const auto parameter = std::ranges::find(model.parameters, name, &Reported::name);
      const int j = parameter->quantity;
      const Bounds bounds = j < model.dimension
                                ? model.coordinates[j].bounds
                                : range_of(model, model.derived[j - model.dimension].formula);
      shown_.push_back({static_cast<int>(parameter - model.parameters.begin()),
                        {display_name(model.label(name)), false, view_of(name, bounds, rows)}});
    }
    if (model.dimension != 2 || !exact_) return;
    const Model& plane = density_of(*exact_)->model();
    std::erase_if(rows, [&](const Row* row) { return !in_plane(*row); });
    for (const Coordinate& c : std::span(plane.coordinates).first(2))
      plane_.push_back({display_name(plane.label(c.name)), false, view_of(c.name, c.bounds, rows)});
  }

  void add_to(Section& section) const {
    if (std::ranges::any_of(answers_, [](const Answer& a) { return density_of(*a.row); })) {
      section.figures.push_back(marginals());
    }
    if (!plane_.empty()) add(section, joint());
    for (const Answer& answer : answers_) {
      if (!plane_.empty() && in_plane(*answer.row)) add(section, updates(answer));
    }
    add(section, paths());
    section.frames = frames();
  }

 private:
  static void add(Section& section, Figure figure) {
    const bool taken = std::ranges::count(section.figures, figure.name, &Figure::name) > 0;
    if (!figure.panels.empty() && !taken) section.figures.push_back(std::move(figure));
  }

  /// Whether the row is over the same two coordinates as the exact posterior.
  [[nodiscard]] bool in_plane(const Row& row) const {
    const std::span estimates = std::span(diagnostics(row).estimates).first(2);
    return std::ranges::equal(estimates, std::span(diagnostics(*exact_).estimates).first(2), {},
                              &Estimate::name, &Estimate::name);
  }

  [[nodiscard]] const Axis& axis(int j) const { return shown_[j].axis; }

  [[nodiscard]] Curve curve(const Answer& answer, const Row& row, int j) const {
    Curve c = marginal_curve(row, shown_[j].parameter, *axis(j).range);
    c.label = with_outcome(series_title(*answer.series), row);
    c.look = answer.look;
    if (answer.exact()) c.style = Style::exact;
    return c;
  }

  [[nodiscard]] Panel overlay(int j) const {
    Panel panel{.x = axis(j), .y = {"density"}};
    double top = 0;
    for (const Answer& answer : answers_) {
      if (!density_of(*answer.row)) continue;
      panel.curves.push_back(curve(answer, *answer.row, j));
      top = std::max(top, panel.curves.back().y.maxCoeff());
    }
    for (const Answer& answer : answers_) {
      if (density_of(*answer.row)) continue;
      const double mode = estimate_named(*answer.row, model_.parameters[shown_[j].parameter].name)
                              .mean.value_or(NAN);
      panel.curves.push_back(
          {answer.title(), Array{{mode, mode}}, Array{{0, top}}, Style::line, answer.look});
    }
    if (model_.coordinates.size() == 1 && !model_.prior.empty() &&
        model_.parameters[shown_[j].parameter].quantity == 0) {
      const Array x = Array::LinSpaced(201, axis(j).range->from, axis(j).range->to);
      panel.curves.push_back({"prior", x,
                              exp_or_zero(-Energy(model_, {.free = false, .likelihood = false})(x)),
                              Style::guide});
    }
    return panel;
  }

  [[nodiscard]] Figure marginals() const {
    const int shown = static_cast<int>(shown_.size());
    Figure figure{"posterior", "The posterior density, by each method."};
    if (shown > 1) {
      const char* which =
          shown_.size() < model_.parameters.size() ? "six of the parameters" : "each parameter";
      figure = {"marginals", fmt::format("The marginal density of {}, by each method.", which)};
    }
    for (int j = 0; j < shown; ++j) figure.panels.push_back(overlay(j));
    figure.caption += " The peak is the most probable value, and the width is the uncertainty.";
    if (exact_ && answers_.size() > 1) {
      figure.caption +=
          " An approximation that is narrower than the grey exact curve is too sure of itself.";
    }
    if (!std::ranges::all_of(answers_, [](const Answer& a) { return density_of(*a.row); })) {
      figure.caption += " A vertical line is an estimate with no spread.";
    }
    return figure;
  }

  /// A trial density over the posterior, in two parameters.
  [[nodiscard]] Panel against_exact(const std::string& title, const LogDensity& trial,
                                    const Answer& answer, const Row& row) const {
    Panel panel{title, plane_[0], plane_[1]};
    const Model& model = density_of(*exact_)->model();
    panel.contours = {contours_of(model, log_density_of(*exact_), *panel.x.range, *panel.y.range),
                      contours_of(model, trial, *panel.x.range, *panel.y.range)};
    panel.contours[0].style = Style::exact;
    panel.contours[0].field.label = with_outcome("exact", *exact_);
    panel.contours[1].field.label = with_outcome(series_title(*answer.series), row);
    panel.contours[1].look = answer.look;
    return panel;
  }

  [[nodiscard]] std::string contour_words() const {
    return fmt::format(
        "Contours enclose 20, 50, 80 and 95% of the mass in view, and the densities are over {} "
        "and {} themselves.",
        plane_[0].label, plane_[1].label);
  }

  [[nodiscard]] Figure joint() const {
    Figure figure{"contours",
                  "Each trial density over the posterior, in grey. Tilted contours mean that the "
                  "two parameters are correlated; see which methods follow them. " +
                      contour_words()};
    for (const Answer& answer : answers_) {
      if (is_of<Exact, Mcmc>(*answer.series) || !density_of(*answer.row) || !in_plane(*answer.row))
        continue;
      if (figure.panels.size() == most_panels) break;
      figure.panels.push_back(
          against_exact(answer.title(), log_density_of(*answer.row), answer, *answer.row));
    }
    return figure;
  }

  [[nodiscard]] Figure updates(const Answer& answer) const {
    Figure figure{"mean-field-updates",
                  "The mean field after each update of one factor, over the posterior in grey. "
                  "Each update fits one parameter given the other, and lowers F. " +
                      contour_words()};
    const auto* density = dynamic_cast<const LatticeDensity*>(density_of(*answer.row));
    for (std::size_t i = 0; density && i < std::min(most_panels, density->iterates.size()); ++i) {
      const std::string step = i == 0 ? "start" : fmt::format("update {}", i);
      figure.panels.push_back(
          against_exact(fmt::format("{}: F = {:.5g}", step, answer.row->history[i]),
                        density->iterates[i], answer, *answer.row));
    }
    return figure;
  }

  /// The path of a point mass on the energy: over its one coordinate, or among the level lines of
  /// two.
  [[nodiscard]] Panel path_on_energy(Panel panel, Curve path, const Row& row) const {
    const auto around = [&](const Array& x, const Bounds& bounds) {
      constexpr double least_span = 1e-3;  // Relative: a path that stays put still gets a view.
      const double margin =
          0.25 * std::max(x.maxCoeff() - x.minCoeff(), least_span * (1 + std::abs(x(0))));
      return Range{std::max(x.minCoeff() - margin, (bounds.lower + x.minCoeff()) / 2),
                   std::min(x.maxCoeff() + margin, (bounds.upper + x.maxCoeff()) / 2)};
    };
    const Energy energy(model_, {.free = false});
    const Range x = around(path.x, model_.coordinates[0].bounds);
    if (model_.coordinates.size() == 1) {
      const Array theta = Array::LinSpaced(201, x.from, x.to);
      panel.y.label = "energy";
      path.y = Array::Map(row.history.data(), path.x.size());
      panel.curves.push_back({"energy", theta, energy(theta), Style::exact});
    } else if (model_.coordinates.size() == 2) {
      Contours levels{
          field_of(energy, x, around(path.y, model_.coordinates[1].bounds)), {}, Style::guide};
      const double rise = row.history.front() - row.history.back();
      for (int k = -8; k <= 2; ++k)
        levels.levels.push_back(row.history.back() + std::ldexp(rise, k));
      panel.contours.push_back(std::move(levels));
    }
    panel.curves.push_back(std::move(path));
    return panel;
  }

  [[nodiscard]] Figure paths() const {
    Figure figure{"paths",
                  "The path of each fit from its start, with a marker at each iteration. The "
                  "markers crowd together where it comes to rest."};
    for (const Answer& answer : answers_) {
      const Value& iterates = answer.row->details["iterates"];
      const bool point = is_of<Delta, Laplace>(*answer.series);
      const Value::List& rows = iterates["rows"].items();
      if (rows.size() < 2 || !(point || is_of<Gaussian, Diagonal>(*answer.series))) continue;
      Curve path{answer.title(), Array(rows.size()), Array(rows.size()), Style::marked,
                 answer.look};
      for (Index i = 0; const Value& iterate : rows) {
        path.x(i) = iterate[0].number();
        path.y(i++) = iterate[1].number();
      }
      const Panel panel{answer.title(),
                        {display_name(iterates["columns"][0].text())},
                        {display_name(iterates["columns"][1].text())}};
      figure.panels.push_back(point ? path_on_energy(panel, path, *answer.row) : panel);
      if (!point) figure.panels.back().curves.push_back(path);
    }
    return figure;
  }

  /// The longest ladder, size by size.
  [[nodiscard]] std::vector<Frame> frames() const {
    const Answer longest =
        std::ranges::max(answers_, {}, [](const Answer& a) { return a.series->rows.size(); });
    const std::vector<Row>& rows = longest.series->rows;

    std::vector<Frame> result;
    double top = 0;
    for (const std::size_t k : spaced(rows.size() > 1 ? rows.size() : 0, most_frames)) {
      const Row& row = rows[k];
      Panel panel{.x = axis(0), .y = {"density"}};
      if (!plane_.empty() && in_plane(row)) {
        panel = against_exact("", log_density_of(row), longest, row);
      } else {
        for (const Answer& answer : answers_) {
          if (is_of<Exact, Mcmc>(*answer.series))
            panel.curves.push_back(curve(answer, *answer.row, 0));
        }
        panel.curves.push_back(curve(longest, row, 0));
        for (const Curve& each : panel.curves) {
          top = std::max(top, each.y.isFinite().select(each.y, 0).maxCoeff());
        }
      }
      result.push_back({fmt::format("{} {}, {} unknowns", longest.series->size_name,
                                    row.size.value_or(0), row.unknowns),
                        panel, row.converged});
    }
    for (Frame& frame : result) {
      if (frame.panel.contours.empty()) frame.panel.y.range = Range{0, 1.05 * top};
    }
    return result;
  }

  const Model& model_;
  std::vector<Answer> answers_;
  const Row* exact_ = nullptr;

  struct Shown {
    int parameter;
    Axis axis;
  };
  std::vector<Shown> shown_;
  std::vector<Axis> plane_;  ///< Of the two coordinates, if there are two and an exact posterior.
};

}  // namespace

void add_figures(const Model& model, const Comparison& comparison, Section& section) {
  if (!comparison.best) return;
  Figures(model, comparison).add_to(section);
  if (Figure vectors = forest(model, comparison); !vectors.panels.empty())
    section.figures.push_back(std::move(vectors));
}

void add_sweep_figure(const Sweep& sweep, Section& section) {
  Figure figure{"mean-and-variance", fmt::format("The posterior's mean and variance against {}. "
                                                 "Where the curves part, the methods disagree.{}{}",
                                                 display_name(sweep.name), sweep_remark(section),
                                                 sweep_axis_remark(sweep))};
  for (const auto& member : section.summary["mean"].members()) {
    if (figure.panels.size() >= most_panels) break;
    const std::string& name = member.first;
    const std::string label = display_name(label_of(name, section.summary));
    Panel mean{.x = sweep_axis(sweep), .y = {.label = "mean of " + label, .unit_of = name}};
    Panel variance{.x = mean.x, .y = {"variance of " + label}};
    double top = 0;
    for (int look = 0; const Series& series : section.series) {
      mean.curves.push_back(against_sweep(
          series, look, [&](const Row& row) { return row.details["mean"][name].number(); }));
      const Curve spread = against_sweep(series, look++, [&](const Row& row) {
        return std::pow(row.details["sd"][name].number(), 2);
      });
      if (!spread.y.isFinite().any()) continue;
      variance.curves.push_back(spread);
      top = std::max(top, spread.y.isFinite().select(spread.y, 0).maxCoeff());
    }
    variance.y.range = Range{0, 1.2 * top};
    figure.panels.push_back(std::move(mean));
    if (top > 0) figure.panels.push_back(std::move(variance));
  }
  if (!figure.panels.empty()) section.figures.insert(section.figures.begin(), std::move(figure));
}

}  // namespace ritzkit::bayes
