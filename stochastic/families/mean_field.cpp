// q = Π qⱼ(uⱼ), each factor free at the points of its axis. A step replaces one factor by the best
// given the others, ln qⱼ = −E_others[E] + constant, and the factors take turns.

#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/families/gaussian.hpp>
#include <ritzkit/stochastic/families/many_factors.hpp>
#include <ritzkit/stochastic/families/normal_rules.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

constexpr std::size_t most_drawn = 8;  ///< Iterates that are kept as densities.

/// From where to where along an axis of the chart there is mass, on the line through a point.
std::pair<double, double> stretch_around(const Energy& energy, const Chart& chart,
                                         const Vector& point, Index axis) {
  constexpr Index steps = 1400;
  const Array offsets = Array::LinSpaced(2 * steps + 1, -1, 1).cube() * 140;
  Points t = chart.coordinates(point.transpose()).replicate(offsets.size(), 1);
  t.col(axis) += offsets;
  const Index thin = energy.cost() < costly ? 1 : 20;
  t = t(Eigen::seq(0, 2 * steps, thin), Eigen::all).eval();
  const Array log_mass = chart.log_volume(t) - energy(chart.points(t));
  Index low = steps / thin, high = low;
  const double least = log_mass(low) - (point.size() < 3 ? 45 : 30);
  while (low > 0 && log_mass(low) > least) --low;
  while (high + 1 < t.rows() && log_mass(high) > least) ++high;
  return {t(low, axis), t(high, axis)};
}

/// As many as keep the whole box quick to evaluate. A kink needs more, since its error is h².
Index points_per_axis(const Energy& energy) {
  if (energy.dimension() == 1) return 4001;
  if (energy.dimension() == 3) return energy.cost() < costly ? 56 : 32;
  if (energy.cost() >= 10 * costly) return 81;
  return energy.has_kinks() ? 481 : 241;
}

/// ln p is cut off this far below its top, so that 0 · ∞ is 0. An F above the second figure shows
/// that q has mass there.
constexpr double wall_height = 1e12, felt_wall = 1e6;

/// A full box of n points a side around every peak, in a chart whose axes are the parameters' own.
Lattice box_for(const Posterior& posterior, const Normal& fit, Index n) {
  const Index d = fit.dimension();
  const Chart chart{{fit.mean, fit.conditional_sd().matrix().asDiagonal()}};
  std::vector<Rule> axes;
  Array spacing(d);
  for (Index j = 0; j < d; ++j) {
    auto [from, to] = stretch_around(posterior.energy(), chart, fit.mean, j);
    for (const Peak& peak : posterior.survey().peaks) {
      if (posterior.survey().peaks.size() == 1) break;
      const auto [low, high] = stretch_around(posterior.energy(), chart, peak.normal.mean, j);
      from = std::min(from, low);
      to = std::max(to, high);
    }
    axes.push_back({Array::LinSpaced(n, from, to), Array::Ones(n)});
    spacing(j) = axes[j].points(1) - axes[j].points(0);
  }
  Lattice box{chart, spacing, tensor_product(axes).points};
  box.points = chart.points(box.t);
  box.log_volume = chart.log_volume(box.t) + spacing.log().sum();
  box.log_mass = box.log_volume - posterior.energy()(box.points);
  box.log_mass = box.log_mass.max(box.log_mass.maxCoeff() - wall_height);
  box.next.resize(box.size(), d);
  for (Index j = 0, stride = 1; j < d; ++j, stride *= n) {
    for (Index i = 0; i < box.size(); ++i) {
      box.next(i, j) = i / stride % n + 1 < n ? static_cast<int>(i + stride) : -1;
    }
  }
  return box;
}

/// The coefficients are the logarithms of each factor's masses, axis after axis.
class MeanFieldSystem : public StationaritySystem {
 public:
  MeanFieldSystem(const Array& log_mass, Index n, Index d)
      : top_(log_mass.maxCoeff()), energy_(top_ - log_mass), n_(n), d_(d) {}

  /// n × d, each column normalised.
  [[nodiscard]] Points log_factors(const Vector& coefficients) const {
    Points logs = Points::Map(coefficients.data(), n_, d_);
    for (Index j = 0; j < d_; ++j) logs.col(j) -= log_sum_exp(logs.col(j));
    return logs;
  }

