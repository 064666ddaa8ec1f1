#include <ritzkit/common/report/convergence.hpp>
#include <ritzkit/common/report/drawing/scale.hpp>
#include <ritzkit/common/report/drawing/slope.hpp>
#include <ritzkit/common/report/series_table.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace ritzkit {
namespace {

using Rows = std::vector<const Row*>;
using Quantity = double (*)(const Row&);

double unknowns(const Row& row) { return static_cast<double>(row.unknowns); }
double size(const Row& row) { return row.size.value_or(NAN); }
double cell_size(const Row& row) { return row.h.value_or(NAN); }
double seconds(const Row& row) { return row.seconds; }
double gap(const Row& row) { return row.gap.value_or(NAN); }
double functional(const Row& row) { return row.functional.value_or(NAN); }

/// The rows of one series that a figure shows, and the look that it has in all of them.
struct Track {
  const Series& series;
  int look;
  Rows rows;
};

/// The series that have a row that is `wanted`, with those rows. The reference is not among them.
std::vector<Track> tracks(const Section& section, const std::function<bool(const Row&)>& wanted) {
  std::vector<Track> result;
  for (int i = 0; i < std::ssize(section.series); ++i) {
    Track track{section.series[i], i};
    for (const Row& row : track.series.rows) {
      if (wanted(row)) track.rows.push_back(&row);
    }
    if (!track.rows.empty() && !track.series.reference) result.push_back(std::move(track));
  }
  return result;
}

Array values(std::span<const Row* const> rows, Quantity quantity) {
  Array result(rows.size());
  std::ranges::transform(rows, result.data(), [&](const Row* row) { return quantity(*row); });
  return result;
}

Curve curve(const Track& track, Quantity x, Quantity y) {
  return {series_title(track.series), values(track.rows, x), values(track.rows, y),
          track.rows.size() > 1 ? Curve::Style::marked : Curve::Style::points, track.look};
}

Index count_points(const Panel& panel) {
  Index count = 0;
  for (const Curve& curve : panel.curves) {
    count += curve.style == Curve::Style::guide ? 0 : curve.x.size();
  }
  return count;
}

/// The largest x over the least.
double spread(const Panel& panel) {
  double least = INFINITY, most = 0;
  for (const Curve& curve : panel.curves) {
    least = std::min(least, curve.x.minCoeff());
    most = std::max(most, curve.x.maxCoeff());
  }
  return most / least;
}

/// The slope of the least-squares line through ln gap against ln x.
double fitted_slope(std::span<const Row* const> rows, Quantity x) {
  double n = 0, su = 0, sv = 0, suu = 0, suv = 0;
  for (const Row* row : rows) {
    const double u = std::log(x(*row)), v = std::log(gap(*row));
    n += 1, su += u, sv += v, suu += u * u, suv += u * v;
  }
  return (n * suv - su * sv) / (n * suu - su * su);
}

/// The last rows, if their gap follows a power law. Under uniform refinement it does; otherwise
/// the slope must be the same early and late, which rules out spectral convergence.
Rows power_law_rows(const Track& track) {
  Rows rows = track.rows;
  std::erase_if(rows, [](const Row* row) { return row->round_off; });
  if (rows.size() < (track.series.uniform ? 2 : 5)) return {};
  const std::size_t count = track.series.uniform ? 3 : (rows.size() + 2) / 2;
  const Rows late(rows.end() - std::min(count, rows.size()), rows.end());
  const double slope = fitted_slope(late, unknowns);
  if (!(slope < -0.1)) return {};
  if (track.series.uniform) return late;
  const double early = fitted_slope(std::span(rows).first(count), unknowns);
  return slope > -10 && std::abs(early / slope - 1) < 0.25 ? late : Rows();
}

struct Measure {
  std::string name;
  Quantity quantity;
};

/// One section at one swept value.
struct View {
  const Section& section;
  std::optional<double> at;

  [[nodiscard]] bool shows(const Row& row) const { return row.at == at && row.converged; }

