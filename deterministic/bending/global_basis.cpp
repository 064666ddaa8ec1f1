#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/bending/basis.hpp>
#include <ritzkit/deterministic/bending/orthogonal.hpp>
#include <ritzkit/deterministic/bending/outline.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>

#include <algorithm>

namespace ritzkit::dirichlet::bending {
namespace {

/// Orthogonal polynomials, if any, and then formulas. All are tabulated in full.
class GlobalBasis : public TrialBasis {
 public:
  struct Parts {
    std::optional<OrthogonalPolynomials> polynomials;
    std::vector<Formula> formulas;
    Resolution resolution;
    std::vector<Polygon> triangles;  ///< If there are any, the rule is made on these.
    Written written;
  };

  GlobalBasis(const Formula& lift, int dimension, Parts parts)
      : TrialBasis(lift, dimension),
        dimension_(dimension),
        parts_(std::move(parts)),
        formulas_(parts_.formulas, position_variables(dimension), bending_order),
        space_(*this),
        trial_(lift, space_, bending_order) {}
  GlobalBasis(const GlobalBasis&) = delete;  // Its members refer to this object.
  GlobalBasis& operator=(const GlobalBasis&) = delete;

  [[nodiscard]] Index size() const override { return polynomial_count() + formulas_.size(); }
  [[nodiscard]] Written written() const override { return parts_.written; }

  [[nodiscard]] std::unique_ptr<SampledTrial> at(const Points& points) const override {
    return trial_.at(points);
  }

  [[nodiscard]] Matrix combine(const Points& points, const Matrix& coefficients,
                               int order) const override {
    constexpr Index points_at_once = 256;
    const Index n = points.rows(), components = jet_size(dimension_, order);
    std::optional<FormulaSpace> higher;
    if (order > bending_order)
      higher.emplace(parts_.formulas, position_variables(dimension_), order);
    Matrix all(n * components, coefficients.cols());
    for_chunks(n, points_at_once, [&](Index begin, Index end) {
      const Index count = end - begin;
      const Matrix some =
          product(tabulate(points.middleRows(begin, count), higher ? *higher : formulas_, order),
                  coefficients);
      for (Index c = 0; c < components; ++c)
        all.middleRows(c * n + begin, count) = some.middleRows(c * count, count);
    });
    return all;
  }

  [[nodiscard]] FunctionalRule rule(const PosedProblem& problem, int level) const override {
    FunctionalRule found = global_rule(problem, lift(), parts_.resolution, level);
    if (parts_.triangles.empty()) return found;
    Resolution resolution = resolution_for(problem, {parts_.resolution}, level);
    resolution.switches = data_switches(all_terms(problem));
    std::vector<Rule> rules;
    for (const Polygon& triangle : parts_.triangles) {
      const Piece piece = interior_rule(triangle, resolution)[0];
      rules.push_back(piece.rule);
      found.complete = found.complete && piece.complete;
    }
    found.rule.inside = join(rules);
    return found;
  }

 private:
  /// The functions with the jet that the functional takes.
  class Functions : public Space {
   public:
    explicit Functions(const GlobalBasis& basis) : basis_(basis) {}

    [[nodiscard]] Index size() const override { return basis_.size(); }
    [[nodiscard]] Index components() const override { return basis_.formulas_.components(); }
    [[nodiscard]] Matrix table(const Points& points, Index count) const override {
      return basis_.tabulate(points, basis_.formulas_, bending_order).leftCols(count);
    }

   private:
    const GlobalBasis& basis_;
  };

  [[nodiscard]] Index polynomial_count() const {
    return parts_.polynomials ? parts_.polynomials->size() : 0;
  }

  [[nodiscard]] Matrix tabulate(const Points& points, const FormulaSpace& formulas,
                                int order) const {
    Matrix all(points.rows() * jet_size(dimension_, order), size());
    if (parts_.polynomials)
      all.leftCols(polynomial_count()) = parts_.polynomials->table(points, order);
    if (formulas.size() > 0)
      all.rightCols(formulas.size()) = formulas.table(points, formulas.size()).topRows(all.rows());
    return all;
  }

  int dimension_;
  Parts parts_;
  FormulaSpace formulas_;
  Functions space_;
  LinearTrial trial_;
};

}  // namespace

SharedBasis weighted_basis(const PosedProblem& problem, const Formula& lift, Family written,
                           int degree, bool singular) {
  constexpr int by_hand = 3;  // Up to this degree the basis is the textbook's, ω xⁱyʲ.
  const EdgeWeight weight = edge_weight(problem);
  SingularTerms terms = singular && degree > by_hand ? singular_terms(problem) : SingularTerms();
  terms.resolution.points = degree + weight.degree + 2;
  const Rule rule = interior_rule(problem.domain, {.points = terms.resolution.points + 2})[0].rule;
  GlobalBasis::Parts parts{OrthogonalPolynomials(weight.function, degree, rule), terms.functions,
                           terms.resolution, terms.triangles};

  const Index size = parts.polynomials->size() + std::ssize(terms.functions);
  if (degree <= by_hand || (written == Family::monomial && size <= most_written)) {
    const Formula x = Formula::variable("x"), y = Formula::variable("y");
    parts.written.same = false;
    for (const std::vector<int>& power : total_degree(2, degree))
      parts.written.functions.push_back(weight.function * pow(x, power[0]) * pow(y, power[1]));
    std::ranges::copy(terms.functions, std::back_inserter(parts.written.functions));
  }
  return std::make_shared<GlobalBasis>(lift, 2, std::move(parts));
}

SharedBasis listed_basis(const PosedProblem& problem, const Formula& lift,
                         std::vector<Formula> functions) {
  // The k-th function may well have k half waves along an axis.
  const int d = dimension(problem.domain), count = static_cast<int>(functions.size());
  const int points = d == 1 ? 2 * count + 16 : std::min(count, 24) + 12;
  GlobalBasis::Parts parts{.resolution = {.points = points, .switches = all_switches(functions)}};
  if (count <= most_written) parts.written.functions = functions;
  parts.formulas = std::move(functions);
  return std::make_shared<GlobalBasis>(lift, d, std::move(parts));
}

}  // namespace ritzkit::dirichlet::bending