  [[nodiscard]] double functional(const Vector& coefficients) const override {
    const Points logs = log_factors(coefficients), q = masses(logs);
    return (q * logs).sum() + (q.col(0) * mean_energy(q, 0)).sum() - top_;
  }

  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const override {
    const Points logs = log_factors(coefficients), q = masses(logs);
    Points excess(n_,
                  d_);  // ln qⱼ less its best, which is a constant when that factor is stationary.
    for (Index j = 0; j < d_; ++j) {
      excess.col(j) = logs.col(j) + mean_energy(q, j);
      excess.col(j) -= (q.col(j) * excess.col(j)).sum();
    }
    constexpr double negligible = 1e-6;  // Beside the largest gain, or beside the mass of 1.
    const auto update_of = [=, this](Index j) {
      Vector direction = Vector::Zero(n_ * d_);
      direction.segment(j * n_, n_) = -excess.col(j);
      return direction;
    };
    const auto update = [=, this](const Vector& /*residual*/) {
      const Array gains = (q * excess.square()).colwise().sum();
      do {  // A factor that has nothing to gain loses its turn.
        turn_ = (turn_ + 1) % d_;
      } while (gains(turn_) < negligible * gains.maxCoeff());
      return Step{update_of(turn_)};
    };
    // The residual cannot see a peak where a factor has no mass, but its update finds it.
    const auto escape = [=, this]() -> std::optional<Vector> {
      for (Index j = 0; j < d_; ++j) {
        if (log_sum_exp(logs.col(j) - excess.col(j)) > negligible) return update_of(j);
      }
      return std::nullopt;
    };
    return {functional(coefficients), (q * excess).reshaped(), update, escape, 10};
  }

 private:
  static Points masses(const Points& logs) {
    return exp_or_zero(logs.reshaped()).reshaped(logs.rows(), logs.cols());
  }

  /// The energy along one axis, averaged over the others.
  [[nodiscard]] Array mean_energy(const Points& q, Index axis) const {
    Matrix rest;
    const double* data = energy_.data();
    Index size = energy_.size();
    for (Index j = d_ - 1; j > axis; --j, size /= n_, data = rest.data()) {
      rest = product(Matrix::Map(data, size / n_, n_), q.col(j).matrix());
    }
    for (Index j = 0; j < axis; ++j, size /= n_, data = rest.data()) {
      rest = inner(Matrix::Map(data, n_, size / n_), q.col(j).matrix());
    }
    return Array::Map(data, n_);
  }

  double top_;
  Array energy_;
  Index n_, d_;
  mutable Index turn_ = -1;
};

class MeanFieldLadder : public Ladder {
 public:
  MeanFieldLadder(const Posterior& posterior, bool tabulate)
      : posterior_(posterior),
        tabulate_(tabulate),
        d_(posterior.dimension()),
        n_(points_per_axis(posterior.energy())),
        box_(std::make_shared<const Lattice>(box_for(posterior, posterior.frame(), n_))),
        system_(box_->log_mass, n_, d_) {}

  std::optional<Rung> next(const Solution* last) override {
    if (last) return std::nullopt;
    const Normal start =
        posterior_.model().has_start() ? user_start(posterior_).start : posterior_.frame();
    constexpr double most_square =
        1e6;  // Of z: far points start at no mass, with a finite logarithm.
    const Array sd = start.conditional_sd();
    Points logs(n_, d_);
    for (Index j = 0; j < d_; ++j) {
      logs.col(j) =
          log_widths(*box_, n_, j) -
          ((axis(box_->points, n_, j) - start.mean(j)) / sd(j)).square().min(most_square) / 2;
    }
    return Rung{&system_, logs.reshaped()};
  }

  void measure(const Solution& solution, Row& row, Series& series) override {
    const Points logs = system_.log_factors(solution.coefficients);
    const Array log_q = joint(logs);
    const auto density =
        std::make_shared<LatticeDensity>(posterior_.shared_model(), box_, log_q, function(logs));
    for (std::size_t i = 0; i < std::min(most_drawn, solution.iterates.size()); ++i) {
      density->iterates.push_back(function(system_.log_factors(solution.iterates[i])));
    }
    if (*row.functional + box_->log_mass.maxCoeff() > felt_wall) {
      throw SolveError(
          "the posterior is zero in places where the product of factors has mass. "
          "Declare bounds that keep the parameters out of them, or use ritz.");
    }
    describe(posterior_, density, row);
    check_masses(posterior_.model(), box_->points, log_q, box_->log_mass, row);
    const double error = quadrature_error(logs, *row.functional);
    row.upper_bound = true;
    set_gap_from_evidence(posterior_, error, row);
    constexpr double part_of_gap = 0.1;    // So small an error cannot take F below F*.
    constexpr double worth_a_note = 1e-6;  // It shows in the printed digits.
    row.upper_bound = row.upper_bound &&
                      error < std::max(most_error_of_a_bound, part_of_gap * row.gap.value_or(0));
    if (!row.upper_bound && error > worth_a_note) {
      row.gap_kind = GapKind::estimate;
      series.notes.push_back(fmt::format("The factors' grid gives F to about {:.0e} only.", error));
    }
    if (tabulate_ || solution.iterates.size() <= 100) add_moments(solution, row);
  }

