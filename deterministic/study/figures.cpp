#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/deterministic/point_sources.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/ritz/trial_space.hpp>
#include <ritzkit/deterministic/study/bending.hpp>
#include <ritzkit/deterministic/study/canvas.hpp>
#include <ritzkit/deterministic/study/figures.hpp>
#include <ritzkit/deterministic/study/mode_figures.hpp>
#include <ritzkit/deterministic/study/outputs.hpp>
#include <ritzkit/deterministic/study/rows.hpp>
#include <ritzkit/deterministic/study/statement.hpp>
#include <ritzkit/deterministic/study/weightings.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

using Style = Curve::Style;

/// Of an eigenvalue problem it is the first mode, which every method normalises alike.
Sampler sampler(const Row& row) {
  const auto* phi = dynamic_cast<const Potential*>(row.trial.get());
  if (const auto mode = phi ? phi->mode(0) : nullptr)
    return [mode](const Points& points) { return (*mode)(points); };
  return [trial = row.trial](const Points& points) { return (*trial)(points); };
}

Sampler sampler(const Formula& f, const Domain& domain) {
  return [&domain, f](const Points& points) { return evaluate(f, domain, points); };
}

Sampler difference(Sampler a, Sampler b) {
  return [a = std::move(a), b = std::move(b)](const Points& points) -> Array {
    return a(points) - b(points);
  };
}

/// The last of them that passes the test, or else the first.
template <class Test>
const Row* last_with(const Series& series, Test test) {
  const Row* found = nullptr;
  for (const Row* row : kept(series)) found = !found || test(*row) ? row : found;
  return found;
}

/// Gives maps one colour scale, or graphs one vertical axis.
void share_scale(const std::vector<Panel*>& panels) {
  Range range{HUGE_VAL, -HUGE_VAL};
  for (const Panel* panel : panels) {
    const auto cover = [&](const auto& values) {
      for (const double v : values) range = {std::fmin(range.from, v), std::fmax(range.to, v)};
    };
    if (panel->fill) {
      cover(panel->fill->values.reshaped());
    } else {
      for (const Curve& each : panel->curves) cover(each.y);
    }
  }
  if (!(range.from < range.to)) return;
  const double margin = 0.05 * (range.to - range.from);
  for (Panel* panel : panels) {
    if (panel->fill) {
      panel->fill_range = range;
    } else {
      panel->y.range = {range.from - margin, range.to + margin};
    }
  }
}

class Illustrator {
 public:
  Illustrator(const PosedProblem& problem, const Comparison& comparison, Section& section)
      : problem_(problem), domain_(problem.domain), comparison_(comparison), section_(section) {
    for (const Series& series : comparison.series) {  // If none converged, the last that was kept.
      if (kept(series).empty()) continue;
      best_series_ = &series;
      best_ = kept(series).back();
    }
    if (comparison.best) {
      best_series_ = &comparison.series[comparison.best->series];
      best_ = &best_series_->rows[comparison.best->row];
    }
    if (best_) truth_ = problem.exact ? sampler(*problem.exact, domain_) : sampler(*best_);
  }

  void draw() {
    if (!best_) return;
    if (dimension(domain_) == 1) {
      curves();
    } else {
      if (!problem_.eigenproblem) maps();
      mesh();
    }
    basis();
    frames();
  }

 private:
  [[nodiscard]] std::string error_label() const { return problem_.exact ? "error" : "difference"; }

  [[nodiscard]] Curve truth_curve() const {
    return curve(domain_, problem_.exact ? "exact" : row_text(*best_series_, *best_), truth_,
                 Style::exact);
  }

