#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/stochastic/density/normal.hpp>
#include <ritzkit/stochastic/maps/shape.hpp>
#include <ritzkit/stochastic/maps/sparse_map.hpp>

#include <algorithm>
#include <numeric>

namespace ritzkit::bayes {
namespace {

/// How many of the first globals a term involves.
int reach_of(const std::vector<int>& exponents) {
  int reach = static_cast<int>(exponents.size());
  while (reach > 0 && exponents[reach - 1] == 0) --reach;
  return reach;
}

std::vector<std::vector<int>> terms_of(int globals, int lowest, int highest) {
  std::vector<std::vector<int>> terms{{}};
  if (globals > 0) terms = total_degree(globals, highest);
  std::erase_if(terms, [&](const auto& e) { return std::reduce(e.begin(), e.end()) < lowest; });
  std::ranges::stable_sort(terms, {}, reach_of);
  return terms;
}

/// Hermite's polynomials of a z that levels off at three standard deviations. With a true square
/// in an exponent, F would be infinite for the sake of tails that no draw reaches.
Points levelled_hermite(const Array& z, int degree) {
  constexpr double level = 3;
  return hermite(z / (1 + (z / level).square()).sqrt(), degree).values;
}

/// 1, z, and then those polynomials less their means.
Points global_polynomials(const Array& z, int degree) {
  const Rule& rule = hermite_rule(1, 48);
  const Points at_nodes = levelled_hermite(rule.points.col(0), degree);
  Points values = levelled_hermite(z, degree);
  values.col(1) = z;
  for (int k = 2; k <= degree; ++k) values.col(k) -= (rule.weights * at_nodes.col(k)).sum();
  return values;
}

}  // namespace

SparseMap::SparseMap(std::shared_ptr<const Parents> parents, int globals, int degree)
    : parents_(std::move(parents)),
      globals_(globals),
      degree_(degree),
      shift_terms_(terms_of(globals, 2, degree)),
      spread_terms_(terms_of(globals, 0, degree - 1)) {
  for (int k = 0; k < dimension(); ++k) {
    const auto is_earlier = [k](const Exponents& term) { return reach_of(term) <= k; };
    blocks_.push_back({.first = k == 0 ? dimension() : blocks_.back().end(),
                       .shifts = std::ranges::count_if(shift_terms_, is_earlier),
                       .slopes = std::ssize(parents_->of(k)),
                       .spreads = std::ranges::count_if(spread_terms_, is_earlier),
                       .shapes = std::min(degree - 1, k < globals ? 2 : 1)});
  }
}

/// A column of the factor L says Σᵢ Lᵢₖ εᵢ = zₖ, which is the regression of εₖ on its parents.
Vector SparseMap::coefficients(const SparseNormal& normal) const {
  Vector result = Vector::Zero(size());
  result.head(dimension()) = normal.mean;
  for (int k = 0; k < dimension(); ++k) {
    const int column = dimension() - 1 - k;
    const double pivot = normal.factor.coeff(column, column);
    result(block(k).first_spread()) = -std::log(pivot);
    SparseMatrix::ReverseInnerIterator entry(normal.factor, column);
    for (Index i = 0; i < block(k).slopes; ++i, --entry)
      result(block(k).first_slope() + i) = -entry.value() / pivot;
  }
  return result;
}

SparseNormal SparseMap::normal(const Vector& coefficients) const {
  const int last = dimension() - 1;
  SparseNormal result{coefficients.head(dimension()), SparseMatrix(dimension(), dimension())};
  result.factor.reserve(parents_->links() + dimension());
  for (int k = last; k >= 0; --k) {
    const double pivot = std::exp(-coefficients(block(k).first_spread()));
    result.order.push_back(parents_->coordinate(k));
    result.factor.startVec(last - k);
    result.factor.insertBack(last - k, last - k) = pivot;
    for (Index i = block(k).slopes - 1; i >= 0; --i) {
      result.factor.insertBack(last - parents_->of(k)[i], last - k) =
          -pivot * coefficients(block(k).first_slope() + i);
    }
  }
  result.factor.finalize();
  return result;
}

Vector SparseMap::embed(const SparseMap& smaller, const Vector& coefficients) const {
  const auto positions = [](const std::vector<Exponents>& few, const std::vector<Exponents>& all) {
    std::vector<Index> found;
    for (const Exponents& term : few) found.push_back(std::ranges::find(all, term) - all.begin());
    return found;
  };
  const std::vector<Index> shifts = positions(smaller.shift_terms_, shift_terms_);
  const std::vector<Index> spreads = positions(smaller.spread_terms_, spread_terms_);
  Vector result = Vector::Zero(size());
  result.head(dimension()) = coefficients.head(dimension());
  for (int k = 0; k < dimension(); ++k) {
    const Block &from = smaller.block(k), &to = block(k);
    for (Index i = 0; i < from.shifts; ++i)
      result(to.first + shifts[i]) = coefficients(from.first + i);
    for (Index i = 0; i < from.spreads; ++i)
      result(to.first_spread() + spreads[i]) = coefficients(from.first_spread() + i);
    result.segment(to.first_slope(), from.slopes) =
        coefficients.segment(from.first_slope(), from.slopes);
    result.segment(to.first_shape(), from.shapes) =
        coefficients.segment(from.first_shape(), from.shapes);
  }
  return result;
}

SparseMap::Features SparseMap::features(const Points& z) const {
  std::vector<Points> polynomials;
  for (int g = 0; g < globals_; ++g) polynomials.push_back(global_polynomials(z.col(g), degree_));
  const auto tabulate = [&](const std::vector<Exponents>& terms) {
    Points values = Points::Ones(z.rows(), std::ssize(terms));
    for (Index i = 0; i < values.cols(); ++i) {
      for (int g = 0; g < globals_; ++g) values.col(i) *= polynomials[g].col(terms[i][g]);
    }
    return Matrix(values);
  };
  return {tabulate(shift_terms_), tabulate(spread_terms_)};
}

Array SparseMap::log_spread(int place, const Vector& coefficients, const Features& f) const {
  const Block& b = block(place);
  return f.spreads.leftCols(b.spreads) * coefficients.segment(b.first_spread(), b.spreads);
}

Array SparseMap::regression(int place, const Vector& coefficients, const Features& f,
                            const Points& deviations) const {
  const Block& b = block(place);
  Array sum = f.shifts.leftCols(b.shifts) * coefficients.segment(b.first, b.shifts);
  for (Index i = b.first_slope(); const int p : parents_->of(place))
    sum += coefficients(i++) * deviations.col(parents_->coordinate(p));
  return sum;
}

Array SparseMap::advance(int place, const Vector& coefficients, const Features& f, const Array& z,
                         Points& deviations) const {
  const Block& b = block(place);
  const Array h = log_spread(place, coefficients, f);
  auto column = deviations.col(parents_->coordinate(place));
  column = regression(place, coefficients, f, deviations);
  if (degree_ == 1) {
    column += std::exp(coefficients(b.first_spread())) * z;
    return h;
  }
  const Shape shape(coefficients.segment(b.first_shape(), b.shapes), z);
  column += h.exp() * shape.value();
  return h + shape.slope().log();
}

Array SparseMap::log_density(const Vector& coefficients, const Points& u) const {
  const Points deviations = u.rowwise() - coefficients.head(dimension()).transpose().array();
  Points z = Points::Zero(u.rows(), u.cols());
  Array log_slopes = Array::Zero(u.rows());
  Features f;
  for (int k = 0; k < dimension(); ++k) {
    if (k <= globals_) f = features(z);
    const auto shape = coefficients.segment(block(k).first_shape(), block(k).shapes);
    const Array h = log_spread(k, coefficients, f);
    const Array rest =
        deviations.col(parents_->coordinate(k)) - regression(k, coefficients, f, deviations);
    z.col(k) = Shape::inverse(shape, rest * (-h).exp());
    log_slopes += h + Shape(shape, z.col(k)).slope().log();
  }
  return standard_log_density(z) - log_slopes;
}

}  // namespace ritzkit::bayes