 private:
  /// From the F of every other point. On a smooth energy, halving the spacing squares the error.
  [[nodiscard]] double quadrature_error(Points logs, double functional) const {
    constexpr double no_mass = -1e30;  // Finite, so that q ln q is 0.
    for (Index i = 1; i < n_; i += 2) logs.row(i) = no_mass;
    const double coarse =
        system_.functional(logs.reshaped()) - static_cast<double>(d_) * std::numbers::ln2;
    const double change = std::abs(coarse - functional);
    return posterior_.energy().has_kinks() || posterior_.energy().may_jump() ? change
                                                                             : change * change;
  }

  /// The values of a coordinate along its own axis.
  static Array axis(const Points& all, Index n, Index j) {
    return all.col(j)(Eigen::seqN(0, n, static_cast<Index>(std::pow(n, j))));
  }

  static Array log_widths(const Lattice& box, Index n, Index j) {
    return ((axis(box.t, n, j) / Chart::c).cosh() * box.spacing(j) * box.chart.frame.root(j, j))
        .log();
  }

  [[nodiscard]] Array joint(const Points& logs) const {
    Array sum = Array::Zero(box_->size());
    for (Index j = 0, stride = 1; j < d_; ++j, stride *= n_) {
      for (Index i = 0; i < sum.size(); ++i) sum(i) += logs(i / stride % n_, j);
    }
    return sum;
  }

  /// Interpolates between the points.
  [[nodiscard]] LogDensity function(Points logs) const {
    for (Index j = 0; j < d_; ++j) logs.col(j) -= log_widths(*box_, n_, j);
    return [logs, box = box_, n = n_](const Points& u) {
      const Points t = box->chart.coordinates(u);
      Array sum = Array::Zero(u.rows());
      for (Index j = 0; j < u.cols(); ++j) {
        for (Index i = 0; i < u.rows(); ++i) {
          const double place = (t(i, j) - box->t(0, j)) / box->spacing(j);
          if (!(place >= 1 && place < static_cast<double>(n - 2))) {
            sum(i) = -infinity;
            continue;
          }
          const double* y = &logs(static_cast<Index>(place), j);
          sum(i) += Cubic(y[-1], y[0], y[1], y[2], 8)(place - std::floor(place));
        }
      }
      return sum;
    };
  }

  void add_moments(const Solution& solution, Row& row) const {
    const Model& model = posterior_.model();
    std::vector<std::string> headings(2 * d_);
    Points own(n_, d_);
    for (Index j = 0; j < d_; ++j) {
      headings[j] = "mean of " + model.coordinates[j].name;
      headings[d_ + j] = "variance of " + model.coordinates[j].name;
      own.col(j) = model.coordinates[j].bounds.own(axis(box_->points, n_, j));
    }
    const auto moments = [&](const Vector& coefficients) {
      const Points logs = system_.log_factors(coefficients);
      Vector result(2 * d_);
      for (Index j = 0; j < d_; ++j) {
        const Array q = exp_or_zero(logs.col(j));
        result(j) = (q * own.col(j)).sum();
        result(d_ + j) = (q * (own.col(j) - result(j)).square()).sum();
      }
      return result;
    };
    add_iterates(solution, headings, moments, row);
  }

  const Posterior& posterior_;
  bool tabulate_;
  Index d_, n_;
  std::shared_ptr<const Lattice> box_;
  MeanFieldSystem system_;
};

Series fit(const Posterior& posterior, const MeanField& method, Series series) {
  posterior.require_proper();
  if (posterior.dimension() > most_on_lattice)
    return fit_many_factors(posterior, method, std::move(series));
  MeanFieldLadder ladder(posterior, method.solver.keep_iterates);
  // The updates converge linearly, and slowly where the parameters are correlated.
  constexpr double least_decrement = 1e-14;
  SolverOptions options = no_finer_than(
      least_decrement, posterior.energy().at_point(posterior.frame().mean), method.solver);
  options.iterations = options.iterations.value_or(5000);
  options.keep_iterates = true;
  return climb(ladder, std::move(series), options, posterior.monitor());
}

void plan(MeanField& method, const Limits& limits) {
  if (limits.model.dimension > most_on_lattice &&
      (method.solver.step || method.solver.solver != Solver::newton)) {
    limits.fail(fmt::format(
        "replaces each factor whole when there are more than {} parameters, so it takes no step "
        "and no solver. Leave them out.",
        most_on_lattice));
  }
}

}  // namespace

const Family<MeanField> MeanField::family{"mean_field", fit, plan};

}  // namespace ritzkit::bayes
