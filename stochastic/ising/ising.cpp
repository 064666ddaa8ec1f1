#include <ritzkit/stochastic/ising/blocks.hpp>
#include <ritzkit/stochastic/ising/exact.hpp>
#include <ritzkit/stochastic/ising/ising.hpp>
#include <ritzkit/stochastic/ising/starts.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <tuple>

namespace ritzkit::ising {
namespace {

constexpr double most_entries = 1 << 27;
constexpr double most_entries_per_block = 1 << 24;

/// F's round-off, relative to its size: it is a sum over all spins.
double rounding(const Model& model) { return 2e-15 * (4 + std::sqrt(model.spins())); }

class BlockDensity : public SpinDensity {
 public:
  BlockDensity(std::shared_ptr<const BlockSystem> system, Vector fields)
      : system_(std::move(system)),
        fields_(std::move(fields)),
        magnetisations_(system_->magnetisations(fields_)) {}

  Array operator()(const Points& spins) const override {
    return system_->probabilities(fields_, spins);
  }
  [[nodiscard]] const Array& magnetisations() const override { return magnetisations_; }

 private:
  std::shared_ptr<const BlockSystem> system_;
  Vector fields_;
  Array magnetisations_;
};

void describe(Row& row, const Problem& problem, const Model& model, double total_magnetisation) {
  const auto spins = static_cast<double>(model.spins());
  const double magnetisation = total_magnetisation / spins;
  row.details.set("magnetisation", std::abs(magnetisation) < 1e-14 ? 0 : magnetisation);
  row.details.set("functional_per_spin", *row.functional / spins);
  row.details.set("beta", problem.beta);
}

/// Larger blocks are the larger basis.
class BlockLadder : public Ladder {
 public:
  BlockLadder(const Problem& problem, std::shared_ptr<const Model> model, const MeanField& method,
              std::optional<double> minimum, std::stop_token stop)
      : problem_(problem),
        model_(std::move(model)),
        method_(method),
        minimum_(minimum),
        stop_(std::move(stop)),
        states_(low_energy_states(*model_, stop_)) {
    if (frustrated() && method.start.size() == model_->spins()) states_.push_back(method.start);
  }

  std::optional<Rung> next(const Solution* last) override {
    if (rungs_ == method_.block.size()) return std::nullopt;
    if (last && frustrated()) states_.push_back(system_->magnetisations(last->coefficients));
    system_ =
        std::make_shared<BlockSystem>(model_, blocks_of(problem_, method_.block[rungs_++]), stop_);
    return Rung{system_.get(), best_start()};
  }

  void measure(const Solution& solution, Row& row, Series& series) override {
    const auto density = std::make_shared<BlockDensity>(system_, solution.coefficients);
    row.size = method_.block[rungs_ - 1];
    row.upper_bound = true;
    row.trial = density;
    if (minimum_) {
      row.gap = std::max(0.0, solution.functional - *minimum_);
      row.round_off = *row.gap < rounding(*model_) * std::abs(*minimum_);
    }
    describe(row, problem_, *model_, density->magnetisations().sum());
    if (!solution.iterates.empty()) {
      Value::List path;
      for (const Vector& fields : solution.iterates)
        path.emplace_back(system_->magnetisations(fields).mean());
      row.details.set("magnetisation_history", std::move(path));
    }
    if (rungs_ == 1 && frustrated()) {
      series.notes.emplace_back(
          "No state satisfies every bond and field, so the mean-field F may have many minima. The "
          "least from several starts is reported; it is an upper bound in any case.");
    }
  }

 private:
  [[nodiscard]] bool frustrated() const { return states_.size() > 1; }

  /// The start that leads to the least F. Without a field, m = 0 is always stationary: it is taken
  /// where it is as good as any, and otherwise it is a saddle that no start comes near.
  [[nodiscard]] Vector best_start() const {
    const bool symmetric = (model_->bias == 0).all();
    Vector best = system_->fields_of(states_.front());
    if (!frustrated() && !symmetric) return best;

    double least = INFINITY;
    for (const Array& state : states_) {
      const Vector start = system_->fields_of(state);
      const double reached = ritzkit::solve(*system_, start, {.iterations = 60}, stop_).functional;
      if (reached < least - rounding(*model_) * std::abs(reached))
        std::tie(least, best) = std::tie(reached, start);
    }
    const Vector disorder = Vector::Zero(best.size());
    const bool disordered =
        symmetric && system_->functional(disorder) <= least + rounding(*model_) * std::abs(least);
    return disordered ? disorder : best;
  }

