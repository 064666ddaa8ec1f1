#include <ritzkit/stochastic/ising/blocks.hpp>
#include <ritzkit/stochastic/ising/mean_field.hpp>
#include <ritzkit/stochastic/ising/starts.hpp>

#include <algorithm>
#include <cmath>
#include <random>

namespace ritzkit::ising {
namespace {

/// F's round-off, relative to its size: it is a sum over all spins.
double rounding(const Model& model) {
  constexpr double per_term =
      2e-15;  // Ten units in the last place; the errors add like a random walk.
  return per_term * (4 + std::sqrt(model.spins()));
}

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

/// Numbers between −1 and 1, the same on every run.
Array noise(Index count) {
  std::mt19937 random(1);
  Array numbers(count);
  for (double& x : numbers) x = std::ldexp(random(), -31) - 1;
  return numbers;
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
        starts_(low_energy_states(*model_, stop_)) {
    if (method.start.size() == model_->spins()) add_start(method.start);
    if (starts_.frustrated && !problem.lattice.empty() && problem.periodic &&
        problem.coupling < 0) {
      // Odd sides force a wall on an antiferromagnet. It is cheapest along the nodes of this wave.
      const Array phase = shortest_wave(problem);
      const double steepness = std::ranges::max(problem.lattice);
      add_start((steepness * phase.sin()).tanh());
      add_start((steepness * phase.cos()).tanh());
    }
  }

  std::optional<Rung> next(const Solution* last) override {
    if (rungs_ == method_.block.size()) return std::nullopt;
    if (last) add_start(density_->magnetisations());
    system_ =
        std::make_shared<BlockSystem>(model_, blocks_of(problem_, method_.block[rungs_++]), stop_);
    best_ = least_minimum();
    // Without frustration, F is softest along the ordered state.
    system_->look_for_saddles(starts_.frustrated ? noise(model_->spins()) : starts_.states.front());
    return Rung{system_.get(), replays() ? best_.start : best_.solution.coefficients};
  }

  void measure(const Solution& solution, Row& row, Series& series) override {
    row.trial = density_ = std::make_shared<BlockDensity>(system_, solution.coefficients);
    row.size = method_.block[rungs_ - 1];
    row.upper_bound = true;
    if (!replays()) {
      const std::vector<double>& before = best_.solution.history;
      row.history.insert(row.history.begin(), before.begin(), before.end() - 1);
      row.iterations += best_.solution.iterations;
    }
    if (minimum_) {
      row.gap = std::max(0.0, solution.functional - *minimum_);
      row.round_off = *row.gap < rounding(*model_) * std::abs(*minimum_);
    }
    describe(row, problem_, *model_, density_->magnetisations().sum());
    Value::List path;
    for (const Vector& fields : solution.iterates) {
      path.emplace_back(system_->magnetisations(fields).mean());
    }
    if (!path.empty()) row.details.set("magnetisation_history", std::move(path));
    if (rungs_ == 1 && starts_.frustrated) {
      series.notes.emplace_back(
          "No state satisfies every bond and field, so the mean-field F may have many minima. The "
          "least that was found is reported; it is an upper bound in any case.");
    }
  }

 private:
  struct Descent {
    Vector start;
    Solution solution;
  };

  void add_start(const Array& magnetisations) {
    if (starts_.frustrated) starts_.states.push_back(magnetisations);
  }

  /// Whether the user has chosen how to iterate, and so wants to see that from the start.
  [[nodiscard]] bool replays() const {
    const SolverOptions& options = method_.solver;
    return options.solver != Solver::newton || options.step || options.iterations ||
           options.keep_iterates;
  }

  /// Without a field, m = 0 is always stationary. It is taken where it is as good as any other
  /// point, and otherwise it is a saddle.
  [[nodiscard]] Descent least_minimum() const {
    std::vector<Vector> starts;
    if ((model_->bias == 0).all()) starts.emplace_back(Vector::Zero(model_->spins()));
    for (const Array& state : starts_.states) starts.push_back(system_->fields_of(state));
    std::optional<Descent> best;
    for (Vector& start : starts) {
      Solution solution = ritzkit::solve(*system_, start, {.iterations = 60}, stop_);
      const double f = solution.functional;
      if (best && f >= best->solution.functional - rounding(*model_) * std::abs(f)) continue;
      best = {std::move(start), std::move(solution)};
    }
    return std::move(*best);
  }

  const Problem& problem_;
  std::shared_ptr<const Model> model_;
  const MeanField& method_;
  std::optional<double> minimum_;
  std::stop_token stop_;
  Starts starts_;
  std::size_t rungs_ = 0;
  std::shared_ptr<BlockSystem> system_;
  Descent best_;
  std::shared_ptr<const BlockDensity> density_;
};

}  // namespace

void describe(Row& row, const Problem& problem, const Model& model, double total_magnetisation) {
  const auto spins = static_cast<double>(model.spins());
  const double magnetisation = total_magnetisation / spins;
  constexpr double solver_error = 1e-10;  // A smaller magnetisation is that of m = 0.
  const Observables found{std::abs(magnetisation) < solver_error ? 0 : magnetisation,
                          *row.functional / spins, problem.beta};
  row.diagnostics = found;
  row.details.set("magnetisation", found.magnetisation);
  row.details.set("functional_per_spin", found.functional_per_spin);
  row.details.set("beta", found.beta);
}

Series fit(const Problem& problem, std::shared_ptr<const Model> model, const MeanField& method,
           std::optional<double> minimum, const Monitor& monitor) {
  BlockLadder ladder(problem, std::move(model), method, minimum, monitor.stop);
  return climb(ladder, {.method = "mean_field", .label = method.label, .size_name = "block"},
               method.solver, monitor);
}

}  // namespace ritzkit::ising
