#include <ritzkit/deterministic/outputs/probes.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

namespace ritzkit::dirichlet {

ProbeErrors::ProbeErrors(const PosedProblem& problem) : limits_(problem.probes.rows()) {
  constexpr Index few = 32;
  const Points all = Samples(problem).interior;
  const Points some = all(Eigen::seq(0, Eigen::last, all.rows() / few + 1), Eigen::all);
  points_.resize(problem.probes.rows() + some.rows(), some.cols());
  points_ << problem.probes, some;
}

const ProbeErrors::Reading& ProbeErrors::reading(const TrialFunction& phi) {
  const auto [found, is_new] = readings_.try_emplace(&phi);
  if (is_new) {
    const Array values = phi(points_);
    const double least = values.isFinite().select(values, HUGE_VAL).minCoeff();
    const double most = values.isFinite().select(values, -HUGE_VAL).maxCoeff();
    found->second = {values, std::max(std::abs(least), std::abs(most)), most - least};
  }
  return found->second;
}

void ProbeErrors::learn_from(const Fit& fit) {
  for (Index i = 0; i < std::ssize(limits_); ++i) {
    const auto read = [&](const Row& row) {
      if (!row.trial) return Measured{NAN};
      const Reading& found = reading(*row.trial);
      return Measured{found.values(i), found.size};
    };
    limits_[i].take_in(limit_of(fit.series, read, false));
  }
}

void ProbeErrors::learn_from(const Minimum& minimum) {
  const double share =
      std::sqrt((minimum.doubt + minimum.scale.round_off()) / minimum.scale.energy);
  if (!minimum.solution || !std::isfinite(share)) return;
  const Reading& best = reading(*minimum.solution);
  const double doubt = share * best.range + output_round_off * best.size;
  for (Index i = 0; i < std::ssize(limits_); ++i) {
    if (std::isfinite(best.values(i))) limits_[i].take_in({best.values(i), doubt, best.size});
  }
}

Value ProbeErrors::of(const Row& row) {
  Value::List errors(limits_.size());
  for (Index i = 0; row.trial && i < std::ssize(limits_); ++i)
    errors[i] = limits_[i].error_of(reading(*row.trial).values(i));
  return errors;
}

}  // namespace ritzkit::dirichlet
