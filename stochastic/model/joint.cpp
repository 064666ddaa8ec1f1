#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/joint.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

class JointReader {
 public:
  JointReader(const Syntax& call, const Slot& outcome, Names& names, const Lowering& lower)
      : call_(call), outcome_(outcome), names_(names), lower_(lower) {
    const Variable* matrix = names.matrix_in(outcome.formula);
    size_ =
        static_cast<int>(matrix ? matrix->columns : names.rows({outcome.formula}, call.location));
    joint_.each.rows = matrix ? matrix->rows() / size_ : 1;
  }

  JointDensity dirichlet() {
    require_arguments(call_, 1, "dirichlet(alpha), with one number or a vector");
    if (size_ < 2 || size_ > most_coupled) {
      throw InputError(outcome_.syntax.location,
                       fmt::format("the outcome of dirichlet must be a vector of 2 to {} elements. "
                                   "Declare one as \"simplex w[3]\".",
                                   most_coupled));
    }
    const std::vector<Formula> w =
        elements(outcome_.syntax, outcome_.formula, "outcome", supports::fraction);
    const std::vector<Formula> alpha =
        elements(call_.arguments[0], argument(0), "concentration", supports::positive);
    std::vector<Formula> terms{ln_gamma(balanced_sum(alpha))};
    for (int i = 0; i < size_; ++i) terms.push_back((alpha[i] - 1) * ln(w[i]) - ln_gamma(alpha[i]));
    joint_.each.term = balanced_sum(terms);
    joint_.totals = {{outcome_.syntax, balanced_sum(w), "the outcome of dirichlet"}};
    return joint_;
  }

  JointDensity multi_normal() {
    require_arguments(call_, 2, "multi_normal(mean, covariance)");
    const Formula mean = argument(0), covariance = argument(1);
    const Variable* matrix = names_.matrix_in(covariance);
    if (matrix ? matrix->columns != size_ || matrix->rows() != Index{size_} * size_ : size_ > 1) {
      fail(
          fmt::format("must be a {0} × {0} matrix, since \"{1}\" has {0} elements. Put it in the "
                      "data as a list of rows.",
                      size_, to_text(outcome_.syntax)));
    }
    const std::optional<Multiple> multiple = as_multiple(covariance);
    if (multiple) {
      joint_.slots.push_back({call_.arguments[1], multiple->factor,
                              "a factor of the covariance of multi_normal", supports::positive});
    }
    check_symmetry(covariance);
    const std::optional<Matrix> root = multiple ? cholesky(multiple->matrix) : std::nullopt;
    if (multiple && !root)
      fail("is not positive definite. Check its entries, or add to its diagonal.");

    constexpr int short_formula = 8;  // Elements: beyond, rows are quicker than one formula.
    if (root && size_ > short_formula && !names_.matrix_in(outcome_.formula)) {
      by_precision(outcome_.formula - mean, multiple->factor, *root);
    } else {
      by_cholesky(mean, covariance);
    }
    return joint_;
  }

 private:
  /// A number, which may depend on parameters, times a matrix of data.
  struct Multiple {
    Formula factor;
    Matrix matrix;
  };

  [[noreturn]] void fail(const std::string& complaint) const {
    throw InputError(
        call_.arguments[1].location,
        fmt::format("the covariance \"{}\" {}", to_text(call_.arguments[1]), complaint));
  }

  Formula argument(std::size_t i) {
    return joint_.arguments.emplace_back(lower_(call_.arguments[i]));
  }

  /// A matrix gives its columns and a vector its elements. A number serves them all.
  std::vector<Formula> elements(const Syntax& syntax, const Formula& f, const char* what,
                                Support support) {
    const Variable* matrix = names_.matrix_in(f);
    const Index length = matrix ? matrix->columns : names_.rows({f}, syntax.location);
    const bool fits = matrix ? length == size_ && matrix->rows() == size_ * joint_.each.rows
                             : length == size_ || length == 1;
    if (!fits) {
      throw InputError(
          syntax.location,
          fmt::format("\"{}\" has {} elements and the outcome has {}. They must agree.",
                      to_text(syntax), length, size_));
    }
    std::vector<Formula> all;
    for (int i = 0; i < size_; ++i) {
      all.push_back(matrix ? names_.matrix_column(f, i, syntax.location) : names_.pick(f, {i}));
      joint_.slots.push_back(
          {syntax, all.back(), fmt::format("the {} of {}", what, call_.text), support});
    }
    return all;
  }

  Matrix entries(const Formula& of_data) {
    Matrix matrix(size_, size_);
    for (int j = 0; j < size_; ++j)
      matrix.col(j) = names_.values(names_.matrix_column(of_data, j, call_.arguments[1].location));
    return matrix;
  }