  /// The first few rows of each series that differ to the eye.
  void curves() {
    Figure figure{"solution", "The first approximations of each series, and their errors."};
    for (const Series& series : comparison_.series) {
      Panel solutions{series_title(series), {"x"}, {unknown_}, {truth_curve()}};
      Panel errors{"Error of " + series_title(series), {"x"}, {error_label()}};
      for (const Row* row : first_distinct(series, 3)) {
        const std::string label = size_text(series, *row);
        solutions.curves.push_back(curve(domain_, label, sampler(*row)));
        errors.curves.push_back(curve(domain_, label, difference(sampler(*row), truth_)));
        solutions.curves.back().look = errors.curves.back().look =
            static_cast<int>(errors.curves.size()) - 1;
      }
      if (errors.curves.empty() || figure.panels.size() >= 6) continue;
      figure.panels.push_back(std::move(solutions));
      if (problem_.exact || series.rows.size() > 1 || &series != best_series_)
        figure.panels.push_back(std::move(errors));
    }
    section_.figures.push_back(std::move(figure));
  }

  void maps() {
    const bool solid = dimension(domain_) == 3;
    Figure solution{"solution", fmt::format("The solution{}: {}.",
                                            solid ? " on the planes through the middle" : "",
                                            row_text(*best_series_, *best_))};
    for (int normal = 2; normal >= (solid ? 0 : 2); --normal) {
      solution.panels.push_back(
          map(domain_, solid ? "" : "Solution", unknown_, sampler(*best_), {.normal = normal}));
    }
    std::vector<Panel*> slices;
    for (Panel& panel : solution.panels) slices.push_back(&panel);
    if (solid) share_scale(slices);
    section_.figures.push_back(std::move(solution));

    Figure errors{"error", problem_.exact
                               ? "The error of each method, at a size that shows its shape."
                               : "The difference of each method from the best solution, at a size "
                                 "that shows its shape."};
    std::vector<std::string> methods;
    for (const Series& series : comparison_.series) {
      const Row* row = last_with(series, [&](const Row& each) {
        const bool above_truth = problem_.exact || each.gap > 30 * best_->gap.value_or(0);
        return each.unknowns <= (solid ? 800 : 100) && !each.round_off && above_truth;
      });
      if (!row || row->round_off || (row == best_ && !problem_.exact)) continue;
      if (std::ranges::find(methods, series.method) != methods.end()) continue;
      methods.push_back(series.method);
      errors.panels.push_back(
          map(domain_, row_text(series, *row), error_label(), difference(sampler(*row), truth_)));
      errors.panels.back().signed_fill = true;
    }
    if (!errors.panels.empty()) section_.figures.push_back(std::move(errors));
  }