  const Problem& problem_;
  std::shared_ptr<const Model> model_;
  const MeanField& method_;
  std::optional<double> minimum_;
  std::stop_token stop_;
  std::vector<Array> states_;
  std::shared_ptr<const BlockSystem> system_;
  std::size_t rungs_ = 0;
};

void check_blocks(const Problem& problem, const std::shared_ptr<const Model>& model,
                  const MeanField& method) {
  const auto fits = [&](int side) {
    const BlockSystem system(model, blocks_of(problem, side));
    return system.entries() <= most_entries && system.entries_per_block() <= most_entries_per_block;
  };
  for (const int side : method.block) {
    if (side < 1) {
      throw InputError(method.location,
                       fmt::format("a block has the side {}. It must be at least 1.", side));
    }
    if (side == 1 || fits(side)) continue;
    int largest = 1;
    while (fits(largest + 1)) ++largest;
    throw InputError(method.location,
                     fmt::format("blocks of side {} have too many states to treat exactly. The "
                                 "largest side that fits this model is {}.",
                                 side, largest));
  }
}

void check_methods(const Problem& problem, const std::shared_ptr<const Model>& model,
                   const std::vector<Method>& methods) {
  for (const Method& method : methods) {
    if (const auto* mean_field = std::get_if<MeanField>(&method)) {
      check_blocks(problem, model, *mean_field);
    } else {
      ExactSum(problem, *model).check(std::get<Exact>(method).location);
    }
  }
}

Series exact_series(const Problem& problem, const Model& model, const ExactSum& sum,
                    const Monitor& monitor) {
  Series series{.method = "exact", .label = "exact"};
  attempt(series, [&] {
    const auto start = std::chrono::steady_clock::now();
    const Transfer::Sums sums = sum(monitor.stop);
    Row row{.functional = -sums.log_sum, .gap = 0, .upper_bound = true, .converged = true};
    row.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    describe(row, problem, model, sums.slope);
    series.rows.push_back(std::move(row));
    if (monitor.on_row) monitor.on_row(series);
  });
  return series;
}

/// The exact answer, or else the converged row of least F.
Value summary_of(const std::vector<Series>& all) {
  Value summary;
  for (const Series& series : all) {
    for (const Row& row : series.rows) {
      const bool better = !summary.defined() || *row.functional < summary["functional"].number();
      if (!row.converged || summary["method"].text() == "exact") continue;
      if (!better && series.method != "exact") continue;
      summary = Value::Record{{"method", series.method},
                              {"functional", row.functional},
                              {"magnetisation", row.details["magnetisation"]}};
    }
  }
  return summary;
}

}  // namespace

void check(const Problem& problem, const std::vector<Method>& methods) {
  check_methods(problem, std::make_shared<const Model>(model_of(problem)), methods);
}

Comparison solve(const Problem& problem, std::vector<Method> methods, const Monitor& monitor) {
  const auto model = std::make_shared<const Model>(model_of(problem));
  check_methods(problem, model, methods);
  if (methods.empty()) methods = {MeanField{}};
  const auto is_exact = [](const Method& method) { return std::holds_alternative<Exact>(method); };
  const ExactSum sum(problem, *model);
  if (sum.quick() && std::ranges::none_of(methods, is_exact)) methods.emplace_back(Exact{});

  Comparison comparison;
  Series exact;
  if (std::ranges::any_of(methods, is_exact)) {
    exact = exact_series(problem, *model, sum, monitor);
  } else {
    comparison.notes.emplace_back(
        "The exact sum over all states is too long to run unasked, so the rows have no gap.");
  }
  if ((problem.couplings.diagonal().array() != 0).any()) {
    comparison.notes.emplace_back(
        "The diagonal of the coupling matrix is not used: sᵢ² = 1, so it would only add a "
        "constant to F.");
  }
  int unnamed = 0;
  for (const Method& method : methods) {
    if (const auto* mean_field = std::get_if<MeanField>(&method)) {
      BlockLadder ladder(problem, model, *mean_field,
                         exact.rows.empty() ? std::nullopt : exact.rows.front().functional,
                         monitor.stop);
      std::string label = mean_field->label;
      if (label.empty())
        label = ++unnamed == 1 ? "mean field" : fmt::format("mean field {}", unnamed);
      comparison.series.push_back(
          climb(ladder, {.method = "mean_field", .label = label, .size_name = "block"},
                mean_field->solver, monitor));
    } else {
      comparison.series.push_back(exact);
      const std::string& label = std::get<Exact>(method).label;
      if (!label.empty()) comparison.series.back().label = label;
    }
  }
  comparison.summary = summary_of(comparison.series);
  return comparison;
}

}  // namespace ritzkit::ising
