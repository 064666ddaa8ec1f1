// ln q in a global space. q is zero beyond the lattice, where the posterior has no mass to speak
// of.

#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/families/global_spaces.hpp>
#include <ritzkit/stochastic/families/log_linear.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

std::shared_ptr<const Space> space_for(const Posterior& posterior, const Ritz& method,
                                       const Lattice& lattice) {
  if (method.functions.empty())
    return std::make_shared<PolynomialSpace>(lattice, method.degree.back());
  return std::make_shared<UserSpace>(posterior.shared_model(), posterior.actions(),
                                     method.functions);
}

/// The system on a dense table of functions. They are made orthonormal under √p as they arrive,
/// a weight halfway between the bulk and the tails, and dependent ones are dropped.
class RitzSystem : public LogLinearSystem {
 public:
  RitzSystem(Array base, const Array& log_mass)
      : LogLinearSystem(std::move(base), log_mass),
        root_weight_(
            exp_or_zero((log_p() / 2 - log_sum_exp(log_p() / 2)).max(least_log_weight) / 2)),
        table_(log_mass.size(), 0) {}

  [[nodiscard]] Index size() const { return table_.cols(); }
  [[nodiscard]] Index offered() const { return combination_.rows(); }

  /// The coefficients of the functions as they were given.
  [[nodiscard]] Vector as_given(const Vector& a) const { return product(combination_, a); }

  void add(Matrix block) {
    constexpr double least_norm = 1e-150;  // Its square is still a normal number.
    // Eigenvalues of the Gram matrix of unit functions that are round-off: of the subtraction of
    // the earlier functions, and of the eigensolver relative to the largest.
    constexpr double dependent = 1e-20, relatively_dependent = 1e-14;
    const Index n = block.cols();
    Matrix recipe = Matrix::Zero(offered() + n, n);
    recipe.bottomRows(n).setIdentity();
    combination_.conservativeResizeLike(Matrix::Zero(offered() + n, size()));
    block.rowwise() -= inner(root_weight_.square().matrix(), block).row(0);
    Matrix scale =
        weighted(block).colwise().norm().cwiseMax(least_norm).cwiseInverse().asDiagonal();
    for (int pass = 0; pass < 2 && block.cols() > 0; ++pass) {
      const Matrix overlap = inner(table_, weighted(weighted(block)));
      block -= product(table_, overlap);
      recipe -= product(combination_, overlap);
      const Spectrum s = spectrum(gram(weighted(product(block, scale))));
      const Index kept =
          (s.values.array() > std::max(dependent, relatively_dependent * s.values.maxCoeff()))
              .count();
      scale = product(scale, s.vectors.rightCols(kept) *
                                 s.values.tail(kept).cwiseSqrt().cwiseInverse().asDiagonal());
      block = product(block, scale);
      recipe = product(recipe, scale);
      scale.setIdentity(kept, kept);
    }
    table_.conservativeResize(Eigen::NoChange, size() + block.cols());
    table_.rightCols(block.cols()) = block;
    combination_.conservativeResize(Eigen::NoChange, size());
    combination_.rightCols(block.cols()) = recipe;
  }

  /// The least-squares fit of the values, with the weight √p.
  [[nodiscard]] Vector closest(const Array& values) const {
    return project(root_weight_.square() * (values - (root_weight_.square() * values).sum()));
  }

 private:
  /// The farthest tails keep a little weight, or a function could be of any size there.
  static constexpr double least_log_weight = -60;

  [[nodiscard]] Matrix second_derivative(const Array& q, const Array& weights) const {
    // The few negative weights are added with the rest, and then taken off twice.
    Matrix scaled(table_.rows(), size());
    const Vector mean = project(q);
    const Array roots = weights.abs().sqrt();
    for (Index k = 0; k < size(); ++k) scaled.col(k) = roots * (table_.col(k).array() - mean(k));
    std::vector<int> negative;
    for (int i = 0; i < q.size(); ++i) {
      if (weights(i) < 0) negative.push_back(i);
    }
    return gram(scaled) - 2 * gram(scaled(negative, Eigen::all));
  }