  /// What measures a basis: its unknowns, unless a ladder grows without gaining any.
  [[nodiscard]] Measure basis() const {
    for (const Track& track : tracks(section, [&](const Row& row) { return shows(row); })) {
      const Row &first = *track.rows.front(), &last = *track.rows.back();
      if (first.size != last.size && first.unknowns == last.unknowns) {
        return {track.series.size_name, size};
      }
    }
    return {"unknowns", unknowns};
  }

  [[nodiscard]] Panel gap_panel(const Measure& measure) const {
    const Quantity x = measure.quantity;
    Panel panel{.x = {measure.name, true}, .y = {section.gap_meaning, true}};
    const auto wanted = [&](const Row& row) { return shows(row) && gap(row) > 0 && x(row) > 0; };
    const std::vector<Track> all = tracks(section, wanted);
    drawing::Extent across(true), up(true);
    for (const Track& track : all) {
      panel.curves.push_back(curve(track, x, gap));
      if (!std::ranges::is_sorted(panel.curves.back().x))
        panel.curves.back().style = Curve::Style::points;
      for (const Row* row : track.rows) across.add(x(*row)), up.add(gap(*row));
    }
    for (std::size_t i = 0; i < all.size() && x == unknowns; ++i) {
      const Rows rows = power_law_rows(all[i]);
      if (rows.empty()) continue;
      double slope = fitted_slope(rows, unknowns), order = -slope / 2;
      if (const double in_h = fitted_slope(rows, cell_size); all[i].series.uniform && in_h > 0) {
        order = in_h / 2;
        slope = -in_h / std::ceil(-in_h / slope - 0.1);  // In the end, unknowns ∝ h^−dimension.
      }
      panel.curves[i].label += fmt::format(", order {:.2f}", order);
      drawing::add_reference_slope(panel, i, {unknowns(*rows.back()), gap(*rows.back())}, slope,
                                   across.range(0), up.range(0));
    }
    return panel;
  }

  [[nodiscard]] Panel functional_panel(std::optional<double> minimum) const {
    const Measure x = basis();
    Panel panel{.x = {x.name, true}, .y = {"F"}};
    drawing::Extent extent(true);
    for (const Track& track : tracks(section, [&](const Row& row) {
           return shows(row) && row.functional && x.quantity(row) > 0;
         })) {
      const Row& last = *track.rows.back();
      if (track.rows.size() == 1 && !last.gap && !last.upper_bound) continue;  // Another kind of F.
      panel.curves.push_back(curve(track, x.quantity, functional));
      for (const Row* row : track.rows) extent.add(x.quantity(*row));
    }
    if (minimum) {
      const Range range = *(panel.x.range = extent.range(0.05));
      panel.curves.push_back({"minimum", Eigen::Array2d(range.from, range.to),
                              Eigen::Array2d(*minimum, *minimum), Curve::Style::guide});
    }
    return panel;
  }

