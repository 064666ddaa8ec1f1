#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/forward/builder.hpp>
#include <ritzkit/deterministic/forward/extreme.hpp>
#include <ritzkit/deterministic/forward/groups.hpp>
#include <ritzkit/deterministic/forward/pointwise.hpp>
#include <ritzkit/deterministic/forward/preintegrals.hpp>
#include <ritzkit/deterministic/forward/separation.hpp>
#include <ritzkit/deterministic/forward/series.hpp>

#include <algorithm>
#include <unordered_map>

namespace ritzkit::forward {
namespace {

/// Entries of preintegrals in one circuit, at some 30 bytes each. Past it, integrals are summed
/// anew at each θ, which takes no memory.
constexpr double most_preintegral_entries = 3e7;

/// The points of a group that lie in one cell.
struct CellRun {
  const Cell* cell = nullptr;
  Index first = 0;        ///< Among the group's points.
  std::vector<int> rows;  ///< Of the cell's tables.
};

class CellFinder {
 public:
  explicit CellFinder(const PointSet& set) : set_(set) {
    for (const Cell& cell : set.cells) starts_.push_back(starts_.back() + cell.points);
  }

  [[nodiscard]] std::vector<CellRun> runs(const Group& group) const {
    std::vector<CellRun> all;
    Index cell = -1;
    for (Index k = 0; const int point : group.points) {
      if (point >= starts_[cell + 1]) {
        cell = std::ranges::upper_bound(starts_, point) - starts_.begin() - 1;
        all.push_back({&set_.cells.at(cell), k});
      }
      all.back().rows.push_back(static_cast<int>(point - starts_[cell]));
      ++k;
    }
    return all;
  }

 private:
  const PointSet& set_;
  std::vector<Index> starts_{0};
};

/// Adds the integrals over one run. `factors` holds the weights already.
void integrate_run(const Separation::Part& part, const CellRun& run, const Points& factors,
                   const Layout& layout, int mode, std::vector<Preintegrals::Entry>& entries) {
  const std::vector<int>& functions = run.cell->functions;
  const auto n = std::ssize(functions);
  const auto table = [&](int component) -> Matrix {
    return run.cell->shapes->at(component)(run.rows, Eigen::all);
  };
  Matrix bilinear;
  for (const auto& [column, test, trial] : part.products) {
    const Vector factor = factors.col(column).segment(run.first, std::ssize(run.rows));
    if (!test && !trial) {
      entries.push_back({Layout::one, Layout::one, factor.sum()});
    } else if (n == 0) {
      continue;
    } else if (test && trial) {
      if (bilinear.size() == 0) bilinear.setZero(n, n);
      bilinear += product(table(*test).transpose(), factor.asDiagonal() * table(*trial));
    } else {
      const Matrix integrals = product(factor.transpose(), table(test ? *test : *trial));
      for (Index a = 0; a < n; ++a) {
        const int i = functions[a];
        const int slot = test ? layout.test_slot(i, mode) : layout.trial_slot(i, mode);
        entries.push_back({Layout::one, slot, integrals(0, a)});
      }
    }
  }
  for (Index a = 0; a < bilinear.rows(); ++a) {
    for (Index b = 0; b < n; ++b) {
      entries.push_back({layout.test_slot(functions[a], mode),
                         layout.trial_slot(functions[b], mode), bilinear(a, b)});
    }
  }
}

}  // namespace

/// The stages come in layers: series, preintegrals, integrands, extremes, outer formulas.
class CircuitBuilder::Stages {
 public:
  Stages(const Discretised& problem, Layout& layout) : layout_(layout) {
    circuit_.begin = layout.slots;
    for (int i = 0; const std::string& name : problem.parameters)
      meanings_[name] = {Input::slot, Layout::theta + i++};
    for (int c = 0; const std::string& name : jet_variables(problem.dimension, problem.order)) {
      meanings_[name] = {Input::trial_jet, c};
      meanings_[test_variable(c)] = {Input::test_jet, c};
      ++c;
    }
  }

  void add(const Form& form, int mode) {
    mode_ = mode;
    const int eigenvalue = layout_.eigenvalue_slot(mode);
    meanings_[mode_eigenvalue] = {Input::slot, eigenvalue};
    meanings_[mode_multiplier] = {Input::test_slot, eigenvalue - layout_.trial + layout_.test};
    const std::set<std::string> used = variables(form.outer);
    for (int k = 0; k < std::ssize(form.terms); ++k) {
      if (used.contains(term_variable(k))) meanings_[term_variable(k)] = add_term(form.terms[k]);
    }
    circuit_.outputs.push_back(add_outer(form.outer));
  }

