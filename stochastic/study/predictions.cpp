#include <ritzkit/common/report/drawing/band.hpp>
#include <ritzkit/common/report/drawing/scale.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/stochastic/prediction/predictive.hpp>
#include <ritzkit/stochastic/study/predictions.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace ritzkit::bayes {
namespace {

constexpr std::size_t most_settings = 6;  ///< Panels.
constexpr Index band_points = 49;         ///< Along the axis.
constexpr Index band_sample = 2048;  ///< Of the posterior: an edge is good to a hair's breadth.

/// A row of a predictor, as it was given.
Value cell_of(const Observed& predictor, Index row) {
  const DataColumn& column = predictor.column;
  if (predictor.rows() == 1) row = 0;
  if (predictor.columns > 0)
    return fmt::format(
        "{:g}", fmt::join(column.values.segment(row * predictor.columns, predictor.columns), " "));
  if (column.groups.empty()) return column.values(row);
  return column.groups[std::lround(column.values(row)) - 1];
}

std::string cell_text(const Observed& predictor, Index row) {
  const Value cell = cell_of(predictor, row);
  return cell.text().empty() ? fmt::format("{:g}", cell.number()) : cell.text();
}

/// A few words on each predictor, between commas.
std::string listed(const std::vector<Observed>& predictors,
                   const std::function<std::string(const Observed&)>& words) {
  std::vector<std::string> parts;
  std::ranges::transform(predictors, std::back_inserter(parts), words);
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// "county = Aitkin, floor = 0"
std::string setting_text(const std::vector<Observed>& predictors, Index row) {
  return listed(predictors, [row](const Observed& o) {
    return display_name(o.name.value) + " = " + cell_text(o, row);
  });
}

Observed one_row(const Observed& predictor, Index row) {
  const Value cell = cell_of(predictor, row);
  if (predictor.column.groups.empty()) return {predictor.name, cell.number()};
  return Observed::groups(predictor.name, {cell.text()});
}

void share_y_axis(std::vector<Panel>& panels) {
  drawing::Extent extent;
  for (const Panel& panel : panels) {
    for (const Curve& curve : panel.curves) {
      for (const double y : curve.y) extent.add(y);
    }
  }
  for (Panel& panel : panels) panel.y.range = extent.range(0.05);
}

/// The density of a new value over a histogram of the data, for an outcome with no predictors. The
/// bins of a count hold whole numbers.
Panel distribution_panel(const std::string& name, const Conditional& given, const Array& data,
                         Predictive& predictive) {
  constexpr double most_bins = 40, overhang = 0.1;
  constexpr Index curve_points = 121;
  const double least = data.minCoeff(), span = data.maxCoeff() - least,
               count = static_cast<double>(data.size());
  const double wanted =
      span / std::min(std::ceil(2 * std::cbrt(count)) + 4, most_bins);  // Rice's rule.
  const double width = given.discrete ? std::ceil(wanted) : wanted,
               first = given.discrete ? least - 0.5 : least;
  const auto bins =
      static_cast<Index>(given.discrete ? std::ceil((span + 1) / width) : std::round(span / width));
  Array heights = Array::Zero(bins);
  for (const double y : data)
    heights(std::min(static_cast<Index>((y - first) / width), bins - 1)) += 1 / (count * width);

  const Array edges = Array::LinSpaced(bins + 1, first, first + width * static_cast<double>(bins));
  Array corners(2 * bins), tops(2 * bins);
  for (Index i = 0; i < bins; ++i) {
    corners.segment(2 * i, 2) = edges.segment(i, 2);
    tops.segment(2 * i, 2) = heights(i);
  }
  const Array at = given.discrete ? edges
                                  : Array::LinSpaced(curve_points, least - overhang * span,
                                                     least + (1 + overhang) * span);
  const Array below = predictive.cdf(given, at);
  const Index n = at.size() - 1;
  const Curve model{"a new value", (at.head(n) + at.tail(n)) / 2,
                    (below.tail(n) - below.head(n)) / (at(1) - at(0)),
                    given.discrete ? Curve::Style::marked : Curve::Style::line, 0};
  return {"",
          {display_name(name)},
          {given.discrete ? "probability" : "density"},
          {band("data", corners, Array::Zero(2 * bins), tops), model}};
}

/// The figure of one outcome against one predictor.
class Regression {
 public:
  Regression(Predictor& predictor, const Target& target) : predictor_(predictor), target_(target) {}

  /// Picks the axis and the settings of the other predictors. False if there is no such figure.
  bool arrange(bool asked) {
    std::vector<Observed> candidates, others;
    for (const std::string& name : target_.predictors) {
      const std::optional<DataColumn> old = predictor_.observed(name);
      if (!old) return false;
      const auto given = std::ranges::find_if(
          predictor_.new_data(), [&](const Observed& o) { return o.name.value == name; });
      const bool is_given = given != predictor_.new_data().end();
      const bool is_column = old->values.size() == target_.rows;
      if (!is_given && (asked || !is_column)) continue;
      const bool is_number = is_column && old->groups.empty() && !target_.indices.contains(name);
      (is_number ? candidates : others).push_back(is_given ? *given : Observed(name, *old));
    }
    const auto is_fixed = [](const Observed& o) {
      return o.column.values.minCoeff() == o.column.values.maxCoeff();
    };
    if (candidates.size() > 1) {
      std::ranges::copy_if(candidates, std::back_inserter(others), is_fixed);
      std::erase_if(candidates, is_fixed);
    }
    if (candidates.size() != 1 || target_.rows < 2) return false;
    axis_ = candidates[0].name.value;
    const Array old = predictor_.observed(axis_)->values;
    range_ = {std::min(old.minCoeff(), candidates[0].column.values.minCoeff()),
              std::max(old.maxCoeff(), candidates[0].column.values.maxCoeff())};

    Index rows = 1;
    for (const Observed& other : others) rows = std::max(rows, other.rows());
    std::set<std::string> seen;
    for (Index row = 0; row < rows && settings_.size() < most_settings; ++row) {
      if (!seen.insert(setting_text(others, row)).second) continue;
      std::vector<Observed>& setting = settings_.emplace_back();
      for (const Observed& other : others) setting.push_back(one_row(other, row));
    }
    // Unasked, a row that has an effect of its own has no fit to show.
    return range_.from < range_.to && (asked || at(settings_[0], range_.from).effects.empty());
  }

  std::vector<Panel> panels(Predictive& predictive) {
    std::vector<Panel> all;
    for (const std::vector<Observed>& setting : settings_)
      all.push_back(panel(setting, predictive));
    if (all.size() > 1) share_y_axis(all);
    return all;
  }

 private:
  Conditional at(std::vector<Observed> setting, double x) {
    setting.emplace_back(axis_, x);
    return predictor_.at(target_, setting, 0);
  }

  Panel panel(const std::vector<Observed>& setting, Predictive& predictive) {
    const Array x = Array::LinSpaced(band_points, range_.from, range_.to);
    Points outcome(band_points, 3), fit(band_points, 3);
    bool has_mean = true;
    // All rows are read first, so that one solve of a forward problem serves them all.
    std::vector<Conditional> rows;
    for (const double value : x) rows.push_back(at(setting, value));
    for (Index i = 0; i < band_points; ++i) {
      const Conditional& given = rows[i];
      outcome.row(i) = Array::Map(predictive.quantiles(given).data(), 3);
      has_mean = has_mean && given.has_spread && given.moments > 0;
      if (has_mean) fit.row(i) = Array::Map(predictive.fit_quantiles(given).data(), 3);
    }
    Panel panel{setting_text(setting, 0), {display_name(axis_)}, {display_name(target_.name)}};
    panel.curves.push_back(band("a new value, 90%", x, outcome.col(0), outcome.col(2)));
    if (has_mean) panel.curves.push_back(band("the fit, 90%", x, fit.col(0), fit.col(2)));
    panel.curves.push_back({has_mean ? "the fit" : "median", x,
                            has_mean ? fit.col(1) : outcome.col(1), Curve::Style::line, 0});
    panel.curves.push_back(data(setting));
    return panel;
  }

  /// The rows of the setting's groups. A number of many values, such as an age, selects none.
  Curve data(const std::vector<Observed>& setting) {
    std::vector<Index> rows(target_.rows);
    std::iota(rows.begin(), rows.end(), 0);
    for (const Observed& fixed : setting) {
      const Observed old(fixed.name, *predictor_.observed(fixed.name.value));
      if (old.rows() != target_.rows) continue;
      const std::set<double> levels(old.column.values.begin(), old.column.values.end());
      const bool is_level =
          levels.size() <= most_settings && levels.contains(fixed.column.values(0));
      if (old.column.groups.empty() && !target_.indices.contains(fixed.name.value) && !is_level)
        continue;
      const Value wanted = cell_of(fixed, 0);
      std::erase_if(rows, [&](Index row) {
        const Value cell = cell_of(old, row);
        return cell.number() != wanted.number() &&
               (cell.text().empty() || cell.text() != wanted.text());
      });
    }
    constexpr int black = 6;
    return {rows.empty() ? "" : "data", predictor_.observed(axis_)->values(rows),
            predictor_.outcomes(target_)(rows), Curve::Style::points, black};
  }

  Predictor& predictor_;
  const Target& target_;
  std::string axis_;
  Range range_;
  std::vector<std::vector<Observed>> settings_;
};

Panel interval_panel(const Predictor& predictor, const std::string& name, const Value& quantiles) {
  constexpr std::size_t most_rows = 30;
  const std::vector<std::size_t> rows = spaced(quantiles.items().size(), most_rows);
  const Index count = std::ssize(rows);
  const auto heading = [](const Observed& o) { return display_name(o.name.value); };
  Panel panel{.x = {display_name(name)}, .y = {listed(predictor.new_data(), heading)}};
  Curve intervals{"", Array::Constant(3 * count, NAN), Array::Constant(3 * count, NAN),
                  Curve::Style::interval, 0};
  Curve medians{"a new value: median and 90%", Array(count), Array(count), Curve::Style::points, 0};
  for (Index i = 0; i < count; ++i) {
    const Value& q = quantiles[rows[i]];
    const auto value = [&](const Observed& o) { return cell_text(o, static_cast<Index>(rows[i])); };
    panel.y.names.push_back(listed(predictor.new_data(), value));
    medians.x(i) = q[1].number();
    intervals.y.segment(3 * i, 2) = medians.y(i) = place_of_name(i);
    intervals.x.segment(3 * i, 2) << q[0].number(), q[2].number();
  }
  panel.curves = {intervals, medians};
  return panel;
}

}  // namespace

Table prediction_table(const Predictor& predictor, const Value& predicted) {
  Table table{"predictions",
              "Predictions for new data. The sd and the quantiles of an outcome include its noise",
              {{"quantity"}}};
  for (const Observed& given : predictor.new_data()) table.columns.push_back({given.name.value});
  table.columns.insert(table.columns.end(), {{"mean"}, {"sd"}, {"5%", 4}, {"50%", 4}, {"95%", 4}});
  for (const auto& [name, lists] : predicted.members()) {
    for (std::size_t row = 0; const Value& q : lists["quantiles"].items()) {
      std::vector<Value>& cells = table.rows.emplace_back(1, name);
      for (const Observed& given : predictor.new_data())
        cells.push_back(cell_of(given, static_cast<Index>(row)));
      cells.insert(cells.end(), {lists["mean"][row], lists["sd"][row], q[0], q[1], q[2]});
      ++row;
    }
  }
  return table;
}

Figure prediction_figure(Predictor& predictor, const Comparison& comparison) {
  constexpr Index least_for_a_histogram = 15;
  Figure figure{"prediction",
                "The data, and what a new value is likely to be. If the model suits the data, the "
                "two agree."};
  const Row& best = *comparison.best_row();
  if (!density_of(best)) return figure;
  Predictive predictive(predictor.model(), best, band_sample);
  bool any_fit = false;
  for (const Target& target : predictor.targets()) {
    const Value& quantiles = comparison.summary["predicted"][target.name]["quantiles"];
    const bool asked = quantiles.defined();
    if (!target.line.random || (!asked && !predictor.asked().empty())) continue;
    std::vector<Panel> panels;
    try {
      const Array data = predictor.outcomes(target);
      const bool all_seen = !target.is_censored() && data.minCoeff() < data.maxCoeff();
      if (Regression regression(predictor, target); regression.arrange(asked)) {
        panels = regression.panels(predictive);
        any_fit = true;
      } else if (predictor.new_data().empty() && all_seen && target.rows >= least_for_a_histogram) {
        panels = {distribution_panel(target.name, predictor.at(target, {}, 0), data, predictive)};
      }
    } catch (const InputError&) {  // It has predictors after all, or they must be whole numbers.
    }
    if (panels.empty() && asked) panels = {interval_panel(predictor, target.name, quantiles)};
    figure.panels.insert(figure.panels.end(), panels.begin(), panels.end());
  }
  if (any_fit) {
    figure.caption +=
        " The fit is the mean of the outcome given the parameters. The band for a new value adds "
        "the noise, so about nine in ten of the data should lie in it.";
  }
  if (!best.converged) figure.caption += " It rests on a solve that did not converge.";
  return figure;
}

}  // namespace ritzkit::bayes
