#include <ritzkit/stochastic/density/density.hpp>
#include <ritzkit/stochastic/families/actions.hpp>
#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/family.hpp>

namespace ritzkit::bayes {
namespace {

class ActionSystem : public StationaritySystem {
 public:
  ActionSystem(const Posterior& posterior, const Method& method)
      : posterior_(posterior), method_(method) {}

  [[nodiscard]] Series series(const Vector& actions) const {
    Series series = fit(posterior_.at(actions), method_);
    if (series.rows.empty() || !series.failure.empty()) throw SolveError(series.failure);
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
          constexpr double step = 0.01;  // Of the width along an action: far above the noise of G.
          Matrix hessian(k, k);
          for (Index j = 0; j < k; ++j) {
            const double bend =
                std::abs(curvature(posterior_.dimension() + j, posterior_.dimension() + j));
            const Vector h = step / std::sqrt(std::isnormal(bend) ? bend : 1) * Vector::Unit(k, j);
            hessian.col(j) = (slope(actions + h) - slope(actions - h)) / (2 * h(j));
          }
          return Matrix((hessian + hessian.transpose()) / 2);
        });
    // Each G comes from rules and a basis of its own, so it is only so smooth.
    // Its noise is given as the size of a sum that has as much round-off.
    constexpr double on_gauss_rules = 1e5, on_rough_rules = 1e12, per_unit_of_gap = 1e15;
    near.magnitude = posterior_.dimension() <= 3 ? on_gauss_rules : on_rough_rules;
    if (row.h || row.size > 2)
      near.magnitude = std::max(near.magnitude, per_unit_of_gap * row.gap.value_or(0));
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
  const Method& method_;
};

Series choose_actions(const Posterior& posterior, const Method& method) {
  const ActionSystem system(posterior, method);
  const Solution solution =
      solve(system, posterior.actions(), {.iterations = 50}, posterior.monitor().stop);
  Series series = system.series(solution.coefficients);
  if (!solution.converged) {
    series.rows.back().converged = false;
    series.notes.push_back("The actions did not settle: " + solution.reason);
  }
  return series;
}

/// The same method once for each of its sizes.
std::vector<Method> one_size_each(const Method& method) {
  std::vector<Method> parts;
  std::visit(
      [&](auto m) {
        const auto split = [&](std::vector<int>& sizes) {
          for (const int size : std::vector(sizes)) {
            sizes = {size};
            parts.emplace_back(m);
          }
        };
        if constexpr (requires { m.functions; }) {
          const std::vector<Formula> all = std::exchange(m.functions, {});
          for (const Formula& f : all) {
            m.functions.push_back(f);
            parts.emplace_back(m);
          }
        }
        if constexpr (requires { m.cells; }) {
          split(m.cells);
        } else if constexpr (requires { m.degree; }) {
          split(m.degree);
        }
      },
      method);
  return parts.empty() ? std::vector{method} : parts;
}

Series fit_each_size(const Posterior& posterior, const Method& method,
                     const std::function<void(const Series&)>& on_row) {
  Series all;
  for (const Method& part : one_size_each(method)) {
    all.failure.clear();  // Too few functions to make a density are no failure, if more can.
    attempt(all, [&] {
      Series one = choose_actions(posterior, part);
      one.rows.erase(one.rows.begin(), one.rows.end() - 1);
      one.rows.insert(one.rows.begin(), all.rows.begin(), all.rows.end());
      one.notes.insert(one.notes.begin(), all.notes.begin(), all.notes.end());
      all = std::move(one);
      assign_rates(all);
      if (on_row) on_row(all);
    });
    if (!all.failure.empty() && !all.rows.empty()) break;
  }
  if (all.rows.empty()) throw SolveError(all.failure);
  return all;
}

}  // namespace

Series fit_with_actions(const Posterior& posterior, const Method& method) {
  if (!std::holds_alternative<Mcmc>(method))
    return fit_each_size(posterior, method, posterior.monitor().on_row);
  const Series guide = fit_each_size(posterior, Gaussian{}, nullptr);
  Vector actions = diagnostics(guide.rows.back()).actions;
  for (Index j = 0; j < actions.size(); ++j) {
    actions(j) = posterior.model().coordinates[posterior.dimension() + j].bounds.free(actions(j));
  }
  return fit(posterior.at(actions), method);
}

}  // namespace ritzkit::bayes