  Circuit finish() {
    for (auto* preintegrals : {&series_, &plain_preintegrals_, &test_preintegrals_}) {
      if (!(*preintegrals)->empty()) circuit_.stages.push_back(std::move(*preintegrals));
    }
    for (auto* layer : {&integrands_, &extremes_, &outers_})
      std::ranges::move(*layer, std::back_inserter(circuit_.stages));
    circuit_.end = layout_.slots;
    return std::move(circuit_);
  }

 private:
  using Layer = std::vector<std::unique_ptr<Stage>>;

  /// A formula that is evaluated at each point.
  struct AtPoints {
    WithoutSeries parts;
    Pointwise* stage = nullptr;
  };

  /// What serves a pattern, each made when it is first needed.
  struct Served {
    std::optional<Separation> separation;
    std::optional<AtPoints> whole, rest;
    Pointwise *combination = nullptr, *outer = nullptr;
  };

  std::vector<Group> groups(const Formula& f, const PointSet* set) {
    return grouping_(f, set, [&](const std::string& name) {
      const auto found = meanings_.find(name);
      return found == meanings_.end() ? Input{} : found->second;
    });
  }

  Pointwise* new_stage(const Pattern& pattern, Layer& layer) {
    auto stage = std::make_unique<Pointwise>(pattern, layout_);
    Pointwise* address = stage.get();
    layer.push_back(std::move(stage));
    return address;
  }

  int add_outer(const Formula& outer) {
    if (outer.is(0)) return Layout::zero;
    const Group group = groups(outer, nullptr).front();
    if (outer.op() == Op::variable) return group.slots.front();
    Pointwise*& stage = served_[group.pattern].outer;
    if (stage == nullptr) stage = new_stage(*group.pattern, outers_);
    stage->add(layout_.slots, 1, group.slots, std::span(group.data.data(), group.data.size()));
    return layout_.slots++;
  }

  Input add_term(const Term& term) {
    if (term.kind == Term::eigenvalue) return {Input::slot, layout_.eigenvalue_slot(term.mode)};
    Input result{Input::slot, layout_.slots++};
    const PointSet& set = *term.points;
    const CellFinder finder(set);
    std::vector<int> candidates;
    for (Group& group : groups(term.f, &set)) {
      if (group.pattern->has_test()) result.kind = Input::test_slot;
      if (term.kind == Term::sum) {
        add_sum(group, finder.runs(group), set.weights(group.points), result.index);
      } else {
        add_candidates(group, finder, candidates);
      }
    }
    if (term.kind != Term::sum) {
      const double sign = term.kind == Term::maximum ? 1 : -1;
      extremes_.push_back(std::make_unique<ExtremeSlot>(result.index, sign, std::move(candidates)));
    }
    return result;
  }

  /// For `f`, which is the group's pattern or a part of it.
  const AtPoints& at_points(std::optional<AtPoints>& kept, const Group& group, const Formula& f) {
    if (kept) return *kept;
    Pattern pattern = *group.pattern;
    pattern.f = f;
    kept = AtPoints{WithoutSeries(pattern)};
    kept->stage = new_stage(kept->parts.pattern, integrands_);
    return *kept;
  }

  const AtPoints& whole(const Group& group) {
    return at_points(served_[group.pattern].whole, group, group.pattern->f);
  }

  /// `target()` gives the slot of each point in turn.
  template <class Target>
  void add_uses(const AtPoints& formula, const Group& group, const std::vector<CellRun>& runs,
                const Array& weights, const Target& target) {
    const WithoutSeries& parts = formula.parts;
    const Points factors = parts.factors(group.data);
    std::vector<int> slots;
    std::vector<double> data;
    for (Index k = 0; const CellRun& run : runs) {
      formula.stage->enter(*run.cell, mode_, layout_);
      for (const int row : run.rows) {
        slots.clear();
        data.clear();
        for (const int i : parts.slots) slots.push_back(group.slots[i]);
        for (const int i : parts.data) data.push_back(group.data(k, i));
        for (const auto& summands : parts.series) {
          std::vector<Preintegrals::Entry> entries;
          for (const auto [slot, factor] : summands)
            entries.push_back({Layout::one, group.slots[slot], factors(k, factor)});
          series_->add(slots.emplace_back(layout_.slots++), std::move(entries));
        }
        formula.stage->add(target(), weights[k++], slots, data, row);
      }
    }
  }

