#include <ritzkit/common/algebra/lobpcg.hpp>
#include <ritzkit/common/variational/eigenpairs.hpp>
#include <ritzkit/deterministic/bending/rung.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace ritzkit::dirichlet::bending {
namespace {

/// K A = λ M A on one basis.
///
/// The matrices give the modes. Each eigenvalue is then the quotient F / M of its mode, summed
/// point by point, which squares the error that the rounding of K has made.
class ModesRung : public BendingRung {
 public:
  ModesRung(const Setting& setting, const ModeConventions& conventions, std::stop_token stop)
      : setting_(setting),
        problem_(*setting.problem),
        conventions_(conventions),
        stop_(std::move(stop)),
        wanted_(problem_.eigenproblem->modes),
        zero_(Vector::Zero(setting.basis->size())),
        energy_(*setting.basis, *problem_.functional, setting.rule.rule),
        mass_(*setting.basis, mass_functional(problem_), setting.rule.rule) {}

  Rung rung() override {
    return {.solve = [this] { return find_modes(); }};
  }

  Measurement measure(const Solution& solution, const DomainRule& finer, Row& row) const override {
    const Functional mass = mass_functional(problem_);
    const Array masses = values_by(mass, finer);
    const Array values = values_by(*problem_.functional, finer) / masses;
    std::vector<Index> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index i) { return values[i]; });

