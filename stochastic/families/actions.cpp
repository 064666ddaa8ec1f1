#include <ritzkit/stochastic/density/density.hpp>
#include <ritzkit/stochastic/families/actions.hpp>
#include <ritzkit/stochastic/families/assess.hpp>

namespace ritzkit::bayes {
namespace {

class ActionSystem : public StationaritySystem {
 public:
  ActionSystem(const Posterior& posterior, const FitAtActions& fit)
      : posterior_(posterior), fit_(fit) {}

  [[nodiscard]] Series series(const Vector& actions) const {
    Posterior there = posterior_.at(actions);
    Series series = fit_(there);
    if (series.rows.empty()) throw SolveError(series.failure);
    return series;
  }

  [[nodiscard]] double functional(const Vector& actions) const override {
    try {
      return series(actions).rows.back().functional.value_or(infinity);
    } catch (const SolveError&) {
      return infinity;
    } catch (const InputError&) {  // There is no posterior at these actions.
      return infinity;
    }
  }

  [[nodiscard]] Linearisation linearise(const Vector& actions) const override {
    const Row row = series(actions).rows.back();
    Linearisation near =
        with_hessian(row.functional.value_or(infinity), slope(row, actions), [=, this] {
          const Index k = actions.size();
          const Points curvature =
              posterior_.joint_energy().hessians(joined(cloud(row), actions).colwise().mean());
          Matrix hessian(k, k);
          for (Index j = 0; j < k; ++j) {
            const double bend =
                std::abs(curvature(posterior_.dimension() + j, posterior_.dimension() + j));
            const Vector h = 0.01 / std::sqrt(std::isnormal(bend) ? bend : 1) * Vector::Unit(k, j);
            hessian.col(j) = (slope(actions + h) - slope(actions - h)) / (2 * h(j));
          }
          return Matrix((hessian + hessian.transpose()) / 2);
        });
    // Each G comes from rules and a basis of its own, so it is only so smooth.
    near.magnitude = posterior_.dimension() <= 3 ? 1e5 : 1e12;
    if (row.h || row.size > 2)
      near.magnitude = std::max(near.magnitude, 1e15 * row.gap.value_or(0));
    return near;
  }

 private:
  static Cloud cloud(const Row& row) {
    const auto& density = static_cast<const Density&>(*row.trial);
    return density.rule().value_or(density.cloud());
  }

  static Points joined(const Cloud& cloud, const Vector& actions) {
    Points all(cloud.points.rows(), cloud.points.cols() + actions.size());
    all << cloud.points, actions.transpose().array().replicate(all.rows(), 1);
    return all;
  }

  [[nodiscard]] Vector slope(const Row& row, const Vector& actions) const {
    const Cloud q = cloud(row);
    const Points gradient =
        posterior_.joint_energy().gradient(joined(q, actions)).gradient.rightCols(actions.size());
    return inner(gradient.isFinite().select(gradient, 0).matrix(), q.weights.matrix());
  }

  [[nodiscard]] Vector slope(const Vector& actions) const {
    return slope(series(actions).rows.back(), actions);
  }

  const Posterior& posterior_;
  const FitAtActions& fit_;
};

}  // namespace

Series choose_actions(Posterior& posterior, const FitAtActions& fit) {
  const ActionSystem system(posterior, fit);
  const Solution solution =
      solve(system, posterior.actions(), {.iterations = 50}, posterior.monitor().stop);
  Series series = system.series(solution.coefficients);
  if (!solution.converged) {
    series.rows.back().converged = false;
    series.notes.push_back("The actions did not settle: " + solution.reason);
  }
  return series;
}

}  // namespace ritzkit::bayes
