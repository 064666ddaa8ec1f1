#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/point_sources.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/modes.hpp>
#include <ritzkit/deterministic/ritz/trial_space.hpp>
#include <ritzkit/deterministic/study/bending.hpp>
#include <ritzkit/deterministic/study/canvas.hpp>
#include <ritzkit/deterministic/study/figures.hpp>
#include <ritzkit/deterministic/study/mode_figures.hpp>
#include <ritzkit/deterministic/study/outputs.hpp>
#include <ritzkit/deterministic/study/rows.hpp>
#include <ritzkit/deterministic/study/seams.hpp>
#include <ritzkit/deterministic/study/statement.hpp>
#include <ritzkit/deterministic/study/weightings.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace ritzkit::dirichlet {
namespace {

using Style = Curve::Style;

/// Of an eigenvalue problem it is a mode: by default the first, which every method normalises
/// alike.
Sampler sampler(const Row& row, int index = 0) {
  const auto* phi = dynamic_cast<const Potential*>(row.trial.get());
  if (const auto mode = phi ? phi->mode(index) : nullptr)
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

/// What the errors are measured from.
struct Yardstick {
  Sampler values;
  std::string name;          ///< In a legend.
  std::string error_label;   ///< On an axis.
  std::string meaning;       ///< Of an error, in a caption.
  const Row* row = nullptr;  ///< If it is one of the rows, which then has no error to show.
};

/// On an interval, where it costs little: a solution that passes the checks which the named methods
/// failed. The other processes of a team have left by now, so it cannot be had in one.
std::optional<Row> checked_solution(const PosedProblem& problem, const Comparison& named) {
  const bool wanted = dimension(problem.domain) == 1 && problem.reference && !named.trustworthy() &&
                      !named.unanswered && process_rank().count == 1;
  if (!wanted) return std::nullopt;
  try {
    const Comparison automatic = compare(problem, {}, {});
    if (!automatic.trustworthy()) return std::nullopt;
    return *automatic.best_row();
  } catch (const InputError&) {  // Only a named method takes this problem.
    return std::nullopt;
  }
}

Yardstick yardstick(const PosedProblem& problem, const Comparison& comparison,
                    const Series& best_series, const Row& best) {
  if (problem.exact) {
    return {sampler(*problem.exact, problem.domain), "exact", "error",
            "the approximation minus the exact solution"};
  }
  if (const std::optional<Row> checked = checked_solution(problem, comparison)) {
    return {sampler(*checked), "accurate solution", "error",
            "the approximation minus a far more accurate solution"};
  }
  const std::string name = row_text(best_series, best);
  return {
      sampler(best), name, "difference",
      fmt::format("the difference from the best solution ({}), whose own error is not shown", name),
      &best};
}

/// Whether an error is more than the round-off of the solution that it belongs to.
bool is_visible(const auto& error, const auto& solution) {
  constexpr double round_off_share = 1e-12;
  const auto largest = [](const auto& v) { return v.isFinite().select(v.abs(), 0).maxCoeff(); };
  return largest(error) > round_off_share * largest(solution);
}

bool has_seams(const Panel& panel) {
  return std::ranges::any_of(panel.curves, [](const Curve& curve) {
    return curve.style == Style::seam && curve.x.size() > 0;
  });
}

std::string seam_remark(const Figure& figure) {
  return std::ranges::any_of(figure.panels, has_seams)
             ? " Dashed borders mark where the data jump, as between two "
               "materials."
             : "";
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
    if (best_) truth_ = yardstick(problem, comparison, *best_series_, *best_);
  }

  void draw() {
    if (!best_) return;
    if (dimension(domain_) == 1) {
      curves();
    } else {
      if (!problem_.eigenproblem) {
        solution_maps();
        error_maps();
      }
      mesh();
    }
    basis();
    frames();
  }

 private:
  [[nodiscard]] Curve truth_curve() const {
    return curve(domain_, truth_.name, truth_.values, Style::exact);
  }

  const Curve& seams(const View& view) {
    if (!seams_.contains(view.normal)) seams_[view.normal] = seam_lines(problem_, view);
    return seams_[view.normal];
  }

  Panel outlined_map(std::string title, std::string label, const Sampler& f,
                     const View& view = {}) {
    Panel panel = map(domain_, std::move(title), std::move(label), f, view);
    if (seams(view).x.size() > 0) panel.curves.push_back(seams(view));
    return panel;
  }

  /// The first few rows of each series that differ to the eye.
  void curves() {
    Figure figure{
        "solution",
        fmt::format("The first approximations of each method, over the {} solution in grey.",
                    problem_.exact ? "exact" : "most accurate")};
    bool any_errors = false;
    for (const Series& series : comparison_.series) {
      Panel solutions{series_title(series), {"x"}, {unknown_}, {truth_curve()}};
      Panel errors{series_title(series), {"x"}, {.label = truth_.error_label, .unit_of = unknown_}};
      for (int look = 0; const Row* row : first_distinct(series, 3)) {
        Curve solution = curve(domain_, with_outcome(size_text(series, *row), *row), sampler(*row));
        solution.look = look++;
        Curve error = solution;
        error.y -= solutions.curves.front().y;
        if (is_visible(error.y, solution.y)) errors.curves.push_back(std::move(error));
        solutions.curves.push_back(std::move(solution));
      }
      if (solutions.curves.size() == 1) continue;
      figure.panels.push_back(std::move(solutions));
      if (errors.curves.empty()) continue;
      any_errors = true;
      figure.panels.push_back(std::move(errors));
    }
    for (Panel& panel : figure.panels) add_seam_lines(problem_, panel);
    if (any_errors) {
      figure.caption += fmt::format(" After each comes {}; see how it shrinks as the basis grows.",
                                    truth_.meaning);
    }
    figure.caption += seam_remark(figure);
    section_.figures.push_back(std::move(figure));
  }

  void solution_maps() {
    const bool solid = dimension(domain_) == 3;
    Figure figure{"solution",
                  fmt::format("{} {}{}, by {}. It changes fastest where the bands are narrow.",
                              best_->converged ? "The solution" : "The last iterate of", unknown_,
                              solid ? " on the three planes through the middle" : "",
                              row_text(*best_series_, *best_))};
    std::string title = solid ? "" : "Solution";
    if (!best_->converged) title = "Not converged";
    for (int normal = 2; normal >= (solid ? 0 : 2); --normal) {
      figure.panels.push_back(outlined_map(title, unknown_, sampler(*best_), {.normal = normal}));
    }
    std::vector<Panel*> slices;
    for (Panel& panel : figure.panels) slices.push_back(&panel);
    if (solid) share_scale(slices);
    figure.caption += seam_remark(figure);
    section_.figures.push_back(std::move(figure));
  }

  /// Of each series, a row that is coarse enough for its error to have a shape.
  void error_maps() {
    const Index most_unknowns = dimension(domain_) == 3 ? 800 : 100;
    constexpr double far_coarser = 30;  // In the gap: the difference is then mostly its own error.
    Figure figure{"error",
                  fmt::format("Where each method errs: {}. Red is too high and blue too low, and "
                              "each panel has its own scale. The rows are coarse, so that the "
                              "shape shows.",
                              truth_.meaning)};
    const Points solution = map(domain_, "", "", truth_.values, {.points = 17}).fill->values;
    for (const Series& series : comparison_.series) {
      const Row* row = last_with(series, [&](const Row& each) {
        const bool apart = !truth_.row || each.gap > far_coarser * truth_.row->gap.value_or(0);
        return each.converged && each.unknowns <= most_unknowns && !each.round_off && apart;
      });
      if (!row || row->round_off || row == truth_.row) continue;
      Panel panel = outlined_map(row_text(series, *row), truth_.error_label,
                                 difference(sampler(*row), truth_.values));
      panel.signed_fill = true;
      panel.fill->unit_of = unknown_;
      if (is_visible(panel.fill->values, solution)) figure.panels.push_back(std::move(panel));
    }
    if (!figure.panels.empty()) section_.figures.push_back(std::move(figure));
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
      if (seams({}).x.size() > 0) panel.curves.push_back(seams({}));
    }
    panel.true_shape = true;
    Figure figure{
        "mesh", fmt::format("The mesh with {} nodes.", row->unknowns), {std::move(panel)}};
    if (SeriesKind::of(*chosen).adaptive) {
      figure.caption += " Its cells were split where the estimated error was largest.";
    }
    figure.caption += seam_remark(figure);
    section_.figures.push_back(std::move(figure));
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
      figure.caption += " The Ritz method finds the best sum of such functions.";
      section_.figures.push_back(std::move(figure));
      return;
    }
  }

  /// The rows of the longest series, on one scale.
  void frames() {
    const Series& series = *std::ranges::max_element(
        comparison_.series, {}, [](const Series& s) { return kept(s).size(); });
    std::vector<const Row*> rows = kept(series);
    const int mode = problem_.eigenproblem ? first_elastic_mode(*best_) : 0;
    std::string title = series_title(series);
    if (mode > 0) {
      std::erase_if(rows, [&](const Row* row) { return eigenvalues_of(*row).size() <= mode; });
      title += fmt::format(", mode {}", mode + 1);
    }
    if (rows.size() < 2) return;
    for (const std::size_t i : spaced(rows.size(), most_frames)) {
      const Row& row = *rows[i];
      Panel panel{title, {"x"}, {unknown_}};
      if (dimension(domain_) == 1) {
        if (mode == 0) panel.curves.push_back(truth_curve());
        panel.curves.push_back(curve(domain_, size_text(series, row), sampler(row, mode)));
        add_seam_lines(problem_, panel);
      } else {
        panel = outlined_map(title, unknown_, sampler(row, mode), {.points = 49});
        panel.signed_fill = mode > 0;
      }
      section_.frames.push_back(
          {size_text(series, row) + ", " + counted(free_unknowns(row), "unknown"), std::move(panel),
           row.converged});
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
  Yardstick truth_;
  std::map<int, Curve> seams_;  ///< By the normal of the view.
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