  /// Each point gets a slot, unless the formula is the same at all.
  void add_candidates(Group& group, const CellFinder& finder, std::vector<int>& candidates) {
    const bool is_uniform = std::ssize(group.pattern->inputs) == group.pattern->slots;
    if (is_uniform) group.points.resize(1);
    add_uses(whole(group), group, finder.runs(group), Array::Ones(std::ssize(group.points)),
             [&] { return candidates.emplace_back(layout_.slots++); });
  }

  /// Matrices are kept unless there are so many that summing over the points is less work.
  [[nodiscard]] bool is_worth_keeping(const Separation& separation,
                                      const std::vector<CellRun>& runs, Index points) const {
    constexpr Index always = 2;  // Such as a conductivity's and a reaction's.
    const Index matrices = std::ranges::count_if(separation.parts, &Separation::Part::is_bilinear);
    if (matrices > always && matrices * std::ssize(runs) > points) return false;
    auto entries =
        static_cast<double>(test_preintegrals_->entries() + plain_preintegrals_->entries());
    for (const CellRun& run : runs) {
      const Index n = std::ssize(run.cell->functions);
      entries += static_cast<double>(n * (matrices * n + std::ssize(separation.parts)));
    }
    return entries <= most_preintegral_entries;
  }

  void add_sum(const Group& group, const std::vector<CellRun>& runs, const Array& weights,
               int target) {
    Served& served = served_[group.pattern];
    if (!served.separation) served.separation.emplace(*group.pattern);
    const Separation& separation = *served.separation;
    const auto same_target = [&] { return target; };
    if (separation.parts.empty() || !is_worth_keeping(separation, runs, weights.size())) {
      add_uses(whole(group), group, runs, weights, same_target);
      return;
    }
    add_preintegrals(group, runs, weights, target);
    if (separation.rest.is(0)) return;
    add_uses(at_points(served.rest, group, separation.rest), group, runs, weights, same_target);
  }

  /// Σ cₘ(θ) · each m. One with c = 1 goes to the target directly.
  void add_preintegrals(const Group& group, const std::vector<CellRun>& runs, const Array& weights,
                        int target) {
    Served& served = served_[group.pattern];
    const bool tested = group.pattern->has_test();
    const Points factors = served.separation->factors(group.data).colwise() * weights;
    std::vector<int> slots = group.slots;
    for (const Separation::Part& part : served.separation->parts) {
      std::vector<Preintegrals::Entry> entries;
      for (const CellRun& run : runs) integrate_run(part, run, factors, layout_, mode_, entries);
      if (!part.coefficient.is(1)) slots.push_back(layout_.slots++);
      (tested ? test_preintegrals_ : plain_preintegrals_)
          ->add(part.coefficient.is(1) ? target : slots.back(), std::move(entries));
    }
    if (slots.size() == group.slots.size()) return;
    if (served.combination == nullptr) {
      Pattern combination = *group.pattern;
      combination.data = 0;
      std::vector<Formula> products;
      for (const Separation::Part& part : served.separation->parts) {
        if (part.coefficient.is(1)) continue;
        products.push_back(part.coefficient *
                           combination.variable(tested ? Input::test_slot : Input::slot));
      }
      combination.f = balanced_sum(products);
      served.combination = new_stage(combination, integrands_);
    }
    served.combination->add(target, 1, slots, {});
  }

  Layout& layout_;
  int mode_ = 0;
  std::unordered_map<std::string, Input> meanings_;
  Grouping grouping_;
  std::map<const Pattern*, Served> served_;
  Circuit circuit_;
  std::unique_ptr<Preintegrals> series_ =
      std::make_unique<Preintegrals>(Preintegrals::Of::parameters);
  std::unique_ptr<Preintegrals> plain_preintegrals_ =
      std::make_unique<Preintegrals>(Preintegrals::Of::solution);
  std::unique_ptr<Preintegrals> test_preintegrals_ =
      std::make_unique<Preintegrals>(Preintegrals::Of::test);
  Layer integrands_, extremes_, outers_;
};

CircuitBuilder::CircuitBuilder(const Discretised& problem, Layout& layout)
    : stages_(std::make_unique<Stages>(problem, layout)) {}
CircuitBuilder::~CircuitBuilder() = default;

void CircuitBuilder::add(const Form& form, int mode) { stages_->add(form, mode); }
Circuit CircuitBuilder::finish() { return stages_->finish(); }

Circuit circuit_of(std::span<const Form> forms, const Discretised& problem, Layout& layout) {
  CircuitBuilder builder(problem, layout);
  for (const Form& form : forms) builder.add(form);
  return builder.finish();
}

}  // namespace ritzkit::forward
