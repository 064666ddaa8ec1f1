// The basis of degree 2 is the quadratics in the whitened z, which give the Gaussians. Degree p > 2
// adds the Legendre polynomials of total degree up to p in the asinh zⱼ, which can follow tails of
// any weight. q is zero beyond the lattice, where the posterior has no mass to speak of.

#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/families/log_linear.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// The first so many functions of a basis, at points u.
using Basis = std::function<Matrix(const Points& u, Index count)>;

double ritz_unknowns(int dimension, int degree) {
  double terms = 1;  // C(dimension + degree, dimension)
  for (int k = 1; k <= dimension; ++k) terms = terms * (degree + k) / k;
  return terms - 1 + (degree > 2 ? ritz_unknowns(dimension, 2) : 0);
}

/// Products of one factor for each axis, with the constant left out.
void fill_products(const std::vector<Points>& factors, int degree, Eigen::Ref<Matrix> table) {
  const auto terms = total_degree(static_cast<int>(factors.size()), degree);
  for (Index k = 0; k < table.cols(); ++k) {
    table.col(k) = factors[0].col(terms[k + 1][0]);
    for (std::size_t j = 1; j < factors.size(); ++j)
      table.col(k).array() *= factors[j].col(terms[k + 1][j]);
  }
}

/// The variable of the polynomials along an axis that reaches to ±`far`. A power-law tail makes
/// ln p linear in asinh z, over a range so long that it is compressed once more.
Array squashed(const Array& z, double far) {
  const double rate = std::asinh(far / 2) / 6;
  return z.unaryExpr([rate](double x) { return std::asinh(rate * std::asinh(x / 2)); });
}

/// The variable of the quadratics: z wherever a Gaussian has mass, and slowly growing beyond.
Array tamed(const Array& z) {
  constexpr double reach = 8;
  return z.unaryExpr([](double x) {
    return std::abs(x) < reach
               ? x
               : std::copysign(reach + 2 * std::asinh((std::abs(x) - reach) / 2), x);
  });
}

Basis polynomial_basis(const Lattice& lattice, int degree) {
  const Normal frame = lattice.chart.frame;
  const Points all = frame.whiten(lattice.points);
  Points ends(2, all.cols());
  ends << all.colwise().minCoeff(), all.colwise().maxCoeff();
  return [=](const Points& u, Index count) {
    const Points z = frame.whiten(u);
    std::vector<Points> gaussian, polynomial;
    for (Index j = 0; j < u.cols(); ++j) {
      const double far = ends.col(j).abs().maxCoeff();
      const Array range = squashed(ends.col(j), far);
      gaussian.push_back(hermite(tamed(z.col(j)), 2).values);
      polynomial.push_back(
          legendre((2 * squashed(z.col(j), far) - range.sum()) / (range(1) - range(0)), degree)
              .values);
    }
    const auto quadratics = static_cast<Index>(ritz_unknowns(frame.dimension(), 2));
    Matrix table(u.rows(), count);
    fill_products(gaussian, 2, table.leftCols(quadratics));
    fill_products(polynomial, degree, table.rightCols(count - quadratics));
    return table;
  };
}

Basis user_basis(const Posterior& posterior, const std::vector<Formula>& functions) {
  return
      [model = posterior.shared_model(), actions = posterior.actions(),
       program = Quantities(posterior.model(), functions)](const Points& u, Index count) -> Matrix {
        return program(model->own(u, actions)).leftCols(count);
      };
}

/// The system on a dense table of functions. They are made orthonormal under √p as they arrive,
/// a weight halfway between the bulk and the tails, and dependent ones are dropped.
class RitzSystem : public LogLinearSystem {
 public:
  RitzSystem(Array base, const Array& log_mass)
      : LogLinearSystem(std::move(base), log_mass),
        root_weight_(exp_or_zero((log_p() / 2 - log_sum_exp(log_p() / 2)).max(-60) / 2)),
        table_(log_mass.size(), 0) {}

  [[nodiscard]] Index size() const { return table_.cols(); }
  [[nodiscard]] Index offered() const { return combination_.rows(); }

  /// The coefficients of the functions as they were given.
  [[nodiscard]] Vector as_given(const Vector& a) const { return product(combination_, a); }

