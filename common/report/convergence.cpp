#include <ritzkit/common/report/convergence.hpp>
#include <ritzkit/common/report/digits.hpp>
#include <ritzkit/common/report/drawing/scale.hpp>
#include <ritzkit/common/report/drawing/slope.hpp>
#include <ritzkit/common/report/series_table.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace ritzkit {
namespace {

using Rows = std::vector<const Row*>;
using Quantity = double (*)(const Row&);

/// In seconds. A shorter time says more about the caches and the scheduler than about the method.
constexpr double least_measured_time = 0.01;

double unknowns(const Row& row) { return static_cast<double>(solved_unknowns(row)); }
double nodes(const Row& row) { return static_cast<double>(row.unknowns); }
double size(const Row& row) { return row.size.value_or(NAN); }
double cell_size(const Row& row) { return row.h.value_or(NAN); }
double seconds(const Row& row) { return row.seconds; }
double gap(const Row& row) { return row.gap.value_or(NAN); }
bool has_closed_gap(const Row& row) { return row.round_off || gap(row) == 0; }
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

/// Whether some curve leads from one point to another that can be seen. Lone markers show no trend.
bool shows_trend(const Panel& panel) {
  const double bottom = panel.y.range ? panel.y.range->from : -HUGE_VAL;
  return std::ranges::any_of(panel.curves, [&](const Curve& curve) {
    return curve.style != Curve::Style::guide && (curve.y >= bottom).count() >= 2 &&
           curve.x.minCoeff() < curve.x.maxCoeff();
  });
}

/// The range of the gaps above round-off, and of the marks among them.
Range gap_range(const Panel& panel, drawing::Extent gaps) {
  for (const Curve& curve : panel.curves) {
    if (curve.style != Curve::Style::guide) continue;
    for (const double y : curve.y) gaps.add(y);
  }
  for (const Mark& mark : panel.marks) gaps.add(mark.y);
  return gaps.without_round_off().range(0.05);
}

/// With room at the bottom in which a curve is seen to fall to round-off, but none for that itself.
Range with_room_to_leave(Range range, const std::vector<Track>& tracks) {
  constexpr double room = 0.15;  // Of the range.
  constexpr double clear = 2;    // A marker this far under the frame is hidden.
  std::optional<double> round_off;
  for (const Track& track : tracks) {
    for (const Row* row : track.rows) {
      if (has_closed_gap(*row)) round_off = std::max(round_off.value_or(0), gap(*row));
    }
  }
  if (!round_off) return range;
  const double lowered = range.from * std::pow(range.from / range.to, room);
  return {std::clamp(clear * *round_off, lowered, range.from), range.to};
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
  std::erase_if(rows, [](const Row* row) { return has_closed_gap(*row); });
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

  /// The series with a gap to draw against x. One that is at round-off throughout has none.
  [[nodiscard]] std::vector<Track> gap_tracks(Quantity x) const {
    const auto wanted = [&](const Row& row) { return shows(row) && gap(row) >= 0 && x(row) > 0; };
    std::vector<Track> all;
    for (const Track& track : tracks(section, wanted)) {
      if (!std::ranges::all_of(track.rows, [](const Row* row) { return has_closed_gap(*row); }))
        all.push_back(track);
    }
    return all;
  }

  /// The gap against the time of the rows that were timed alone, and for long enough.
  [[nodiscard]] Panel time_panel() const {
    Panel panel{.x = {"time (s)", true}, .y = {section.gap_meaning, true}};
    for (const Track& track : tracks(section, [&](const Row& row) {
           return shows(row) && gap(row) > 0 && !row.round_off && row.timed_alone &&
                  row.seconds >= least_measured_time;
         })) {
      Curve times = curve(track, seconds, gap);
      // Times that do not even double, or that fall as the basis grows, are mostly noise.
      const bool grows = std::ranges::is_sorted(times.x) && times.x.maxCoeff() > 2 * times.x(0);
      if (grows) panel.curves.push_back(std::move(times));
    }
    const bool lone_step = panel.curves.size() == 1 && panel.curves[0].x.size() == 2;
    if (lone_step) panel.curves.clear();
    return panel;
  }

  [[nodiscard]] Panel gap_panel(const Measure& measure) const {
    const Quantity x = measure.quantity;
    Panel panel{.x = {measure.name, true}, .y = {section.gap_meaning, true}};
    const std::vector<Track> all = gap_tracks(x);
    drawing::Extent across(true), up(true);
    for (const Track& track : all) {
      panel.curves.push_back(curve(track, x, gap));
      if (!std::ranges::is_sorted(panel.curves.back().x))
        panel.curves.back().style = Curve::Style::points;
      for (const Row* row : track.rows) {
        across.add(x(*row));
        if (!row->round_off) up.add(gap(*row));
      }
    }
    for (std::size_t i = 0; i < all.size() && x == unknowns; ++i) {
      const Rows rows = power_law_rows(all[i]);
      if (rows.empty()) continue;
      double slope = fitted_slope(rows, unknowns), order = -slope / 2;
      if (const double in_h = fitted_slope(rows, cell_size); all[i].series.uniform && in_h > 0) {
        order = in_h / 2;
        // In the end, unknowns ∝ h^−dimension. All nodes approach that power from below.
        slope = -in_h / std::ceil(-in_h / fitted_slope(rows, nodes) - 0.1);
      }
      panel.curves[i].label += fmt::format(", order {:.2f}", order);
      drawing::add_reference_slope(panel, i, {unknowns(*rows.back()), gap(*rows.back())}, slope,
                                   across.range(0), up.without_round_off().range(0));
    }
    panel.y.range = with_room_to_leave(gap_range(panel, up), all);
    return panel;
  }

  [[nodiscard]] Panel functional_panel(std::optional<double> minimum) const {
    const Measure x = basis();
    Panel panel{.x = {x.name, true}, .y = {"F"}};
    drawing::Extent extent(true);
    const auto wanted = [&](const Row& row) {
      return shows(row) && row.functional && x.quantity(row) > 0;
    };
    const auto is_comparable = [](const Row* row) {
      return row->gap || row->upper_bound || row->lower_bound;
    };
    for (Track& track : tracks(section, wanted)) {
      // Any other F is of another kind: a point's energy, or a sum of too few eigenvalues.
      if (track.rows.size() == 1 || track.rows.back()->upper_bound) {
        std::erase_if(track.rows, std::not_fn(is_comparable));
      }
      if (track.rows.empty()) continue;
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
      panel.curves.push_back({with_outcome(label, row), Array::LinSpaced(count, 0, count - 1.0),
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
  Panel panel{.x = sweep_axis(sweep), .y = {"F"}};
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
  return at ? with_powers_of_ten(fmt::format("{} = {:g}", display_name(sweep->name), *at)) : "";
}

/// The titles of the series that have such a row, with "and" before the last; empty if none has.
std::string series_with(const View& view, const std::function<bool(const Row&)>& holds) {
  std::vector<std::string> titles;
  const auto here = [&](const Row& row) { return row.at == view.at && holds(row); };
  for (const Track& track : tracks(view.section, here))
    titles.push_back(series_title(track.series));
  if (titles.size() < 2) return titles.empty() ? "" : titles.front();
  return fmt::format("{} and {}", fmt::join(titles.begin(), titles.end() - 1, ", "), titles.back());
}

/// The sentence with the series that have such a row in place of its {}; empty if none has.
std::string remark(const View& view, fmt::format_string<std::string> sentence,
                   const std::function<bool(const Row&)>& holds) {
  std::string titles = series_with(view, holds);
  return titles.empty() ? "" : " " + fmt::format(sentence, std::move(titles));
}

std::string unconverged_remark(const View& view) {
  return remark(view, "Rows of {} that did not converge are left out.",
                [](const Row& row) { return !row.converged; });
}

std::string gap_caption(const View& view, const Panel& panel) {
  std::string text =
      "How fast each method closes the gap to the exact answer: lower is better. A straight line "
      "is a power law, and a curve that bends down beats every power.";
  if (!panel.marks.empty()) {
    text +=
        " A triangle gives the slope of a line. The order is that of √gap: in h under uniform "
        "refinement, otherwise in 1/unknowns.";
  }
  const double bottom = panel.y.range->from;
  return text +
         remark(view, "Gaps of {} are estimates.",
                [](const Row& row) { return gap(row) > 0 && row.gap_kind == GapKind::estimate; }) +
         remark(
             view,
             "The gap of {} reaches round-off or comes near it; the axis does not follow it there.",
             [&](const Row& row) {
               return row.converged && (row.round_off || gap(row) < bottom);
             }) +
         unconverged_remark(view);
}

std::string functional_caption(const View& view, std::optional<double> minimum) {
  std::string text =
      "F as the basis grows. A larger basis holds better trial functions, so F settles towards "
      "its minimum.";
  text += remark(view, "F of {} is a lower bound, and rises towards it.",
                 [](const Row& row) { return row.converged && row.lower_bound; });
  constexpr double unseen = 1e-6;  // Of F, which is itself known no better in many problems.
  const auto is_below = [&](const Row& row) {
    return minimum && row.converged && !row.lower_bound && !row.upper_bound &&
           functional(row) < *minimum - unseen * std::abs(*minimum);
  };
  text += remark(view,
                 "F of {} lies below the minimum because a mesh meets the boundary and its values "
                 "only at the nodes. It solves a slightly different problem, whose minimum is "
                 "lower, and the difference shrinks with the cells.",
                 [&](const Row& row) { return is_below(row) && row.h; });
  text += remark(view,
                 "F of {} lies below the minimum because it is only an estimate, or is taken of a "
                 "function that does not quite meet the conditions.",
                 [&](const Row& row) { return is_below(row) && !row.h && row.gap; });
  return text + unconverged_remark(view);
}

}  // namespace

std::vector<Figure> convergence_figures(const Section& section, const std::optional<Sweep>& sweep) {
  std::vector<Figure> figures;
  const std::vector<std::optional<double>> shown = shown_values(sweep);
  for (const std::optional<double>& at : shown) {
    const View view{section, at};
    const auto add = [&](const char* name, std::string caption, Panel panel) {
      if (!shows_trend(panel)) return;
      panel.title = where(sweep, view.at);
      figures.push_back({section.key + "-" + name, std::move(caption), {std::move(panel)}});
    };
    const Panel gaps = view.gap_panel(view.basis());
    add("convergence", gap_caption(view, gaps), gaps);
    const std::optional<double> minimum = at == shown.front() ? section.minimum : std::nullopt;
    add("functional", functional_caption(view, minimum), view.functional_panel(minimum));
    add("time",
        "What accuracy costs on this machine: lower and further left is better. Only rows that "
        "were solved on their own and took 10 ms or more are shown.",
        view.time_panel());
    add("iterations",
        "F at the start and after each iteration of each method's longest solve. The curve levels "
        "off as the solve converges.",
        view.iteration_panel());
  }
  if (Panel swept = sweep ? sweep_panel(section, *sweep) : Panel(); !swept.curves.empty()) {
    std::string caption = fmt::format("F against {}, in the largest basis of each method.",
                                      display_name(sweep->name));
    if (swept.curves.size() > 1) caption += " Where the curves part, the methods disagree.";
    figures.push_back({section.key + "-sweep",
                       caption + sweep_remark(section) + sweep_axis_remark(*sweep),
                       {std::move(swept)}});
  }
  return figures;
}

Figure side_by_side(const Results& results) {
  Figure figure{.name = "convergence",
                .caption = "How fast the gap closes in each problem, on one scale.",
                .columns = static_cast<int>(results.sections.size())};
  if (results.sections.size() < 2) return figure;
  drawing::Extent gaps(true);
  for (const Section& section : results.sections) {
    const View view{section, shown_values(results.sweep).front()};
    Panel& panel = figure.panels.emplace_back(view.gap_panel(view.basis()));
    if (!shows_trend(panel)) return {.name = figure.name};
    panel.title = section.title + (view.at ? ", " + where(results.sweep, view.at) : "");
    gaps.add(panel.y.range->from);
    gaps.add(panel.y.range->to);
  }
  for (Panel& panel : figure.panels) panel.y.range = gaps.range(0);
  return figure;
}

}  // namespace ritzkit