    Measurement found;
    std::vector<std::shared_ptr<const Deflection>> shapes;
    const std::function<Matrices()> matrices = matrices_on_request(setting_, zero_);
    double round_off = 0;
    for (const Index i : order) {
      const Vector mode = modes_.col(i) / std::sqrt(masses[i]);
      const double sign = conventions_.sign(Deflection(setting_.basis, mode, {}));
      shapes.push_back(std::make_shared<Deflection>(setting_.basis, sign * mode, matrices));
      round_off += coefficient_round_off(stiffness(), mode, std::abs(values[i]));
      found.lagrangians.push_back(integrand_of(*problem_.functional) -
                                  values[i] * integrand_of(mass));
    }
    found.audit = conventions_.record(
        std::make_shared<Modes<Deflection>>(std::move(shapes), values(order)), round_off, row);
    found.audit.doubt = std::abs(values.sum() - solution.functional);
    return found;
  }

  void describe(const Solution& /*solution*/, Row& row) const override {
    describe_system(setting_, {.stiffness = stiffness(), .mass = mass()}, energy_.inverse(zero_),
                    {}, row);
  }

 private:
  [[nodiscard]] const SparseMatrix& stiffness() const { return energy_.stiffness(zero_); }
  [[nodiscard]] const SparseMatrix& mass() const { return mass_.stiffness(zero_); }

  [[nodiscard]] static Formula integrand_of(const Functional& form) {
    return combined_integrand(form, OuterFormula(form)(Vector::Zero(form.terms())).gradient);
  }

  [[nodiscard]] Array values_by(const Functional& form, const DomainRule& rule) const {
    const DiscreteFunctional discrete(form, rule);
    const auto jets = jets_on(discrete, *setting_.basis, modes_);
    Array values(modes_.cols());
    for (Index i = 0; i < values.size(); ++i)
      values[i] = discrete([&](Index b) { return jets[b][i]; }).outer.value;
    return values;
  }

  [[nodiscard]] Array quotients() const {
    Array values(modes_.cols());
    for (Index i = 0; i < values.size(); ++i)
      values[i] = energy_.functional(modes_.col(i)) / mass_.functional(modes_.col(i));
    return values;
  }

  /// Where the terms of M cancel, as in shear, round-off can pass for a mass.
  void drop_massless_modes() {
    constexpr double round_off = 1e-10;  // Of the terms of M.
    for (Index i = 0; i < modes_.cols(); ++i) {
      const Linearisation found = mass_.linearise(modes_.col(i));
      if (found.functional <= round_off * found.magnitude) modes_ = modes_.leftCols(i).eval();
    }
  }

  /// Any rotation among the modes of one eigenvalue would do, and round-off has chosen one. That
  /// which makes their second moments about the middle diagonal has the symmetries of the plate.
  void align_multiple_modes(const Array& values) {
    constexpr double equal = 1e-9;        // Of an eigenvalue.
    constexpr double less_along_y = 0.3;  // So that a quarter turn changes the moment.
    const Array sizes = conventions_.sizes(values);
    const auto& [points, weights] = setting_.rule.rule.inside;
    Points squares =
        (points.rowwise() - (points.colwise() * weights).colwise().sum() / weights.sum()).square();
    squares.rightCols(points.cols() - 1) *= less_along_y;
    const Vector roots = (weights * squares.rowwise().sum()).sqrt();
    for (Index first = 0, count = 1; first < values.size(); first += std::exchange(count, 1)) {
      while (first + count < values.size() &&
             std::abs(values[first + count] - values[first]) <= equal * sizes[first])
        ++count;
      if (count == 1) continue;
      const Matrix some = modes_.middleCols(first, count);
      const Matrix moments = gram(roots.asDiagonal() * setting_.basis->combine(points, some, 0));
      modes_.middleCols(first, count) = product(some, spectrum(moments).vectors);
    }
  }

  Solution find_modes() {
    // Up to so many unknowns, or so many for each mode, a dense solve is the quicker.
    constexpr Index most_dense = 300, dense_per_mode = 15;
    // If the matrices' eigenvalues are this near the quotients, those have all their digits.
    constexpr double half_the_digits = 1e-7;
    if (zero_.size() == 0) throw NoMode();
    const bool elements = !setting_.basis->mesh().empty();
    Solution solution{.coefficients = zero_, .converged = true, .iterations = 1};
    Array of_matrices;
    if (elements && zero_.size() > std::max(most_dense, dense_per_mode * wanted_)) {
      of_matrices = iterate(Sums::by_matrices, solution);
    } else {
      Eigenpairs pairs = lowest_eigenpairs(Matrix(stiffness()), Matrix(mass()), wanted_, stop_);
      modes_ = std::move(pairs.vectors);
      drop_massless_modes();
      of_matrices = pairs.values.topRows(modes_.cols());
    }
    Array values = quotients();
    const bool accurate =
        ((values - of_matrices).abs() <= half_the_digits * conventions_.sizes(values)).all();
    if (elements && !(accurate && solution.converged)) {
      (void)iterate(Sums::point_by_point, solution);
      values = quotients();
    }
    if (modes_.cols() == 0 && solution.converged) throw NoMode();
    if (modes_.cols() == 0) throw SolveError("round-off hides the modes. Use fewer cells.");
    align_multiple_modes(values);
    solution.functional = values.sum();
    solution.history = {solution.functional};
    if (!solution.converged) solution.reason = "the iteration for the eigenvalues stalled.";
    return solution;
  }

  struct Shift {
    double value;
    LinearMap inverse;  ///< Of K + value · M.
  };

  [[nodiscard]] Shift positive_shift() const {
    constexpr double first_share = 1e5;  // Of the least size: about the first eigenvalue.
    constexpr int attempts = 16;
    const double first = first_share * conventions_.sizes(Vector::Zero(1))[0];
    std::vector<double> shifts{first, 0};  // 0 serves if M is indefinite.
    for (int i = 1; i < attempts; ++i) shifts.push_back(first * std::pow(4, i));
    for (const double shift : shifts) {
      if (LinearMap inverse = inverse_of(stiffness() + shift * mass())) return {shift, inverse};
    }
    throw SolveError(
        "the quotient has no least value. Check the signs, and whether a load is more than the "
        "structure can bear.");
  }

  enum class Sums { by_matrices, point_by_point };

  /// Improves the modes by LOBPCG, and returns their eigenvalues.
  Array iterate(Sums sums, Solution& solution) {
    constexpr int most_iterations = 80;  // With an exact solve as the preconditioner, 20 is usual.
    const Shift shift = positive_shift();
    const Pencil pencil{
        .size = zero_.size(),
        .stiffness =
            [&](Vector& from, Vector& to) {
              if (stop_.stop_requested()) throw Cancelled();
              to = shift.value * (mass() * from);
              if (sums == Sums::by_matrices) to += stiffness() * from;
              if (sums == Sums::point_by_point) to += energy_.residual(from) / 2;
            },
        .mass = [&](Vector& from, Vector& to) { to = mass() * from; },
        .precondition = [&](Vector& from, Vector& to) { to = shift.inverse(from); }};
    const EigenBlock found =
        lobpcg(pencil, {.wanted = wanted_, .most_iterations = most_iterations}, modes_);
    const Index count = std::min<Index>(wanted_, found.values.size());
    modes_ = found.vectors.leftCols(count);
    solution.converged = found.outcome == EigenBlock::Outcome::converged;
    solution.iterations = found.iterations;
    return found.values.head(count).array() - shift.value;
  }

  const Setting& setting_;
  const PosedProblem& problem_;
  const ModeConventions& conventions_;
  std::stop_token stop_;
  int wanted_;
  Vector zero_;
  BendingSystem energy_, mass_;
  Matrix modes_;
};

}  // namespace

std::unique_ptr<BendingRung> modes_rung(const Setting& setting, const ModeConventions& conventions,
                                        std::stop_token stop) {
  return std::make_unique<ModesRung>(setting, conventions, std::move(stop));
}

}  // namespace ritzkit::dirichlet::bending