  /// Of each series, the solve that took the most steps.
  [[nodiscard]] Panel iteration_panel() const {
    Panel panel{.x = {"iteration"}, .y = {"F"}};
    for (const Track& track :
         tracks(section, [&](const Row& row) { return row.at == at && row.history.size() > 3; })) {
      const Row& row = **std::ranges::max_element(track.rows, {},
                                                  [](const Row* r) { return r->history.size(); });
      const Index count = std::ssize(row.history);
      std::string label = series_title(track.series);
      if (track.rows.size() > 1 && row.size) {
        label += fmt::format(", {} {:g}", track.series.size_name, *row.size);
      }
      panel.curves.push_back({label + (row.converged ? "" : ", not converged"),
                              Array::LinSpaced(count, 0, count - 1.0),
                              Eigen::Map<const Array>(row.history.data(), count),
                              count > 60 ? Curve::Style::line : Curve::Style::marked, track.look});
      if (count > 60) panel.x = {"iteration + 1", true};  // F does most of its falling early.
    }
    for (Curve& curve : panel.curves) curve.x += panel.x.logarithmic ? 1 : 0;
    return panel;
  }
};

/// F of each series' largest basis at each value.
Panel sweep_panel(const Section& section, const Sweep& sweep) {
  Panel panel{.x = {display_name(sweep.name)}, .y = {"F"}};
  for (int look = 0; const Series& series : section.series) {
    Curve f =
        against_sweep(series, look++, [](const Row& row) { return row.functional.value_or(NAN); });
    if (f.y.isFinite().count() >= 2) panel.curves.push_back(std::move(f));
  }
  return panel;
}

std::vector<std::optional<double>> shown_values(const std::optional<Sweep>& sweep) {
  if (!sweep || sweep->shown.empty()) return {std::nullopt};
  return {sweep->shown.begin(), sweep->shown.end()};
}

std::string where(const std::optional<Sweep>& sweep, std::optional<double> at) {
  return at ? fmt::format("{} = {:g}", display_name(sweep->name), *at) : "";
}

/// What a reader must know about a plot of the gap.
std::string gap_remarks(const View& view, const Panel& panel) {
  std::string text;
  const auto add = [&](const char* remark, const std::function<bool(const Row&)>& holds) {
    const auto here = [&](const Row& row) { return row.at == view.at && holds(row); };
    if (!tracks(view.section, here).empty()) text += remark;
  };
  if (!panel.marks.empty()) {
    text +=
        " An order is that of √gap: in h under uniform refinement, otherwise in 1/unknowns. A "
        "triangle gives the slope of the gap itself.";
  }
  add(" Some gaps are estimates.",
      [](const Row& row) { return gap(row) > 0 && row.gap_kind == GapKind::estimate; });
  add(" Some gaps are at round-off.", [](const Row& row) { return gap(row) > 0 && row.round_off; });
  add(" Gaps of zero are left out.", [](const Row& row) { return gap(row) <= 0; });
  add(" Rows that did not converge are left out.", [](const Row& row) { return !row.converged; });
  return text;
}

}  // namespace

std::vector<Figure> convergence_figures(const Section& section, const std::optional<Sweep>& sweep) {
  std::vector<Figure> figures;
  const std::vector<std::optional<double>> shown = shown_values(sweep);
  const auto add = [&](const char* name, std::string caption, Panel panel, std::string title) {
    if (count_points(panel) < 2) return;
    panel.title = std::move(title);
    figures.push_back({section.key + "-" + name, std::move(caption), {std::move(panel)}});
  };
  for (const std::optional<double>& at : shown) {
    const View view{section, at};
    const std::string title = where(sweep, at);
    const Panel gaps = view.gap_panel(view.basis());
    add("convergence", "The gap as the basis grows." + gap_remarks(view, gaps), gaps, title);
    add("functional", "F as the basis grows.",
        view.functional_panel(at == shown.front() ? section.minimum : std::nullopt), title);
    if (const Panel times = view.gap_panel({"seconds", seconds}); spread(times) > 2) {
      add("time", "The gap against the time of each solve.", times, title);
    }
    add("iterations", "F at the start and after each iteration.", view.iteration_panel(), title);
  }
  if (sweep)
    add("sweep", "F in the largest basis of each method.", sweep_panel(section, *sweep), "");
  return figures;
}

Figure side_by_side(const Results& results) {
  Figure figure{.name = "convergence",
                .caption = "The gap as the basis grows, on one scale.",
                .columns = static_cast<int>(results.sections.size())};
  drawing::Extent gaps(true);
  Index points = 0;
  for (const Section& section : results.sections) {
    const View view{section, shown_values(results.sweep).front()};
    Panel& panel = figure.panels.emplace_back(view.gap_panel(view.basis()));
    panel.title = section.title + (view.at ? ", " + where(results.sweep, view.at) : "");
    if (panel.curves.empty()) panel.title += ": no gap above zero";
    for (const Curve& curve : panel.curves) {
      for (const double y : curve.y) gaps.add(y);
    }
    for (const Mark& mark : panel.marks) gaps.add(mark.y);
    points += count_points(panel);
  }
  for (Panel& panel : figure.panels) panel.y.range = gaps.range(0.05);
  if (results.sections.size() < 2 || points == 0) figure.panels.clear();
  return figure;
}

}  // namespace ritzkit