  [[nodiscard]] std::optional<Vector> solve_weighted(const Array& q, const Array& weights,
                                                     const Vector& b) const override {
    const std::optional<Matrix> factor = cholesky(second_derivative(q, weights));
    return factor ? std::optional<Vector>(solve_cholesky(*factor, b)) : std::nullopt;
  }

  [[nodiscard]] std::optional<Vector> negative_direction(const Array& q,
                                                         const Array& weights) const override {
    constexpr double clearly_negative = -1e-3;  // The functions have norm 1.
    const Spectrum s = spectrum(second_derivative(q, weights));
    return s.values(0) < clearly_negative ? std::optional<Vector>(s.vectors.col(0)) : std::nullopt;
  }

  [[nodiscard]] Matrix weighted(const Matrix& m) const {
    return root_weight_.matrix().asDiagonal() * m;
  }
  [[nodiscard]] Array expand(const Vector& a) const override { return product(table_, a); }
  [[nodiscard]] Vector project(const Array& v) const override { return inner(table_, v.matrix()); }

  Array root_weight_;
  Matrix table_;        ///< points × functions
  Matrix combination_;  ///< Of the given functions, for each of ours.
};

class RitzLadder : public Ladder {
 public:
  RitzLadder(const Posterior& posterior, const Ritz& method)
      : posterior_(posterior),
        by_user_(!method.functions.empty()),
        sizes_(method.degree),
        quadrature_(posterior.quadrature(resolution(method))),
        lattice_(*quadrature_.lattice),
        space_(space_for(posterior, method, lattice_)),
        base_(lattice_.log_volume + lift(posterior.model(), by_user_, lattice_.points)),
        system_(base_, lattice_.log_mass) {
    if (by_user_) sizes_.clear();
    for (int n = 1; n <= std::ssize(method.functions); ++n) sizes_.push_back(n);
    given_ = space_->table(lattice_.points, space_->size());
    if (!given_.allFinite()) {
      throw SolveError(
          "a function of the basis is not finite everywhere that the posterior has mass.");
    }
    constexpr double most_error = 0.01;  // In ln Z: as large as a trustworthy gap.
    if (quadrature_.error > most_error)
      throw SolveError("no lattice that fits resolves this posterior.");
  }

  std::optional<Rung> next(const Solution* last) override {
    if (done_ == sizes_.size()) return std::nullopt;
    for (int size = by_user_ ? 1 : 2; size <= sizes_[done_]; ++size) {
      const Index have = system_.offered();
      if (count(size) > have) system_.add(given_.middleCols(have, count(size) - have));
    }
    if (system_.size() == 0) throw SolveError("the first function of the basis is a constant.");
    Vector before = last ? last->coefficients : first_start();
    before.conservativeResizeLike(Vector::Zero(system_.size()));
    constexpr double deepest_fitted = -150;  // ln p may be −∞, which no function can follow.
    // The last solution cannot grow a peak where it has no mass, but a fit of ln p has them all.
    return Rung{
        &system_,
        system_.best_of({before, system_.closest(system_.log_p().max(deepest_fitted) - base_)})};
  }

  void measure(const Solution& solution, Row& row, Series& /*series*/) override {
    const Array log_q = system_.log_q(solution.coefficients);
    const double gap = divergence_of_masses(log_q, system_.log_p());
    // The reference may have a finer lattice, and knows ln Z better.
    row.functional =
        gap - posterior_.exact_evidence().value_or(Evidence{quadrature_.log_evidence}).log;
    row.size = sizes_[done_++];
    row.unknowns = system_.offered();
    row.upper_bound = quadrature_.error < most_error_of_a_bound;
    spilt_ = by_user_ && spills(log_q);
    if (spilt_) {
      if (done_ < sizes_.size()) return;
      throw SolveError(
          "no density of this family falls off in every direction. Add functions "
          "that can make it, such as the square of each parameter.");
    }
    const Vector given = system_.as_given(solution.coefficients);
    describe(posterior_, density(given, log_q), row);
    set_gap_on_lattice(posterior_, quadrature_, gap, row);
    check_masses(posterior_.model(), lattice_.points, log_q, system_.log_p(), row);
    if (by_user_) row.details.set("coefficients", Value::list(given));
    add_coefficient_iterates(solution, row);
  }