  /// The finest mesh that print can still show: an adaptive one, if there is one.
  void mesh() {
    const Series* chosen = nullptr;
    for (const Series& series : comparison_.series) {
      const SeriesKind kind = SeriesKind::of(series);
      if (kind.method != SeriesKind::elements || kept(series).empty()) continue;
      if (!chosen || kind.adaptive) chosen = &series;
    }
    if (!chosen) return;
    const bool solid = dimension(domain_) == 3;
    Index most = SeriesKind::of(*chosen).adaptive ? 6000 : 1200;
    if (solid) most = 400;
    const Row* row = last_with(*chosen, [&](const Row& each) { return each.unknowns <= most; });
    if (row->unknowns > (solid ? 3000 : 40'000)) return;
    const auto* split = dynamic_cast<const SourcePotential*>(row->trial.get());
    const auto* elements =
        dynamic_cast<const FemPotential*>(split ? &split->regular() : row->trial.get());
    if (!elements) return;
    const Points edges = elements->edges();
    Panel panel{
        row_text(*chosen, *row), {"x"}, {"y"}, {{"", edges.col(0), edges.col(1), Style::mesh}}};
    if (solid) {
      panel.curves[0] = {"", edges.col(0) + 0.4 * edges.col(1), edges.col(2) + 0.27 * edges.col(1),
                         Style::mesh};
      panel.x.label = "x + 0.4 y";
      panel.y.label = "z + 0.27 y";
    } else {
      panel.curves.push_back(outline(domain_));
    }
    panel.true_shape = true;
    section_.figures.push_back(
        {"mesh", fmt::format("The mesh with {} nodes.", row->unknowns), {std::move(panel)}});
  }

  void basis() {
    for (const Series& series : comparison_.series) {
      if (SeriesKind::of(series).method != SeriesKind::ritz || kept(series).empty()) continue;
      const Row& top = *kept(series).back();
      const auto* linear = dynamic_cast<const RitzPotential*>(top.trial.get());
      if (!linear) continue;
      const TrialSpace& space = linear->written();
      const Basis& functions = space.basis();
      Figure figure{"basis", "The first basis functions of " + series_title(series)};
      if (dimension(domain_) == 1 || functions.is_product()) {
        const Domain axis = Box{{bounds(domain_).axes[0]}};
        Panel& panel = figure.panels.emplace_back(Panel{"Basis functions", {"x"}, {"Φ / max |Φ|"}});
        const Index count = functions.is_product() ? space.per_axis(top.unknowns) : top.unknowns;
        for (Index i = 0; i < std::min<Index>({count, 4, std::ssize(functions.factors)}); ++i) {
          panel.curves.push_back(curve(axis, notation(fmt::format("Φ_{}", i + 1)).text,
                                       sampler(functions.factors[i], axis)));
          panel.curves.back().y /= panel.curves.back().y.abs().maxCoeff();
        }
        figure.caption +=
            dimension(domain_) == 1 ? "." : " along x. Products of one per axis make the basis.";
      } else {
        for (Index i = 0; i < std::min<Index>({top.unknowns, space.size(), 4}); ++i) {
          const std::string name = notation(fmt::format("Φ_{}", i + 1)).text;
          figure.panels.push_back(
              map(domain_, name, name, sampler(functions.function(i), domain_), {.points = 65}));
          figure.panels.back().signed_fill = true;
        }
        figure.caption += ".";
      }
      section_.figures.push_back(std::move(figure));
      return;
    }
  }

  /// The rows of the first series, on one scale.
  void frames() {
    const Series& series =
        *std::ranges::find_if(comparison_.series, [](const Series& s) { return !kept(s).empty(); });
    const std::vector<const Row*> rows = kept(series);
    if (rows.size() < 2) return;
    for (const std::size_t i : spaced(rows.size(), most_frames)) {
      const Row& row = *rows[i];
      Panel panel;
      if (dimension(domain_) == 1) {
        panel = {series_title(series),
                 {"x"},
                 {unknown_},
                 {truth_curve(), curve(domain_, size_text(series, row), sampler(row))}};

      } else {
        panel = map(domain_, series_title(series), unknown_, sampler(row), {.points = 49});
      }
      section_.frames.push_back(
          {size_text(series, row) + ", " + counted(row.unknowns, "unknown"), std::move(panel)});
    }
    std::vector<Panel*> panels;
    for (Frame& frame : section_.frames) panels.push_back(&frame.panel);
    share_scale(panels);
  }

  const PosedProblem& problem_;
  const Domain& domain_;
  const Comparison& comparison_;
  Section& section_;
  std::string unknown_ = renamed(problem_, "φ");
  const Row* best_ = nullptr;  ///< The summary's row.
  const Series* best_series_ = nullptr;
  Sampler truth_;  ///< The exact solution, or else the best row's.
};

}  // namespace

void add_figures(const PosedProblem& problem, const Comparison& comparison, Section& section) {
  if (problem.eigenproblem) add_mode_figures(problem, comparison, section);
  Illustrator(problem, comparison, section).draw();
  if (problem.fourth_order()) add_bending_figures(problem, comparison, section);
  add_weighting_figure(problem, comparison, section);
  add_output_figures(problem, comparison, section);
}

void add_fields(const PosedProblem& problem, const Comparison& comparison, Section& section) {
  for (int number = 0; const Series& series : comparison.series) {
    ++number;
    if (kept(series).empty()) continue;
    const auto phi = std::static_pointer_cast<const Potential>(kept(series).back()->trial);
    const auto write = [phi, domain = problem.domain](const std::filesystem::path& file) {
      if (const auto* elements = dynamic_cast<const FemPotential*>(phi.get())) {
        elements->write_vtu(file);
      } else {
        dirichlet::write(sampled(domain, *phi), file);
      }
    };
    section.attachments.push_back({fmt::format("fields/{}-{}.vtu", series.method, number), write});
  }
}

}  // namespace ritzkit::dirichlet
