#include <ritzkit/deterministic/fem/module/eigen/mesh_modes.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/modal_path.hpp>
#include <ritzkit/deterministic/fem/module/results/transfer.hpp>
#include <ritzkit/deterministic/fem/module/row_solution.hpp>
#include <ritzkit/deterministic/fem/module/solver/condition.hpp>

#include <fmt/format.h>

#include <numeric>

namespace ritzkit::dirichlet::fem {
namespace {

/// Of λ + σ: what rounding and the tolerance of the iteration leave uncertain in an eigenvalue.
constexpr double eigenvalue_round_off = 1e-13;

/// A finer mesh can hold a mode that the coarser ones did not show, as in a narrow well. One is
/// searched for whenever the nodes have become so many times as numerous.
constexpr double search_growth = 2.5;

class ModalPath : public Discretisation {
 public:
  explicit ModalPath(const Job& job)
      : Discretisation(job), conventions_(job.problem), shift_(job.problem, conventions_) {}

  Rung rung(const MeshedProblem& meshed, int degree) override {
    modes_.operators.reset();
    Matrix start = next_space(meshed, degree);
    modes_ = solve_modes(meshed, space_, std::move(start), shift_, job_.method.solver.iterations,
                         job_.monitor.stop);
    return {.solve = [this] { return solution(); }};
  }

  void solve_ahead(const MeshedProblem& meshed, int degree) override {
    std::ignore = rung(meshed, degree);
  }

  [[nodiscard]] std::optional<double> condition(const MeshedProblem& meshed) const override {
    const bool positive = modes_.wanted > 0 && cleaned(modes_.eigenvalues(0)) > 0;
    if (!positive || !worth_conditioning(*space_)) return std::nullopt;
    const auto unshifted =
        modes_.shift == 0 ? nullptr : shifted_operators(meshed, space_, 0, Aim::round_off);
    const Pencil pencil = (unshifted ? unshifted : modes_.operators)->pencil();
    return condition_number(*space_, pencil.stiffness, pencil.precondition);
  }

  Measures measure(const MeshedProblem&, const Solution&, const Vector&) override {
    Measures measures{.magnitudes = Vector::Zero(space_->cells->size()), .meets_boundary = true};
    const Matrix wanted = modes_.vectors.leftCols(modes_.wanted);
    const Vector checked = modes_.operators->checked_quotients(wanted).array() - modes_.shift;
    order_.resize(modes_.wanted);
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](Index j) { return checked(j); });
    eigenvalues_ = checked(order_).unaryExpr([&](double each) { return cleaned(each); });

    const Array sizes = conventions_.sizes(eigenvalues_);
    for (Index i = 0; i < modes_.wanted; ++i) {
      const double round_off = round_off_in(eigenvalues_(i));
      const double change = std::abs(checked(order_[i]) - modes_.eigenvalues(order_[i]));
      Audit& audit = measures.eigenvalues.emplace_back(
          Audit{.level = eigenvalues_(i), .doubt = change, .scale = {sizes(i), sizes(i)}});
      audit.scale.raise_round_off(round_off);
      measures.round_off += round_off;
      measures.magnitudes += modes_.operators->energies(wanted.col(i));
    }
    measures.functional = eigenvalues_.sum();
    measures.scale = {sizes.sum(), sizes.sum()};
    modes_.operators.reset();
    return measures;
  }

  [[nodiscard]] std::shared_ptr<const Potential> collect(const Vector&) const override {
    const auto whole = collect_space(space_, Ranks::To::first);
    std::vector<std::shared_ptr<const RowSolution>> shapes;
    for (const Index j : order_) {
      const Vector values = collect_values(*space_, modes_.vectors.col(j), Ranks::To::first);
      if (!whole) continue;
      const double sign = conventions_.sign(FemSolution(whole, values, {}));
      shapes.push_back(std::make_shared<RowSolution>(problem_, whole, sign * values));
    }
    return whole ? std::make_shared<Modes<RowSolution>>(std::move(shapes), eigenvalues_) : nullptr;
  }

  [[nodiscard]] std::optional<Enrichment> estimate(const MeshedProblem& meshed, const Vector&,
                                                   int higher_degree) const override {
    if (!modes_.converged || modes_.wanted < job_.problem.eigenproblem->modes) return std::nullopt;
    std::optional<ModeGains> gains =
        enrich_modes(meshed, space_, modes_.vectors, conventions_.sizes(eigenvalues_),
                     higher_degree, shift_, job_.monitor.stop);
    if (!gains) return std::nullopt;
    return Enrichment{std::move(gains->shares), std::move(gains->gaps),
                      std::move(gains->undercuts)};
  }

 private:
  /// Moves to the new space, and returns the last modes in it.
  [[nodiscard]] Matrix next_space(const MeshedProblem& meshed, int degree) {
    const std::shared_ptr<const NodalSpace> last =
        std::exchange(space_, trial_space(meshed.problem, meshed.grid, degree));
    Index kept = modes_.vectors.cols();
    const double nodes = job_.ranks.sum(space_->owned);
    if (nodes >= search_growth * searched_nodes_) {
      searched_nodes_ = nodes;
      if (kept > modes_.wanted) --kept;  // A random vector takes the place of the last guard.
    }
    if (kept == 0) return {};
    return KeptFunctions(last, modes_.vectors.leftCols(kept)).interpolated(*space_);
  }

  [[nodiscard]] double round_off_in(double eigenvalue) const {
    return eigenvalue_round_off * (std::abs(eigenvalue) + std::abs(modes_.shift));
  }

  /// An eigenvalue that is 0 but for round-off must not be negative: its root is a frequency.
  [[nodiscard]] double cleaned(double eigenvalue) const {
    return std::abs(eigenvalue) <= round_off_in(eigenvalue) ? 0 : eigenvalue;
  }

  [[nodiscard]] Solution solution() const {
    Solution found{.coefficients = zero_vector(space_->size()),
                   .functional = NAN,
                   .converged = modes_.converged,
                   .iterations = modes_.iterations};
    if (!found.converged) {
      found.reason = fmt::format(
          "after {} iterations the eigenvalues were still falling. Allow more iterations, or ask "
          "for more modes if many lie close together.",
          found.iterations);
    }
    if (modes_.wanted == 0) return found;
    found.coefficients = modes_.vectors.col(0);
    found.functional = 0;
    for (const double each : modes_.eigenvalues.head(modes_.wanted))
      found.functional += cleaned(each);
    found.history = modes_.history;
    return found;
  }

  ModeConventions conventions_;
  Shift shift_;
  MeshModes modes_;
  double searched_nodes_ = 0;  ///< Of the last mesh on which a random vector has searched.

  Vector eigenvalues_;        ///< As the finer rule has them, ascending.
  std::vector<Index> order_;  ///< The mode of each.
};

}  // namespace

std::unique_ptr<Discretisation> modal_path(const Job& job) {
  return std::make_unique<ModalPath>(job);
}

}  // namespace ritzkit::dirichlet::fem