  void add(Matrix block) {
    const Index n = block.cols();
    Matrix recipe = Matrix::Zero(offered() + n, n);
    recipe.bottomRows(n).setIdentity();
    combination_.conservativeResizeLike(Matrix::Zero(offered() + n, size()));
    block.rowwise() -= inner(root_weight_.square().matrix(), block).row(0);
    Matrix scale = weighted(block).colwise().norm().cwiseMax(1e-150).cwiseInverse().asDiagonal();
    for (int pass = 0; pass < 2 && block.cols() > 0; ++pass) {
      const Matrix overlap = inner(table_, weighted(weighted(block)));
      block -= product(table_, overlap);
      recipe -= product(combination_, overlap);
      const Spectrum s = spectrum(gram(weighted(product(block, scale))));
      const Index kept = (s.values.array() > std::max(1e-20, 1e-14 * s.values.maxCoeff())).count();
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
    const Spectrum s = spectrum(second_derivative(q, weights));
    return s.values(0) < -1e-3 ? std::optional<Vector>(s.vectors.col(0)) : std::nullopt;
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
        own_(!method.functions.empty()),
        sizes_(method.degree),
        quadrature_(posterior.quadrature(resolution(method))),
        lattice_(*quadrature_.lattice),
        basis_(own_ ? user_basis(posterior, method.functions)
                    : polynomial_basis(lattice_, sizes_.back())),
        base_(lattice_.log_volume + lift(posterior.model(), own_, lattice_.points)),
        system_(base_, lattice_.log_mass) {
    if (own_) sizes_.clear();
    for (int n = 1; n <= std::ssize(method.functions); ++n) sizes_.push_back(n);
    given_ = basis_(lattice_.points, count(sizes_.back()));
    if (!given_.allFinite()) {
      throw SolveError(
          "a function of the basis is not finite everywhere that the posterior has mass.");
    }
    if (quadrature_.error > 0.01) throw SolveError("no lattice that fits resolves this posterior.");
  }

  std::optional<Rung> next(const Solution* last) override {
    if (done_ == sizes_.size()) return std::nullopt;
    for (int size = own_ ? 1 : 2; size <= sizes_[done_]; ++size) {
      const Index have = system_.offered();
      if (count(size) > have) system_.add(given_.middleCols(have, count(size) - have));
    }
    if (system_.size() == 0) throw SolveError("the first function of the basis is a constant.");
    Vector before = last ? last->coefficients : first_start();
    before.conservativeResizeLike(Vector::Zero(system_.size()));
    // The last solution cannot grow a peak where it has no mass, but a fit of ln p has them all.
    return Rung{&system_,
                system_.best_of({before, system_.closest(system_.log_p().max(-150) - base_)})};
  }

  void measure(const Solution& solution, Row& row, Series& /*series*/) override {
    const Array log_q = system_.log_q(solution.coefficients);
    const double gap = divergence_of_masses(log_q, system_.log_p());
    // The reference may have a finer lattice, and knows ln Z better.
    row.functional =
        gap - posterior_.exact_evidence().value_or(Evidence{quadrature_.log_evidence}).log;
    row.size = sizes_[done_++];
    row.unknowns = system_.offered();
    row.upper_bound = quadrature_.error < 1e-8;
    spilt_ = own_ && spills(log_q);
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
    if (own_) row.details.set("coefficients", Value::list(given));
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
  static Array lift(const Model& model, bool own, const Points& u) {
    return own ? model.log_jacobian(u) : Array::Zero(u.rows());
  }

  [[nodiscard]] Index count(int size) const {
    return own_ ? size : static_cast<Index>(ritz_unknowns(posterior_.dimension(), size));
  }

  /// The chart's Gaussian, or else the one of least F.
  [[nodiscard]] Vector first_start() const {
    const Points z = lattice_.chart.frame.whiten(lattice_.points);
    const Array wide = standard_log_density(tamed(z.reshaped()).reshaped(z.rows(), z.cols()));
    const Array fitted = posterior_.frame().log_density(lattice_.points).max(-1e6);
    return system_.best_of({system_.closest(wide), system_.closest(fitted)});
  }

  /// Whether q has mass where the lattice ends, so that it could not be normalised without it.
  [[nodiscard]] bool spills(const Array& log_q) const {
    return (system_.log_p() < -180).select(exp_or_zero(log_q), 0).sum() > 1e-9;
  }

  [[nodiscard]] std::shared_ptr<Density> density(const Vector& given, const Array& log_q) const {
    Index top = 0;
    log_q.maxCoeff(&top);
    const double constant = log_q(top) - base_(top) - given_.row(top).head(given.size()).dot(given);
    const LogDensity log_density = [=, basis = basis_, lattice = quadrature_.lattice, own = own_,
                                    model = posterior_.shared_model()](const Points& u) -> Array {
      const Array inside =
          product(basis(u, given.size()), given).array() + lift(*model, own, u) + constant;
      return lattice->contains(u).select(inside, -infinity);
    };
    return std::make_shared<LatticeDensity>(posterior_.shared_model(), quadrature_.lattice, log_q,
                                            log_density);
  }

  const Posterior& posterior_;
  bool own_;  ///< Whether the functions are the user's.
  std::vector<int> sizes_;
  Quadrature quadrature_;
  const Lattice& lattice_;
  Basis basis_;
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
  if (method.degree.empty())
    method.degree = d == 1   ? Sizes{2, 4, 6, 8, 12, 16}
                    : d == 2 ? Sizes{2, 4, 6, 8}
                             : Sizes{2, 3, 4};
  limits.sizes("degree", method.degree, 2,
               [&](int p) { return p <= 64 && ritz_unknowns(d, p) <= 700; });
}

}  // namespace

const Family<Ritz> Ritz::family{"ritz", fit, plan};

}  // namespace ritzkit::bayes