  std::optional<Multiple> as_multiple(const Formula& f) {
    if (!names_.matrix_in(f)) return Multiple{f, Matrix::Ones(1, 1)};
    if (names_.inputs(f).empty()) return Multiple{1, entries(f)};
    const std::span a = f.arguments();
    if (f.op() != Op::multiply && f.op() != Op::divide) return std::nullopt;
    const bool matrix_first = names_.matrix_in(a[0]) != nullptr;
    const Formula& number = matrix_first ? a[1] : a[0];
    if (names_.matrix_in(number) || (f.op() == Op::divide && !matrix_first)) return std::nullopt;
    if (names_.rows({number}, call_.location) > 1) return std::nullopt;
    std::optional<Multiple> multiple = as_multiple(matrix_first ? a[0] : a[1]);
    if (multiple) multiple->factor = Formula::apply(f.op(), {multiple->factor, number});
    return multiple;
  }

  void check_symmetry(const Formula& covariance) {
    constexpr double printed_digits = 1e-8;  // Two programs may round one entry differently.
    for (const std::string& name : variables(covariance)) {
      const Variable& variable = names_.model().variables.at(name);
      if (variable.columns != size_ || variable.rows() != Index{size_} * size_) continue;
      const Points matrix = variable.values.reshaped(size_, size_);
      const bool even = (matrix - matrix.transpose()).abs().maxCoeff() <=
                        printed_digits * matrix.abs().maxCoeff();
      if (!even) fail(fmt::format("needs a symmetric matrix, and \"{}\" is none.", variable.label));
    }
  }

  /// −½ Σᵢⱼ Pᵢⱼ rᵢ rⱼ / factor, over the entries of P = (L Lᵀ)⁻¹ that are not zero.
  void by_precision(const Formula& residual, const Formula& factor, const Matrix& root) {
    static_cast<void>(names_.rows({residual}, call_.location));
    const Matrix precision = solve_cholesky(root, Matrix::Identity(size_, size_));
    std::vector<int> first, second;
    std::vector<double> weights;
    for (int i = 0; i < size_; ++i) {
      for (int j = 0; j <= i; ++j) {
        constexpr double round_off = 1e-14;  // Of a partial correlation.
        if (std::abs(precision(i, j)) <= round_off * std::sqrt(precision(i, i) * precision(j, j)))
          continue;
        first.push_back(i);
        second.push_back(j);
        weights.push_back(i == j ? -precision(i, j) / 2 : -precision(i, j));
      }
    }
    const Formula weight =
        add_data(names_.model(), Array::Map(weights.data(), std::ssize(weights)));
    joint_.pairs = {weight * names_.pick(residual, first) * names_.pick(residual, second) / factor,
                    std::ssize(weights)};
    joint_.each.term = -0.5 * size_ * (ln_2pi + ln(factor)) - root.diagonal().array().log().sum();
  }

  /// Σ = L D Lᵀ with a unit triangle L makes the innovations L⁻¹ (y − mean) independent.
  void by_cholesky(const Formula& mean, const Formula& covariance) {
    if (size_ > most_in_a_covariance) {
      fail(
          fmt::format("has {} rows, and at most {} fit. A larger one must be a number times a "
                      "matrix of data, for an outcome that is one vector.",
                      size_, most_in_a_covariance));
    }
    const std::vector<Formula> y =
        elements(outcome_.syntax, outcome_.formula, "outcome", supports::real);
    const std::vector<Formula> m = elements(call_.arguments[0], mean, "mean", supports::real);
    std::vector<std::vector<Formula>> lower(size_);
    std::vector<Formula> variances, innovations, terms;
    for (int i = 0; i < size_; ++i) {
      const Formula row = size_ == 1
                              ? covariance
                              : names_.matrix_column(covariance, i, call_.arguments[1].location);
      std::vector<Formula> scaled, explained;  // Lᵢⱼ Dⱼ, and Lᵢⱼ times innovation j.
      for (int j = 0; j <= i; ++j) {
        std::vector<Formula> products;
        for (int k = 0; k < j; ++k) products.push_back(scaled[k] * lower[j][k]);
        scaled.push_back(names_.pick(row, {j}) - balanced_sum(products));
        if (j == i) break;
        lower[i].push_back(scaled[j] / variances[j]);
        explained.push_back(lower[i][j] * innovations[j]);
      }
      variances.push_back(scaled[i]);
      innovations.push_back(y[i] - m[i] - balanced_sum(explained));
      terms.push_back(innovations[i] * innovations[i] / variances[i] + (ln(variances[i]) + ln_2pi));
    }
    joint_.each.term = -0.5 * balanced_sum(terms);
  }

  const Syntax& call_;
  const Slot& outcome_;
  Names& names_;
  const Lowering& lower_;
  int size_ = 0;
  JointDensity joint_;
};

}  // namespace

bool is_joint(const Syntax& call) {
  return call.kind == Syntax::Kind::call &&
         (call.text == "dirichlet" || call.text == "multi_normal");
}

JointDensity read_joint(const Syntax& call, const Slot& outcome, Names& names,
                        const Lowering& lower) {
  JointReader reader(call, outcome, names, lower);
  return call.text == "dirichlet" ? reader.dirichlet() : reader.multi_normal();
}

}  // namespace ritzkit::bayes