  [[nodiscard]] bool keeps_row() const override { return !spilt_; }

 private:
  /// A user's family may have heavier tails than the posterior, so its lattice reaches further.
  static Resolution resolution(const Ritz& method) {
    return method.functions.empty() ? Resolution{2 * method.degree.back() + 12}
                                    : Resolution{24, 200};
  }

  /// Φ₀: a user's functions make a density over θ.
  static Array lift(const Model& model, bool by_user, const Points& u) {
    return by_user ? model.log_jacobian(u) : Array::Zero(u.rows());
  }

  [[nodiscard]] Index count(int size) const {
    return by_user_ ? size : PolynomialSpace::count(posterior_.dimension(), size);
  }

  /// The chart's Gaussian, or else the one of least F.
  [[nodiscard]] Vector first_start() const {
    const Points z = lattice_.chart.frame.whiten(lattice_.points);
    const Array wide = standard_log_density(tamed(z.reshaped()).reshaped(z.rows(), z.cols()));
    constexpr double floor = -1e6;  // Keeps the far points of a heavy tail from ruling the fit.
    const Array fitted = posterior_.frame().log_density(lattice_.points).max(floor);
    return system_.best_of({system_.closest(wide), system_.closest(fitted)});
  }

  /// Whether q has mass where the lattice ends, so that it could not be normalised without it.
  [[nodiscard]] bool spills(const Array& log_q) const {
    constexpr double rim = -180;  // The last tenth of the lattice's depth.
    constexpr double negligible = most_error_of_a_bound / 10;
    return (system_.log_p() < rim).select(exp_or_zero(log_q), 0).sum() > negligible;
  }

  [[nodiscard]] std::shared_ptr<Density> density(const Vector& given, const Array& log_q) const {
    Index top = 0;
    log_q.maxCoeff(&top);
    const double constant = log_q(top) - base_(top) - given_.row(top).head(given.size()).dot(given);
    const LogDensity log_density = [=, space = space_, lattice = quadrature_.lattice,
                                    by_user = by_user_,
                                    model = posterior_.shared_model()](const Points& u) -> Array {
      const Array inside = space->combine(u, given).array() + lift(*model, by_user, u) + constant;
      return lattice->contains(u).select(inside, -infinity);
    };
    return std::make_shared<LatticeDensity>(posterior_.shared_model(), quadrature_.lattice, log_q,
                                            log_density);
  }

  const Posterior& posterior_;
  bool by_user_;  ///< Whether the functions are the user's.
  std::vector<int> sizes_;
  Quadrature quadrature_;
  const Lattice& lattice_;
  std::shared_ptr<const Space> space_;
  Array base_;
  RitzSystem system_;
  Matrix given_;
  std::size_t done_ = 0;
  bool spilt_ = false;
};

Series fit(const Posterior& posterior, const Ritz& method, Series series) {
  series.size_name = method.functions.empty() ? "degree" : "terms";
  RitzLadder ladder(posterior, method);
  return climb(ladder, std::move(series), method.solver, posterior.monitor());
}

void plan(Ritz& method, const Limits& limits) {
  const int d = limits.model.dimension;
  limits.parameters(most_on_lattice, "transport");
  if (!method.functions.empty()) {
    if (!method.degree.empty()) limits.fail("takes a degree or functions, not both.");
    if (method.functions.size() > 100) limits.fail("takes at most 100 functions.");
    for (const Formula& f : method.functions) limits.model.require_coordinates(f);
    return;
  }
  const std::array<Sizes, most_on_lattice> by_dimension{Sizes{2, 4, 6, 8, 12, 16},
                                                        Sizes{2, 4, 6, 8}, Sizes{2, 3, 4}};
  if (method.degree.empty()) method.degree = by_dimension.at(d - 1);
  limits.sizes("degree", method.degree, 2,
               [&](int p) { return p <= 64 && PolynomialSpace::count(d, p) <= 700; });
}

}  // namespace

const Family<Ritz> Ritz::family{"ritz", fit, plan};

}  // namespace ritzkit::bayes
